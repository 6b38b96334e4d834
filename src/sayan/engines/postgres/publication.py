"""The changes that lock readers out, saved up and made together just before the commit."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from sayan.engines.base import kind_of
from sayan.engines.postgres.connection import PostgresConnection
from sayan.engines.postgres.replication import LACKING_IDENTITY, giving_identity
from sayan.engines.postgres.views import PublishedView, column_types
from sayan.sql.quoting import identifier, literal

Name = tuple[str, str]


@dataclass(frozen=True)
class Deferred:
    stored: bool
    query: str
    """For a view: its query, which reads the stand-ins of other deferred relations."""
    comment: str


def stand_in(name: Name) -> str:
    """A temporary relation's name. The digest keeps it unique within PostgreSQL's 63 bytes."""
    schema, relation = name
    digest = hashlib.sha256(f"{schema}.{relation}".encode()).hexdigest()[:8]
    return f'"pg_temp".{identifier(f"{relation[:50]}_{digest}")}'


def final_name(name: Name) -> str:
    return ".".join(map(identifier, name))


class Publication:
    def __init__(self, connection: PostgresConnection) -> None:
        self._connection = connection
        self._run = connection.run
        self.existing = dict(connection.relations)
        """What the target had before this run."""
        self.deferred: dict[Name, Deferred] = {}
        self.dropped: set[Name] = set()
        self._schemas = {schema for (schema,) in self._run("select nspname from pg_namespace")}

    @cached_property
    def lacking_identity(self) -> set[Name]:
        """Other tools' tables, whose rows cannot be deleted yet if they are taken over."""
        return set(self._run(LACKING_IDENTITY))

    def require_schema(self, schema: str) -> None:
        """`if not exists` would need the right to create schemas even where it does exist."""
        if schema not in self._schemas:
            self._run(f"create schema {identifier(schema)}")
            self._schemas.add(schema)

    def drop(self, name: Name) -> None:
        if deferred := self.deferred.pop(name, None):
            self._run(f"drop {kind_of(deferred.stored)} {stand_in(name)} cascade")
        elif name not in self.existing:
            self._run(f"drop table {final_name(name)}")
        if name in self.existing:
            self.dropped.add(name)

    def apply(self, temporary_views: list[str]) -> None:
        """Leaves no stand-in, and none of `temporary_views`."""
        view_columns = {
            name: column_types(self._run, stand_in(name))
            for name, new in self.deferred.items()
            if not new.stored
        }
        # They would keep the tables that they read from being changed.
        self.drop_temporary("view", [*temporary_views, *map(stand_in, view_columns)])
        views = {
            name: PublishedView(self._connection, final_name(name))
            for name in sorted((*self.deferred, *self.dropped))
            if name in self.existing and not self.existing[name].stored
        }
        for view in views.values():
            view.cut_loose()
        for name in self.dropped:
            self._run(f"drop {kind_of(self.existing[name].stored)} {final_name(name)}")
        for name, new in self.deferred.items():
            if name in self.existing and self.existing[name].stored != new.stored:
                self._run(f"drop {kind_of(self.existing[name].stored)} {final_name(name)}")
                self._make(name, new)
            elif name not in self.existing:
                self._make(name, new)
            elif new.stored:
                self._reshape_table(name)
            else:
                views[name].redefine(self._query(new), view_columns[name])
            self._run(
                f"comment on {kind_of(new.stored)} {final_name(name)} is {literal(new.comment)}"
            )
        self.drop_temporary("table", [stand_in(n) for n in self.deferred if n not in view_columns])

    def drop_temporary(self, kind: str, relations: list[str]) -> None:
        if relations:
            self._run(f"drop {kind} if exists {', '.join(relations)} cascade")

    def _columns(self, relation: str) -> dict[str, str]:
        return self._connection.describe(f"select * from {relation}")

    def _query(self, view: Deferred) -> str:
        query = view.query
        for name in self.deferred:
            query = query.replace(stand_in(name), final_name(name))
        return query

    def _make(self, name: Name, new: Deferred) -> None:
        query = f"select * from {stand_in(name)}" if new.stored else self._query(new)
        self._run(f"create {kind_of(new.stored)} {final_name(name)} as {query}")
        if new.stored:
            self._run(giving_identity(final_name(name)))

    def _reshape_table(self, name: Name) -> None:
        table = final_name(name)
        old, columns = self._columns(table), self._columns(stand_in(name))
        changes = [f"drop column {identifier(c)}" for c in old if columns.get(c) != old[c]]
        changes += [
            f"add column {identifier(c)} {kind}" + (' collate "C"' if kind == "text" else "")
            for c, kind in columns.items()
            if old.get(c) != kind
        ]
        listed = ", ".join(map(identifier, columns))
        if name in self.lacking_identity:
            self._run(giving_identity(table))
        self._run(f"delete from {table}")
        if changes:
            self._run(f"alter table {table} {', '.join(changes)}")
        self._run(f"insert into {table} ({listed}) select {listed} from {stand_in(name)}")
        self._run(f"analyze {table}")
