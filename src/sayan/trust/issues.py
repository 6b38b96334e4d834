"""An issue is a test that a source fails: open, accepted by a person, or resolved by a run."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal

from sayan.store.history import IssueEvent, IssueStatus
from sayan.transform.quality.outcomes import Outcome


def empty_table_test(table: str) -> str:
    """The name under which a source is accepted not to supply a table."""
    return f"{table}__table_populated"


@dataclass(frozen=True)
class Acceptance:
    data_source: str
    test_name: str
    cause: str
    note: str
    max_failure_rate: Decimal
    expires_on: date | None
    """The last day on which it holds."""
    owner: str | None


class Acceptances:
    def __init__(self, acceptances: Iterable[Acceptance], run_date: date) -> None:
        self._in_force: dict[tuple[str | None, str], Acceptance] = {
            (each.data_source, each.test_name): each
            for each in acceptances
            if each.expires_on is None or run_date <= each.expires_on
        }

    def of(self, outcome: Outcome) -> Acceptance | None:
        key = (outcome.data_source, outcome.test_name)
        is_allowed = self.allow(*key, outcome.failed_count, outcome.judged_count)
        return self._in_force[key] if is_allowed else None

    def allow(self, source: str | None, test_name: str, failed: int, tested: int) -> bool:
        found = self._in_force.get((source, test_name))
        return found is not None and failed <= found.max_failure_rate * tested

    def allow_empty(self, source: str | None, table: str) -> bool:
        return (source, empty_table_test(table)) in self._in_force


@dataclass(frozen=True)
class Occasion:
    run_id: int
    at: datetime
    actor: str


def new_events(
    earlier: Iterable[IssueEvent],
    outcomes: Iterable[Outcome],
    acceptances: Acceptances,
    occasion: Occasion,
) -> Iterator[IssueEvent]:
    """The events that these outcomes cause."""
    latest = {(e.data_source, e.test_name): e for e in sorted(earlier, key=lambda e: e.run_id)}
    for outcome in outcomes:
        last = latest.get((outcome.data_source, outcome.test_name))
        event = IssueEvent(
            data_source=outcome.data_source,
            test_name=outcome.test_name,
            status=IssueStatus.OPEN,
            **vars(occasion),
        )
        if not outcome.failed_count:
            if not last or not outcome.tested_count:
                continue
            event = replace(event, status=IssueStatus.RESOLVED)
        elif accepted := acceptances.of(outcome):
            event = replace(
                event,
                status=IssueStatus.ACCEPTED,
                cause=accepted.cause,
                owner=accepted.owner,
                note=accepted.note,
                max_failure_rate=accepted.max_failure_rate,
                expires_on=accepted.expires_on,
            )
        if not last or replace(last, **vars(occasion)) != event:
            yield event
