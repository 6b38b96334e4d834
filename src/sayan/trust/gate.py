"""Says, for each source alone, whether it is ready and whether its new input may reach Core."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from sayan.transform.quality.outcomes import Outcome
from sayan.transform.quality.structural import Result
from sayan.trust import monitors
from sayan.trust.comparison import TestChange
from sayan.trust.evidence import Evidence
from sayan.trust.faults import Fault, failing, faults_of


class Gate(StrEnum):
    DEFAULT = "default"
    STRICT = "strict"
    OFF = "off"


@dataclass(frozen=True)
class Judgement:
    faults: Sequence[Fault]
    held_because: Sequence[str]
    concerns_anyone: bool
    """False for a source that has no input and is not missed, as when its domain is off."""

    @property
    def not_ready_because(self) -> list[str]:
        return [fault.reason for fault in self.faults if not fault.accepted]


def judge(evidence: Evidence, gate: Gate, max_s2_rate: Decimal) -> Judgement:
    held = held_because(evidence, gate, max_s2_rate)
    return Judgement(
        faults=list(faults_of(evidence)),
        held_because=held,
        concerns_anyone=bool(evidence.matrix or evidence.has_vanished or held),
    )


def _relapsed(outcome: Outcome, change: TestChange) -> str:
    paid = outcome.paid_amount_affected
    return (
        f"{failing(outcome)} That is {change.change} since its promotion, up from"
        f" {change.failed_before:,} of {change.tested_before:,}"
        f"{f', and touches ${paid:,.0f}' if paid else ''}. Correct the records, or see"
        " `sayan accept`."
    )


def _problems(evidence: Evidence, *checks: str) -> Iterator[str]:
    for row in evidence.matrix:
        yield from (problem for check, problem in row.problems.items() if check in checks)


_FORM = ("columns_exist", "data_types_correct", "primary_key_correct")


def not_ready_because(evidence: Evidence) -> list[str]:
    return [fault.reason for fault in faults_of(evidence) if not fault.accepted]


def held_because(evidence: Evidence, gate: Gate, max_s2_rate: Decimal) -> list[str]:
    if evidence.objections:
        return list(dict.fromkeys(each.reason for each in evidence.objections))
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
        reasons += (failing(o) for o in rated if o.failed_count > max_s2_rate * o.tested_count)
    else:
        reasons += _problems(evidence, *_FORM)
        regressed = {c.test_name: c for c in evidence.changes if c.is_regression}
        reasons += [
            _relapsed(outcome, regressed[outcome.test_name])
            for outcome in evidence.unaccepted(1)
            if outcome.test_name in regressed
        ]
    return list(dict.fromkeys(reasons))
