"""Decisions that take all the sources together: who a person is, and what would count twice."""

import re
from collections.abc import Collection, Sequence
from itertools import permutations, product

from sayan.contract import CLAIM_TABLES, INPUT_TABLES
from sayan.tools.drafting.headers import have_same_claims, join_headers
from sayan.tools.drafting.joins import Joined, can_join, join
from sayan.tools.drafting.matching import match
from sayan.tools.drafting.people import find_person_headers
from sayan.tools.drafting.profile import RawTable
from sayan.tools.drafting.proposal import Proposal
from sayan.tools.drafting.signs import WHO
from sayan.tools.drafting.table_choice import propose, why_no_table

ENROLLED_TABLES = (*CLAIM_TABLES, "eligibility")
_LISTS = ("patient", "practitioner", "location")
YEAR_IN_NAME = r"(?:^|\D)((?:19|20)\d\d)(?:\D|$)"


def plan(
    sources: Sequence[RawTable], dated: Collection[str]
) -> tuple[list[Proposal], dict[str, str]]:
    """A proposal for each source that feeds a table, and the reason for each other source.

    `dated` names the sources whose files all have a date.
    """
    person_headers = find_person_headers(sources)
    proposals, left_out = [], {}
    remaining, unjoined = _with_headers_joined(sources, person_headers, dated)
    for source in remaining:
        if proposal := propose(source, person_headers):
            proposals.append(proposal)
        else:
            left_out[source.name] = why_no_table(source, person_headers)

    people = [proposal for proposal in proposals if proposal.table == "patient"]
    proposals = [_with_demographics(each, people, person_headers, dated) for each in proposals]
    lent = {each.source.other.name for each in proposals if isinstance(each.source, Joined)}
    tables = {proposal.table for proposal in proposals}
    if tables & {*CLAIM_TABLES} and tables <= {*ENROLLED_TABLES, *_LISTS}:
        # With claims alone, a file of people is about members, and is no clinical data.
        for proposal in [each for each in proposals if each.table not in ENROLLED_TABLES]:
            proposals.remove(proposal)
            source = proposal.source
            if proposal.table != "patient":
                left_out[source.name] = "claims name their providers by NPI, and need no such list"
            elif "eligibility" not in tables and _is_yearly(source):
                proposals.append(match(source, "eligibility", True, person_headers))
            elif source.name not in lent:
                left_out[source.name] = "it lists people, but no enrollment dates for them"

    kept: list[Proposal] = []
    for proposal in sorted(proposals, key=lambda each: (-each.source.rows, -len(each.columns))):
        if other := next((each for each in kept if _share_claims(proposal, each)), None):
            left_out[proposal.source.name] = (
                f"its claims are also in {other.source.name}, and would count twice; see"
                f" models/{other.table}.sql"
            )
        else:
            kept.append(proposal)
    left_out |= {name: why for name, why in unjoined.items() if name in left_out}
    _agree([proposal for proposal in kept if proposal.table in ENROLLED_TABLES])
    return sorted(kept, key=lambda each: each.source.name), left_out


def _with_headers_joined(
    sources: Sequence[RawTable], person_headers: set[str], dated: Collection[str]
) -> tuple[list[RawTable], dict[str, str]]:
    """A file of claim lines takes in the file that has their headers. Also gives why one cannot."""
    unjoined: dict[str, str] = {}
    remaining = {source.name: source for source in sources}
    claims = [match(source, "medical_claim", False, person_headers) for source in sources]
    claims = [each for each in claims if each.has("claim_id")]
    for lines, headers in permutations(claims, 2):
        are_lines = lines.has("claim_line_number") and lines.has("hcpcs_code revenue_center_code")
        are_headers = not headers.has("claim_line_number") and headers.has(WHO)
        are_free = all(remaining.get(each.source.name) is each.source for each in (lines, headers))
        if not (are_lines and are_headers and are_free and have_same_claims(lines, headers)):
            continue
        names = lines.source.name, headers.source.name
        joined = join_headers(lines, headers, are_dated=all(name in dated for name in names))
        if isinstance(joined, str):
            why = f"raw.{names[0]} has the lines of raw.{names[1]}, but {joined}"
            unjoined |= dict.fromkeys(names, why)
        else:
            remaining[lines.source.name] = joined
            del remaining[headers.source.name]
    return list(remaining.values()), unjoined


def _with_demographics(
    spans: Proposal, people: Sequence[Proposal], person_headers: set[str], dated: Collection[str]
) -> Proposal:
    """Core takes a member's sex and birth date from eligibility, even if patient has them."""
    if spans.table != "eligibility" or spans.has("birth_date"):
        return spans
    ids = ("person_id", "member_id")
    for other, mine, theirs in product(people, ids, ids):
        key, other_key = spans.columns.get(mine), other.columns.get(theirs)
        is_dated = other.source.name in dated
        if (
            key
            and other_key
            and can_join(spans.source, key, other.source, other_key, per_file=is_dated)
        ):
            fields = [
                part
                for name, field in other.columns.items()
                for part in field.stored
                if name in INPUT_TABLES[spans.table].types
                and name not in ids
                and not spans.has(name)
            ]
            joined = join(
                spans.source, other.source, (key, other_key), fields, "left", takes_newest=is_dated
            )
            return match(joined, spans.table, spans.is_named, person_headers)
    return spans


def _is_yearly(source: RawTable) -> bool:
    years = [set(re.findall(YEAR_IN_NAME, file.name)) for file in source.files]
    return all(len(found) == 1 for found in years) and len(set.union(*years)) == len(years)


def _share_claims(one: Proposal, other: Proposal) -> bool:
    """As two deliveries do whose layouts differ."""
    if one.table != other.table or not (one.has("claim_id") and other.has("claim_id")):
        return False
    mine, theirs = (
        f"select distinct cast({each.columns['claim_id'].sql} as varchar) from {each.source.table}"
        for each in (one, other)
    )
    shared, total = one.source.ask(
        f"select (select count(*) from ({mine} intersect {theirs})), count(*) from ({mine})"
    )
    return bool(shared > total / 2)


def _agree(proposals: Sequence[Proposal]) -> None:
    """Claims meet enrollment on these columns, so one that a source lacks is used in none."""

    def all_have(column: str) -> bool:
        return all(proposal.has(column) for proposal in proposals)

    dropped = [column for column in ("payer", "plan", "data_source") if not all_have(column)]
    if all_have("member_id") != all_have("person_id"):
        dropped.append("person_id" if all_have("member_id") else "member_id")
    for proposal in proposals:
        for column in dropped:
            if found := proposal.columns.pop(column, None):
                proposal.doubts[column] = f"not {found.sql}, which other sources lack"
