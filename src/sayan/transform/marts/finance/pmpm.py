"""finance.pmpm: the amounts of `core.cost` in long form, completed, with the use behind them."""

from decimal import Decimal

from sayan.contract.declare import decimal, integer
from sayan.sql.arithmetic import cents, dollars_per, double, quotient, rounded
from sayan.sql.expressions import flag, listed, same, year_month
from sayan.sql.model import ROW, Model
from sayan.sql.quoting import literal
from sayan.transform.context import Context
from sayan.transform.marts.declare import MartTable
from sayan.transform.marts.finance.columns import (
    CATEGORY_COLUMNS,
    CATEGORY_KEY,
    PLAN_COLUMNS,
    PLAN_KEY,
    YEAR_MONTH,
    month_number,
)
from sayan.transform.marts.finance.completion import ESTIMATES, credible_flag
from sayan.transform.normalize.rows import promoted
from sayan.transform.through_dates import OF_CORE

_CELL = (*PLAN_KEY, "month_number", *CATEGORY_KEY)
_MEMBER_MONTHS_PER_THOUSAND_YEARS = 12_000

PMPM = MartTable(
    name="finance.pmpm",
    grain="a source, payer, plan, month with members, and service category that the source has",
    columns=(
        *PLAN_COLUMNS,
        YEAR_MONTH,
        *CATEGORY_COLUMNS,
        integer("member_months", "The plan's members that month; the same in every category."),
        integer("claim_line_count", "Claim lines in those member months."),
        decimal("paid_amount", "Paid so far."),
        decimal("allowed_amount", "Allowed so far."),
        decimal(
            "completed_paid_amount",
            "With its share of what is still to be paid. Null if the month has no factor.",
        ),
        decimal("paid_pmpm", "`paid_amount` per member month."),
        decimal("allowed_pmpm", "`allowed_amount` per member month."),
        decimal("completed_pmpm", "`completed_paid_amount` per member month."),
        integer(
            "encounter_count",
            "Encounters whose first line of the category is in this month. For pharmacy claims,"
            " lines less reversals.",
        ),
        decimal("encounters_per_1000", "`encounter_count` per 1,000 members a year."),
        decimal("cost_per_encounter", "`paid_amount` per encounter."),
        integer("complete_flag", "1 if the month is fit for a trend as it stands, else 0."),
        integer("credible_flag", "As in `completion`; 0 if the month has no factor."),
    ),
)


def per_thousand(encounters: str, member_months: str) -> str:
    yearly = f"{double(encounters)} * {_MEMBER_MONTHS_PER_THOUSAND_YEARS}"
    return rounded(quotient(yearly, member_months))


def model(context: Context) -> Model:
    # What was paid since the valuation uses the reserve up, but never turns its sign.
    unpaid = "greatest(least(ibnr - paid_since, greatest(ibnr, 0)), least(ibnr, 0))"
    share = quotient(f"{cents('paid_amount')} * {cents(unpaid)}", f"{cents('month_paid')} * 100")
    return PMPM.model(f"""
        with {_spending()},
        {_complete_months(context.thresholds["min_completion"])},
        members as (
            select {listed(PLAN_KEY)}, month_number, count(*) as member_months
            from work.member_month group by {listed(PLAN_KEY)}, month_number
        ),
        cells as (
            select members.*, {listed(CATEGORY_KEY, "used")},
                coalesce(spent.lines, 0) as claim_line_count,
                coalesce(spent.paid, 0) as paid_amount,
                coalesce(spent.allowed, 0) as allowed_amount,
                coalesce(spent.encounters, 0) as encounter_count,
                estimate.factor, estimate.ibnr, estimate.paid_since, estimate.paid as month_paid,
                {flag("members.month_number between first_complete and last_complete")}
                    as complete_flag
            from members
            join (select distinct data_source, {listed(CATEGORY_KEY)} from spent) as used
                on used.data_source = members.data_source
            left join spent on {same("spent", "members", (*PLAN_KEY, "month_number"))}
                and {same("spent", "used", CATEGORY_KEY)}
            left join {ESTIMATES} as estimate
                on {same("estimate", "used", ("data_source", "claim_kind"))}
                    and estimate.incurred_month = members.month_number
            left join complete_months on complete_months.data_source = members.data_source
        ),
        completed as (
            select *, case
                when ibnr is not null then paid_amount + coalesce({rounded(share, places=2)}, 0)
                when month_paid is null and complete_flag = 1 then paid_amount
            end as completed_paid_amount
            from cells
        )
        select *, {year_month("month_number")} as year_month,
            {dollars_per("paid_amount", "member_months")} as paid_pmpm,
            {dollars_per("allowed_amount", "member_months")} as allowed_pmpm,
            {dollars_per("completed_paid_amount", "member_months")} as completed_pmpm,
            {per_thousand("encounter_count", "member_months")} as encounters_per_1000,
            {dollars_per("paid_amount", "encounter_count")} as cost_per_encounter,
            {credible_flag(context)} as credible_flag
        from completed""")


def _spending() -> str:
    """Common table expressions that end in `spent`, from the lines that `core.cost` adds up."""
    plan, labels = listed(PLAN_KEY), "service_category_1, service_category_2"
    return f"""
        by_encounter as (
            select {listed(PLAN_KEY, "line")}, cost_month as month_number, won.category,
                won.encounter_key, count(*) as lines,
                sum(line.paid_amount) as paid, sum(line.allowed_amount) as allowed
            from work.claim_line as line
            join work.line_encounter as won on won.{ROW} = line.{ROW}
            join work.medical_enrollment as enrollment on enrollment.{ROW} = line.{ROW}
            where cost_month is not null
            group by 1, 2, 3, 4, 5, 6
        ),
        labelled as (
            select by_encounter.*, {labels}
            from by_encounter
            join intermediate.service_category as named on named.category = by_encounter.category
        ),
        spent as (
            select {listed(_CELL)}, sum(lines) as lines, sum(paid) as paid,
                sum(allowed) as allowed, sum(encounters) as encounters
            from (
                select {plan}, month_number, 'medical' as claim_kind, {labels},
                    lines, paid, allowed, 0 as encounters
                from labelled
                union all
                select {plan}, min(month_number), 'medical', {labels}, 0, 0, 0, 1
                from labelled where encounter_key is not null
                group by {plan}, {labels}, encounter_key
                union all
                select {listed(PLAN_KEY, "line")}, cost_month, 'pharmacy', 'pharmacy', 'pharmacy',
                    1, line.paid_amount, line.allowed_amount,
                    case when line.paid_amount < 0 then -1 else 1 end
                from {promoted("pharmacy_claim")} as line
                join work.pharmacy_enrollment as enrollment on enrollment.{ROW} = line.{ROW}
                where cost_month is not null
            ) as facts
            group by {listed(_CELL)}
        )"""


def _complete_months(min_completion: Decimal) -> str:
    """From the start of a source's claims to its last complete month, or less if it pays slowly."""
    mature = month_number("complete_through_month")
    is_short = f"factor < {literal(min_completion)}"
    return f"""
        complete_months as (
            select estimate.data_source, min(first_month) as first_complete,
                min(case when {is_short} and incurred_month <= {mature}
                    then incurred_month - 1 else {mature} end) as last_complete
            from {ESTIMATES} as estimate
            join {OF_CORE.name} as reach on reach.data_source = estimate.data_source
            where claim_kind
                = case when medical_incurred_through is null then 'pharmacy' else 'medical' end
            group by estimate.data_source
        )"""
