"""What a comparison finds. Only a `Sample` holds identifiers."""

from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True)
class Sample:
    found: str
    """`differing`, `only_here` or `only_other`."""
    key: dict[str, str | None]
    values: dict[str, tuple[str | None, str | None]]
    """For each column that differs: the value here, and in the other."""
    correction: str | None
    """The correction of Tuva's logic that the difference follows from, if any."""


@dataclass(frozen=True)
class Agreement:
    table: str
    agreeing: int
    differing: int
    only_here: int
    only_other: int
    columns: dict[str, int]
    """How many of the differing rows differ in each column."""
    samples: list[Sample]
    corrected: dict[str, int]
    """How many of the rows that do not agree follow from each of Sayan's corrections."""

    @property
    def disagreeing(self) -> int:
        return self.differing + self.only_here + self.only_other

    @property
    def is_full(self) -> bool:
        return not self.disagreeing


@dataclass(frozen=True)
class RowsLeftOut:
    table: str
    here: int
    other: int
    reason: str
    paid_here: Decimal | None = None


@dataclass(frozen=True)
class ColumnsLeftOut:
    table: str
    columns: tuple[str, ...]
    reason: str


@dataclass(frozen=True)
class Total:
    """The compared claim lines of one month and service category."""

    year_month: str | None
    category: str | None
    lines_here: int
    lines_other: int
    paid_here: Decimal
    paid_other: Decimal


@dataclass(frozen=True)
class Comparison:
    here: str
    other: str
    other_version: str
    """Which version's tables the other side has: `0.18`, or `1.0` as Sayan's are."""
    agrees: bool
    tables: list[Agreement]
    totals: list[Total]
    rows_left_out: list[RowsLeftOut]
    columns_left_out: list[ColumnsLeftOut]
    tables_left_out: list[str]
    """What the other side keeps beside its Core tables."""
