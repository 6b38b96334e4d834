"""What a run found out about one source, for the verdict, the gate and impact to judge."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from sayan.contract.shortfall import Shortfall
from sayan.store.history import MonitorResult
from sayan.transform.quality.outcomes import Outcome
from sayan.transform.quality.structural import Result, Structure
from sayan.trust.comparison import TestChange
from sayan.trust.issues import Acceptances


@dataclass(frozen=True)
class Objection:
    """Holds a source under any gate, and makes all other reasons beside the point."""

    reason: str
    impersonal_reason: str
    """In words that the history may keep."""
    is_fault: bool = False
    """Whether it also keeps the source from being ready."""


@dataclass(frozen=True)
class Evidence:
    source: str | None
    matrix: Sequence[Structure]
    outcomes: Sequence[Outcome]
    changes: Sequence[TestChange]
    """The S1 tests that have relapsed."""
    monitors: Sequence[MonitorResult]
    unbuildable: Sequence[str]
    acceptances: Acceptances
    shortfalls: Sequence[Shortfall] = ()
    supplied_before: Collection[str] = ()
    """The input tables in which any earlier load had rows of it."""
    objections: Sequence[Objection] = ()
    impersonal: Mapping[str, str] = field(default_factory=dict)
    """The problems of `matrix` and `unbuildable`, each in words that the history may keep."""

    @property
    def has_vanished(self) -> bool:
        """Whether it lacks a whole domain that it had, or was expected to have."""
        return any(
            result.monitor == "source_vanished" and result.status is Result.FAIL
            for result in self.monitors
        )

    def unaccepted(self, severity: int) -> list[Outcome]:
        return [
            outcome
            for outcome in self.outcomes
            if outcome.failed_count
            and outcome.severity == severity
            and not self.acceptances.of(outcome)
        ]
