"""What a monitor is given, and what it gives."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from sayan.contract import INPUT_TABLES, Domain
from sayan.store.history import MonitorResult, Volume
from sayan.trust.books import SourceBooks
from sayan.trust.comparison import TestChange
from sayan.trust.profile import Profile
from sayan.trust.turnover.cohorts import Turnover
from sayan.trust.turnover.overlap import Overlap


@dataclass(frozen=True)
class Succession:
    """One source's input now and, if it has one, when it was last promoted."""

    source: str | None
    now: Profile
    before: Profile | None
    changes: Sequence[TestChange] | None
    """None unless the logical tests ran both times."""
    is_expected: bool
    is_first_run: bool
    run_date: date
    thresholds: Mapping[str, Decimal]
    turned_off: Collection[str]
    """Input tables that the user's variables leave out."""
    books: SourceBooks = field(default_factory=SourceBooks)
    is_check: bool = False
    promoted_on: date | None = None
    """The run date of `before`."""
    first_seen: Mapping[str, date] = field(default_factory=dict)
    """By table, when its present content was first loaded."""
    turnover: Turnover = field(default_factory=Turnover)
    overlaps: Sequence[Overlap] = ()
    others: Collection[str] = ()
    """The names of the other sources. No reading may hold one."""
    vacated: Collection[str] = ()
    """The domains from which a promoted source has vanished."""

    def tables(self) -> Iterator[tuple[str, Volume, Volume | None]]:
        now = {volume.input_table_name: volume for volume in self.now.volumes}
        for volume in self.before.volumes if self.before else ():
            if volume.input_table_name not in self.turned_off:
                yield volume.input_table_name, volume, now.get(volume.input_table_name)

    def limit(self, name: str) -> float:
        return float(self.thresholds[name])


@dataclass(frozen=True)
class Reading:
    table: str | None
    subject: str | None
    previous: object
    current: object
    fires: bool


@dataclass(frozen=True)
class Monitor:
    read: Callable[[Succession], Iterator[Reading]]
    fires_when: str
    message: str | Callable[[MonitorResult], str]
    """Text is formatted with the table, subject, previous and current values."""
    blocks: bool = False


def quiet(table: str | None) -> Reading:
    return Reading(table, None, None, None, fires=False)


def in_dollars(table: str, subject: str | None, previous: Decimal, current: Decimal) -> Reading:
    """A reading that fires."""
    return Reading(table, subject, f"{previous:.2f}", f"{current:.2f}", fires=True)


def dollars(amount: str | Decimal | None) -> str:
    number = Decimal(amount or 0)
    return f"{'-' if number < 0 else ''}${abs(number):,.0f}"


def month_name(month: int) -> str:
    """Of a `month_of` number, as in `2024-01`."""
    return f"{month // 12}-{month % 12 + 1:02}"


def named_months(months: Sequence[int]) -> str:
    """Of months in order, as in `2024-01` or `6 months from 2024-01 to 2024-06`."""
    first, last = month_name(months[0]), month_name(months[-1])
    return first if first == last else f"{len(months)} months from {first} to {last}"


def domain_of(table: str) -> str:
    return Domain.CLINICAL if Domain.CLINICAL in INPUT_TABLES[table].domains else Domain.CLAIMS


def domains_of(profile: Profile) -> set[str]:
    return {domain_of(volume.input_table_name) for volume in profile.volumes}
