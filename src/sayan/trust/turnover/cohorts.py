"""Claims counted in cohorts: small enough to judge in Python, and without any identifier."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from typing import Self


class Fate(StrEnum):
    KEPT = "kept"

    # Of a promoted claim.
    ERASED = "erased"
    """Gone, and no new claim is for the same person and day."""
    RESTATED = "restated"
    """Its paid amount or its month of service moved."""
    UNENROLLED = "unenrolled"
    """It had a member month, and now has none."""

    # Of a claim in the new input.
    ADDED = "added"
    CHANGED = "changed"
    RESENT = "resent"
    """Its id is new, but a promoted claim has its person, day and amount."""


FRESH = (Fate.ADDED, Fate.CHANGED, Fate.RESENT)


class Calendar(StrEnum):
    """A file may be cut by either month, so a fault may fill either."""

    SERVED = "served"
    PAID = "paid"


@dataclass(frozen=True, kw_only=True)
class Cohort:
    fate: Fate
    is_institutional: bool
    months: Mapping[Calendar, int | None]
    """As `month_of` numbers them."""
    paid: Decimal
    unreached_paid: Decimal
    counts: Mapping[str, int]
    """By the names in `queries.counts`."""


@dataclass(frozen=True)
class Claims:
    """Any number of cohorts, taken together."""

    cohorts: tuple[Cohort, ...] = ()

    def __len__(self) -> int:
        return self._size

    @cached_property
    def _size(self) -> int:
        return self.count("claims")

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter()

    def count(self, name: str) -> int:
        if name not in self._counts:
            self._counts[name] = sum(cohort.counts.get(name, 0) for cohort in self.cohorts)
        return self._counts[name]

    def share(self, name: str) -> float:
        return self.count(name) / len(self) if self else 0

    @property
    def paid(self) -> Decimal:
        return sum((cohort.paid for cohort in self.cohorts), Decimal())

    @property
    def unreached_paid(self) -> Decimal:
        return sum((cohort.unreached_paid for cohort in self.cohorts), Decimal())

    def where(self, is_wanted: Callable[[Cohort], bool]) -> Self:
        return type(self)(tuple(filter(is_wanted, self.cohorts)))

    def of(self, *fates: Fate) -> Self:
        return self.where(lambda cohort: cohort.fate in fates)

    def within(self, calendar: Calendar, months: Iterable[int]) -> Self:
        wanted = set(months)
        return self.where(lambda cohort: cohort.months[calendar] in wanted)

    def by_month(self, calendar: Calendar) -> dict[int, Self]:
        """In order, without the claims that have no such date."""
        return self._months[calendar]

    @cached_property
    def _months(self) -> dict[Calendar, dict[int, Self]]:
        return {calendar: self._split(calendar) for calendar in Calendar}

    def _split(self, calendar: Calendar) -> dict[int, Self]:
        found: dict[int, list[Cohort]] = {}
        for cohort in self.cohorts:
            if (month := cohort.months[calendar]) is not None:
                found.setdefault(month, []).append(cohort)
        return {month: type(self)(tuple(found[month])) for month in sorted(found)}

    @cached_property
    def by_type(self) -> tuple[Self, Self]:
        """Institutional claims and the others. They differ in size, and often come in two files."""
        return (
            self.where(lambda cohort: cohort.is_institutional),
            self.where(lambda cohort: not cohort.is_institutional),
        )

    @cached_property
    def usual_month(self) -> int:
        """The size of the median claim's month of service, which stray dates do not move."""
        sizes = sorted(map(len, self.by_month(Calendar.SERVED).values()))
        remaining = sum(sizes) / 2
        for size in sizes:
            remaining -= size
            if remaining <= 0:
                return size
        return 0

    def full_months(self, calendar: Calendar) -> list[int]:
        """Those with at least a quarter of a usual month's claims."""
        months = self.by_month(calendar)
        return [month for month, own in months.items() if 4 * len(own) >= self.usual_month]


@dataclass(frozen=True)
class TableTurnover:
    before: Claims = Claims()
    now: Claims = Claims()
    persons: Mapping[Fate, int] = field(default_factory=dict)
    """One person's claims come and go together, so persons are what counts as evidence."""

    @cached_property
    def fresh(self) -> Claims:
        return self.now.of(*FRESH)


@dataclass(frozen=True)
class Turnover:
    """Empty for a source whose claims and eligibility have not changed."""

    tables: Mapping[str, TableTurnover] = field(default_factory=dict)
    members_before: Mapping[int, int] = field(default_factory=dict)
    """By month."""
    members_now: Mapping[int, int] = field(default_factory=dict)
