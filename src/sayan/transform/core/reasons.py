"""What the groupers decided along the way, stored for `sayan explain claim`.

Core shows the outcome alone. These tables add the little that cannot be read from it.
"""

from collections.abc import Iterator
from enum import IntEnum

from sayan.contract import Domain
from sayan.sql.expressions import any_of, listed, month_of, same, union_all
from sayan.sql.model import ROW, Model
from sayan.sql.months import covers
from sayan.sql.run_date import RUN_MONTH
from sayan.transform.claims.enrollment import COVERAGE, LINE_DATES, SPANS
from sayan.transform.context import Context
from sayan.transform.normalize.rows import promoted

STAY_CLAIMS = "sayan_store.stay_claim"
MONTH_EXCEPTIONS = "sayan_store.month_exception"

_PERSON = ("data_source", "person_id")


class Unenrolled(IntEnum):
    """Why a line has no member month. Targets store these numbers."""

    NO_DATE = 1
    NULL_IN_COVERAGE = 2
    OTHER_COVERAGE = 3
    AFTER_RUN_DATE = 4
    UNKNOWN_PERSON = 5
    NOT_THAT_MONTH = 6


def models(context: Context) -> Iterator[Model]:
    if Domain.CLAIMS in context.domains:
        yield _stay_claims()
        yield _month_exceptions()


def _stay_claims() -> Model:
    stay = ("member_key", "encounter_kind", "closing_claim_id")
    return Model(
        STAY_CLAIMS,
        "an anchor claim of a stay, with the place of the earliest claim that it is linked to",
        f"""
        select encounter.data_source, encounter.encounter_id, claim.claim_id,
            claim.place, claim.linked_to, claim.link
        from work.stay_claim as claim
        join work.candidate as candidate on {same("candidate", "claim", stay)}
        join work.encounter_identity as encounter
            on encounter.encounter_key = candidate.encounter_key""",
    )


def _exceptional_lines(table: str, lines: str, enrollment: str) -> str:
    enrolled_on, costed_on = LINE_DATES[table]
    return f"""
        select distinct {listed(COVERAGE, "line")},
            {month_of(enrolled_on)} as enrolled_in, {month_of(costed_on)} as costed_in,
            enrollment.enrolled_month, enrollment.cost_month
        from {lines} as line
        join {enrollment} as enrollment on enrollment.{ROW} = line.{ROW}
        where enrollment.enrolled_month is null
            or enrollment.enrolled_month <> enrollment.cost_month"""


def _month_exceptions() -> Model:
    """Lines that agree on their coverage and their two months fare alike, so they share a row."""
    lines = union_all(
        [
            _exceptional_lines("medical_claim", "work.claim_line", "work.medical_enrollment"),
            _exceptional_lines(
                "pharmacy_claim", promoted("pharmacy_claim"), "work.pharmacy_enrollment"
            ),
        ]
    )
    key = listed((*COVERAGE, "enrolled_in", "costed_in", "cost_month"), "line")
    has_null = any_of(f"line.{name} is null" for name in COVERAGE)
    return Model(
        MONTH_EXCEPTIONS,
        "a coverage and the months of lines that are not enrolled, or are costed in another month",
        f"""
        select {key},
            case when line.enrolled_month is not null then null
                when line.enrolled_in is null then {Unenrolled.NO_DATE}
                when {has_null} then {Unenrolled.NULL_IN_COVERAGE}
                when count(span.person_id) > 0 then {Unenrolled.OTHER_COVERAGE}
                when line.enrolled_in > {RUN_MONTH} then {Unenrolled.AFTER_RUN_DATE}
                when count(known.person_id) = 0 then {Unenrolled.UNKNOWN_PERSON}
                else {Unenrolled.NOT_THAT_MONTH}
            end as unenrolled
        from ({lines}) as line
        left join {SPANS} as span
            on {same("span", "line", _PERSON)} and {covers("span", "line.enrolled_in")}
        left join (select distinct {listed(_PERSON)} from {promoted("eligibility")}) as known
            on {same("known", "line", _PERSON)}
        group by {key}, line.enrolled_month""",
    )
