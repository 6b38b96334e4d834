"""How much of an incurred month has been paid so far, by the chain ladder method.

The mart `finance` applies it to Core, and a check of data quality to the new input.
"""

from sayan.sql.arithmetic import cents, double, quotient
from sayan.sql.expressions import days_between, month_of, same_or_null

SERIES = ("data_source", "claim_kind")
"""Each has a triangle of its own."""

_SERIES = ", ".join(SERIES)
_MONTHS_AVERAGED = 12
_STRAY_ONE_IN = 10
_LATE_LINES_ONE_IN = 50
_A_MONDAY, _FRIDAY, _SATURDAY = "date '1900-01-01'", 4, 5
_DOUBLINGS = 9  # Enough for 512 lags.


def development(payments: str, through_dates: str, *, whole_months: bool = True) -> str:
    """A query with a row for each series and incurred month.

    `payments` has the `SERIES`, `incurred_month`, `paid_date`, `lines` and `paid`. `through_dates`
    is a table of `ThroughDates`. The columns, with months as `month_of` numbers:

    - `valued_month`: the last paid month, if payments are dated; with `whole_months`, the last
      whole one
    - `first_month`: where the history starts
    - `history_months`: the incurred months from the one to the other
    - `paid`: all that was paid, of which `paid_in_time` by the end of `valued_month`, and
      `paid_since` after it
    - `growth`: a double, by which `paid_in_time` is to be multiplied; null if it cannot be told
    """
    return f"""
        with {_valuations(payments, through_dates, whole_months=whole_months)},
        {_months(payments)},
        {_factors()},
        {_products()}
        select months.*,
            case when incurred_month <= valued_month and has_payments = 1
                then nullif(coalesce(products.growth, 1), 0) end as growth
        from months
        left join products_{_DOUBLINGS} as products
            on {same_or_null("products", "months", SERIES)}
                and products.from_lag = months.valued_month - months.incurred_month"""


def _valuations(payments: str, through_dates: str, *, whole_months: bool) -> str:
    """A month is whole if no working day of it is left, or if the source hardly pays so late."""
    weekday = f"{days_between(_A_MONDAY, 'paid_through')} % 7"
    wait = f"case {weekday} when {_FRIDAY} then 3 when {_SATURDAY} then 2 else 1 end"
    is_later = "extract(day from paid_date) > extract(day from paid_through)"
    late_lines = f"sum(case when {is_later} then lines else 0 end)"
    is_whole = f"{late_lines} * {_LATE_LINES_ONE_IN} <= sum(lines)"
    return f"""
        dated as (
            select payment.*, case claim_kind when 'medical' then medical_paid_through
                else pharmacy_paid_through end as paid_through
            from {payments} as payment
            join {through_dates} as reach on {same_or_null("reach", "payment", ["data_source"])}
            where paid_date is not null
        ),
        valuations as (
            select {_SERIES},
                case when {is_whole if whole_months else "true"}
                    then {month_of("paid_through")}
                    else {month_of(f"paid_through + {wait}")} - 1
                end as valued_month
            from dated group by {_SERIES}, paid_through
        )"""


def _months(payments: str) -> str:
    """The history starts after any thin months: a few mistyped years would set the last factors."""
    series = f"over (partition by {_SERIES})"
    return f"""
        cells as (
            select payment.data_source, payment.claim_kind, incurred_month, valued_month,
                {month_of("paid_date")} as paid_month, sum(lines) as lines, sum(paid) as paid
            from {payments} as payment
            left join valuations on {same_or_null("valuations", "payment", SERIES)}
            where incurred_month is not null
            group by 1, 2, 3, 4, 5
        ),
        totals as (
            select {_SERIES}, incurred_month, valued_month, sum(lines) as lines, sum(paid) as paid,
                sum(case when paid_month <= valued_month then paid else 0 end) as paid_in_time,
                sum(case when paid_month > valued_month then paid else 0 end) as paid_since,
                max(case when paid_month <= valued_month and paid <> 0 then 1 else 0 end) as is_paid
            from cells group by {_SERIES}, incurred_month, valued_month
        ),
        sized as (
            select *, lines * {_STRAY_ONE_IN} * count(*) {series} < sum(lines) {series} as is_thin
            from totals
        ),
        started as (
            select *, min(case when not is_thin then incurred_month end) {series} as first_month
            from sized
        ),
        months as (
            select {_SERIES}, incurred_month, valued_month, first_month, paid, paid_in_time,
                paid_since, max(is_paid) {series} as has_payments,
                count(case when incurred_month between first_month and valued_month then 1 end)
                    {series} as history_months
            from started
        )"""


def _factors() -> str:
    """By how much the amount paid grows from each lag to the next. Zero stands for unknown."""
    before, after = cents("sum(so_far - paid)"), cents("sum(so_far)")
    return f"""
        triangle as (
            select {_SERIES}, incurred_month, lag_months, sum(paid) as paid
            from (
                select {_SERIES}, incurred_month, lag_months, 0 as paid
                from months
                cross join unnest(generate_series(0, greatest(valued_month - incurred_month, 0)))
                    as lags(lag_months)
                where incurred_month between first_month and valued_month
                union all
                select cells.data_source, cells.claim_kind, cells.incurred_month,
                    greatest(paid_month - cells.incurred_month, 0), cells.paid
                from cells
                join months on {same_or_null("months", "cells", SERIES)}
                    and months.incurred_month = cells.incurred_month
                where paid_month <= cells.valued_month
                    and cells.incurred_month between first_month and cells.valued_month
            ) as filled
            group by {_SERIES}, incurred_month, lag_months
        ),
        running as (
            select *,
                sum(paid) over (
                    partition by {_SERIES}, incurred_month order by lag_months
                    rows between unbounded preceding and current row
                ) as so_far,
                row_number() over (
                    partition by {_SERIES}, lag_months order by incurred_month desc
                ) as recency
            from triangle
        ),
        products_0 as (
            select {_SERIES}, lag_months - 1 as from_lag,
                case when sum(paid) = 0 then {double("1")}
                    when {before} > 0 and {after} > 0 then {quotient(after, before)}
                    else {double("0")}
                end as growth
            from running where lag_months > 0 and recency <= {_MONTHS_AVERAGED}
            group by {_SERIES}, lag_months
        )"""


def _products() -> str:
    """Each factor times all later ones, in an order that is the same on every engine.

    There is no such aggregate, so each step doubles the number of factors in a row's product.
    """
    return ",".join(
        f"""
        products_{step + 1} as (
            select {_SERIES}, from_lag, growth * coalesce(max(growth) over (
                partition by {_SERIES} order by from_lag
                rows between {2**step} following and {2**step} following
            ), 1) as growth
            from products_{step}
        )"""
        for step in range(_DOUBLINGS)
    )
