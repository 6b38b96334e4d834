"""Whether last year's chronic HCCs have been coded again."""

from collections.abc import Iterator

from sayan.sql.expressions import flag, listed, rounded_ratio, same, same_or_null
from sayan.sql.model import Model
from sayan.sql.quoting import literal, literals
from sayan.transform.marts.cms_hcc import tables
from sayan.transform.marts.cms_hcc.categories import HCCS, SCORING_KEY
from sayan.transform.marts.cms_hcc.members import KEY, MEMBER, MEMBERS, is_part_c, segment_in
from sayan.transform.marts.cms_hcc.month_sets import has
from sayan.transform.marts.cms_hcc.rules import HIERARCHY, MODEL_YEARS, PART_C

_COMPARED = "work.hcc_compared"
_GAPS = "sayan_store.hcc_gap"

_STATUSES = (
    "closed",
    "closed - higher coefficient hcc in hierarchy group",
    "closed - lower coefficient hcc in hierarchy group",
    "open",
    "new",
)
_SAME, _PARENT, _CHILD, _OPEN, _NEW = range(len(_STATUSES))
_HCC_LIMIT = 10_000
"""Above any HCC, so that one number can hold a status and then the HCC that gives it."""


def models() -> Iterator[Model]:
    yield _compared()
    yield _gaps()
    yield tables.GAP_STATUS.model(_gap_status(), may_be_view=True)
    yield tables.RECAPTURE_RATES.model(_rates())


def _compared() -> Model:
    def held(year: str) -> str:
        return f"""
            select {listed(SCORING_KEY, "pair")}, held.hcc, chronic.hcc is not null as is_chronic,
                {"true" if year == "now" else "false"} as is_now
            from pairs as pair
            join {HCCS} as held on {same("held", "pair", ("data_source", "model_version"))}
                and held.member_year = pair.{year}_year
            left join code_sets.cms_hcc_chronic as chronic
                on {same("chronic", "held", ("model_version", "hcc"))}
            where {has("held.months", f"pair.{year}_bit")}"""

    return Model(
        _COMPARED,
        "an HCC of a member's final month, or a chronic one of the year before",
        f"""
        with pairs as (
            select {listed(KEY, "later")}, model.model_version,
                later.member_year as now_year, later.final_bit as now_bit,
                earlier.member_year as before_year, earlier.final_bit as before_bit
            from {MEMBERS} as later
            join {MEMBERS} as earlier on {same("earlier", "later", ("data_source", "person_id"))}
                and {same_or_null("earlier", "later", ["payer"])}
                and earlier.payment_year = later.payment_year - 1
            join {MODEL_YEARS} as model on model.payment_year = later.rules_year
            join {MODEL_YEARS} as earlier_model on earlier_model.payment_year = earlier.rules_year
                and earlier_model.model_version = model.model_version
            where model.model_version in {literals(PART_C)}
                and {is_part_c("later")} and {is_part_c("earlier")}
        )
        {held("now")}
        union all
        {held("before")} and chronic.hcc is not null""",
    )


def _gaps() -> Model:
    """Each HCC speaks for itself and for its relatives, and one grouping hears them all."""
    return Model(
        _GAPS,
        "a member's chronic HCC of this year or the last, with its status as a number",
        f"""
        with relatives as (
            select model_version, parent_hcc as hcc, child_hcc as relative, {_PARENT} as status
            from {HIERARCHY}
            union all
            select model_version, child_hcc, parent_hcc, {_CHILD} from {HIERARCHY}
        ),
        heard as (
            select {listed(SCORING_KEY)}, hcc as about, hcc, {_SAME} as status, is_now, is_chronic
            from {_COMPARED}
            union all
            select {listed(SCORING_KEY, "held")}, relatives.relative, held.hcc, relatives.status,
                held.is_now, false
            from {_COMPARED} as held
            join relatives on {same("relatives", "held", ("model_version", "hcc"))}
        ),
        weighed as (
            select {listed(SCORING_KEY)}, about as hcc,
                max({flag("is_chronic and not is_now")}) as was_held,
                max({flag("not is_now")}) as was_in_group,
                min(case when is_now then status * {_HCC_LIMIT} + heard.hcc end) as closing
            from heard
            group by {listed(SCORING_KEY)}, about
            having max({flag("is_chronic")}) = 1
        )
        select {listed(SCORING_KEY)}, hcc,
            case when was_held = 1 then coalesce(closing // {_HCC_LIMIT}, {_OPEN}) else {_NEW} end
                as status,
            case when was_held = 1 then closing % {_HCC_LIMIT} end as closing_hcc
        from weighed
        where was_held = 1 or was_in_group = 0""",
    )


def _gap_status() -> str:
    words = " ".join(f"when {n} then {literal(status)}" for n, status in enumerate(_STATUSES))
    return f"""
        select {listed(MEMBER, "member")}, payment_year, tuva_last_run, model_version,
            hcc as hcc_code, closing_hcc as closing_hcc_code,
            case when status <> {_NEW} then hcc end as gap_hcc_code,
            closing_hcc as best_current_year_hcc_code,
            {segment_in("member", "final_bit")} as risk_model_code,
            case status {words} end as gap_status,
            1 as recapturable_flag, 'coded' as hcc_type, 'payer' as hcc_source,
            0 as suspect_hcc_flag
        from {_GAPS} as gap
        join {MEMBERS} as member on {same("member", "gap", KEY)}"""


def _rates() -> str:
    closed = f"count(case when status < {_OPEN} then 1 end)"
    millionths = rounded_ratio(f"{closed} * 1000000", "count(*)")
    measures = {
        "closed_hccs": closed,
        "open_hccs": f"count(*) - {closed}",
        "total_hccs": "count(*)",
        "recapture_rate": f"cast({millionths} as integer) * 0.000001",
    }
    columns = (
        f"{value} as {prefix}{name}"
        for prefix in ("", tables.WITHOUT_SUSPECTS)
        for name, value in measures.items()
    )
    return f"""
        select payer, member.data_source, payment_year, {listed(columns)},
            max(tuva_last_run) as tuva_last_run
        from {_GAPS} as gap
        join {MEMBERS} as member on {same("member", "gap", KEY)}
        where status <> {_NEW}
        group by payer, member.data_source, payment_year"""
