"""finance.lag_triangle and finance.completion."""

from collections.abc import Iterator

from sayan.contract.common import DATA_SOURCE
from sayan.contract.declare import decimal, integer, string
from sayan.sql.arithmetic import cents, quotient, rounded
from sayan.sql.expressions import flag, month_of, union_all, year_month
from sayan.sql.model import Model
from sayan.sql.quoting import literal
from sayan.transform import chain_ladder
from sayan.transform.context import Context
from sayan.transform.marts.declare import MartTable
from sayan.transform.marts.finance.columns import CLAIM_KIND, YEAR_MONTH
from sayan.transform.quality.metrics.totals import FIRST_DAY
from sayan.transform.through_dates import OF_CORE

ESTIMATES = "work.finance_estimate"
_PAYMENTS = "work.finance_payment"
_MIN_HISTORY_MONTHS = 6
# The dates by which `core.cost` places a line, so that the factors fit its months.
_INCURRED = {
    "medical": "coalesce(claim_start_date, claim_end_date, claim_line_start_date, admission_date)",
    "pharmacy": "coalesce(dispensing_date, paid_date)",
}
_REASONS = {
    "Most claims have no paid date.": "valued_month is null",
    f"There are fewer than {_MIN_HISTORY_MONTHS} months of history.": (
        f"history_months < {_MIN_HISTORY_MONTHS}"
    ),
    "The month is after the last whole paid month.": "incurred_month > valued_month",
    "Earlier months had nothing paid at this lag, or had it all reversed.": "growth is null",
}

LAG_TRIANGLE = MartTable(
    name="finance.lag_triangle",
    grain="a source, a kind of claim, an incurred month and a lag, if any line was paid then",
    columns=(
        DATA_SOURCE,
        CLAIM_KIND,
        YEAR_MONTH,
        integer(
            "lag_months",
            "Paid month less incurred month, and 0 for a payment in advance. Null if either date"
            " is missing or before 2000.",
        ),
        decimal("paid_amount", "Paid at this lag alone, net of reversals."),
    ),
)

COMPLETION = MartTable(
    name="finance.completion",
    grain="a source, a kind of claim and an incurred month with claims",
    columns=(
        DATA_SOURCE,
        CLAIM_KIND,
        YEAR_MONTH,
        string("valuation_month", "The last whole paid month, as YYYYMM."),
        decimal("paid_amount", "All that was paid, but for `paid_since_amount`."),
        decimal("completion_factor", "Estimated share that was paid by the valuation."),
        decimal("ibnr_amount", "Estimate of what was still to be paid at the valuation."),
        decimal("completed_paid_amount", "`paid_amount` plus `ibnr_amount`."),
        decimal("paid_since_amount", "Paid after the valuation; 0 in a month with no factor."),
        integer("credible_flag", "1 if the factor is at least `min_credible_completion`, else 0."),
        string("reason", "Why there is no factor, if there is none."),
    ),
)


def models(context: Context) -> Iterator[Model]:
    yield Model(_PAYMENTS, "a source, a kind of claim, an incurred month and a day", _payments())
    yield LAG_TRIANGLE.model(_triangle())
    yield Model(ESTIMATES, COMPLETION.grain, _estimates())
    yield COMPLETION.model(_completion(context))


def credible_flag(context: Context) -> str:
    """For a row of `ESTIMATES`."""
    return flag(f"factor >= {context.variables.min_credible_completion:.6f}")


def _payments() -> str:
    """A date before 2000 is a placeholder."""
    return union_all(
        f"""
        select data_source, '{kind}' as claim_kind,
            case when {incurred} >= {FIRST_DAY} then {month_of(incurred)} end as incurred_month,
            case when paid_date >= {FIRST_DAY} then paid_date end as paid_date,
            paid_date is not null as has_paid_date,
            count(*) as lines, coalesce(sum(paid_amount), 0) as paid
        from core.{kind}_claim group by 1, 3, 4, 5"""
        for kind, incurred in _INCURRED.items()
    )


def _triangle() -> str:
    lag = f"{month_of('paid_date')} - incurred_month"
    return f"""
        select data_source, claim_kind, {year_month("incurred_month")} as year_month,
            case when {lag} < 0 then 0 else {lag} end as lag_months, sum(paid) as paid_amount
        from {_PAYMENTS} where has_paid_date group by 1, 2, 3, 4"""


def _estimates() -> str:
    reason = " ".join(f"when {test} then {literal(text)}" for text, test in _REASONS.items())
    unpaid = quotient(f"{cents('paid_in_time')} * (growth - 1)", "100")
    return f"""
        select *, case when reason is null then {rounded(quotient("1", "growth"))} end as factor,
            case when reason is null then {rounded(unpaid, places=2)} end as ibnr
        from (
            select *, case {reason} end as reason
            from ({chain_ladder.development(_PAYMENTS, OF_CORE.name)}) as developed
        ) as judged"""


def _completion(context: Context) -> str:
    since = "case when reason is null then paid_since else 0 end"
    return f"""
        select data_source, claim_kind, {year_month("incurred_month")} as year_month,
            {year_month("valued_month")} as valuation_month,
            paid - {since} as paid_amount, factor as completion_factor, ibnr as ibnr_amount,
            paid - paid_since + ibnr as completed_paid_amount, {since} as paid_since_amount,
            {credible_flag(context)} as credible_flag, reason
        from {ESTIMATES}"""
