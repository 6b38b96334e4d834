"""The payment years and collection months for which each source is scored."""

from collections.abc import Iterator

from sayan.sql.expressions import as_text, month_of
from sayan.sql.model import Model
from sayan.sql.quoting import inline_table, literal
from sayan.sql.run_date import RUN_MONTH
from sayan.transform.context import Context
from sayan.transform.marts.cms_hcc.month_sets import MONTHS, bit, first_months
from sayan.transform.marts.cms_hcc.rules import MODEL_YEARS, V24, V28

YEARS = "work.hcc_year"
COLLECTION_MONTHS = "sayan_store.hcc_month"
BLENDED = {"v24": V24, "v28": V28}
"""The models whose scores add up to a payment score, by the prefix of their columns."""


def claim_date(line: str) -> str:
    return f"coalesce({line}.claim_end_date, {line}.claim_start_date)"


def models(context: Context) -> Iterator[Model]:
    yield _years(context.variables.cms_hcc_payment_year)
    yield _months()


def _years(reported_year: int | None) -> Model:
    reported = literal(reported_year) if reported_year else f"{RUN_MONTH} // 12"
    return Model(
        YEARS,
        "a source and a payment year; `rules_year` is the latest year that has CMS's tables",
        f"""
        with claimed as (
            select data_source, min({claim_date("line")}) as first_day,
                max({claim_date("line")}) as last_day
            from core.medical_claim as line
            where data_source is not null and {claim_date("line")} is not null
            group by data_source
        ),
        known as (
            select min(payment_year) as first_year, max(payment_year) as last_year
            from {MODEL_YEARS}
        ),
        bounds as (
            select claimed.data_source, known.last_year,
                greatest({month_of("first_day")} // 12 + 1, known.first_year) as first_year,
                least({month_of("last_day")}, {RUN_MONTH}) as last_month
            from claimed cross join known
        ),
        years as (
            select data_source, cast(scored.payment_year as integer) as payment_year,
                cast(least(scored.payment_year, last_year) as integer) as rules_year,
                cast(least(last_month + 13 - 12 * scored.payment_year, 12) as integer)
                    as final_month
            from (select * from bounds where first_year <= last_month // 12 + 1) as bounds
            cross join unnest(generate_series(bounds.first_year, bounds.last_month // 12 + 1))
                as scored(payment_year)
        )
        select *, {first_months("final_month")} as scored_months,
            {first_months("final_month - 1")} + 1 as final_bit,
            payment_year = {reported} as is_reported
        from years""",
    )


def _months() -> Model:
    def first_of(year: str, month: str) -> str:
        return f"cast({as_text(year)} || '-' || lpad({as_text(month)}, 2, '0') || '-01' as date)"

    collection_year = "years.payment_year - 1"
    next_month = first_of(f"{collection_year} + month_number // 12", "month_number % 12 + 1")
    months = inline_table(("month_number", "month_bit"), [(n, bit(n)) for n in MONTHS])
    figures = ", ".join(
        f"{prefix}.{figure} as {prefix}_{figure}"
        for prefix in BLENDED
        for figure in ("weight", "normalization", "paid_share")
    )
    joins = " ".join(
        f"left join {MODEL_YEARS} as {prefix} on {prefix}.payment_year = years.rules_year"
        f" and {prefix}.model_version = {literal(model)}"
        for prefix, model in BLENDED.items()
    )
    return Model(
        COLLECTION_MONTHS,
        "a source and a month to which it is scored, with that year's figures",
        f"""
        select years.data_source, years.payment_year, month_number, month_bit,
            {first_of(collection_year, "1")} as collection_start_date,
            {next_month} - 1 as collection_end_date,
            month_number = final_month as is_final, is_reported, {figures}
        from {YEARS} as years
        join ({months}) as months on month_number <= final_month
        {joins}""",
    )
