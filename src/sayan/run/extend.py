"""The project's own tables on top of Sayan's. They follow `record`, and may read the history."""

from collections.abc import Iterable
from dataclasses import dataclass

from sayan.errors import ModelError
from sayan.run.build import Built
from sayan.run.session import Session
from sayan.run.stage import Written, owners_after
from sayan.store.ownership import Stage
from sayan.transform import marts


@dataclass(frozen=True, kw_only=True)
class Extended(Written):
    stage = Stage.EXTEND


def extend(session: Session, built: Built, stages: Iterable[Written]) -> Extended:
    if built.context is None:
        return Extended(relations=frozenset())
    owners = owners_after(session.before.owners, stages)
    readable = {name for name, stage in owners.items() if stage is not Stage.EXTEND}
    for model, table in session.models.graph.mart_reads():
        if table not in readable:
            raise ModelError(
                f"{model.file} reads {table}. {marts.why_absent(built.context, table)}"
            )
    return Extended(relations=session.models.build_downstream(readable))
