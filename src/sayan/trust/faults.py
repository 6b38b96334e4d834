"""The faults that decide whether a source can be used.

The verdict and the outputs' statuses are both read from this one list, so they cannot disagree: a
fault that is not accepted makes the source not ready, and at least one output not usable.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from sayan.contract import INPUT_TABLES, Domain
from sayan.transform.quality.outcomes import Outcome
from sayan.transform.quality.structural import Structure
from sayan.trust.evidence import Evidence

NO_RECORDS = "source_has_records"
UNREADABLE = "files_are_readable"


@dataclass(frozen=True, kw_only=True)
class Fault:
    test_name: str
    table: str | None
    """None for a fault of the whole source."""
    reason: str
    columns: tuple[str, ...] = ()
    """Empty for the whole table, and for a logical test, whose columns are in the catalog."""
    failed_count: int | None = None
    tested_count: int | None = None
    accepted: bool = False

    @property
    def share(self) -> Decimal:
        if self.failed_count and self.tested_count:
            return Decimal(self.failed_count) / self.tested_count
        return Decimal(1)


def faults_of(evidence: Evidence) -> Iterator[Fault]:
    """Structural failures, then shortfalls, then S1 failures."""
    for objection in evidence.objections:
        if objection.is_fault:
            yield Fault(test_name=UNREADABLE, table=None, reason=objection.impersonal_reason)
    if not evidence.matrix:
        yield Fault(test_name=NO_RECORDS, table=None, reason="The source has no records.")
    for row in evidence.matrix:
        for check, problem in row.problems.items():
            if check != "table_populated" or _is_expected_to_have(evidence, row):
                yield Fault(test_name=f"{row.table}__{check}", table=row.table, reason=problem)
    for each in evidence.shortfalls:
        yield Fault(
            test_name=each.test_name,
            table=each.table,
            reason=f"{each.reason} If the source is like that, accept {each.test_name}.",
            columns=each.columns,
            failed_count=each.failed_count,
            tested_count=each.tested_count,
            accepted=evidence.acceptances.allow(
                evidence.source, each.test_name, each.failed_count, each.tested_count
            ),
        )
    for outcome in evidence.outcomes:
        if outcome.failed_count and outcome.severity == 1:
            yield Fault(
                test_name=outcome.test_name,
                table=outcome.input_table_name,
                reason=failing(outcome),
                failed_count=outcome.failed_count,
                tested_count=outcome.judged_count,
                accepted=bool(evidence.acceptances.of(outcome)),
            )


def failing(outcome: Outcome) -> str:
    return (
        f"{outcome.test_name} (S{outcome.severity}) fails on {outcome.failed_count:,} of"
        f" {outcome.tested_count:,} records."
    )


def _is_expected_to_have(evidence: Evidence, row: Structure) -> bool:
    """Few clinical sources have every table, so each is held to those that it has supplied."""
    if evidence.acceptances.allow_empty(evidence.source, row.table):
        return False
    is_clinical = Domain.CLINICAL in INPUT_TABLES[row.table].domains
    if is_clinical and any(other.row_count for other in evidence.matrix):
        return row.table in evidence.supplied_before
    return True
