"""The figures behind the charts: by month from Core or else from the input, and by run."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto

from sayan.contract.measures import COST_LEVEL_1
from sayan.engines import Engine
from sayan.sql.expressions import month_of
from sayan.store import history
from sayan.transform.quality.outcomes import Outcome

_MONTHS_CHARTED = 36
_TESTS_CHARTED = 6
_PAID = {label: name.format("paid") for name, label in COST_LEVEL_1.items()} | {
    "pharmacy": "pharmacy_paid"
}


class Unit(Enum):
    COUNT = auto()
    DOLLARS = auto()
    RATE = auto()


@dataclass(frozen=True)
class Trend:
    title: str
    note: str
    unit: Unit
    labels: list[str]
    series: dict[str, list[float | None]]
    stacked: bool = True


_Monthly = dict[str, dict[int, float]]
"""Values by series and month number."""


def by_month(engine: Engine, run_id: int) -> dict[str | None, list[Trend]]:
    """A source that Core has no claims or members of is charted from its input."""
    found: dict[str | None, list[Trend]] = {}
    months = engine.read(history.MONTHS, history.of_runs([run_id]))
    for source in {month.data_source for month in months}:
        found[source] = _of_input([month for month in months if month.data_source == source])
    if "core.cost" in engine.own(["core"]):
        found |= _of_core(engine)
    return found


def _of_input(totals: Sequence[history.MonthTotal]) -> list[Trend]:
    lines: _Monthly = defaultdict(dict)
    paid: _Monthly = defaultdict(dict)
    for total in sorted(totals, key=lambda total: total.input_table_name):
        month = _month_number(total.year_month)
        lines[total.input_table_name][month] = total.row_count
        paid[total.input_table_name][month] = float(total.paid_amount)
    months, note = _window(lines)
    note = f"From the input, by month of service.{note}"
    return [
        _trend("Claim lines", note, Unit.COUNT, months, lines),
        _trend("Paid amount", note, Unit.DOLLARS, months, paid),
    ]


def _of_core(engine: Engine) -> dict[str | None, list[Trend]]:
    members: dict[str | None, dict[int, float]] = defaultdict(dict)
    pmpm: dict[str | None, _Monthly] = defaultdict(lambda: {label: {} for label in _PAID})
    claims: dict[str | None, _Monthly] = defaultdict(lambda: {label: {} for label in _PAID})
    for source, label, persons, member_months, *amounts in engine.rows(f"""
        select data_source, year_month, count(distinct person_id), count(*),
            {", ".join(f"sum({column})" for column in _PAID.values())}
        from core.cost group by data_source, year_month"""):
        month = _month_number(label)
        members[source][month] = persons
        for category, amount in zip(_PAID, amounts, strict=True):
            pmpm[source][category][month] = float(Decimal(amount) / member_months)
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

    found: dict[str | None, list[Trend]] = {}
    for source in {*members, *claims}:
        enrolled = {"members": members[source]}
        months, note = _window(claims.get(source, enrolled))
        charts = (
            ("Members", "Persons enrolled in the month.", Unit.COUNT, enrolled),
            ("Claims", "Counted in each category that they have.", Unit.COUNT, claims[source]),
            ("PMPM", "Paid per member per month.", Unit.DOLLARS, pmpm[source]),
        )
        found[source] = [
            _trend(title, f"From Core. {meaning}{note}", unit, months, values)
            for title, meaning, unit, values in charts
            if any(values.values())
        ]
    return found


def _month_number(year_month: str) -> int:
    year, month = divmod(int(year_month), 100)
    return year * 12 + month - 1


def _window(counts: _Monthly) -> tuple[range, str]:
    """The latest stretch that is well filled, so that a stray date does not empty the chart."""
    totals: Counter[int] = Counter()
    for series in counts.values():
        totals.update(series)

    def ending(last: int) -> list[int]:
        return [month for month in range(last - _MONTHS_CHARTED + 1, last + 1) if month in totals]

    held = {last: sum(totals[month] for month in ending(last)) for last in totals}
    # The latest months matter more than slightly busier earlier ones.
    enough = max(held.values()) / 2
    shown = ending(max(last for last in held if held[last] > enough))
    outside = len(totals) - len(shown)
    note = f" Not shown: {outside:,} other month{'s' * (outside > 1)}." if outside else ""
    return range(shown[0], shown[-1] + 1), note


def _trend(title: str, note: str, unit: Unit, months: range, values: _Monthly) -> Trend:
    return Trend(
        title=title,
        note=note,
        unit=unit,
        labels=[f"{month // 12}-{month % 12 + 1:02}" for month in months],
        series={name: [series.get(month) for month in months] for name, series in values.items()},
    )


def failure_rates(outcomes: Mapping[int, Sequence[Outcome]]) -> Iterator[Trend]:
    """The trends of the tests' failure rates.

    `outcomes` are one source's, by run.
    """
    runs = sorted(run_id for run_id in outcomes if outcomes[run_id])
    rates = {
        (outcome.test_name, run_id): outcome.failure_rate
        for run_id in runs
        for outcome in outcomes[run_id]
    }
    worst = sorted(
        (o for run_id in runs for o in outcomes[run_id] if o.failure_rate),
        key=lambda o: (o.severity, -(o.failure_rate or 0), o.test_name),
    )
    if tests := list(dict.fromkeys(outcome.test_name for outcome in worst))[:_TESTS_CHARTED]:
        yield Trend(
            "Failure rates across runs",
            f"Share of tested records, for up to {_TESTS_CHARTED} of the most severe failures.",
            Unit.RATE,
            [f"run {run_id}" for run_id in runs],
            {test: [rates.get((test, run_id)) for run_id in runs] for test in tests},
            stacked=False,
        )
