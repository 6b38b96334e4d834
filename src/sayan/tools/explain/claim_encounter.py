"""Why an encounter's claims are together, worked out again from its rows in Core."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from sayan.engines import Engine
from sayan.sql.expressions import days_between, flag, same
from sayan.sql.quoting import literal
from sayan.tools.explain.lookup import select
from sayan.transform.claims.categories import LEVELS
from sayan.transform.claims.encounters.stays import STILL_A_PATIENT, supplied_facilities
from sayan.transform.claims.encounters.types import (
    ENCOUNTER_TYPES,
    METHOD_DESCRIPTIONS,
    STAYS,
    EncounterType,
    Method,
)
from sayan.transform.normalize.rows import CLAIM
from sayan.transform.normalize.service_dates import end_of, latest_start_of, start_of

_KINDS = {kind.name: kind for kind in ENCOUNTER_TYPES}
# The anchors of the other methods read attributes that last only for a run.
_ANCHORED_BY_CATEGORY = (*STAYS, Method.SPAN, Method.DAY, Method.DAY_AND_CODE)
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


@dataclass(frozen=True)
class JoinedClaim:
    claim_id: str
    lines: int
    """How many of its lines are in the encounter."""
    because: str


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
    """Its dates and facility are those of all its lines, wherever they went."""

    claim_id: str
    lines: int
    anchors: int
    professional: int
    first_day: int | None
    last_day: int | None
    facility_npi: str | None
    interim: int


def explain_encounter(engine: Engine, encounter_id: str) -> Encounter:
    this = f"encounter_id = {literal(encounter_id)}"
    found = select(
        engine, f"select * from core.encounter where {this} and encounter_source_type = 'claim'"
    )[0]
    kind = _KINDS[found["encounter_type"]]
    claims = _claims(engine, this, kind)
    anchors = [claim for claim in claims if claim.anchors]
    return Encounter(
        *(encounter_id, kind.name, found["encounter_start_date"], found["encounter_end_date"]),
        METHOD_DESCRIPTIONS[kind.method],
        [JoinedClaim(c.claim_id, c.lines, _because(c, anchors, kind)) for c in claims],
    )


def _claims(engine: Engine, this: str, kind: EncounterType) -> list[_Claim]:
    """In the order in which stays are merged."""
    anchor = kind.anchor if kind.method in _ANCHORED_BY_CATEGORY else "false"
    start, end = (
        days_between("date '1970-01-01'", day)
        for day in (
            f"min({start_of('line')})",
            f"coalesce(max({end_of('line')}), max({latest_start_of('line')}))",
        )
    )
    professional = f"claim_type = 'professional' and ({anchor} or {this})"
    key = ("data_source", "person_id", "claim_id")
    query = f"""
        select line.claim_id, sum({flag(this)}), max({flag(anchor)}) as anchors,
            max({flag(professional)}), {start} as first_day, {end} as last_day,
            coalesce(max(facility_npi), max(supplied.npi)),
            max({flag(f"discharge_disposition_code = '{STILL_A_PATIENT}'")})
        from core.medical_claim as line
        join (select distinct {", ".join(key)} from core.medical_claim where {this}) as claim
            on {same("claim", "line", key)}
        join intermediate.service_category as known on {same("known", "line", LEVELS)}
        left join ({supplied_facilities()}) as supplied on {same("supplied", "line", CLAIM)}
        group by line.claim_id
        order by anchors desc, last_day, first_day, line.claim_id"""
    return [_Claim(*row) for row in engine.rows(query)]


def _because(claim: _Claim, anchors: Sequence[_Claim], kind: EncounterType) -> str:
    if kind.method not in STAYS:
        return "it anchors the encounter" if claim.anchors else _GATHERED[kind.method]
    is_emergency = kind.method is Method.EMERGENCY_STAY
    facility = "outpatient facility" if is_emergency else "lab, equipment or ambulance"
    attached = f"it has {'professional' if claim.professional else facility} lines within the stay"
    if not claim.anchors:
        return attached
    if len(anchors) == 1:
        return "it anchors the stay"
    place = anchors.index(claim)
    earlier, later = anchors[:place], anchors[place + 1 :]
    pairs = [*((other, claim) for other in reversed(earlier)), *((claim, o) for o in later)]
    for first, second in pairs:
        if link := _link(first, second, is_emergency):
            return f"{first.claim_id} and {second.claim_id} {link}"
    for first in earlier:
        for second in later:
            if _link(first, second, is_emergency):
                return f"it ends between {first.claim_id} and {second.claim_id}, which are linked"
    if is_emergency:
        # An emergency stay can take the lines of a claim that anchors a later one.
        starts = [each.first_day for each in anchors if each.first_day is not None]
        return "it anchors the stay" if claim.first_day == min(starts, default=None) else attached
    return "it is linked through a claim whose lines all went to another encounter"


def _link(first: _Claim, second: _Claim, is_emergency: bool) -> str | None:
    """The links of `claims/encounters/stays.py`, for a claim and one that ends no earlier."""
    gap = None
    if first.last_day is not None and second.first_day is not None:
        gap = second.first_day - first.last_day
    if first.facility_npi is not None and first.facility_npi == second.facility_npi:
        if first.last_day is not None and first.last_day == second.last_day:
            return "end on the same day at one facility"
        if gap is not None and gap <= (0 if is_emergency else -1) and second.last_day is not None:
            return f"{'overlap' if gap else 'touch'} at one facility"
        still = f"at one facility, and the first has discharge status {STILL_A_PATIENT}"
        if first.interim and gap == 1:
            return f"follow on from one day to the next {still}"
        if first.interim and gap == 0:
            return f"follow on within one day {still}"
        same_start = first.first_day is not None and first.first_day == second.first_day
        if first.interim and same_start and not is_emergency:
            return f"start on the same day {still}"
    if is_emergency and (first.professional or second.professional) and gap is not None:
        return "are at most a day apart, and one is professional" if gap <= 1 else None
    return None
