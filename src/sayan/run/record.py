"""The sixth stage: add the run to the history, and keep what later runs need. No other does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sayan.run.assess import Assessed
from sayan.run.decide import Decided
from sayan.run.load import Loaded
from sayan.run.session import Session, actor
from sayan.run.stage import Written
from sayan.schedule import side_by_side
from sayan.sql.model import Model
from sayan.store import history
from sayan.store.format import FORMAT
from sayan.store.ownership import Stage
from sayan.store.portions import PORTIONS, free_unused_rows
from sayan.store.snapshots import REJECTIONS, SNAPSHOTS
from sayan.trust import issues


class Examined(NamedTuple):
    """The values of the first two stages, which a person's decision does without."""

    loaded: Loaded
    assessed: Assessed


@dataclass(frozen=True, kw_only=True)
class Recorded(Written):
    stage = Stage.RECORD


def record(session: Session, decided: Decided, examined: Examined | None) -> Recorded:
    engine = session.engine
    session.steps.start("recording the run", 0.02)
    assessed = examined.assessed if examined else None
    entry = session.entry(
        domains=decided.domains,
        terminology=session.terminology,
        catalog_hash=assessed.findings.catalog_hash if assessed else None,
    )
    additions = (
        *(_assessment(session, assessed) if assessed else ()),
        history.MAPPINGS.model(examined.loaded.books.mapping_totals if examined else ()),
        history.PROMOTIONS.model(_promotions(session, decided, assessed)),
        history.RUNS.model([entry]),
    )
    side_by_side(engine.append, additions, engine.workers)

    store = decided.store.trimmed()
    free_unused_rows(engine, decided.store.portions, store.portions)
    state = (
        FORMAT,
        SNAPSHOTS.model(store.snapshots.records),
        REJECTIONS.model(store.snapshots.rejections),
        PORTIONS.model(store.portions),
    )
    side_by_side(engine.create, state, engine.workers)
    return Recorded(
        relations=frozenset(
            (
                *filter(engine.find, history.TABLES),
                *(model.name for model in state),
                *(portion.batch for portion in store.portions),
                *filter(engine.find, (portion.versions for portion in store.portions)),
            )
        )
    )


def _assessment(session: Session, assessed: Assessed) -> Iterator[Model]:
    run_id = session.run_id
    yield history.VOLUMES.model(assessed.profile.volumes)
    yield history.NULLS.model(assessed.profile.nulls)
    yield history.LINE_ENDS.model(assessed.profile.line_ends)
    yield history.MONTHS.model(assessed.profile.months)
    yield history.BASELINES.model(
        history.Baseline(run_id, source, load)
        for source, load in session.before.snapshots.current.items()
    )
    yield from history.copies_of(assessed.relations, run_id)
    yield history.MONITORS.model(result for each in assessed.evidence for result in each.monitors)
    yield history.ISSUE_EVENTS.model(
        issues.new_events(
            session.engine.read(history.ISSUE_EVENTS),
            assessed.findings.outcomes,
            assessed.acceptances,
            issues.Occasion(run_id, session.started_at, actor()),
        )
    )
    yield history.VERDICTS.model(
        history.RunVerdict(
            run_id=run_id,
            data_source=source,
            ready=not judgement.not_ready_because,
            reasons=_lines(judgement.not_ready_because),
            gate_reasons=_lines(judgement.held_because),
        )
        for source, judgement in assessed.impersonal_judgements.items()
        if judgement.concerns_anyone
    )
    yield history.FAULTS.model(
        history.RunFault(
            run_id=run_id,
            data_source=source,
            input_table_name=fault.table,
            test_name=fault.test_name,
            failed_count=fault.failed_count,
            tested_count=fault.tested_count,
            accepted=fault.accepted,
            reason=fault.reason,
        )
        for source, judgement in assessed.impersonal_judgements.items()
        if judgement.concerns_anyone
        for fault in judgement.faults
    )
    yield history.IMPACT.model(assessed.impacts.by_test)
    yield history.OUTPUT_STATUSES.model(assessed.impacts.by_output)


def _promotions(
    session: Session, decided: Decided, assessed: Assessed | None
) -> Iterator[history.Promotion]:
    for each in decided.decisions:
        reasons = each.reasons
        if assessed and each.ruling is history.Ruling.HELD:
            reasons = assessed.impersonal_judgements[each.data_source].held_because
        yield history.Promotion(
            run_id=session.run_id,
            data_source=each.data_source,
            decision=each.ruling,
            reasons=_lines(reasons),
            actor=actor(),
            at=session.started_at,
        )


def _lines(reasons: Sequence[str]) -> str | None:
    return "\n".join(reasons) or None
