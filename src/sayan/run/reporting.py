"""Turns the stages' values into the result that a caller gets."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import fields, replace
from typing import Any

from sayan import results
from sayan.engines import Engine
from sayan.project import Project
from sayan.run.assess import Assessed
from sayan.run.build import Built
from sayan.run.decide import Decided
from sayan.run.reconcile import Reconciled
from sayan.run.record import Examined
from sayan.run.session import Session
from sayan.run.stage import Written
from sayan.schedule import side_by_side
from sayan.sql.model import MARTS
from sayan.sql.records import RecordTable
from sayan.transform.marts import MART_OF_TABLE
from sayan.transform.quality.structural import Result
from sayan.transform.through_dates import ThroughDates


def build_result(
    session: Session,
    examined: Examined | None,
    decided: Decided,
    built: Built,
    reconciled: Reconciled,
    tables: dict[str, int],
    dates: Iterable[ThroughDates],
) -> results.BuildResult:
    notices = [*(examined.loaded.notices if examined else ()), *built.notices]
    if (host := session.project.host) and not examined:
        notices.append(
            f"{host.name}'s downstream tables stay as they are until the next `sayan build`."
        )
    quality = _quality(examined.assessed) if examined else None
    return results.BuildResult(
        **_about(session, examined),
        notices=notices,
        quality=quality if quality and quality.logic_was_tested else None,
        alerted=results.alerted(quality.fired_monitors if quality else ()),
        decisions=[
            results.Decision(
                data_source=each.data_source,
                decision=each.ruling.value,
                reasons=list(each.reasons),
                input_run_id=decided.store.snapshots.current.get(each.data_source),
            )
            for each in decided.decisions
        ],
        through_dates=results.by_source(dates),
        tables=tables,
        marts=mart_tables(session.engine, tables),
        reused=list(built.reused),
        reconciliation=list(reconciled.entries),
        taken_over=sorted(session.engine.taken_over),
    )


def check_result(
    session: Session, examined: Examined, dates: Iterable[ThroughDates]
) -> results.CheckResult:
    # A build gives these as its reasons for holding, but a check decides nothing.
    faults = (str(each.error) for own in examined.loaded.unreadable.values() for each in own)
    return results.CheckResult(
        **_about(session, examined),
        notices=[*examined.loaded.notices, *dict.fromkeys(faults)],
        quality=_quality(examined.assessed),
        through_dates=results.by_source(dates),
    )


def short_of_core(project: Project, checked: results.CheckResult | None) -> results.BuildResult:
    """For a build whose selection ends with a check, or before one."""
    nothing_done = results.BuildResult(
        target=project.target.address,
        stored_in=project.target,
        run_id=0,
        run_date=project.timestamp.date(),
        seconds=0,
        filled_columns={},
        notices=[],
        quality=None,
        decisions=[],
        tables={},
        reconciliation=[],
        reused=[],
        reached_core=False,
    )
    if checked is None:
        return nothing_done
    return replace(
        nothing_done,
        **{each.name: getattr(checked, each.name) for each in fields(checked)},
        stored_in=project.target,
        alerted=results.alerted(checked.quality.fired_monitors),
    )


def row_counts(engine: Engine, relations: Iterable[str]) -> dict[str, int]:
    """Of the Core tables and marts among these."""
    names = [
        name
        for name in sorted(relations)
        if name.partition(".")[0] in ("core", MARTS) or name in MART_OF_TABLE
    ]
    queries = (f"select count(*) from {name}" for name in names)
    counts = side_by_side(engine.scalar, queries, engine.workers)
    return {".".join(engine.real_name(name)): n for name, n in zip(names, counts, strict=True)}


def through_dates(
    engine: Engine, table: RecordTable[ThroughDates], stage: Written
) -> list[ThroughDates]:
    """None unless the stage owns the table. An earlier run's stays until this one publishes."""
    return engine.read(table) if table.name in stage.relations else []


def mart_tables(engine: Engine, built: Collection[str]) -> dict[str, list[str]]:
    """Each built-in mart's tables among these, all by their names in the target."""
    found: dict[str, list[str]] = {}
    for name, mart in MART_OF_TABLE.items():
        if (real_name := ".".join(engine.real_name(name))) in built:
            found.setdefault(mart.name, []).append(real_name)
    return found


def _about(session: Session, examined: Examined | None) -> dict[str, Any]:
    tables = examined.loaded.tables if examined else ()
    return {
        "target": session.engine.label,
        "stored_in": session.engine.target,
        "run_id": session.run_id,
        "run_date": session.project.timestamp.date(),
        "seconds": session.seconds,
        "profile": session.steps.timings(),
        "verdicts": _verdicts(examined.assessed) if examined else [],
        "filled_columns": {table.name: list(table.filled) for table in tables if table.filled},
    }


def _verdicts(assessed: Assessed) -> list[results.Verdict]:
    return [
        results.Verdict(source, not each.not_ready_because, each.not_ready_because)
        for source, each in assessed.judgements.items()
        if each.concerns_anyone
    ]


def _quality(assessed: Assessed) -> results.Quality:
    readings = (result for each in assessed.evidence for result in each.monitors)
    return results.Quality(
        structure=assessed.findings.admission.matrix,
        findings=results.worst_first(_findings(assessed)),
        failed_metrics=[m for m in assessed.findings.metrics if m.status is Result.FAIL],
        fired_monitors=[result for result in readings if result.status is Result.FAIL],
        verdicts=_verdicts(assessed),
        logic_was_tested=bool(assessed.findings.flag_tables),
    )


def _findings(assessed: Assessed) -> Iterator[results.Finding]:
    tests = {t.test_name(test): test for t in assessed.findings.flag_tables for test in t.tests}
    for each in assessed.findings.outcomes:
        if each.failed_count or each.unverified_count:
            yield results.Finding.of(
                each,
                accepted=assessed.acceptances.of(each) is not None,
                description=tests[each.test_name].description,
                code_sets=tests[each.test_name].code_sets,
            )
