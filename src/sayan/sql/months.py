"""Spans of months, as `month_of` numbers them."""

from collections.abc import Sequence

from sayan.sql.expressions import flag, listed


def merged_runs(spans: str, key: Sequence[str]) -> str:
    """The `key`, `first_month` and `last_month` of a query's spans, merged where they touch.

    A key's runs never overlap, so a month joins at most one.
    """
    columns = listed(key)
    in_order = f"partition by {columns} order by first_month, last_month"
    return f"""
        select {columns}, min(first_month) as first_month, max(last_month) as last_month
        from (
            select *, sum({flag("first_month > reach + 1")})
                over ({in_order} rows between unbounded preceding and current row) as run
            from (
                select *, max(last_month)
                    over ({in_order} rows between unbounded preceding and 1 preceding) as reach
                from (
                    select distinct {columns}, first_month, last_month from ({spans}) as spans
                    where first_month <= last_month
                ) as different
            ) as reached
        ) as numbered
        group by {columns}, run"""


def covers(span: str, month: str) -> str:
    return f"{month} between {span}.first_month and {span}.last_month"


def each_month(spans: str) -> str:
    """The rows of a relation of spans, each once for every `month_number` that it covers."""
    return f"""
        select span.*, cast(covered.covered_month as integer) as month_number
        from {spans} as span
        cross join unnest(generate_series(span.first_month, span.last_month))
            as covered(covered_month)"""
