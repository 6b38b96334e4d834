"""Why an encounter's claims are together, from its rows in Core and the links that were stored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from sayan.engines import Engine
from sayan.sql.expressions import flag, same
from sayan.sql.quoting import literal
from sayan.tools.explain.lookup import select
from sayan.transform.claims.categories import LEVELS
from sayan.transform.claims.encounters.stays import STILL_A_PATIENT, Link
from sayan.transform.claims.encounters.types import (
    ENCOUNTER_TYPES,
    METHOD_DESCRIPTIONS,
    STAYS,
    EncounterType,
    Method,
)
from sayan.transform.core.reasons import STAY_CLAIMS

_KINDS = {kind.name: kind for kind in ENCOUNTER_TYPES}
# The anchors of the other methods read attributes that last only for a run.
_ANCHORED_BY_CATEGORY = (Method.SPAN, Method.DAY, Method.DAY_AND_CODE)
_GATHERED = {
    Method.SPAN: "it has lines dated within the encounter",
    Method.DAY: "it has lines on the same date",
    Method.ANCHOR_DAY: "it has lines on the date of an outpatient injection",
    Method.DAY_AND_CODE: "it has lines with the same date and HCPCS code",
    Method.OWN_DAY: "it has lines of this category and date that no other encounter took",
    Method.OFFICE_IMAGING: "it has office imaging lines with this date and HCPCS code",
    Method.OFFICE_DAY: "it has office lines on this date",
    Method.LEFTOVER: "no other encounter took these lines",
}
_INTERIM = f"at one facility, and the first has discharge status {STILL_A_PATIENT}"
_LINKS = {
    Link.SAME_END: "end on the same day at one facility",
    Link.OVERLAP: "overlap at one facility",
    Link.TOUCH: "touch at one facility",
    Link.RESUMES_NEXT_DAY: f"follow on from one day to the next {_INTERIM}",
    Link.RESUMES_SAME_DAY: f"follow on within one day {_INTERIM}",
    Link.SAME_START: f"start on the same day {_INTERIM}",
    Link.NEAR_PROFESSIONAL: "are at most a day apart, and one is professional",
}


@dataclass(frozen=True)
class JoinedClaim:
    claim_id: str
    lines: int
    """How many of its lines are in the encounter."""
    because: str | None
    """None for a claim of a stay, if the build stored no reasons."""


@dataclass(frozen=True)
class Encounter:
    encounter_id: str
    encounter_type: str
    start_date: date | None
    end_date: date | None
    gathers: str
    claims: list[JoinedClaim]


@dataclass(frozen=True)
class _Claim:
    claim_id: str
    lines: int
    anchors: bool
    """Whether any of its lines, wherever it went, has a category that starts such an encounter."""
    professional: bool


@dataclass(frozen=True)
class _Anchor:
    """A row of `STAY_CLAIMS`."""

    claim_id: str
    place: int
    linked_to: int | None
    link: Link | None


def explain_encounter(engine: Engine, encounter_id: str) -> Encounter:
    """An encounter that was made from claims, with the reason that each claim is in it."""
    this = f"encounter_id = {literal(encounter_id)}"
    found = select(
        engine, f"select * from core.encounter where {this} and encounter_source_type = 'claim'"
    )[0]
    kind = _KINDS[found["encounter_type"]]
    claims = _claims(engine, this, kind)
    if kind.method not in STAYS:
        joined = [_gathered(claim, kind) for claim in claims]
    elif engine.find(STAY_CLAIMS):
        joined = list(_claims_of_stay(claims, _anchors(engine, this), kind))
    else:
        joined = [JoinedClaim(claim.claim_id, claim.lines, because=None) for claim in claims]
    return Encounter(
        encounter_id=encounter_id,
        encounter_type=kind.name,
        start_date=found["encounter_start_date"],
        end_date=found["encounter_end_date"],
        gathers=METHOD_DESCRIPTIONS[kind.method],
        claims=joined,
    )


def _claims(engine: Engine, this: str, kind: EncounterType) -> list[_Claim]:
    anchor = kind.anchor if kind.method in _ANCHORED_BY_CATEGORY else "false"
    key = ("data_source", "person_id", "claim_id")
    query = f"""
        select line.claim_id, sum({flag(this)}) as lines, max({flag(anchor)}) = 1 as anchors,
            max({flag(f"claim_type = 'professional' and {this}")}) = 1 as professional
        from core.medical_claim as line
        join (select distinct {", ".join(key)} from core.medical_claim where {this}) as claim
            on {same("claim", "line", key)}
        join intermediate.service_category as known on {same("known", "line", LEVELS)}
        group by line.claim_id
        order by anchors desc, min(line.claim_end_date), line.claim_id"""
    return [_Claim(**row) for row in select(engine, query)]


def _anchors(engine: Engine, this: str) -> list[_Anchor]:
    query = (
        f"select claim_id, place, linked_to, link from {STAY_CLAIMS} where {this} order by place"
    )
    return [_Anchor(**row) for row in select(engine, query)]


def _gathered(claim: _Claim, kind: EncounterType) -> JoinedClaim:
    because = "it anchors the encounter" if claim.anchors else _GATHERED[kind.method]
    return JoinedClaim(claim.claim_id, claim.lines, because)


def _claims_of_stay(
    claims: Sequence[_Claim], anchors: Sequence[_Anchor], kind: EncounterType
) -> Iterator[JoinedClaim]:
    """The anchors in the order in which they were merged, and then the claims that they took in."""
    unexplained = {claim.claim_id: claim for claim in claims}
    for anchor in anchors:
        # All of an anchor's lines may have gone to another encounter.
        if claim := unexplained.pop(anchor.claim_id, None):
            yield JoinedClaim(claim.claim_id, claim.lines, _how_linked(anchor, anchors))
    is_emergency = kind.method is Method.EMERGENCY_STAY
    facility = "outpatient facility" if is_emergency else "lab, equipment or ambulance"
    for claim in unexplained.values():
        lines = "professional" if claim.professional else facility
        yield JoinedClaim(claim.claim_id, claim.lines, f"it has {lines} lines within the stay")


def _how_linked(anchor: _Anchor, anchors: Sequence[_Anchor]) -> str:
    by_place = {each.place: each for each in anchors}
    links = [
        (by_place[later.linked_to], later, later.link)
        for later in anchors
        if later.linked_to and later.link
    ]
    for earlier, later, link in links:
        if anchor in (earlier, later):
            return f"{earlier.claim_id} and {later.claim_id} {_LINKS[link]}"
    for earlier, later, _ in links:
        if earlier.place < anchor.place < later.place:
            return f"it ends between {earlier.claim_id} and {later.claim_id}, which are linked"
    return "it anchors the stay"
