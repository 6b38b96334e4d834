"""With `terminology_tables`, the code sets and the calendar become tables of the target."""

from dataclasses import dataclass

from sayan.run.session import Session
from sayan.run.stage import Written
from sayan.sql.model import Model, view
from sayan.store.ownership import Stage
from sayan.store.references import STORED_SETS, StoredSet
from sayan.terminology.reference import REFERENCE_TABLES

_GRAIN = "an entry of a code set or the calendar"


@dataclass(frozen=True, kw_only=True)
class Furnished(Written):
    stage = Stage.FURNISH


def furnish(session: Session) -> Furnished:
    if not session.project.settings.terminology_tables:
        return Furnished(relations=frozenset())
    engine, references = session.engine, session.models.references
    stored, relations = [], {STORED_SETS.name}
    for name in filter(references.sets.has, dict.fromkeys(REFERENCE_TABLES.values())):
        if not (places := list(references.places(name))):
            continue
        table, *aliases = places
        is_current = references.is_current(table)
        if not is_current:
            session.steps.start(table, 0.01)
            rows = references.lent(name, "terminology_tables")
            engine.create(Model(table, _GRAIN, f"select * from {rows}"))
        for alias in aliases:
            if not (is_current and engine.find(alias)):
                engine.create(view(alias, _GRAIN, f"select * from {table}"))
        stored.append(StoredSet(table, references.sets.version(name)))
        relations.update(places)
    engine.create(STORED_SETS.model(stored))
    return Furnished(relations=frozenset(relations))
