"""The figures on money, from the mart `finance`. A source's plans are added together."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from sayan.contract.measures import COST_LEVEL_1
from sayan.sql.expressions import flag, listed
from sayan.tools.report.chart_data import Unit
from sayan.tools.report.months import month_label, month_number
from sayan.tools.report.population.figures import Row, Table, Topic, hidden_row, ratio
from sayan.tools.report.population.scope import NO_CLAIMS, YEAR, Scope, within, worded
from sayan.tools.report.population.suppression import FEWEST_SHOWN, is_small, suppressed

_PAID_COLUMNS = {label: name.format("paid") for name, label in COST_LEVEL_1.items()}
# `other` is last, so that it is the first to be given up for a small category.
_CATEGORIES = {"pharmacy": "pharmacy_paid"} | _PAID_COLUMNS
_CATEGORY = "coalesce(service_category_1, 'other')"
_TO_COME = "Still to be paid"
_LAST_LAG = 6
_TOP_PERCENTS = (1, 5, 10, 20, 50)


def _dollars(columns: Iterable[str]) -> dict[str, Unit]:
    return dict.fromkeys(columns, Unit.DOLLARS)


def _pmpm(scope: Scope) -> Table | str:
    if not scope.months:
        return NO_CLAIMS
    is_unknown = "completed_paid_amount is null or (credible_flag = 0 and complete_flag = 0)"
    paid: dict[int, dict[str, Decimal]] = defaultdict(dict)
    to_come: dict[int, Decimal] = defaultdict(Decimal)
    unknown = set()
    for year_month, category, amount, completed, has_no_estimate in scope.engine.rows(f"""
        select year_month, {_CATEGORY}, sum(paid_amount), sum(completed_paid_amount),
            max({flag(is_unknown)})
        from finance.pmpm where {scope.own} and {within(scope.months)} group by 1, 2"""):
        month = month_number(year_month)
        paid[month][category] = amount
        if has_no_estimate:
            unknown.add(month)
        else:
            to_come[month] += completed - amount
    if not paid:
        return NO_CLAIMS
    used = {category for amounts in paid.values() for category in amounts}
    categories = [*(c for c in _CATEGORIES if c in used), *sorted(used.difference(_CATEGORIES))]
    names = [category.capitalize() for category in categories]
    columns = _dollars(["Paid", _TO_COME, "Completed", *names])
    hidden = scope.hidden_months

    def row(month: int) -> Row:
        label, is_incomplete = month_label(month), month not in scope.complete
        if month in hidden:
            return hidden_row(label, columns, is_incomplete=is_incomplete)
        total = sum(paid[month].values(), Decimal())
        amounts = [paid[month].get(category, Decimal()) for category in categories]
        estimates = [None, None] if month in unknown else [to_come[month], total + to_come[month]]
        members = scope.member_months.get(month, 0)
        values = [
            None if amount is None else ratio(float(amount), members)
            for amount in (total, *estimates, *amounts)
        ]
        return Row(label, values, is_incomplete=is_incomplete)

    return Table(
        period=worded(scope.months),
        axis="Month",
        columns=columns,
        rows=list(map(row, scope.months)),
        stacked=[*names, _TO_COME],
    )


def _drivers(scope: Scope) -> Table | str:
    """The method of `finance.trend`, whose rows are by plan and so cannot be added up."""
    if len(scope.complete) < 2 * YEAR or not all(
        month in scope.members for month in scope.complete
    ):
        return "This needs members in each of 24 complete months."
    before, after = (_spending(scope, months) for months in scope.years)
    parts: dict[str, list[list[float]]] = defaultdict(list)
    for key, (prior_pmpm, prior_use) in sorted(before.items()):
        pmpm, use = after[key]
        change = pmpm - prior_pmpm
        use_effect = (use - prior_use) * prior_pmpm / prior_use if prior_use else change
        parts[key[0]].append([prior_pmpm, pmpm, change, use_effect, change - use_effect])
    categories = [category for category in _CATEGORIES if category in parts]
    if not categories:
        return NO_CLAIMS
    # The use effect gives away the ratio of the two years' encounters, and so two small counts.
    people = [_people_paid_for(scope, months, categories) for months in scope.years]
    hidden = {categories[place] for counts in people for place in suppressed(counts)}
    columns = _dollars(["Year before", "Last year", "Change", "From use", "From unit cost"])

    def added(rows: Iterable[list[float]]) -> list[float]:
        return [sum(column) for column in zip(*rows, strict=True)]

    rows = [
        hidden_row(category.capitalize(), columns)
        if category in hidden
        else Row(category.capitalize(), added(parts[category]))
        for category in categories
    ]
    if not any(is_small(max(counts)) for counts in people):
        rows.append(Row("All", added(map(added, parts.values())), is_total=True))
    return Table(
        period=f"{worded(scope.years[1])}, against the 12 months before",
        axis="Category",
        columns=columns,
        rows=rows,
        stacked=["From use", "From unit cost"],
    )


def _spending(scope: Scope, months: range) -> dict[tuple[str, ...], tuple[float, float]]:
    """Paid amount and encounters per member month, by second-level category."""
    members = scope.member_months_in(months)
    return {
        tuple(key): (float(paid) / members, int(encounters) / members)
        for *key, paid, encounters in scope.engine.rows(f"""
            select {_CATEGORY}, claim_kind, coalesce(service_category_2, ''),
                sum(paid_amount), sum(encounter_count)
            from finance.pmpm where {scope.own} and {within(months)} group by 1, 2, 3""")
    }


def _people_paid_for(scope: Scope, months: range, categories: list[str]) -> list[int]:
    counts = (
        f"count(distinct case when {_CATEGORIES[category]} <> 0 then person_id end)"
        for category in categories
    )
    query = f"select {listed(counts)} from core.cost where {scope.own} and {within(months)}"
    return list(scope.engine.rows(query)[0])


def _triangle(scope: Scope) -> Table | str:
    if not (months := scope.months[-YEAR:]):
        return NO_CLAIMS
    paid = {
        (month_number(year_month), lag): float(amount)
        for year_month, lag, amount in scope.engine.rows(f"""
            select year_month, least(lag_months, {_LAST_LAG}), sum(paid_amount)
            from finance.lag_triangle
            where {scope.own} and {within(months)} and lag_months is not null group by 1, 2""")
    }
    if not paid:
        return "The claims of these months have no paid dates."
    lags = ["Same month", *(f"Month {lag}" for lag in range(1, _LAST_LAG)), "Later"]
    columns = dict.fromkeys([*lags, "Paid"], Unit.WHOLE_DOLLARS)
    hidden = scope.hidden_months

    def row(month: int) -> Row:
        label, is_incomplete = month_label(month), month not in scope.complete
        if month in hidden:
            return hidden_row(label, columns, is_incomplete=is_incomplete)
        amounts = [paid.get((month, lag)) for lag in range(len(lags))]
        return Row(label, [*amounts, sum(filter(None, amounts))], is_incomplete=is_incomplete)

    return Table(
        period=worded(months),
        axis="Month of care",
        columns=columns,
        rows=list(map(row, months)),
        stacked=lags,
    )


def _concentration(scope: Scope) -> Table | str:
    whole_years = [m // YEAR for m in scope.complete if m % YEAR == 0 and m + 11 in scope.complete]
    year = whole_years[-1] if whole_years else scope.last_month // YEAR
    members = scope.people_in(range(year * YEAR, (year + 1) * YEAR))
    # A share of the members is a known count, so a small step is left out and not just hidden.
    sizes: dict[int, int] = {}
    for percent in _TOP_PERCENTS:
        size = members * percent // 100
        if size - max(sizes.values(), default=0) >= FEWEST_SHOWN:
            sizes[percent] = size
    tops = (f"sum(case when place <= {size} and paid > 0 then paid end)" for size in sizes.values())
    ((claimants, total, *amounts),) = scope.engine.rows(f"""
        select {listed(["count(case when paid > 0 then 1 end)", "sum(paid)", *tops])}
        from (
            select sum(paid_amount) as paid,
                row_number() over (order by sum(paid_amount) desc) as place
            from finance.high_cost_member where {scope.own} and "year" = {year} group by person_id
        ) as ranked""")
    if not sizes or claimants < FEWEST_SHOWN or total <= 0:
        return f"Too few members had claims paid for {year} for this to be shown."
    rows = [
        Row(f"Costliest {percent}%", [float(amount), float(amount / total)])
        for percent, amount in zip(sizes, amounts, strict=True)
    ]
    return Table(
        period=f"{year}" if whole_years else f"{year}, which is not complete",
        axis="Members",
        columns={"Paid": Unit.WHOLE_DOLLARS, "Share of paid": Unit.RATE},
        rows=[*rows, Row("All", [float(total), 1], is_total=True)],
        bars="Share of paid",
    )


PMPM = Topic(
    title="Cost per member per month",
    meaning="What was paid for each member in a month of care (PMPM), by kind of service. Completed"
    " adds an estimate of the claims still to be paid, unless the month is too recent to estimate.",
    reads=["finance.pmpm"],
    measure=_pmpm,
)
DRIVERS = Topic(
    title="What drove the trend",
    meaning="How much of the change in paid PMPM came from members using more or less care, and how"
    " much from each visit, stay or fill costing more or less.",
    reads=["finance.pmpm", "core.cost"],
    measure=_drivers,
)
TRIANGLE = Topic(
    title="How long claims take to be paid",
    meaning="The lag triangle: what was paid for each month of care in that month, and in each"
    " month after it. It has all medical and pharmacy claims with a paid date, enrolled or not.",
    reads=["finance.lag_triangle"],
    measure=_triangle,
)
CONCENTRATION = Topic(
    title="Cost concentration",
    meaning="The share of a year's paid amount that went to the costliest of its members. The"
    " higher it is, the more a few people decide the year's result.",
    reads=["finance.high_cost_member"],
    measure=_concentration,
)
