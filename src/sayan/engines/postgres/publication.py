"""The changes that lock readers out, saved up and made together just before the commit."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from sayan.engines.base import Relation, Row, kind_of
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
    def __init__(
        self,
        run: Callable[[str], list[Row]],
        describe: Callable[[str], dict[str, str]],
        existing: Mapping[Name, Relation],
    ) -> None:
        self._run = run
        self._describe = describe
        self.existing = existing
        """What the target had before this run."""
        self.deferred: dict[Name, Deferred] = {}
        self.dropped: set[Name] = set()
        self._schemas = {schema for (schema,) in run("select nspname from pg_namespace")}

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

    def apply(self) -> None:
        columns = {name: self._columns(stand_in(name)) for name in self.deferred}
        self._drop_temporary_views()
        changing = [name for name in (*self.deferred, *self.dropped) if name in self.existing]
        for name in sorted(changing):
            if not self.existing[name].stored:
                self._cut_loose(name)
        for name in self.dropped:
            self._run(f"drop {kind_of(self.existing[name].stored)} {final_name(name)}")
        for name, new in self.deferred.items():
            if name in self.existing and self.existing[name].stored != new.stored:
                self._run(f"drop {kind_of(self.existing[name].stored)} {final_name(name)}")
                self._make(name, new)
            elif name not in self.existing:
                self._make(name, new)
            elif new.stored:
                self._reshape_table(name, columns[name])
            else:
                self._replace_view(name, new, columns[name])
            self._run(
                f"comment on {kind_of(new.stored)} {final_name(name)} is {literal(new.comment)}"
            )

    def _columns(self, relation: str) -> dict[str, str]:
        return self._describe(f"select * from {relation}")

    def _drop_temporary_views(self) -> None:
        """They would keep the tables that they read from being changed."""
        views = self._run(
            "select relname from pg_class"
            " where relnamespace = pg_my_temp_schema() and relkind = 'v'"
        )
        if views:
            self._run(
                f"drop view {', '.join(f'pg_temp.{identifier(v)}' for (v,) in views)} cascade"
            )

    def _cut_loose(self, name: Name) -> None:
        """Make a view read nothing, while it keeps its grants and the views that read it."""
        found = self._run(f"""
            select attname, format_type(atttypid, atttypmod)
                || coalesce(' collate ' || nullif(attcollation, 0)::regcollation::text, '')
            from pg_attribute
            where attrelid = {literal(final_name(name))}::regclass and attnum > 0
            order by attnum""")
        nulls = ", ".join(f"null::{kind} as {identifier(column)}" for column, kind in found)
        self._run(f"create or replace view {final_name(name)} as select {nulls}")

    def _query(self, view: Deferred) -> str:
        query = view.query
        for name in self.deferred:
            query = query.replace(stand_in(name), final_name(name))
        return query

    def _make(self, name: Name, new: Deferred) -> None:
        query = f"select * from {stand_in(name)}" if new.stored else self._query(new)
        self._run(f"create {kind_of(new.stored)} {final_name(name)} as {query}")

    def _reshape_table(self, name: Name, columns: Mapping[str, str]) -> None:
        table, old = final_name(name), self._columns(final_name(name))
        changes = [f"drop column {identifier(c)}" for c in old if columns.get(c) != old[c]]
        changes += [
            f"add column {identifier(c)} {kind}" + (' collate "C"' if kind == "text" else "")
            for c, kind in columns.items()
            if old.get(c) != kind
        ]
        listed = ", ".join(map(identifier, columns))
        self._run(f"delete from {table}")
        if changes:
            self._run(f"alter table {table} {', '.join(changes)}")
        self._run(f"insert into {table} ({listed}) select {listed} from {stand_in(name)}")
        self._run(f"analyze {table}")

    def _replace_view(self, name: Name, new: Deferred, columns: Mapping[str, str]) -> None:
        view, old = final_name(name), self._columns(final_name(name))
        if old.items() <= columns.items():
            # A view can only gain columns at its end.
            listed = ", ".join(map(identifier, {**old, **columns}))
            self._run(
                f"create or replace view {view} as select {listed} from ({self._query(new)}) as v"
            )
            return
        grants = self._run(f"""
            select privilege_type, case grantee when 0 then 'public' else grantee::regrole::text end
            from pg_class, aclexplode(relacl) where oid = {literal(view)}::regclass""")
        self._run(f"drop view {view}")
        self._make(name, new)
        for privilege, role in grants:
            self._run(f"grant {privilege} on {view} to {role}")
