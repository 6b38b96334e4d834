"""The last run's result, read back from what it left in the target."""

from collections.abc import Iterator
from typing import Any

from sayan import results
from sayan.engines import Engine
from sayan.run.reporting import mart_tables, row_counts
from sayan.store import history
from sayan.store.format import require_build
from sayan.store.history import Command, IssueStatus
from sayan.store.receipts import filled_columns
from sayan.store.state import Store, latest_inputs, read_store
from sayan.transform.quality import metrics, outcomes, structural
from sayan.transform.quality.structural import Result
from sayan.transform.through_dates import OF_CORE, OF_INPUT
from sayan.trust import counting, reconciliation

_FAILS = f"status = '{Result.FAIL}'"


def last_result(engine: Engine) -> results.BuildResult | results.CheckResult:
    """Of the last run that succeeded. One that failed has changed no table."""
    require_build(engine, history.RUNS.name)
    store, run = read_store(engine), history.succeeded(engine)[-1]
    failed = sorted(engine.read(history.RUNS, f"run_id > {run.run_id}"), key=lambda r: r.run_id)
    is_check = run.command is Command.CHECK
    about: dict[str, Any] = {
        "target": engine.label,
        "stored_in": engine.target,
        "run_id": run.run_id,
        "run_date": run.as_of_date,
        "seconds": round((run.finished_at - run.started_at).total_seconds(), 2),
        "verdicts": _verdicts(engine, run),
        "through_dates": results.by_source(engine.read(OF_INPUT if is_check else OF_CORE)),
        "filled_columns": filled_columns(engine) if run.command in history.LOADING else {},
        "notices": [f"Run {each.run_id} came later, and failed. {each.error}" for each in failed],
    }
    if is_check:
        return results.CheckResult(**about, quality=_quality(engine, store, run))
    tables = row_counts(engine, filter(engine.find, store.owners))
    return results.BuildResult(
        **about,
        alerted=results.alerted(_fired(engine, run)),
        quality=_quality(engine, store, run) if run.catalog_hash else None,
        decisions=[
            results.Decision(
                data_source=each.data_source,
                decision=each.decision.value,
                reasons=(each.reasons or "").splitlines(),
                input_run_id=store.snapshots.current.get(each.data_source),
            )
            for each in results.by_source(engine.read(history.PROMOTIONS, _of(run)))
        ],
        tables=tables,
        marts=mart_tables(engine, tables),
        reconciliation=reconciliation.read_entries(engine),
        reused=[],
    )


def _of(run: history.Run) -> str:
    return history.of_runs([run.run_id])


def _fired(engine: Engine, run: history.Run) -> list[history.MonitorResult]:
    return results.by_source(engine.read(history.MONITORS, f"{_of(run)} and {_FAILS}"))


def _verdicts(engine: Engine, run: history.Run) -> list[results.Verdict]:
    return [
        results.Verdict(each.data_source, each.ready, (each.reasons or "").splitlines())
        for each in results.by_source(engine.read(history.VERDICTS, _of(run)))
    ]


def _quality(engine: Engine, store: Store, run: history.Run) -> results.Quality:
    return results.Quality(
        structure=_structure(engine, store),
        findings=results.worst_first(_findings(engine, run)) if run.catalog_hash else [],
        failed_metrics=metrics.in_order(engine.read(metrics.METRICS, _FAILS)),
        fired_monitors=_fired(engine, run),
        verdicts=_verdicts(engine, run),
        logic_was_tested=run.catalog_hash is not None,
    )


def _structure(engine: Engine, store: Store) -> list[structural.Structure]:
    """Judged again from the stored counts, since the wording of its problems is not stored."""
    sizes = engine.rows(
        "select input_table_name, data_source, row_count from data_quality.structural"
        " where row_count > 0"
    )
    failures = {
        tuple(key): count
        for *key, count in engine.rows("""
            select input_table_name, data_source, failure_type, primary_key_columns,
                failed_record_count
            from data_quality.structural_primary_key_failure_counts""")
    }

    def counts(shape: structural.Shape) -> list[list[Any]]:
        return [
            [source, rows, *(failures.get((table, source, *way), 0) for way in shape.key_failures)]
            for table, source, rows in sizes
            if table == shape.contract.name
        ]

    shapes = [counting.shape(table.impersonal()) for table in latest_inputs(engine, store)]
    return structural.judge([(shape, counts(shape)) for shape in shapes])


def _findings(engine: Engine, run: history.Run) -> Iterator[results.Finding]:
    catalog = engine.rows(f"select test_name, description, code_sets from {outcomes.TESTS}")
    tests = {name: (description, code_sets) for name, description, code_sets in catalog}
    events = sorted(engine.read(history.ISSUE_EVENTS), key=lambda event: event.run_id)
    standing = {(event.data_source, event.test_name): event.status for event in events}
    for each in history.outcomes_of(engine, [run.run_id]).get(run.run_id, ()):
        if each.failed_count or each.unverified_count:
            description, code_sets = tests[each.test_name]
            yield results.Finding.of(
                each,
                accepted=standing.get((each.data_source, each.test_name)) is IssueStatus.ACCEPTED,
                description=description,
                code_sets=tuple(code_sets.split(",")) if code_sets else (),
            )
