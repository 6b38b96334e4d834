"""Says, for each source alone, whether it is ready and whether its new input may reach Core."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from sayan.store.history import MonitorResult
from sayan.transform.quality.outcomes import Outcome
from sayan.transform.quality.structural import Result, Structure
from sayan.trust import monitors
from sayan.trust.comparison import TestChange
from sayan.trust.issues import Acceptances


class Gate(StrEnum):
    DEFAULT = "default"
    STRICT = "strict"
    OFF = "off"


@dataclass(frozen=True)
class Evidence:
    """What a run found out about one source."""

    source: str | None
    matrix: Sequence[Structure]
    outcomes: Sequence[Outcome]
    changes: Sequence[TestChange]
    monitors: Sequence[MonitorResult]
    unbuildable: Sequence[str]
    acceptances: Acceptances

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


@dataclass(frozen=True)
class Judgement:
    not_ready_because: Sequence[str]
    held_because: Sequence[str]
    concerns_anyone: bool
    """False for a source that has no input and is not missed, as when its domain is off."""


def judge(evidence: Evidence, gate: Gate, max_s2_rate: Decimal) -> Judgement:
    held = held_because(evidence, gate, max_s2_rate)
    return Judgement(
        not_ready_because=not_ready_because(evidence),
        held_because=held,
        concerns_anyone=bool(evidence.matrix or evidence.has_vanished or held),
    )


def _failing(outcome: Outcome) -> str:
    return (
        f"{outcome.test_name} (S{outcome.severity}) fails on {outcome.failed_count:,} of"
        f" {outcome.tested_count:,} records."
    )


def _problems(evidence: Evidence, *checks: str) -> Iterator[str]:
    for row in evidence.matrix:
        yield from (problem for check, problem in row.problems.items() if check in checks)


_FORM = ("columns_exist", "data_types_correct", "primary_key_correct")


def not_ready_because(evidence: Evidence) -> list[str]:
    """Ready means that every structural result passes and no S1 failure is left unaccepted."""
    empty = [
        problem
        for row in evidence.matrix
        if (problem := row.problems.get("table_populated"))
        and not evidence.acceptances.allow_empty(evidence.source, row.table)
    ]
    absent = [] if evidence.matrix else ["The source has no records."]
    return [*absent, *_problems(evidence, *_FORM), *empty, *map(_failing, evidence.unaccepted(1))]


def held_because(evidence: Evidence, gate: Gate, max_s2_rate: Decimal) -> list[str]:
    reasons = list(evidence.unbuildable)
    if gate is Gate.OFF:
        return reasons
    reasons += [
        monitors.message(result)
        for result in evidence.monitors
        if result.status == Result.FAIL and monitors.MONITORS[result.monitor].blocks
    ]
    if gate is Gate.STRICT:
        reasons += not_ready_because(evidence) if evidence.matrix else []
        rated = (o for o in evidence.unaccepted(2) if o.failure_rate is not None)
        reasons += (_failing(o) for o in rated if o.failed_count > max_s2_rate * o.tested_count)
    else:
        reasons += _problems(evidence, *_FORM)
        regressed = {c.test_name: c.change for c in evidence.changes if c.is_regression}
        reasons += [
            f"{_failing(outcome)} That is {regressed[outcome.test_name]} since its promotion."
            for outcome in evidence.unaccepted(1)
            if outcome.test_name in regressed
        ]
    return list(dict.fromkeys(reasons))
