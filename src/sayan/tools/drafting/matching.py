"""Proposes the table that a source feeds, and a header for each of its columns."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from sayan.contract import INPUT_TABLES, Type
from sayan.inputs.files.names import contract_spelling
from sayan.tools.drafting.profile import Field, RawTable
from sayan.tools.drafting.signs import SERVICE_CODES, SIGNS
from sayan.tools.drafting.vocabulary import COLUMNS, ORDINALS, Rule
from sayan.tools.drafting.words import is_known, read_name

CLAIM_TABLES = ("medical_claim", "pharmacy_claim")
_SHAPE_OF_TYPE = {Type.DATE: "date", Type.TIMESTAMP: "date"} | dict.fromkeys(
    (Type.INTEGER, Type.DECIMAL, Type.FLOAT), "number"
)
_OF_A_LINE = re.compile(
    r"hcpcs_code|revenue_center_code|.*_(amount|quantity|npi|tin)|claim_line_.*"
)
_FOLLOWS = {"diagnosis_poa_": "diagnosis_code_", "procedure_date_": "procedure_code_"}
_TELLING = ("sex", "diagnosis_code_1", "hcpcs_code", "ndc_code")
# The shares of a column's values, exclusive, between which they make a telling mixture.
_FEWEST_VISITS, _MOST_VISITS = 0.05, 0.9
_FEWEST_FULL_NDCS, _MOST_FULL_NDCS = 0.2, 0.95
_FEWEST_DOTTED = 0.2


@dataclass
class Proposal:
    source: RawTable
    table: str
    is_named: bool
    columns: dict[str, Field] = field(default_factory=dict)
    slots: dict[str, dict[int, Field]] = field(default_factory=dict)
    """For a row that holds several lines side by side, each line's header."""
    runners_up: dict[str, Field] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    """Why a column stays null, or what is weak about its guess."""

    def has(self, columns: str) -> bool:
        return any(name in self.columns or name in self.slots for name in columns.split())

    def fields_of(self, column: str) -> list[Field]:
        if column in self.slots:
            return list(self.slots[column].values())
        return [self.columns[column]] if column in self.columns else []


def tables_named_by(file: Path) -> frozenset[str]:
    words = read_name(file.name.split(".")[0]).words or read_name(file.parent.name).words
    return frozenset(table for table, signs in SIGNS.items() if words & {*signs.file_words.split()})


def propose(source: RawTable, person_headers: Collection[str]) -> Proposal | None:
    named = frozenset.intersection(*map(tables_named_by, source.files))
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


def match(
    source: RawTable, table: str, is_named: bool, person_headers: Collection[str]
) -> Proposal:
    proposal = Proposal(source, table, is_named)
    families: dict[str, dict[int, Field]] = {}
    for rule in COLUMNS[table]:
        if rule.column in proposal.columns:
            continue
        best = _best_by_number(proposal, rule)
        if rule.column.endswith("_"):
            families[rule.column] = best
        elif (
            table == "medical_claim"
            and _OF_A_LINE.fullmatch(rule.column)
            and len(best.keys() - {0}) > 1
        ):
            proposal.slots[rule.column] = {n: best[n] for n in sorted(best) if n}
        elif found := best.get(0) or (
            best.get(1) if len(best) == 1 or rule.column == "address" else None
        ):
            proposal.columns[rule.column] = found
    _settle_slots(proposal)
    _number_families(proposal, families)
    _take_own_names(proposal)
    if not proposal.has("person_id member_id") and "person_id" in INPUT_TABLES[table].types:
        for each in source.fields:
            if each.header.lower() in person_headers:
                proposal.columns["person_id"] = each
                proposal.doubts["person_id"] = "the id of the file that has birth dates"
    _match_by_content(proposal)
    start = proposal.columns.get("enrollment_start_date")
    if start and source.rows and not start.filled:
        del proposal.columns["enrollment_start_date"]
    # A header that found its place is no doubt about another column.
    placed = tuple(f"{each.sql} has the name" for each in proposal.columns.values())
    proposal.doubts = {c: why for c, why in proposal.doubts.items() if not why.startswith(placed)}
    return proposal


def _best_by_number(proposal: Proposal, rule: Rule) -> dict[int, Field]:
    """The best header for each number, with 0 for none. A tie gives no header."""
    is_family = rule.column.endswith("_")
    column = rule.column + "1" * is_family
    kind = INPUT_TABLES[proposal.table].types.get(column, Type.STRING)
    shape = rule.shape or _SHAPE_OF_TYPE.get(kind, "")
    ranked: dict[int, list[tuple[tuple[bool, bool, int, int], Field]]] = {}
    for each in proposal.source.fields:
        words, number = each.name.words, each.name.number or 0
        if is_family and (ordinals := words & ORDINALS.keys()):
            words, number = words - ordinals, number or ORDINALS[min(ordinals)]
        for place, phrase in enumerate(rule.phrases):
            needed = set(phrase.lstrip("~?").split())
            if not needed <= words <= needed | rule.tolerated:
                continue
            if phrase[0] == "~" and (
                not proposal.is_named or (words != needed and phrase == "~id")
            ):
                continue
            proof = "checked_npi" if shape == "npi" and phrase[0] == "?" else shape
            if proof and not each.looks_like(proof) and (each.filled or phrase[0] == "?"):
                if each.filled:
                    proposal.doubts[column] = f"{each.sql} has the name for it, but not the values"
                continue
            of_line = kind is Type.FLOAT and bool(words & {"line", "revenue"})
            rank = (
                not each.filled,
                not of_line,
                place,
                len(words - needed - {"id", "code", "amount"}),
            )
            ranked.setdefault(number, []).append((rank, each))
            break
    best = {}
    for number, candidates in ranked.items():
        (rank, first), *others = sorted(candidates, key=lambda candidate: candidate[0])
        if others and others[0][0] == rank and not _are_equal(proposal, first, others[0][1]):
            proposal.doubts[column] = f"either {first.sql} or {others[0][1].sql}: choose one"
            continue
        best[number] = first
        proposal.doubts.pop(column, None)
        if others and not number:
            proposal.runners_up[column] = others[0][1]
    return best


def _are_equal(proposal: Proposal, one: Field, other: Field) -> bool:
    differ = f"cast({one.sql} as varchar) is distinct from cast({other.sql} as varchar)"
    return not proposal.source.ask(f"select bool_or({differ}) from {proposal.source.table}")[0]


def _settle_slots(proposal: Proposal) -> None:
    """Decide whether numbered headers stand for a claim's lines.

    Numbered headers are lines only where rows are not lines already.
    """
    are_lines = any(name == "hcpcs_code" or name.endswith("_amount") for name in proposal.slots)
    if are_lines and "claim_line_number" not in proposal.columns:
        return
    for column, slots in proposal.slots.items():
        first, second, *_ = slots.values()
        proposal.doubts[column] = f"{first.sql}, {second.sql} and so on: choose or add them up"
    proposal.slots.clear()


def _number_families(proposal: Proposal, families: dict[str, dict[int, Field]]) -> None:
    """A principal code comes first, unless the first of the numbered ones repeats it."""
    shifts = {
        family: int(0 in found and 1 in found and not _are_equal(proposal, found[0], found[1]))
        for family, found in families.items()
    }
    for family, found in families.items():
        if proposal.slots and family == "hcpcs_modifier_":
            continue
        leader = _FOLLOWS.get(family, family)
        for number, each in sorted(found.items()):
            place = max(number + shifts[leader], 1)
            is_led = leader == family or f"{leader}{place}" in proposal.columns
            if is_led and f"{family}{place}" in INPUT_TABLES[proposal.table].types:
                proposal.columns[f"{family}{place}"] = each


def _take_own_names(proposal: Proposal) -> None:
    """A header that is already a column's name is that column, and no other."""
    for each in proposal.source.fields:
        column = contract_spelling(each.header)
        is_new = column not in proposal.slots and proposal.columns.get(column) is not each
        if is_new and "_" in column and column in INPUT_TABLES[proposal.table].types:
            others = {name: found for name, found in proposal.columns.items() if found is not each}
            proposal.columns = others | {column: each}
            proposal.doubts.pop(column, None)
            proposal.runners_up.pop(column, None)


def _match_by_content(proposal: Proposal) -> None:
    used = {each.header for each in proposal.columns.values()}
    silent = [
        each
        for each in proposal.source.fields
        if each.header not in used and not any(map(is_known, each.name.words - {"code"}))
    ]
    for column in _TELLING:
        if column in INPUT_TABLES[proposal.table].types and not proposal.has(column):
            found = [each for each in silent if _tells(column, each)]
            if len(found) == 1:
                proposal.columns[column] = found[0]
                proposal.doubts[column] = "by its values alone"


def _tells(column: str, each: Field) -> bool:
    """Whether the values speak for themselves. Ids are often of one shape, so a mixture must."""
    share = each.shares.get
    if column == "sex":
        return share("sex") == 1 and {value[0] for value in each.values} >= {"M", "F"}
    if column == "hcpcs_code":
        return each.looks_like("hcpcs") and _FEWEST_VISITS < share("office_visit", 0) < _MOST_VISITS
    if column == "ndc_code":
        return each.looks_like("ndc") and _FEWEST_FULL_NDCS < share("full_ndc", 0) < _MOST_FULL_NDCS
    return each.looks_like("icd_10") and share("dotted", 0) > _FEWEST_DOTTED
