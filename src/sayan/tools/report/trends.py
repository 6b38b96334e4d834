"""The figures behind the charts: by month from Core or else from the input, and by run."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

from sayan.contract.measures import COST_LEVEL_1
from sayan.engines import Engine
from sayan.engines.base import Row
from sayan.sql.expressions import among, listed, month_of
from sayan.sql.quoting import literal
from sayan.store import history
from sayan.tools.report.chart_data import Point, Trend, Unit
from sayan.tools.report.months import month_label, month_number
from sayan.tools.report.population.suppression import is_small
from sayan.transform.quality.outcomes import Outcome
from sayan.transform.through_dates import OF_CORE, OF_INPUT, ThroughDates

_TESTS_CHARTED = 6
# A month at the edge with less than this share of the fullest is taken for mistyped dates.
_FEW_MEMBERS, _FEW_CLAIMS = 0.01, 0.1
_SELDOM_SMALL = 0.25
"""The share of its months in which a category that is charted alone may have few people."""
_PAID = {label: name.format("paid") for name, label in COST_LEVEL_1.items()} | {
    "pharmacy": "pharmacy_paid"
}
_SERVICE_DATES = {
    "medical": "coalesce(claim_start_date, claim_line_start_date)",
    "pharmacy": "dispensing_date",
}


_Monthly = dict[str, dict[int, float]]
"""Values by series and month number."""


@dataclass(frozen=True)
class _Calendar:
    """The months that one source's charts show."""

    months: range
    last_complete: int | None = None
    """None if that is not known, or if the figure does not wait for claims."""
    hidden: Set[int] = frozenset()
    """Their values are in no point, and in no total, which would give them away."""

    def trend(
        self,
        title: str,
        note: str,
        unit: Unit,
        values: _Monthly,
        per: Mapping[int, float] | None = None,
    ) -> Trend:
        """A chart of `values`, each divided by its month's `per` if that is given."""

        def point(label: str, months: Sequence[int], *, is_incomplete: bool = False) -> Point:
            shown = [month for month in months if month not in self.hidden]
            divisor = 1 if per is None else sum(per.get(month, 0) for month in shown)
            found = ([own[m] for m in shown if m in own] for own in values.values())
            sums = [sum(each) / divisor if each else None for each in found]
            return Point(label, sums, is_incomplete, is_hidden=bool(months) and not shown)

        known = sorted({month for series in values.values() for month in series})
        last = self.months[-1] if self.last_complete is None else self.last_complete
        complete = [month for month in self.months if month <= last]
        totals = []
        if complete and last < self.months[-1]:
            totals.append(point("Complete months", complete))
        if outside := [month for month in known if month not in self.months]:
            totals.append(point("Other months", outside))
            note += f" Not drawn: {len(outside):,} outlying month{'s' * (len(outside) > 1)}."
        if hidden := len(self.hidden & set(known)):
            note += f" Hidden, and in no total: {hidden:,} month{'s' * (hidden > 1)}."
        return Trend(
            title=title,
            note=note,
            unit=unit,
            axis="Month",
            series=list(values),
            points=[point(month_label(m), [m], is_incomplete=m > last) for m in self.months],
            totals=[*totals, point("All months", known)],
        )


def by_month(
    engine: Engine, source: str | None, run_id: int, hidden_months: Set[int]
) -> list[Trend]:
    """A source that Core has no claims or members of is charted from its input.

    `hidden_months` are those that the part on the population hides.
    """
    own = among("data_source", [source])
    if "core.cost" in engine.own(["core"]):
        of_core = _of_core(engine, own, hidden_months)
        if of_core is not None:
            return of_core
    totals = engine.read(history.MONTHS, f"{history.of_runs([run_id])} and {own}")
    return _of_input(totals, _last_complete(engine.read(OF_INPUT, own))) if totals else []


def _of_input(totals: Sequence[history.MonthTotal], last_complete: int | None) -> list[Trend]:
    lines: _Monthly = defaultdict(dict)
    paid: _Monthly = defaultdict(dict)
    for total in sorted(totals, key=lambda total: total.input_table_name):
        month = month_number(total.year_month)
        lines[total.input_table_name][month] = total.row_count
        paid[total.input_table_name][month] = float(total.paid_amount)
    calendar = _Calendar(_window({}, lines), last_complete)
    note = "From the input, by month of service."
    return [
        calendar.trend("Claim lines", note, Unit.COUNT, lines),
        calendar.trend("Paid amount", note, Unit.DOLLARS, paid),
    ]


def _of_core(engine: Engine, own: str, hidden_months: Set[int]) -> list[Trend] | None:
    members: dict[int, int] = {}
    member_months: dict[int, int] = {}
    paid: _Monthly = {category: {} for category in _PAID}
    for label, people, rows, *amounts in engine.rows(f"""
        select year_month, count(distinct person_id), count(*),
            {listed(f"sum({column})" for column in _PAID.values())}
        from core.cost where {own} group by year_month"""):
        month = month_number(label)
        members[month], member_months[month] = people, rows
        for category, amount in zip(_PAID, amounts, strict=True):
            paid[category][month] = float(amount)
    claims, few_claimants = _claims(engine, own)
    if not members and not any(claims.values()):
        return None

    hidden = {month for month, people in members.items() if is_small(people)}.union(hidden_months)
    months, last_complete = _window(members, claims), _last_complete(engine.read(OF_CORE, own))
    charts = (
        _Calendar(months, hidden=hidden).trend(
            "Members",
            "From Core. Persons enrolled in the month.",
            Unit.COUNT,
            {"members": dict(members)},
        ),
        _Calendar(months, last_complete, hidden | few_claimants).trend(
            "Claims", "From Core, by category and month of service.", Unit.COUNT, claims
        ),
        _Calendar(months, last_complete, hidden).trend(
            "PMPM", "From Core. Paid per member per month.", Unit.DOLLARS, paid, per=member_months
        ),
    )
    return [chart for chart in charts if chart.totals[-1].total is not None]


def _claims(engine: Engine, own: str) -> tuple[_Monthly, set[int]]:
    """The claims of each category, and the months in which only a few people have one of them.

    Categories that often have few people are joined, so that they do not hide most months.
    """
    cells = _cells(engine, own, "medical", "service_category_1")
    common = _charted_alone(cells)
    if len({name for name, *_ in cells}) > len(common) + 1:
        rest = literal("other categories" if common else "medical")
        is_common = among("service_category_1", common)
        category = f"case when {is_common} then service_category_1 else {rest} end"
        cells = _cells(engine, own, "medical", category)
    cells += _cells(engine, own, "pharmacy", "'pharmacy'")

    claims: _Monthly = defaultdict(dict)
    for name, month, count, _ in cells:
        claims[name][month] = count
    return claims, {month for _, month, _, people in cells if is_small(people)}


def _charted_alone(cells: Sequence[Row]) -> list[str]:
    months: Counter[str] = Counter()
    small: Counter[str] = Counter()
    claims: Counter[str] = Counter()
    for name, _, count, people in cells:
        months[name] += 1
        small[name] += is_small(people)
        claims[name] += count
    common = [n for n, _ in claims.most_common() if small[n] <= _SELDOM_SMALL * months[n]]
    # A lone rare category needs another to join.
    return common[:-1] if len(common) == len(months) - 1 else common


def _cells(engine: Engine, own: str, kind: str, category: str) -> list[Row]:
    """Each category and month, with its claims and people."""
    day = _SERVICE_DATES[kind]
    return sorted(
        engine.rows(f"""
            select category, month_number, count(distinct claim_id), count(distinct person_id)
            from (
                select {category} as category, {month_of(day)} as month_number, claim_id, person_id
                from core.{kind}_claim where {own} and {day} is not null
            ) as lines
            group by category, month_number""")
    )


def _last_complete(found: Sequence[ThroughDates]) -> int | None:
    month = found[0].complete_through_month if found else None
    return month_number(month) if month else None


def _window(members: Mapping[int, float], claims: _Monthly) -> range:
    """Every month with members or claims, but for the outlying ones that mistyped dates make."""
    totals: Counter[int] = Counter()
    for series in claims.values():
        totals.update(series)
    peak, busiest = max(members.values(), default=0), max(totals.values(), default=0)
    # A lone member is a stray, unless the plan hardly has more.
    fewest = max(peak * _FEW_MEMBERS, 1 if peak > 2 else 0)
    filled = [month for month, count in members.items() if count > fewest]
    filled += [month for month, count in totals.items() if count > max(busiest * _FEW_CLAIMS, 1)]
    filled = filled or [sorted(totals)[len(totals) // 2]]
    first, last = min(filled), max(filled)
    # Claims taper off at both ends.
    while first - 1 in totals:
        first -= 1
    while last + 1 in totals:
        last += 1
    return range(first, last + 1)


def failure_rates(outcomes: Mapping[int, Sequence[Outcome]]) -> Iterator[Trend]:
    """The trend of the worst failures, from one source's `outcomes` by run."""
    runs = sorted(run_id for run_id in outcomes if outcomes[run_id])
    rated = {
        (outcome.test_name, run_id): outcome
        for run_id in runs
        for outcome in outcomes[run_id]
        if outcome.failure_rate is not None
    }
    worst = sorted(
        (outcome for outcome in rated.values() if outcome.failure_rate),
        key=lambda o: (o.severity, -(o.failure_rate or 0), o.test_name),
    )
    tests = list(dict.fromkeys(outcome.test_name for outcome in worst))[:_TESTS_CHARTED]

    def rate(test: str, run_ids: Sequence[int]) -> float | None:
        own = [rated[test, run_id] for run_id in run_ids if (test, run_id) in rated]
        tested = sum(outcome.tested_count for outcome in own)
        return sum(outcome.failed_count for outcome in own) / tested if tested else None

    if tests:
        yield Trend(
            title="Failure rates across runs",
            note=f"Share of tested records, for up to {_TESTS_CHARTED} of the worst failures.",
            unit=Unit.RATE,
            axis="Run",
            series=tests,
            points=[Point(f"run {n}", [rate(test, [n]) for test in tests]) for n in runs],
            totals=[Point("All runs", [rate(test, runs) for test in tests])],
            stacked=False,
        )
