"""The report's list of failures: the logical tests', and the faults of whole tables."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from sayan.engines import Engine
from sayan.results import Finding, worst_first
from sayan.store import history
from sayan.transform.quality.declare import Suite
from sayan.transform.quality.outcomes import TESTS, Outcome
from sayan.trust import shortfalls

_FAULT_TITLES = {
    "columns_exist": "Columns are absent",
    "data_types_correct": "Columns have the wrong type",
    "table_populated": "The table has no records",
    "primary_key_correct": "Keys are null or repeated",
    **shortfalls.TITLES,
}


@dataclass(frozen=True, kw_only=True)
class Failure:
    data_source: str | None
    table: str
    test_name: str
    severity: int
    title: str
    description: str
    accepted: bool
    failed_count: int | None
    tested_count: int | None
    failure_rate: float | None
    persons_affected: int | None = None
    paid_amount_affected: Decimal | None = None
    paid_share: Decimal | None = None
    outputs: list[str] = field(default_factory=list)
    reason: str | None
    """How the verdict words it, if it bears on the verdict."""


def read_failures(
    engine: Engine, run_id: int, sources: Collection[str | None], outcomes: Sequence[Outcome]
) -> list[Failure]:
    """In the order of `sayan check`. Faults of whole tables, and so of all dollars, lead."""
    recorded = engine.read(history.FAULTS, history.of_runs([run_id]))
    faults = sorted(
        (fault for fault in recorded if fault.data_source in sources),
        key=lambda fault: (fault.data_source or "", fault.test_name),
    )
    failing = [outcome for outcome in outcomes if outcome.failed_count]
    logical = {outcome.test_name for outcome in failing}
    whole = [_of_table(f) for f in faults if f.input_table_name and f.test_name not in logical]
    return [*whole, *(_of_tests(engine, run_id, failing, faults) if failing else ())]


def _of_table(fault: history.RunFault) -> Failure:
    table, _, check = fault.test_name.partition("__")
    failed, tested = fault.failed_count, fault.tested_count
    return Failure(
        data_source=fault.data_source,
        table=table,
        test_name=fault.test_name,
        severity=1,
        title=_FAULT_TITLES.get(check, check.replace("_", " ").capitalize()),
        description=fault.reason,
        accepted=fault.accepted,
        failed_count=failed,
        tested_count=tested,
        failure_rate=failed / tested if failed and tested else None,
        reason=fault.reason,
    )


def _of_tests(
    engine: Engine, run_id: int, failing: Sequence[Outcome], faults: Sequence[history.RunFault]
) -> Iterator[Failure]:
    catalog = engine.rows(f"select test_name, display_name, description, suite from {TESTS}")
    titles = {name: title for name, title, _, _ in catalog}
    descriptions = {
        name: "One of this project's own tests." if suite == Suite.PROJECT else text
        for name, _, text, suite in catalog
    }
    tables = {outcome.test_name: outcome.input_table_name for outcome in failing}
    reasons = {(fault.data_source, fault.test_name): fault.reason for fault in faults}
    events = sorted(engine.read(history.ISSUE_EVENTS), key=lambda event: event.run_id)
    standing = {(event.data_source, event.test_name): event.status for event in events}
    impacts = defaultdict(list)
    for impact in engine.read(history.IMPACT, history.of_runs([run_id])):
        impacts[impact.data_source, impact.test_name].append(impact)
    for finding in worst_first(
        Finding.of(
            each,
            accepted=standing.get((each.data_source, each.test_name)) == "accepted",
            description=descriptions[each.test_name],
            code_sets=(),
        )
        for each in failing
    ):
        key = (finding.data_source, finding.test_name)
        yield Failure(
            data_source=finding.data_source,
            table=tables[finding.test_name],
            test_name=finding.test_name,
            severity=finding.severity,
            title=titles[finding.test_name],
            description=finding.description,
            accepted=finding.accepted,
            failed_count=finding.failed_count,
            tested_count=finding.tested_count,
            failure_rate=finding.failure_rate,
            persons_affected=finding.persons_affected,
            paid_amount_affected=finding.paid_amount_affected,
            paid_share=next((impact.paid_share for impact in impacts[key]), None),
            outputs=sorted(impact.output for impact in impacts[key]),
            reason=reasons.get(key),
        )
