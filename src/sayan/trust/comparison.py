"""How a test's failures moved between two runs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from sayan.transform.quality.outcomes import Outcome

_NOTABLE = Fraction(1, 100)


class Change(StrEnum):
    NEW = "new"
    WORSE = "worse"
    BETTER = "better"
    RESOLVED = "resolved"
    NO_LONGER_TESTED = "no longer tested"
    UNCHANGED = "unchanged"


@dataclass(frozen=True)
class TestChange:
    data_source: str | None
    test_name: str
    severity: int
    change: Change
    failed_before: int
    tested_before: int
    failed_after: int
    tested_after: int

    @property
    def is_regression(self) -> bool:
        return self.change in (Change.NEW, Change.WORSE)


def compare_tests(before: Iterable[Outcome], after: Iterable[Outcome]) -> Iterator[TestChange]:
    """One entry for each source and test that has failures in either run."""
    earlier, later = ({(o.data_source, o.test_name): o for o in run} for run in (before, after))
    for key, outcome in (earlier | later).items():
        counts = [
            (found.failed_count, found.tested_count) if (found := run.get(key)) else (0, 0)
            for run in (earlier, later)
        ]
        if counts[0][0] or counts[1][0]:
            change = _change(*counts[0], *counts[1])
            yield TestChange(*key, outcome.severity, change, *counts[0], *counts[1])


def _change(failed_before: int, tested_before: int, failed: int, tested: int) -> Change:
    if not failed_before:
        return Change.NEW
    if not failed:
        return Change.RESOLVED if tested else Change.NO_LONGER_TESTED
    moved = Fraction(failed, tested) - Fraction(failed_before, tested_before)
    if abs(moved) < _NOTABLE:
        return Change.UNCHANGED
    return Change.WORSE if moved > 0 else Change.BETTER
