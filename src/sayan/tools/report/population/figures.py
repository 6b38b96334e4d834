"""What a figure on the population is made of. A suppressed value never gets into one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum

from sayan.tools.report.chart_data import Point, Trend, Unit
from sayan.tools.report.population.scope import Scope


class Withheld(Enum):
    HIDDEN = "hidden"


HIDDEN = Withheld.HIDDEN
Value = float | Withheld | None


@dataclass(frozen=True)
class Row:
    label: str
    values: Sequence[Value]
    is_incomplete: bool = False
    is_total: bool = False
    is_detail: bool = False
    """Whether it is a part of the row above."""


@dataclass(frozen=True, kw_only=True)
class Table:
    period: str
    axis: str
    columns: Mapping[str, Unit]
    rows: Sequence[Row]
    bars: str | None = None
    """The column that is drawn as a bar in each row."""
    stacked: Sequence[str] = ()
    """The columns that are drawn as a chart."""

    @property
    def hides_some(self) -> bool:
        return any(HIDDEN in row.values for row in self.rows)

    def shown(self, row: Row, column: str) -> float | None:
        value = row.values[list(self.columns).index(column)]
        return None if value is HIDDEN else value

    def bar_percent(self, row: Row, column: str) -> float:
        longest = max(self.shown(each, column) or 0 for each in self.rows)
        return 100 * max(self.shown(row, column) or 0, 0) / longest if longest > 0 else 0

    def chart(self, title: str) -> Trend | None:
        points = [
            Point(row.label, [self.shown(row, name) for name in self.stacked], row.is_incomplete)
            for row in self.rows
            if not row.is_total
        ]
        if all(point.total is None for point in points):
            return None
        return Trend(
            title=title,
            note="",
            unit=self.columns[self.stacked[0]],
            axis=self.axis,
            series=list(self.stacked),
            points=points,
            totals=[],
        )


@dataclass(frozen=True, kw_only=True)
class Topic:
    title: str
    meaning: str
    """A plain sentence or two for a reader who does not know the data."""
    reads: Sequence[str]
    """The outputs that it needs, its mart's first. It bears their warnings."""
    measure: Callable[[Scope], Table | str]
    """Gives a source's values, or the reason that it has none."""


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def hidden_row(label: str, columns: Mapping[str, Unit], *, is_incomplete: bool = False) -> Row:
    return Row(label, [HIDDEN] * len(columns), is_incomplete=is_incomplete)
