"""finance.trend: a year's change in PMPM, split into use and unit cost."""

from sayan.contract.declare import decimal, string
from sayan.sql.arithmetic import cents, dollars_per, double, quotient, rounded
from sayan.sql.expressions import listed, year_month
from sayan.sql.model import Model
from sayan.transform.marts.declare import MartTable
from sayan.transform.marts.finance.columns import (
    CATEGORY_COLUMNS,
    CATEGORY_KEY,
    PLAN_COLUMNS,
    PLAN_KEY,
    month_number,
)
from sayan.transform.marts.finance.pmpm import PMPM, per_thousand

_YEAR = 12
_PERIODS = {"prior": "the 12 months before", "current": "the last 12 complete months"}
_SUMMED = ("member_months", "paid_amount", "encounter_count")

TREND = MartTable(
    name="finance.trend",
    grain="a source, payer, plan and service category",
    columns=(
        *PLAN_COLUMNS,
        *CATEGORY_COLUMNS,
        string("through_month", "The source's last complete month, as YYYYMM."),
        *(
            decimal(f"{period}_{name}", f"{meaning}, in {months}.")
            for name, meaning in (
                ("pmpm", "Paid per member month"),
                ("encounters_per_1000", "Encounters per 1,000 members a year"),
                ("cost_per_encounter", "Paid per encounter"),
            )
            for period, months in _PERIODS.items()
        ),
        decimal("pmpm_change", "`current_pmpm` less `prior_pmpm`."),
        decimal("use_effect", "The change in encounters per member month, at the prior cost."),
        decimal("unit_cost_effect", "The rest of `pmpm_change`."),
        string("reason", "Why there are no figures, if there are none."),
    ),
)


def model() -> Model:
    key = listed((*PLAN_KEY, *CATEGORY_KEY))
    in_period = {
        "current": f"complete_flag = 1 and last_month - month_number < {_YEAR}",
        "prior": f"complete_flag = 1 and (last_month - month_number) // {_YEAR} = 1",
    }
    is_whole = f"count(case when {' or '.join(in_period.values())} then 1 end) = {2 * _YEAR}"
    sums = (
        f"case when {is_whole} then sum(case when {test} then {name} end) end as {period}_{name}"
        for period, test in in_period.items()
        for name in _SUMMED
    )
    return TREND.model(f"""
        with months as (
            select *, {month_number("year_month")} as month_number from {PMPM.name}
        ),
        placed as (
            select *, max(case when complete_flag = 1 then month_number end)
                over (partition by data_source) as last_month
            from months
        ),
        periods as (
            select {key}, last_month, {listed(sums)} from placed group by {key}, last_month
        ),
        rates as (select *, {listed(map(_rates, _PERIODS))} from periods),
        split as (
            select *, current_pmpm - prior_pmpm as pmpm_change,
                case when prior_encounter_count = 0 then current_pmpm - prior_pmpm
                    else {_use_effect()} end as use_effect
            from rates
        )
        select *, {year_month("last_month")} as through_month,
            pmpm_change - use_effect as unit_cost_effect,
            case when prior_member_months is null
                then 'The plan does not have members in each of 24 complete months.' end as reason
        from split""")


def _rates(period: str) -> str:
    members, paid, encounters = (f"{period}_{name}" for name in _SUMMED)
    return f"""{dollars_per(paid, members)} as {period}_pmpm,
        {per_thousand(encounters, members)} as {period}_encounters_per_1000,
        {dollars_per(paid, encounters)} as {period}_cost_per_encounter"""


def _use_effect() -> str:
    prior, current = (
        quotient(f"{period}_encounter_count", f"{period}_member_months") for period in _PERIODS
    )
    cost = quotient(cents("prior_paid_amount"), f"100 * {double('prior_encounter_count')}")
    return rounded(f"({current} - {prior}) * {cost}")
