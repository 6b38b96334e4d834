"""The headers that could be a column, best first, by their words and their values.

A header is *exact* if the column's rule explains all its words. One with further words counts too,
unless they give it another meaning, and its guess says which words were passed over.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from sayan.contract import INPUT_TABLES, Type
from sayan.tools.drafting.composites import composed_fields
from sayan.tools.drafting.profile import Field, RawTable
from sayan.tools.drafting.vocabulary import COLUMNS, KINDS, ORDINALS, QUALIFIERS, VAGUE, Rule

_SHAPE_OF_TYPE = {Type.DATE: "date", Type.TIMESTAMP: "date"} | dict.fromkeys(
    (Type.INTEGER, Type.DECIMAL, Type.FLOAT), "number"
)
# What values must pass to bear a column out: by the column, or else by its shape.
_PROOFS = {
    "place_of_service_code": "listed_place",
    "discharge_disposition_code": "listed_discharge",
    "claim_line_number": "counter",
    "bill": "listed_bill",
    "revenue": "listed_revenue",
    "diagnosis": "listed_diagnosis",
    "npi": "checked_npi",
    "hcpcs": "hcpcs",
    "ndc": "ndc",
    "sex": "sex",
}
# Columns with one of these hold nothing else, whatever their headers say.
_TELLING_PROOFS = {"listed_bill", "listed_revenue", "listed_diagnosis", "hcpcs", "ndc"}
_MOST_PASSED_OVER = 3
_MOST_ZEROS = 0.5
_ISSUERS = ("payer", "plan")
_KNOWN_WITHOUT_A_NAME = ("medical_claim", "pharmacy_claim", "eligibility", "patient")


@dataclass(frozen=True)
class Candidate:
    field: Field
    number: int
    """The 2 of `DX2`, or 0."""
    fits: bool
    """Whether the values have the column's shape."""
    is_proven: bool
    """Whether they also pass its code set or check digit."""
    passed_over: frozenset[str]
    preference: tuple[bool, int, int]

    @property
    def rank(self) -> tuple[int, ...]:
        # Surcharges and other payers' shares are named like payments, but most lines have none.
        is_rare = bool(self.passed_over) and self.field.shares.get("zero", 0) > _MOST_ZEROS
        is_empty = not self.field.filled
        return is_empty, not self.is_proven, is_rare, len(self.passed_over), *self.preference


def shape_of(table: str, rule: Rule) -> str:
    return rule.shape or _SHAPE_OF_TYPE.get(_type_of(table, rule), "")


def proof_of(table: str, rule: Rule) -> str | None:
    return _PROOFS.get(rule.column) or _PROOFS.get(shape_of(table, rule))


def find_candidates(source: RawTable, table: str, is_named: bool) -> dict[Rule, list[Candidate]]:
    fields = [*source.fields, *composed_fields(source)]
    found = {
        rule: [best for each in fields if (best := _candidate(each, table, rule, is_named))]
        for rule in COLUMNS[table]
    }
    explained = {
        each.field.header
        for candidates in found.values()
        for each in candidates
        if each.fits and not each.passed_over
    }
    allows_more = is_named or table in _KNOWN_WITHOUT_A_NAME
    for rule, candidates in found.items():
        exact = [each for each in candidates if not each.passed_over]
        others = [
            each
            for each in candidates
            if allows_more and each.passed_over and each.field.header not in explained
        ]
        kept = [*exact, *(each for each in others if _can_compete(each, exact, rule))]
        found[rule] = sorted(kept, key=lambda each: each.rank)
    return found


def _can_compete(candidate: Candidate, exact: list[Candidate], rule: Rule) -> bool:
    """Against an exact header, it takes values that fit better."""
    rivals = [each for each in exact if each.fits]
    if rule.column.endswith("_") and "primary" in candidate.field.name.words:
        rivals = [each for each in rivals if not each.number]
    return not rivals or (candidate.is_proven and not any(each.is_proven for each in rivals))


def _type_of(table: str, rule: Rule) -> Type:
    return INPUT_TABLES[table].types.get(rule.first_column, Type.STRING)


def _candidate(field: Field, table: str, rule: Rule, is_named: bool) -> Candidate | None:
    readings = _readings(field, table, rule, is_named)
    return min(readings, key=lambda each: (len(each.passed_over), not each.fits), default=None)


def _readings(field: Field, table: str, rule: Rule, is_named: bool) -> Iterator[Candidate]:
    words, number = field.name.words, field.name.number or 0
    if rule.column.endswith("_") and (ordinals := words & ORDINALS.keys()):
        words, number = words - ordinals, number or ORDINALS[min(ordinals)]
    for place, phrase in enumerate(rule.phrases):
        needed = set(phrase.lstrip("~?").split())
        if not needed <= words:
            continue
        if phrase[0] == "~" and (not is_named or (words != needed and phrase == "~id")):
            continue
        shape, proof = shape_of(table, rule), proof_of(table, rule)
        if shape == "npi" and phrase[0] == "?":
            shape = "checked_npi"
        fits = not shape or field.looks_like(shape) or (not field.filled and phrase[0] != "?")
        of_line = _type_of(table, rule) is Type.FLOAT and bool(words & {"line", "revenue"})
        candidate = Candidate(
            field=field,
            number=number,
            fits=fits,
            is_proven=bool(proof and field.looks_like(proof)),
            passed_over=words - needed - rule.tolerated,
            preference=(not of_line, place, len(words - needed - {"id", "code", "amount"})),
        )
        if not candidate.passed_over or _keeps_its_meaning(candidate, table, rule, phrase):
            yield candidate


def _keeps_its_meaning(candidate: Candidate, table: str, rule: Rule, phrase: str) -> bool:
    """Whether a header is still the column, for all the words that the rule does not explain."""
    field, extra = candidate.field, candidate.passed_over
    if not (field.filled and candidate.fits) or phrase[0] == "~":
        return False
    if len(extra) > _MOST_PASSED_OVER or extra & (QUALIFIERS - {"primary"}):
        return False
    proof = proof_of(table, rule)
    if candidate.is_proven and proof in _TELLING_PROOFS:
        return True
    if "primary" in extra or field.shares.get("zero") == 1:
        return False
    if (proof and not candidate.is_proven) or (phrase[0] == "?" and not proof) or extra & KINDS:
        return False
    if phrase in VAGUE and (field.name.words - extra).isdisjoint(VAGUE[phrase].split()):
        return False
    others = [other for other in COLUMNS[table] if other != rule]
    if rule.column.endswith("_id"):
        if not field.could_identify:
            return False
        # `Payer Claim ID` says who issued the id, not that it is the payer's own.
        others = [other for other in others if other.column not in _ISSUERS]
    return not any(_claims(other, table, candidate) for other in others)


def _claims(rule: Rule, table: str, candidate: Candidate) -> bool:
    """Whether the words that were passed over name this other column, as in `Member Paid`."""
    field, shape = candidate.field, shape_of(table, rule)
    if shape and not field.looks_like(shape):
        return False
    phrases = (set(phrase.split()) for phrase in rule.phrases if phrase[0] not in "~?")
    return any(words <= field.name.words and words & candidate.passed_over for words in phrases)
