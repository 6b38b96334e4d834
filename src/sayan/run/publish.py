"""The last stage: drop what no stage owns, and make the run visible all at once."""

from collections.abc import Iterable

from sayan.errors import InputError
from sayan.run.decide import Decided
from sayan.run.session import Session
from sayan.run.stage import Written, owners_after
from sayan.sql.model import PUBLISHED_SCHEMAS, REFERENCE_SCHEMAS
from sayan.store.ownership import OWNERS, Ownership, Stage


def publish(session: Session, decided: Decided, stages: Iterable[Written]) -> None:
    engine = session.engine
    _refuse_partial_take_over(session, decided)
    session.steps.start("publishing", 1)
    owners = owners_after(session.before.owners, stages) | {OWNERS.name: Stage.RECORD}
    engine.create(OWNERS.model(Ownership(name, stage) for name, stage in sorted(owners.items())))
    owned = set(map(str.lower, owners))
    # dbt has just made the reference tables that its models read, and has yet to run some of those.
    spared = REFERENCE_SCHEMAS if session.project.host else ()
    for name in engine.own([schema for schema in PUBLISHED_SCHEMAS if schema not in spared]):
        if name.lower() not in owned:
            engine.drop(name)
    engine.publish()


def _refuse_partial_take_over(session: Session, decided: Decided) -> None:
    """Tuva's tables may be the only ones that have a held source's rows."""
    if decided.held and session.engine.taken_over:
        first = decided.held[0]
        raise InputError(
            f"Nothing was taken over, because the gate holds source {first.data_source!r} and"
            f" Core would lack its rows: {first.reasons[0]} Fix the input, and build again."
        )
