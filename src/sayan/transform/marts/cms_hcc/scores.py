"""The published factors and scores. The monthly tables spell out what the month sets hold."""

from collections.abc import Iterator, Sequence

from sayan.sql.expressions import listed, rounded_ratio, same
from sayan.sql.model import Model
from sayan.sql.quoting import literal, literals
from sayan.transform.marts.cms_hcc import tables
from sayan.transform.marts.cms_hcc.factors import FACTORS
from sayan.transform.marts.cms_hcc.members import KEY, MEMBER, MEMBERS, is_new, segment_in
from sayan.transform.marts.cms_hcc.month_sets import MONTHS, bit, has
from sayan.transform.marts.cms_hcc.periods import BLENDED, COLLECTION_MONTHS
from sayan.transform.marts.cms_hcc.rules import COEFFICIENTS, MODEL_YEARS, PART_C

_IS_PART_C = f"coefficient.model_version in {literals(PART_C)}"
_WITH_COEFFICIENTS = f"""{FACTORS} as factor
    join {COEFFICIENTS} as coefficient on coefficient.factor_number = factor.factor_number"""
_OF_MEMBER_AND_MONTH = f"""{listed(MEMBER, "member")}, member.payment_year, member.tuva_last_run,
    {listed(flag.name for flag in tables.FLAGS)}, collection_start_date, collection_end_date,
    case
        when {is_new("member", "month_bit")} then 'New'
        when is_institutional then 'Institutional'
        else 'Continuing'
    end as enrollment_status"""
_REPORTED = "collected.is_final and collected.is_reported and member.is_reported"


def models() -> Iterator[Model]:
    yield tables.FACTORS_MONTHLY.model(_factors(), may_be_view=True)
    yield tables.SCORES_MONTHLY.model(_scores(), may_be_view=True)
    yield tables.SCORES_BY_FACTOR_TYPE.model(_scores(by=["factor_type"]), may_be_view=True)
    yield tables.FACTORS.model(_factors(_REPORTED), may_be_view=True)
    yield tables.SCORES.model(_scores(_REPORTED), may_be_view=True)
    yield tables.OTHER_SCORES.model(_other_scores(), may_be_view=True)


def _as_decimal(thousandths: str) -> str:
    return f"cast({thousandths} as integer) * 0.001"


def _share(value: str, thousandths: str) -> str:
    return rounded_ratio(f"{value} * {thousandths}", "1000")


def _normalized(raw: str, normalization: str) -> str:
    return rounded_ratio(f"{raw} * 1000", normalization)


def _in_each_month(rows: str, where: str) -> str:
    """Joins rows that have `KEY` and `months` to their member, and to each of those months."""
    return f"""
        join {MEMBERS} as member on {same("member", rows, KEY)}
        join {COLLECTION_MONTHS} as collected
            on {same("collected", "member", ("data_source", "payment_year"))}
        where {has(f"{rows}.months", "month_bit")} and {where}"""


def _factors(where: str = "true") -> str:
    return f"""
        select {_OF_MEMBER_AND_MONTH}, risk_model_code, factor_type, model_version,
            risk_factor_code, description as risk_factor_description,
            {_as_decimal("thousandths")} as coefficient
        from {_WITH_COEFFICIENTS}
        {_in_each_month("factor", f"{_IS_PART_C} and {where}")}"""


def _raw_scores(where: str, by: Sequence[str]) -> str:
    """Each model's sum in each month. Summing side by side spares a grouping of every month."""
    sums = ", ".join(
        f"""cast(sum(case when model_version = {literal(model)} and {has("months", bit(month))}
            then thousandths else 0 end) as integer) as {prefix}_{month}"""
        for prefix, model in BLENDED.items()
        for month in MONTHS
    )
    picked = ", ".join(
        f"case month_number {' '.join(f'when {n} then {prefix}_{n}' for n in MONTHS)} end"
        f" as {prefix}_raw, {prefix}_weight, {prefix}_normalization, {prefix}_paid_share"
        for prefix in BLENDED
    )
    groups = listed((*KEY, *by))
    return f"""
        select {listed((_OF_MEMBER_AND_MONTH, *by))}, member_months, {picked},
            {segment_in("member", "month_bit")} as risk_model_code
        from (
            select {groups}, bit_or(months) as months, {sums}
            from {_WITH_COEFFICIENTS} where {_IS_PART_C} group by {groups}
        ) as summed
        {_in_each_month("summed", where)}"""


def _scores(where: str = "true", by: Sequence[str] = ()) -> str:
    """CMS rounds after each step. A model that the year lacks has a null weight."""
    parts = []
    for prefix in BLENDED:
        raw, weight = f"{prefix}_raw", f"{prefix}_weight"
        normalized = _normalized(raw, f"{prefix}_normalization")
        parts += [
            f"{_share(raw, weight)} as {prefix}_weighted",
            f"{_share(normalized, weight)} as {prefix}_normalized",
            f"{_share(_share(normalized, f'{prefix}_paid_share'), weight)} as {prefix}_payment",
        ]

    def total(part: str) -> str:
        return "(" + " + ".join(f"coalesce({prefix}_{part}, 0)" for prefix in BLENDED) + ")"

    scores = {
        **{f"{prefix}_risk_score": f"{prefix}_weighted" for prefix in BLENDED},
        "blended_risk_score": total("weighted"),
        "normalized_risk_score": total("normalized"),
        "payment_risk_score": total("payment"),
        "payment_risk_score_weighted_by_months": f"{total('payment')} * member_months",
    }
    return f"""
        select *, {listed(f"{_as_decimal(value)} as {name}" for name, value in scores.items())}
        from (select *, {listed(parts)} from ({_raw_scores(where, by)}) as raw_scores) as parts"""


def _other_scores() -> str:
    return f"""
        select {listed(MEMBER, "member")}, member.payment_year, member.tuva_last_run,
            summed.model_version, risk_model_code, {_as_decimal("raw_score")} as raw_risk_score,
            {_as_decimal(_normalized("raw_score", "normalization"))} as normalized_risk_score
        from (
            select {listed(KEY)}, model_version, risk_model_code,
                cast(sum(thousandths) as integer) as raw_score
            from {_WITH_COEFFICIENTS} where not {_IS_PART_C}
            group by {listed(KEY)}, model_version, risk_model_code
        ) as summed
        join {MEMBERS} as member on {same("member", "summed", KEY)}
        join {MODEL_YEARS} as model
            on model.payment_year = member.rules_year and model.model_version = summed.model_version
    """
