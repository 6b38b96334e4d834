"""The figures behind the charts: by month from Core or else from the input, and by run."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sayan.contract.measures import COST_LEVEL_1
from sayan.engines import Engine
from sayan.sql.expressions import month_of
from sayan.store import history
from sayan.tools.report.chart_data import Point, Trend, Unit
from sayan.tools.report.months import month_label, month_number
from sayan.transform.quality.outcomes import Outcome
from sayan.transform.through_dates import OF_CORE, OF_INPUT, ThroughDates

_TESTS_CHARTED = 6
# A month at the edge with less than this share of the fullest is taken for mistyped dates.
_FEW_MEMBERS, _FEW_CLAIMS = 0.01, 0.1
_PAID = {label: name.format("paid") for name, label in COST_LEVEL_1.items()} | {
    "pharmacy": "pharmacy_paid"
}


_Monthly = dict[str, dict[int, float]]
"""Values by series and month number."""


@dataclass(frozen=True)
class _Calendar:
    """The months that one source's charts show."""

    months: range
    last_complete: int | None = None
    """None if that is not known, or if the figure does not wait for claims."""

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
            divisor = 1 if per is None else sum(per.get(month, 0) for month in months)
            found = ([own[m] for m in months if m in own] for own in values.values())
            return Point(label, [sum(f) / divisor if f else None for f in found], is_incomplete)

        known = sorted({month for series in values.values() for month in series})
        last = self.months[-1] if self.last_complete is None else self.last_complete
        complete = [month for month in self.months if month <= last]
        totals = []
        if complete and last < self.months[-1]:
            totals.append(point("Complete months", complete))
        if outside := [month for month in known if month not in self.months]:
            totals.append(point("Other months", outside))
            note += f" Not drawn: {len(outside):,} outlying month{'s' * (len(outside) > 1)}."
        return Trend(
            title=title,
            note=note,
            unit=unit,
            axis="Month",
            series=list(values),
            points=[point(month_label(m), [m], is_incomplete=m > last) for m in self.months],
            totals=[*totals, point("All months", known)],
        )


def by_month(engine: Engine, run_id: int) -> dict[str | None, list[Trend]]:
    """A source that Core has no claims or members of is charted from its input."""
    found: dict[str | None, list[Trend]] = {}
    months = engine.read(history.MONTHS, history.of_runs([run_id]))
    through = {each.data_source: each for each in engine.read(OF_INPUT)}
    for source in {month.data_source for month in months}:
        own = [month for month in months if month.data_source == source]
        found[source] = _of_input(own, through.get(source))
    if "core.cost" in engine.own(["core"]):
        found |= _of_core(engine)
    return found


def _of_input(totals: Sequence[history.MonthTotal], through: ThroughDates | None) -> list[Trend]:
    lines: _Monthly = defaultdict(dict)
    paid: _Monthly = defaultdict(dict)
    for total in sorted(totals, key=lambda total: total.input_table_name):
        month = month_number(total.year_month)
        lines[total.input_table_name][month] = total.row_count
        paid[total.input_table_name][month] = float(total.paid_amount)
    calendar = _Calendar(_window({}, lines), _last_complete(through))
    note = "From the input, by month of service."
    return [
        calendar.trend("Claim lines", note, Unit.COUNT, lines),
        calendar.trend("Paid amount", note, Unit.DOLLARS, paid),
    ]


def _of_core(engine: Engine) -> dict[str | None, list[Trend]]:
    members: dict[str | None, dict[int, float]] = defaultdict(dict)
    member_months: dict[str | None, dict[int, float]] = defaultdict(dict)
    paid: dict[str | None, _Monthly] = defaultdict(lambda: {label: {} for label in _PAID})
    claims: dict[str | None, _Monthly] = defaultdict(lambda: {label: {} for label in _PAID})
    for source, label, persons, rows, *amounts in engine.rows(f"""
        select data_source, year_month, count(distinct person_id), count(*),
            {", ".join(f"sum({column})" for column in _PAID.values())}
        from core.cost group by data_source, year_month"""):
        month = month_number(label)
        members[source][month], member_months[source][month] = persons, rows
        for category, amount in zip(_PAID, amounts, strict=True):
            paid[source][category][month] = float(amount)
    for source, category, month, count in engine.rows(f"""
        select data_source, category, month_number, count(distinct claim_id)
        from (
            select data_source, coalesce(service_category_1, 'other') as category, claim_id,
                {month_of("coalesce(claim_start_date, claim_line_start_date)")} as month_number
            from core.medical_claim
            union all
            select data_source, 'pharmacy', claim_id, {month_of("dispensing_date")}
            from core.pharmacy_claim
        ) as claims
        where month_number is not null group by data_source, category, month_number"""):
        claims[source].setdefault(category, {})[month] = count

    through = {each.data_source: each for each in engine.read(OF_CORE)}
    found: dict[str | None, list[Trend]] = {}
    for source in {*members, *claims}:
        months = _window(members[source], claims[source])
        calendar = _Calendar(months, _last_complete(through.get(source)))
        charts = (
            _Calendar(months).trend(
                "Members",
                "From Core. Persons enrolled in the month.",
                Unit.COUNT,
                {"members": members[source]},
            ),
            calendar.trend(
                "Claims",
                "From Core. Counted in each category that they have.",
                Unit.COUNT,
                claims[source],
            ),
            calendar.trend(
                "PMPM",
                "From Core. Paid per member per month.",
                Unit.DOLLARS,
                paid[source],
                per=member_months[source],
            ),
        )
        found[source] = [chart for chart in charts if chart.totals[-1].total is not None]
    return found


def _last_complete(through: ThroughDates | None) -> int | None:
    month = through.complete_through_month if through else None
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
    """The trends of the tests' failure rates.

    `outcomes` are one source's, by run.
    """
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
