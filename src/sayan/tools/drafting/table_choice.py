"""Chooses the table that a source feeds, or says why it feeds none."""

from collections.abc import Collection
from pathlib import Path

from sayan.contract import CLAIM_TABLES
from sayan.tools.drafting.matching import match
from sayan.tools.drafting.profile import RawTable
from sayan.tools.drafting.proposal import Proposal
from sayan.tools.drafting.signs import SERVICE_CODES, SIGNS
from sayan.tools.drafting.vocabulary import COLUMNS
from sayan.tools.drafting.words import read_name


def tables_named_by(file: Path) -> frozenset[str]:
    words = read_name(file.name.split(".")[0]).words or read_name(file.parent.name).words
    return frozenset(table for table, signs in SIGNS.items() if words & {*signs.file_words.split()})


def propose(source: RawTable, person_headers: Collection[str]) -> Proposal | None:
    named = _named_tables(source)
    proposals = {t: match(source, t, t in named, person_headers) for t in COLUMNS}
    fitting = [proposal for proposal in proposals.values() if _is_plausible(proposal)]
    if proposals["medical_claim"].has(SERVICE_CODES) and "pharmacy_claim" not in named:
        fitting = [proposal for proposal in fitting if proposal.table != "pharmacy_claim"]
    for proposal in fitting:
        if proposal.table in CLAIM_TABLES and (
            proposal.has("claim_id") or not named or proposal.is_named
        ):
            return proposal
    if proposals["medical_claim"].has("claim_id"):
        fitting = [each for each in fitting if each.is_named and each.table != "procedure"]
    return max(fitting, key=lambda each: (each.is_named, len(each.columns)), default=None)


def _named_tables(source: RawTable) -> frozenset[str]:
    return frozenset.intersection(*map(tables_named_by, source.files))


def _is_plausible(proposal: Proposal) -> bool:
    if not all(map(proposal.has, SIGNS[proposal.table].needs)):
        return False
    if proposal.table == "medical_claim" and not proposal.has(f"{SERVICE_CODES} diagnosis_code_1"):
        # Amounts alone could be premiums, or a ledger whose codes are of another system.
        return proposal.has("claim_id") and proposal.doubts.keys().isdisjoint(SERVICE_CODES.split())
    if proposal.table == "eligibility" and not proposal.is_named:
        # Many tables have a person and a start date.
        events = any(each.name.words & {"encounter", "claim"} for each in proposal.source.fields)
        return not events and proposal.has("member_id subscriber_id plan payer")
    return True


def why_no_table(source: RawTable, person_headers: Collection[str]) -> str:
    """Names the table that it comes nearest to, and what that table lacks."""
    named = _named_tables(source)
    proposals = [match(source, table, table in named, person_headers) for table in SIGNS]
    nearest = max(
        proposals, key=lambda each: (len(each.columns) + each.is_named, -len(_lacks(each)))
    )
    if len(nearest.columns) + nearest.is_named <= 1:
        return "its columns fit no Input Layer table"
    if lacking := _lacks(nearest):
        return f"it is nearest to {nearest.table}, but {'; '.join(lacking)}"
    return (
        f"it has some columns of {nearest.table}, but neither its name nor its codes show that its"
        f" rows belong there. If they do, write models/{nearest.table}.sql"
    )


def _lacks(proposal: Proposal) -> list[str]:
    lacking = []
    for group in SIGNS[proposal.table].needs:
        if not proposal.has(group):
            names = group.split()
            doubt = next((proposal.doubts[n] for n in names if n in proposal.doubts), None)
            lacking.append(f"no header was found for {names[0]}" + (f" ({doubt})" if doubt else ""))
    return lacking
