"""Every encounter that could exist. One does exist if it goes on to win a line."""

from collections.abc import Iterator

from sayan.sql.expressions import (
    ANY_NUMBER,
    encoded,
    flag,
    plain_part,
    same,
    text_part,
    union_all,
)
from sayan.sql.model import Model, view
from sayan.transform.claims.encounters.types import STAYS, Method, anchored_kind, is_by, type_rows

_NO_TEXT = "cast(null as varchar)"


def models() -> Iterator[Model]:
    yield view("work.encounter_kind", "an encounter type", type_rows())
    yield _anchor_claims()
    yield _candidates()


def _anchor_claims() -> Model:
    return Model(
        "work.anchor_claim",
        "a member's claim and a type of stay, span or day that one of its lines anchors",
        f"""
        select member_key, claim_id, encounter_kind,
            max({flag("claim_type = 'professional'")}) as professional
        from (
            select member_key, claim_id, claim_type,
                {anchored_kind(*STAYS, Method.SPAN, Method.DAY)} as encounter_kind
            from work.line_category
        ) as lines
        where encounter_kind is not null
        group by member_key, claim_id, encounter_kind""",
    )


def _lines_of_anchor_claims(method: Method) -> str:
    return f"""(
        select line.member_key, anchor.encounter_kind, line.start_date, line.end_date
        from work.anchor_claim as anchor
        join work.line_category as line on {same("line", "anchor", ("member_key", "claim_id"))}
        where {is_by(method)}
    ) as lines"""


def _stays() -> str:
    return f"""
        select member_key, encounter_kind, min(start_date) as start_date, max(end_date) as end_date,
            {_NO_TEXT} as hcpcs_code, closing_claim_id,
            max(case when is_first then claim_id end) as first_claim_id
        from work.stay_claim
        group by member_key, encounter_kind, closing_claim_id"""


def _spans() -> str:
    in_order = "partition by member_key, encounter_kind order by start_date"
    return f"""
        select member_key, encounter_kind, min(start_date), max(end_date),
            {_NO_TEXT}, {_NO_TEXT}, {_NO_TEXT}
        from (
            select *,
                sum({flag("start_date is not null and (reach is null or start_date > reach)")})
                    over ({in_order} rows between unbounded preceding and current row) as span
            from (
                select member_key, encounter_kind, start_date, max(end_date) as end_date,
                    max(max(end_date))
                        over ({in_order} rows between unbounded preceding and 1 preceding) as reach
                from {_lines_of_anchor_claims(Method.SPAN)}
                group by member_key, encounter_kind, start_date
            ) as days
        ) as numbered
        group by member_key, encounter_kind, span"""


def _days(source: str, kind: str, code: str = _NO_TEXT) -> str:
    return f"""
        select distinct member_key, {kind}, start_date, start_date, {code}, {_NO_TEXT}, {_NO_TEXT}
        from {source}
        where {kind} is not null"""


def _office_days() -> str:
    return f"""
        select member_key, min({anchored_kind(Method.OFFICE_DAY)}), start_date, start_date,
            {_NO_TEXT}, {_NO_TEXT}, {_NO_TEXT}
        from work.line_category
        where is_office
        group by member_key, start_date"""


def _candidates() -> Model:
    lines = "work.line_category"
    candidates = union_all(
        [
            _stays(),
            _spans(),
            _days(_lines_of_anchor_claims(Method.DAY), "encounter_kind"),
            _days(lines, anchored_kind(Method.ANCHOR_DAY)),
            _days(lines, anchored_kind(Method.OWN_DAY)),
            _days(lines, anchored_kind(Method.DAY_AND_CODE), "hcpcs_code"),
            _days(lines, anchored_kind(Method.OFFICE_IMAGING), "hcpcs_code"),
            _office_days(),
        ]
    )
    return Model(
        "work.candidate",
        "a possible encounter",
        f"""
        select {ANY_NUMBER} as encounter_key, candidates.*, kinds.own_rank, kinds.attached_rank
        from ({candidates}) as candidates
        join work.encounter_kind as kinds on kinds.encounter_kind = candidates.encounter_kind""",
    )


def inner_key(candidate: str, kind: str, member: str) -> str:
    """What an encounter's id is the hash of. The arguments are aliases of joined rows."""
    column = f"{candidate}.encounter_kind"
    day = plain_part(f"{candidate}.start_date")
    identity = f"""case
        when {is_by(*STAYS, column=column)} then {text_part(f"{candidate}.closing_claim_id")}
        when {is_by(Method.DAY_AND_CODE, Method.OFFICE_IMAGING, column=column)}
            then {encoded(day, text_part(f"{candidate}.hcpcs_code"))}
        else {day}
    end"""
    parts = (plain_part(f"{kind}.key_label"), plain_part(f"{member}.member_hash"), identity)
    return f"md5({encoded(*parts)})"
