"""Proposes one of a source's headers for each column of a table."""

import re
from collections.abc import Collection

from sayan.contract import CLAIM_TABLES, INPUT_TABLES
from sayan.inputs.files.names import contract_spelling
from sayan.tools.drafting.candidates import Candidate, find_candidates, proof_of, shape_of
from sayan.tools.drafting.cents import is_in_cents, may_be_in_cents
from sayan.tools.drafting.composites import with_uncovered_part, without_placeholders
from sayan.tools.drafting.identities import determines, has_one_birth_date, unexplained_id
from sayan.tools.drafting.profile import MOST, Field, RawTable
from sayan.tools.drafting.proposal import Proposal
from sayan.tools.drafting.signs import WHO
from sayan.tools.drafting.telling import LISTED_COLUMNS, TELLING, tells
from sayan.tools.drafting.vocabulary import Rule
from sayan.tools.drafting.words import is_known

_OF_A_LINE = re.compile(
    r"hcpcs_code|revenue_center_code|.*_(amount|quantity|npi|tin)|claim_line_.*"
)
_FOLLOWS = {"diagnosis_poa_": "diagnosis_code_", "procedure_date_": "procedure_code_"}
_CODE_SHAPES = {"bill", "revenue", "hcpcs", "drg", "diagnosis", "procedure", "npi", "ndc", "small"}


def match(
    source: RawTable, table: str, is_named: bool, person_headers: Collection[str]
) -> Proposal:
    proposal = Proposal(source, table, is_named)
    families: dict[str, dict[int, Field]] = {}
    for rule, candidates in find_candidates(source, table, is_named).items():
        if rule.column in proposal.columns:
            continue
        best = _best_by_number(proposal, rule, candidates)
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
    if "person_id" in INPUT_TABLES[table].types:
        _find_person(proposal, person_headers)
    if table in CLAIM_TABLES:
        _check_person(proposal)
    _match_by_content(proposal)
    _check_amounts(proposal)
    start = proposal.columns.get("enrollment_start_date")
    if start and source.rows and not start.filled:
        del proposal.columns["enrollment_start_date"]
    # A header that found its place is no doubt about another column.
    placed = tuple(f"{each.sql} has the name" for each in proposal.columns.values())
    proposal.doubts = {c: why for c, why in proposal.doubts.items() if not why.startswith(placed)}
    return proposal


def _best_by_number(
    proposal: Proposal, rule: Rule, candidates: list[Candidate]
) -> dict[int, Field]:
    """The best header for each number, with 0 for none. A tie gives no header."""
    column = rule.first_column
    if column == "claim_id":
        candidates = _of_one_person(proposal, candidates)
    if column == "claim_line_number":
        candidates = [each for each in candidates if _can_number_lines(proposal, each)]
    ranked: dict[int, list[Candidate]] = {}
    for each in candidates:
        if each.fits:
            ranked.setdefault(each.number, []).append(each)
        elif each.field.filled:
            proposal.doubts[column] = f"{each.field.sql} has the name for it, but not the values"
    chosen = {}
    for number, (first, *others) in ranked.items():
        second = others[0] if others else None
        if (
            second
            and second.rank == first.rank
            and not _are_equal(proposal, first.field, second.field)
        ):
            proposal.doubts[column] = f"either {first.field.sql} or {second.field.sql}: choose one"
            continue
        chosen[number] = first
        proposal.doubts.pop(column, None)
        if second and not number and second.passed_over <= first.passed_over:
            proposal.runners_up[column] = second.field
    if chosen:
        _explain(proposal, rule, chosen[min(chosen)])
    is_code = shape_of(proposal.table, rule) in _CODE_SHAPES
    return {
        number: without_placeholders(each.field) if is_code else each.field
        for number, each in chosen.items()
    }


def _of_one_person(proposal: Proposal, candidates: list[Candidate]) -> list[Candidate]:
    """A claim is one person's, which tells its id from that of a batch or a kind of claim."""
    people = [proposal.columns[name] for name in WHO.split() if name in proposal.columns]
    exact = [each for each in candidates if not each.passed_over]
    if not people or (len(candidates) == 1 and exact):
        return candidates
    fitting = [each for each in candidates if determines(proposal.source, each.field, people[0])]
    return fitting or exact


def _can_number_lines(proposal: Proposal, candidate: Candidate) -> bool:
    """Short of an exact name, it must tell a claim's rows apart."""
    if not candidate.passed_over:
        return True
    source, claim = proposal.source, proposal.columns.get("claim_id")
    return bool(
        claim and source.count_distinct(claim.sql, candidate.field.sql) >= MOST * source.rows
    )


def _explain(proposal: Proposal, rule: Rule, chosen: Candidate) -> None:
    column, proof = rule.first_column, proof_of(proposal.table, rule) or ""
    if chosen.passed_over:
        why = f"by part of its name, passing over {', '.join(sorted(chosen.passed_over))}"
        if chosen.is_proven:
            proposal.doubts[column] = f"{why}; its values fit"
        else:
            proposal.doubt(column, why)
    elif proof.startswith("listed") and chosen.field.filled and not chosen.is_proven:
        proposal.doubt(column, "by name, but many of its values are not in the code set")


def _find_person(proposal: Proposal, person_headers: Collection[str]) -> None:
    """Values that another file has for its people count for more than a name."""
    found = proposal.columns
    named = [name for name in ("person_id", "member_id") if name in found]
    if any(found[name].header.lower() in person_headers for name in named):
        return
    shared = [
        each
        for each in proposal.source.fields
        if each.header.lower() in person_headers and each is not found.get("subscriber_id")
    ]
    if shared:
        column = named[0] if named else "person_id"
        found[column] = shared[0]
        proposal.unsure.discard(column)
        proposal.doubts[column] = "its values are the ids of the file that lists people"
        if named or shared[1:]:
            proposal.doubt(column, f"{shared[0].sql} has the ids of the file that lists people")
    elif proposal.table in (*CLAIM_TABLES, "eligibility"):
        # A provider's record number, which only some claims have, is no id for their people.
        ids = [found[name] for name in WHO.split() if name in found]
        full = [each for each in ids if each.filled >= MOST * proposal.source.rows]
        if found.get("member_id") in full and found.get("person_id") not in full:
            found.pop("person_id", None)
        if not full and (only := unexplained_id(proposal.source, found.get("claim_id"))):
            found["person_id"] = only
            proposal.doubt("person_id", f"{only.sql} is the only id that could be a person's")


def _check_person(proposal: Proposal) -> None:
    column = next((name for name in ("person_id", "member_id") if name in proposal.columns), None)
    if column:
        key = proposal.columns[column]
        if key.filled < MOST * proposal.source.rows:
            proposal.doubt(column, f"many rows have no {key.sql}")
        elif not has_one_birth_date(proposal.source, key):
            proposal.doubt(column, f"people with different birth dates share a {key.sql}")


def _check_amounts(proposal: Proposal) -> None:
    if paid := proposal.columns.get("paid_amount"):
        whole = with_uncovered_part(proposal.source, paid)
        if whole is not paid:
            proposal.columns["paid_amount"] = whole
            proposal.unsure.discard("paid_amount")
            proposal.doubt("paid_amount", "what was paid as covered, plus what was paid as not")
    for column in [*proposal.columns, *proposal.slots]:
        if not column.endswith("_amount"):
            continue
        first, *_ = fields = proposal.fields_of(column)
        if all(map(is_in_cents, fields)):
            proposal.in_cents.add(column)
            proposal.doubt(column, f"{first.sql} is named for cents, so it is divided by 100")
        elif may_be_in_cents(proposal.source, first):
            why = f"{first.sql} has only whole numbers and may be in cents; if so, divide it by 100"
            proposal.doubt(column, why)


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
        is_new = column not in proposal.slots and each not in _stored(proposal, column)
        if is_new and "_" in column and column in INPUT_TABLES[proposal.table].types:
            others = {
                name: found for name, found in proposal.columns.items() if each not in found.stored
            }
            proposal.columns = others | {column: each}
            proposal.doubts.pop(column, None)
            proposal.unsure.discard(column)
            proposal.runners_up.pop(column, None)


def _stored(proposal: Proposal, column: str) -> list[Field]:
    return [part for each in proposal.fields_of(column) for part in each.stored]


def _match_by_content(proposal: Proposal) -> None:
    used = {part.header for each in proposal.columns.values() for part in each.stored}
    free = [each for each in proposal.source.fields if each.header not in used]
    silent = [each for each in free if not any(map(is_known, each.name.words - {"code"}))]
    for column in TELLING:
        if column in INPUT_TABLES[proposal.table].types and not proposal.has(column):
            # A code set says more than a header that fits no column, such as `Facility Type`.
            among = free if column in LISTED_COLUMNS else silent
            found = [each for each in among if tells(column, each)]
            if len(found) == 1:
                proposal.columns[column] = without_placeholders(found[0])
                proposal.doubt(column, "by its values alone")
