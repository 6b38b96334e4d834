"""Says, for each source alone, whether it is ready and whether its new input may reach Core."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum
from typing import Self

from sayan.transform.quality.outcomes import Outcome
from sayan.transform.quality.structural import Result
from sayan.trust import monitors
from sayan.trust.comparison import TestChange
from sayan.trust.evidence import Evidence
from sayan.trust.faults import Fault, failing, faults_of

_FORM = ("columns_exist", "data_types_correct", "primary_key_correct")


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
    rewordings: Mapping[str, str]
    """Other words for each reason that may name a file or a column of the user's."""

    @property
    def not_ready_because(self) -> list[str]:
        return _unaccepted(self.faults)

    def impersonal(self) -> Self:
        """The same, in words that the history may keep."""

        def reworded(reason: str) -> str:
            return self.rewordings.get(reason, reason)

        return replace(
            self,
            faults=[replace(fault, reason=reworded(fault.reason)) for fault in self.faults],
            held_because=list(dict.fromkeys(map(reworded, self.held_because))),
            rewordings={},
        )


def judge(evidence: Evidence, gate: Gate, max_s2_rate: Decimal) -> Judgement:
    held = held_because(evidence, gate, max_s2_rate)
    return Judgement(
        faults=list(faults_of(evidence)),
        held_because=held,
        concerns_anyone=bool(evidence.matrix or evidence.has_vanished or held),
        rewordings={
            **evidence.impersonal,
            **{each.reason: each.impersonal_reason for each in evidence.objections},
        },
    )


def _unaccepted(faults: Iterable[Fault]) -> list[str]:
    return [fault.reason for fault in faults if not fault.accepted]


def _relapsed(outcome: Outcome, change: TestChange) -> str:
    paid = outcome.paid_amount_affected
    return (
        f"{failing(outcome)} That is {change.change} since its promotion, up from"
        f" {change.failed_before:,} of {change.tested_before:,}"
        f"{f', and touches ${paid:,.0f}' if paid else ''}. Correct the records, or see"
        " `sayan accept`."
    )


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
        reasons += _unaccepted(faults_of(evidence)) if evidence.matrix else []
        rated = (o for o in evidence.unaccepted(2) if o.failure_rate is not None)
        reasons += (failing(o) for o in rated if o.failed_count > max_s2_rate * o.tested_count)
    else:
        for row in evidence.matrix:
            reasons += (problem for check, problem in row.problems.items() if check in _FORM)
        regressed = {c.test_name: c for c in evidence.changes if c.is_regression}
        reasons += [
            _relapsed(outcome, regressed[outcome.test_name])
            for outcome in evidence.unaccepted(1)
            if outcome.test_name in regressed
        ]
    return list(dict.fromkeys(reasons))
