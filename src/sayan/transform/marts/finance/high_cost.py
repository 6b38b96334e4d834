"""finance.high_cost_member: how a plan's paid amount is spread over its members."""

from sayan.contract.common import PERSON_ID
from sayan.contract.declare import decimal, integer
from sayan.sql.arithmetic import cents, quotient, rounded
from sayan.sql.expressions import listed, same
from sayan.sql.model import Model
from sayan.transform.context import Context
from sayan.transform.marts.declare import MartTable
from sayan.transform.marts.finance.columns import PLAN_COLUMNS, PLAN_KEY

HIGH_COST_MEMBER = MartTable(
    name="finance.high_cost_member",
    grain="a source, payer, plan, year and person with claims in a member month",
    columns=(
        *PLAN_COLUMNS,
        integer("year", "Calendar year in which the claims were incurred."),
        PERSON_ID,
        decimal("paid_amount", "Medical and pharmacy, as in `core.cost`; not completed."),
        integer("paid_rank", "1 for the plan's costliest member that year. Equals share a rank."),
        decimal("paid_share", "Of all that the plan paid for that year."),
        decimal("excess_amount", "The part of `paid_amount` above `high_cost_threshold`."),
    ),
)


def model(context: Context) -> Model:
    threshold = f"{context.variables.high_cost_threshold:.2f}"
    plan_year = f"{listed(PLAN_KEY)}, year_number"
    return HIGH_COST_MEMBER.model(f"""
        with members as (
            select {listed(PLAN_KEY, "coverage")}, month_number // 12 as year_number, person_id,
                coalesce(sum(paid), 0) as paid_amount
            from intermediate.month_cost as costs
            join work.coverage as coverage
                on {same("coverage", "costs", ("data_source", "coverage_key"))}
            group by 1, 2, 3, 4, 5
        ),
        ranked as (
            select *, sum(paid_amount) over (partition by {plan_year}) as plan_paid,
                rank() over (partition by {plan_year} order by paid_amount desc) as paid_rank
            from members
        )
        select *, year_number as "year",
            {rounded(quotient(cents("paid_amount"), cents("plan_paid")))} as paid_share,
            greatest(paid_amount - {threshold}, 0) as excess_amount
        from ranked""")
