"""The second half of a run: Core from each source's promoted input, reconciled and published."""

from collections.abc import Iterator

from sayan.contract import INPUT_TABLES, Domain
from sayan.contract.extensions import find_extensions
from sayan.engines import Engine
from sayan.errors import InputError
from sayan.results import BuildResult, Decision
from sayan.run.intake import Intake
from sayan.run.session import Session
from sayan.sql.model import MARTS, Model
from sayan.store import history
from sayan.store.reuse import Stage
from sayan.store.snapshots import Part, merged_columns, promoted_views
from sayan.transform import claims, core, normalize, notices
from sayan.transform.context import Context
from sayan.trust import reconciliation


def rebuild_and_publish(session: Session, intake: Intake | None = None) -> BuildResult:
    engine, current = session.engine, session.snapshots.current
    entries: list[reconciliation.Entry] = []
    noticed = list(intake.notices) if intake else []
    held = [each for each in session.promotions if each.decision == "held"]
    if held and not current and not engine.own(["core"]):
        noticed.append("Core was not built, because no source has been promoted yet.")
    else:
        context = _build_core(session)
        entries = reconciliation.read_entries(engine)
        reconciliation.verify(entries)
        session.models.build_downstream()
        has_claims = Domain.CLAIMS in context.domains
        counted = (
            engine.rows(f"select * from {notices.NOTICES} order by 1, 2") if has_claims else []
        )
        noticed += notices.worded(counted, context)
    if session.project.dbt and not intake:
        noticed.append("dbt's downstream tables stay as they are until the next `sayan build`.")
    tables = _row_counts(engine)
    _refuse_partial_take_over(session)
    session.publish()
    return BuildResult(
        **session.summary(),
        filled_columns=intake.filled_columns if intake else {},
        notices=noticed,
        quality=intake.quality() if intake and intake.findings.flag_tables else None,
        decisions=[
            Decision(
                p.data_source,
                p.decision,
                (p.reasons or "").splitlines(),
                current.get(p.data_source),
            )
            for p in session.promotions
        ],
        tables=tables,
        reused=session.reused,
        reconciliation=entries,
        taken_over=sorted(engine.taken_over),
    )


def _refuse_partial_take_over(session: Session) -> None:
    """Tuva's tables may be the only ones that have a held source's rows."""
    held = [each for each in session.promotions if each.decision == "held"]
    if held and session.engine.taken_over:
        reason = (held[0].reasons or "").partition("\n")[0]
        raise InputError(
            f"Nothing was taken over, because the gate holds source {held[0].data_source!r} and"
            f" Core would lack its rows: {reason} Fix the input, and build again."
        )


def _build_core(session: Session) -> Context:
    engine, snapshots = session.engine, session.snapshots
    snapshots.trim(session.load)
    parts, current = snapshots.parts(session.load), snapshots.current
    volumes = [
        volume
        for volume in engine.read(history.VOLUMES, history.of_runs(current.values()))
        if current.get(volume.data_source) == volume.run_id
    ]
    context = _context(session, parts, volumes)
    inputs = list(promoted_views(parts, context.extensions))
    session.steps.build(inputs, 0.01)
    stage = Stage(
        session.steps,
        "sayan_store.core_recipe",
        _models(context),
        [view.name for view in inputs],
        volumes=volumes,
        terminology=context.terminology,
        also=context.extensions,
        may_reuse=not session.project.options.full_refresh,
    )
    stage.build(0.9)
    session.reused = sorted(stage.kept, key=str)
    arrivals = reconciliation.arrivals(engine, session.load, current, context.extensions)
    session.steps.build([reconciliation.reconciliation(arrivals)], 0.1)
    return context


def _context(
    session: Session, parts: dict[str, list[Part]], volumes: list[history.Volume]
) -> Context:
    """A held source keeps its domains, unless a variable turns them off."""
    project = session.project
    kept = {INPUT_TABLES[volume.input_table_name].domains[0] for volume in volumes}
    domains = {domain for domain in kept | session.domains if not project.is_turned_off(domain)}
    if Domain.CLAIMS not in domains:
        domains.discard(Domain.PROVIDER_ATTRIBUTION)
    passthrough = project.variables.passthrough
    extensions = {
        name: find_extensions(
            name, merged_columns(parts[name]), passthrough.prefix, passthrough.strip
        )
        for name, table in INPUT_TABLES.items()
        if domains.intersection(table.domains)
    }
    return project.context(frozenset(domains), session.terminology, extensions)


def _models(context: Context) -> Iterator[Model]:
    yield from normalize.models(context)
    yield from claims.models(context)
    yield from core.models(context)
    yield reconciliation.flow_table(context)
    if Domain.CLAIMS in context.domains:
        yield notices.counted_notices()


def _row_counts(engine: Engine) -> dict[str, int]:
    return {
        ".".join(engine.real_name(name)): engine.scalar(f"select count(*) from {name}")
        for name in sorted(engine.made)
        if name.partition(".")[0] in ("core", MARTS)
    }
