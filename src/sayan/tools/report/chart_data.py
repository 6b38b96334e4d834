"""What a chart is made of."""

from dataclasses import dataclass
from enum import Enum, auto


class Unit(Enum):
    COUNT = auto()
    DOLLARS = auto()
    WHOLE_DOLLARS = auto()
    RATE = auto()
    PER_THOUSAND = auto()
    SCORE = auto()


@dataclass(frozen=True)
class Point:
    """A place on a chart, and a row of its table."""

    label: str
    values: list[float | None]
    """One for each series."""
    is_incomplete: bool = False
    is_hidden: bool = False
    """Whether its values were left out, since they rest on a few people."""

    @property
    def total(self) -> float | None:
        known = [value for value in self.values if value is not None]
        return sum(known) if known else None


@dataclass(frozen=True, kw_only=True)
class Trend:
    title: str
    note: str
    unit: Unit
    axis: str
    series: list[str]
    points: list[Point]
    totals: list[Point]
    """Rows of the table that are not drawn."""
    stacked: bool = True

    @property
    def has_total(self) -> bool:
        """Whether it has several series that add up."""
        return self.stacked and len(self.series) > 1
