"""Brings reference tables to the engine: lent for one command, or stored in the target."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from sayan.engines import Engine
from sayan.sql.model import REFERENCE_SCHEMAS, view
from sayan.sql.records import RecordTable
from sayan.terminology.reference import REFERENCE_TABLES, ReferenceSets


@dataclass(frozen=True)
class StoredSet:
    relation: str
    version: str | None


STORED_SETS = RecordTable("sayan_store.reference_table", "a stored code set", StoredSet)


def reference_table(engine: Engine, schema: str, name: str) -> str | None:
    """The one of `REFERENCE_TABLES` that a user's name means, with or without the schema prefix."""
    for plain in REFERENCE_SCHEMAS:
        if schema in (plain, engine.schema(plain)) and f"{plain}.{name}" in REFERENCE_TABLES:
            return f"{plain}.{name}"
    return None


class References:
    """A set is lent to the engine at most once, and not at all if the target has its version."""

    def __init__(self, engine: Engine, sets: ReferenceSets) -> None:
        self.engine = engine
        self.sets = sets
        self._lent: set[str] = set()

    @cached_property
    def _stored_versions(self) -> dict[str, str | None]:
        return {each.relation: each.version for each in self.engine.read(STORED_SETS)}

    def is_current(self, relation: str) -> bool:
        """Whether an earlier run left the version in force under this name."""
        version, found = self.sets.version(REFERENCE_TABLES[relation]), self.engine.find(relation)
        is_there = found is not None and found.ours
        return is_there and version is not None and version == self._stored_versions.get(relation)

    def readable(self, name: str, reader: str) -> str:
        """A relation that has a set's rows."""
        return next(filter(self.is_current, self.places(name)), None) or self.lent(name, reader)

    def lent(self, name: str, reader: str) -> str:
        """A temporary relation that has a set's rows."""
        lent = f"work.reference__{name}"
        if name not in self._lent:
            query = self.sets.query(name, reader)
            if self.sets.is_in_target(name):
                self.engine.create(view(lent, "a code", query))
            else:
                self.engine.lend(lent, query)
            self._lent.add(name)
        return lent

    def places(self, name: str) -> Iterator[str]:
        """A set's relations, but for those that are someone else's."""
        for relation, held in REFERENCE_TABLES.items():
            if held == name and not ((found := self.engine.find(relation)) and not found.ours):
                yield relation
