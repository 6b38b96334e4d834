"""Each possible encounter makes offers to lines, and each line takes its best offer."""

from collections.abc import Iterator

from sayan.sql.expressions import ANY_NUMBER, encoded, flag, plain_part, same, text_part, union_all
from sayan.sql.model import ROW, Model
from sayan.transform.claims.categories.rules import wins
from sayan.transform.claims.encounters.candidates import inner_key
from sayan.transform.claims.encounters.types import STAYS, Method, anchored_kind, is_by, types_by

_LINES = "(select * from work.line_category where claim_type <> 'undetermined')"
_DAY = ("member_key", "start_date")
_EMERGENCY = is_by(Method.EMERGENCY_STAY)
_ANCILLARY = wins("lab", "durable medical equipment", "ambulance")


def models() -> Iterator[Model]:
    yield _covered_days()
    yield _offers()
    yield _best_offers()
    yield _leftovers()
    yield _line_encounters()
    yield _identities()


def _covered_days() -> Model:
    """Lines meet stays through their dates, so a member with many of both costs little more."""
    return Model(
        "work.covered_day",
        "a day on which a member has lines, and a stay or span that covers it",
        f"""
        select days.member_key, days.start_date, candidate.encounter_kind, candidate.encounter_key,
            candidate.attached_rank, candidate.first_claim_id,
            row_number() over (
                partition by days.member_key, days.start_date, candidate.encounter_kind
                order by candidate.closing_claim_id, candidate.start_date
            ) as choice
        from (select distinct member_key, start_date from work.line_category) as days
        join work.candidate as candidate
            on candidate.member_key = days.member_key
                and days.start_date between candidate.start_date and candidate.end_date
        where {is_by(Method.STAY, Method.EMERGENCY_STAY, Method.SPAN)}
        qualify choice <= 2""",
    )


def _to_stay_claims() -> str:
    stay = ("member_key", "encounter_kind", "closing_claim_id")
    closes_emergency = f"""{is_by(Method.EMERGENCY_STAY, column="claim.encounter_kind")}
        and claim.claim_id = claim.closing_claim_id"""
    return f"""
        select line.{ROW}, candidate.encounter_key, candidate.encounter_kind,
            candidate.own_rank * 2 - {flag(closes_emergency)} as offer_rank
        from {_LINES} as line
        join work.stay_claim as claim on {same("claim", "line", ("member_key", "claim_id"))}
        join work.candidate as candidate on {same("candidate", "claim", stay)}"""


def _within_dates() -> str:
    return f"""
        select line.{ROW}, cover.encounter_key, cover.encounter_kind, cover.attached_rank * 2
        from {_LINES} as line
        join work.covered_day as cover on {same("cover", "line", _DAY)}
        where cover.choice = 1 and (
            line.claim_type = 'professional'
            or {is_by(Method.SPAN)}
            or ({is_by(Method.STAY)} and {_ANCILLARY})
        )"""


def _outpatient_claims_within_emergency() -> str:
    """A stay does not offer itself to its first claim this way, so the next choice may."""
    return f"""
        select line.{ROW}, cover.encounter_key, cover.encounter_kind, cover.attached_rank * 2
        from {_LINES} as line
        join work.covered_day as cover on {same("cover", "line", _DAY)}
        where line.is_outpatient_facility and {_EMERGENCY} and cover.first_claim_id <> line.claim_id
        qualify row_number() over (partition by line.{ROW} order by cover.choice) = 1"""


def _on_same_day(methods: tuple[Method, ...], condition: str) -> str:
    # Office lines without a date make a day of their own.
    undated_too = methods[0] in (Method.OFFICE_DAY, Method.OFFICE_IMAGING)
    equals = "is not distinct from" if undated_too else "="
    return f"""
        select line.{ROW}, candidate.encounter_key, candidate.encounter_kind, candidate.own_rank * 2
        from {_LINES} as line
        join (
            select member_key, start_date, hcpcs_code as code, encounter_key, encounter_kind,
                own_rank
            from work.candidate where {is_by(*methods)}
        ) as candidate
            on candidate.member_key = line.member_key
                and candidate.start_date {equals} line.start_date
        where {condition}"""


def _offers() -> Model:
    same_code = "candidate.code = line.hcpcs_code"
    own_kind = f"candidate.encounter_kind = {anchored_kind(Method.OWN_DAY)}"
    offers = [
        _to_stay_claims(),
        _within_dates(),
        f"select * from ({_outpatient_claims_within_emergency()}) as offers",
        _on_same_day((Method.DAY, Method.ANCHOR_DAY), "true"),
        _on_same_day((Method.DAY_AND_CODE,), same_code),
        _on_same_day((Method.OWN_DAY,), own_kind),
        _on_same_day((Method.OFFICE_IMAGING,), f"line.is_office_imaging and {same_code}"),
        _on_same_day((Method.OFFICE_DAY,), "line.is_office"),
    ]
    return Model(
        "work.offer",
        "a line and an encounter that would take it",
        union_all(offers),
    )


def _best_offers() -> Model:
    return Model(
        "work.best_offer",
        "a line that has an offer",
        f"""
        with best as (
            select offer.{ROW}, offer.encounter_key
            from work.offer as offer
            join (select {ROW}, min(offer_rank) as offer_rank from work.offer group by {ROW}) as top
                on {same("top", "offer", (ROW, "offer_rank"))}
            where {is_by(*STAYS)}
            qualify count(*) over (partition by offer.{ROW}) > 1
        ),
        -- Only two stays of one type can tie. The lower inner key takes the line.
        tied as (
            select best.{ROW}, best.encounter_key
            from best
            join work.candidate as candidate on candidate.encounter_key = best.encounter_key
            join work.encounter_kind as kinds on kinds.encounter_kind = candidate.encounter_kind
            join work.member as members on members.member_key = candidate.member_key
            qualify row_number() over (
                partition by best.{ROW} order by {inner_key("candidate", "kinds", "members")}
            ) = 1
        ),
        ranked as (
            select {ROW}, encounter_key from work.offer
            qualify row_number() over (partition by {ROW} order by offer_rank) = 1
        )
        select ranked.{ROW},
            coalesce(tied.encounter_key, ranked.encounter_key) as encounter_key
        from ranked left join tied on tied.{ROW} = ranked.{ROW}""",
    )


def _leftovers() -> Model:
    return Model(
        "work.leftover",
        "a member's claim with lines that have no offer",
        f"""
        select -{ANY_NUMBER} as encounter_key, line.member_key, line.claim_id,
            min(line.start_date) as start_date, max(line.start_date) as end_date
        from work.line_category as line
        left join work.best_offer as offer on offer.{ROW} = line.{ROW}
        where offer.{ROW} is null
        group by line.member_key, line.claim_id""",
    )


def _line_encounters() -> Model:
    return Model(
        "work.line_encounter",
        "a medical claim line that reaches Core",
        f"""
        select line.{ROW}, line.category, line.candidates,
            coalesce(offer.encounter_key, leftover.encounter_key) as encounter_key
        from work.line_category as line
        left join work.best_offer as offer on offer.{ROW} = line.{ROW}
        left join work.leftover as leftover
            on {same("leftover", "line", ("member_key", "claim_id"))}""",
    )


def _identities() -> Model:
    (leftover,) = types_by(Method.LEFTOVER)
    kind = plain_part("kinds.encounter_type")
    inner = plain_part(inner_key("candidate", "kinds", "members"))
    of_claim = encoded(kind, plain_part("members.member_hash"), text_part("candidate.claim_id"))

    def encounters(source: str, id_text: str) -> str:
        return f"""
            select candidate.encounter_key, md5({id_text}) as encounter_id,
                candidate.encounter_kind, members.person_id, members.data_source,
                candidate.start_date, candidate.end_date
            from ({source}) as candidate
            join work.encounter_kind as kinds on kinds.encounter_kind = candidate.encounter_kind
            join work.member as members on members.member_key = candidate.member_key"""

    winners = """select * from work.candidate
        where encounter_key in (select encounter_key from work.best_offer)"""
    leftovers = f"select *, {leftover.number} as encounter_kind from work.leftover"
    return Model(
        "work.encounter_identity",
        "an encounter",
        union_all([encounters(winners, encoded(kind, inner)), encounters(leftovers, of_claim)]),
    )
