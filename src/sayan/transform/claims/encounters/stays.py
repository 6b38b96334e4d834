"""Merges a member's anchor claims into stays, without comparing every pair of claims.

Claims are put in order of end date. Each finds the lowest position that it is linked to. A stay
closes at a position that no link reaches across, so a claim between two linked ones joins them.
"""

from collections.abc import Iterator
from enum import IntEnum

from sayan.sql.expressions import days_between, flag, listed, same, strip
from sayan.sql.model import Model, view
from sayan.transform.claims.encounters.types import STAYS, Method, is_by
from sayan.transform.normalize.rows import CLAIM, promoted

STILL_A_PATIENT = "30"
_SERIES = "member_key, encounter_kind"
_EMERGENCY = is_by(Method.EMERGENCY_STAY)


class Link(IntEnum):
    """How a claim is linked to one that ends no later. Targets store these numbers.

    All but the last need one facility. Where several hold, the lowest is given as the reason.
    """

    SAME_END = 1
    OVERLAP = 2
    TOUCH = 3
    RESUMES_NEXT_DAY = 4
    RESUMES_SAME_DAY = 5
    SAME_START = 6
    NEAR_PROFESSIONAL = 7


def models() -> Iterator[Model]:
    yield _anchor_claims()
    yield _links()
    yield _stay_claims()


def _supplied_facilities() -> str:
    """A query for the NPI that links an institutional claim whose facility normalization nulled.

    Two bills can name the same hospital without the provider table knowing it.
    """
    facility, billing = (f"nullif({strip(name)}, '')" for name in ("facility_npi", "billing_npi"))
    return f"""
        select {listed(CLAIM)}, coalesce(facility, billing) as npi
        from (
            select {listed(CLAIM)}, {facility} as facility, {billing} as billing,
                min(claim_line_number) as first_line
            from {promoted("medical_claim")} as line
            where claim_type = 'institutional'
            group by {listed(CLAIM)}, facility_npi, billing_npi
        ) as named
        where coalesce(facility, billing) is not null
        qualify row_number() over (
            partition by {listed(CLAIM)}
            order by {flag("facility is null")}, first_line, facility, billing
        ) = 1"""


def _anchor_claims() -> Model:
    epoch = "date '1970-01-01'"
    return Model(
        "work.stay_anchor",
        "an anchor claim of a kind of stay",
        f"""
        with claims as (
            select anchor.member_key, anchor.encounter_kind, anchor.claim_id, anchor.professional,
                min(line.start_date) as start_date,
                -- Left null, an end would sort last, and its stay would take all those between.
                coalesce(max(line.end_date), max(line.latest_start_date)) as end_date,
                count(line.end_date) = 0 as has_no_end,
                coalesce(max(line.facility_npi), max(supplied.npi)) as facility_npi,
                max({flag(f"line.discharge_disposition_code = '{STILL_A_PATIENT}'")}) as interim
            from work.anchor_claim as anchor
            join work.claim_line as line on {same("line", "anchor", ("member_key", "claim_id"))}
            left join ({_supplied_facilities()}) as supplied on {same("supplied", "line", CLAIM)}
            where {is_by(*STAYS)}
            group by anchor.member_key, anchor.encounter_kind, anchor.claim_id, anchor.professional
        )
        select *, {days_between(epoch, "start_date")} as first_day,
            {days_between(epoch, "end_date")} as last_day,
            row_number() over (partition by {_SERIES} order by end_date, start_date, claim_id)
                as place
        from claims""",
    )


def _links() -> Model:
    """Links that need equal dates are joins. The others take the first claim to end on or after
    some day: a running minimum over the ends and the searches together, latest day first."""
    at_facility = f"{_SERIES}, facility_npi"
    keys = ("member_key", "encounter_kind", "facility_npi")
    return view(
        "work.stay_link",
        "an anchor claim and an earlier or equal position that it is linked to",
        f"""
        with interim_ends as (
            select {at_facility}, last_day + later.gap as resumes_on, later.link,
                min(place) as place
            from work.stay_anchor
            cross join (
                select 0 as gap, {Link.RESUMES_SAME_DAY} as link
                union all select 1, {Link.RESUMES_NEXT_DAY}
            ) as later
            where interim = 1 group by {at_facility}, last_day + later.gap, later.link
        ),
        interim_starts as (
            select {at_facility}, first_day, min(place) as place
            from work.stay_anchor where interim = 1 and not {_EMERGENCY}
            group by {at_facility}, first_day
        ),
        events as (
            -- Overlap at one facility. Emergency claims also link when they only touch.
            select {_SERIES}, 'at ' || facility_npi as scope, last_day as on_day,
                place as found, cast(null as bigint) as seeker
            from work.stay_anchor where facility_npi is not null
            union all
            select {_SERIES}, 'at ' || facility_npi, first_day + {flag(f"not {_EMERGENCY}")},
                cast(null as bigint), place
            from work.stay_anchor where facility_npi is not null and last_day is not null
            -- A professional emergency claim links with any other up to a day apart.
            union all
            select {_SERIES}, 'any', last_day, place, cast(null as bigint)
            from work.stay_anchor where {_EMERGENCY}
            union all
            select {_SERIES}, 'professional', last_day, place, cast(null as bigint)
            from work.stay_anchor where professional = 1
            union all
            select {_SERIES}, case when professional = 1 then 'any' else 'professional' end,
                first_day - 1, cast(null as bigint), place
            from work.stay_anchor where {_EMERGENCY}
        )
        select {_SERIES}, seeker as place,
            min(found) over (
                partition by {_SERIES}, scope order by on_day desc, found
                rows between unbounded preceding and current row
            ) as linked_to,
            case when scope in ('any', 'professional') then {Link.NEAR_PROFESSIONAL}
                else {Link.OVERLAP}
            end as link
        from events
        where on_day is not null
        union all
        select {_SERIES}, place, min(place) over (partition by {at_facility}, last_day),
            {Link.SAME_END}
        from work.stay_anchor
        where facility_npi is not null and last_day is not null
        union all
        select claim.member_key, claim.encounter_kind, claim.place, earlier.place, earlier.link
        from work.stay_anchor as claim
        join interim_ends as earlier
            on {same("earlier", "claim", keys)} and earlier.resumes_on = claim.first_day
        union all
        select claim.member_key, claim.encounter_kind, claim.place, earlier.place, {Link.SAME_START}
        from work.stay_anchor as claim
        join interim_starts as earlier on {same("earlier", "claim", (*keys, "first_day"))}""",
    )


def _stay_claims() -> Model:
    backwards = f"partition by {_SERIES} order by place desc rows between unbounded preceding"
    stay = f"partition by {_SERIES}, closing_place"
    series = ("member_key", "encounter_kind")
    return Model(
        "work.stay_claim",
        "an anchor claim, with the stay that it belongs to",
        f"""
        with lowest as (
            select {_SERIES}, place, linked_to, link
            from work.stay_link where linked_to < place
            qualify row_number() over (partition by {_SERIES}, place order by linked_to, link) = 1
        ),
        linked as (
            select claim.*, lowest.linked_to,
                case when lowest.link = {Link.OVERLAP} and earlier.last_day = claim.first_day
                    then {Link.TOUCH} else lowest.link
                end as link
            from work.stay_anchor as claim
            left join lowest on {same("lowest", "claim", (*series, "place"))}
            left join work.stay_anchor as earlier
                on {same("earlier", "lowest", series)} and earlier.place = lowest.linked_to
        ),
        reached as (
            select *, min(linked_to) over ({backwards} and 1 preceding) <= place as reached_across
            from linked
        ),
        closed as (
            select *,
                min(case when reached_across then null else place end)
                    over ({backwards} and current row) as closing_place
            from reached
        )
        select {_SERIES}, claim_id, start_date, end_date, place, linked_to, link,
            max(case when place = closing_place then claim_id end) over ({stay})
                as closing_claim_id,
            row_number() over ({stay} order by start_date, end_date, claim_id) = 1 as is_first
        from closed""",
    )
