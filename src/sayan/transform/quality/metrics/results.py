"""Judges each reading of the aggregate checks, as a row of `extended_metric_results`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from sayan.contract.sources import source_order
from sayan.sql.records import RecordTable
from sayan.transform.context import Context
from sayan.transform.quality.metrics.checks import CHECKS, Reading
from sayan.transform.quality.metrics.source import read_sources
from sayan.transform.quality.structural import Result

_PLACES = 6
_MOST_UNITS = 10 ** (21 + _PLACES)  # So that any figure fits the published decimal(28,6).


@dataclass(frozen=True)
class Metric:
    data_source: str | None
    input_table_name: str
    check_name: str
    category: str | None
    period: str | None
    """YYYYMM or YYYY."""
    value: Decimal | None
    lower_limit: Decimal | None
    upper_limit: Decimal | None
    status: Result
    severity: int


METRICS = RecordTable(
    "data_quality.extended_metric_results", "a source, a check, a category and a period", Metric
)


def evaluate(
    context: Context,
    totals: Mapping[str, Sequence[Sequence[Any]]],
    last_months: Mapping[tuple[str | None, str], int | None],
) -> Iterator[Metric]:
    """The results of the aggregate checks, for every source.

    `totals` holds the rows of each of the `summaries`, by its name. `last_months` has the month
    that each source's claims table is paid through.
    """
    limits = {name: Fraction(value) for name, value in context.thresholds.items()}
    sources = read_sources(totals)
    for source in sorted(sources, key=source_order):
        for table in sources[source].tables.values():
            table.paid_through = last_months.get((source, table.name))
        for name, check in CHECKS.items():
            for found in sorted(check.read(sources[source], limits), key=lambda r: r.table):
                yield Metric(
                    data_source=source,
                    input_table_name=found.table,
                    check_name=name,
                    category=found.category,
                    period=found.period,
                    value=_rounded(found.value),
                    lower_limit=_rounded(found.lower),
                    upper_limit=_rounded(found.upper),
                    status=_status(found),
                    severity=check.severity,
                )


def _status(reading: Reading) -> Result:
    if reading.value is None or not reading.has_volume:
        return Result.NOT_EVALUATED
    too_low = reading.lower is not None and reading.value < reading.lower
    too_high = reading.upper is not None and reading.value > reading.upper
    return Result.FAIL if too_low or too_high else Result.PASS


def _rounded(number: Fraction | None) -> Decimal | None:
    if number is None:
        return None
    units = round(Fraction(number.numerator * 10**_PLACES, number.denominator))
    return Decimal(max(-_MOST_UNITS, min(units, _MOST_UNITS))).scaleb(-_PLACES)


def in_order(metrics: Iterable[Metric]) -> list[Metric]:
    return sorted(metrics, key=lambda metric: [*map(str, vars(metric).values())])
