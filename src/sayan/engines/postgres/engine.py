"""A run is one transaction. Readers keep their snapshots throughout, and do not block it.

A table that keeps its columns has its rows deleted and inserted, so its grants, indexes and
dependent views stay. Whatever would lock readers out (a view, a change of columns, a drop) has
a temporary stand-in during the run, and is done in the moment before the commit.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, suppress
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psycopg
from sqlglot import exp

from sayan.engines import local
from sayan.engines.base import MARK, UNTYPED, Engine, Relation, Row, Target, comment_for, kind_of
from sayan.engines.postgres import dialect
from sayan.engines.postgres.connection import (
    LOCK_TIMEOUT,
    connect,
    describe_address,
    translated_errors,
)
from sayan.engines.postgres.publication import Deferred, Publication, stand_in
from sayan.engines.postgres.users_sql import rewrite_as_written
from sayan.engines.translation import bare_nulls, translate, translate_as_written
from sayan.errors import QueryError, TargetError, writing_in
from sayan.interrupts import committing
from sayan.privacy import owner_only
from sayan.sql.model import ROW, Model, is_temporary, rename_relations
from sayan.sql.quoting import identifier, literal

_CHUNK = 1 << 20
_DEFAULT_WORK_MEMORY = "256MB"


class PostgresEngine(Engine):
    default_schema = "public"
    can_take_over = True

    def __init__(self, target: Target, *, write: bool) -> None:
        super().__init__(target, write=write)
        self._label = describe_address(target.address)
        self._relations: dict[tuple[str, str], Relation] = {}
        self._temporary: dict[str, bool] = {}
        self._type_names: dict[tuple[int, int], str] = {}
        self._rewritten: list[str] = []

    @property
    def label(self) -> str:
        return self._label

    def _open(self, resources: ExitStack) -> None:
        resources.enter_context(owner_only())
        self.scratch = Path(resources.enter_context(TemporaryDirectory(prefix="sayan-")))
        self._files = local.connect(self.scratch / "target-spill", self.target.memory_limit)
        resources.callback(self._files.close)
        self.db = connect(self.target.address, _DEFAULT_WORK_MEMORY)
        resources.callback(self.db.close)
        if self.write:
            self._lock()
            self._run(dialect.TRY_CAST)
        self._run("begin" if self.write else "begin isolation level repeatable read, read only")
        self._read_catalog()
        self._publication = Publication(self._run, self.described, dict(self._relations))

    def _lock(self) -> None:
        name = literal(f"sayan {self.target.schema_prefix or ''}")
        # A killed run's session takes a moment to notice, so this waits a little.
        self._run("set lock_timeout = '2s'")
        try:
            self._run(f"select pg_advisory_lock(hashtextextended({name}, 0))")
        except TargetError:
            raise TargetError(
                f"Another run is writing to {self.label}. Wait for it to end, and try again."
            ) from None
        self._run(f"set lock_timeout = {literal(LOCK_TIMEOUT)}")

    def _read_catalog(self) -> None:
        self.default_schema = self._run("select current_schema()")[0][0] or "public"
        found = self._run("""
            select nspname, relname, relkind <> 'v', obj_description(pg_class.oid, 'pg_class')
            from pg_class join pg_namespace on pg_namespace.oid = relnamespace
            where relkind in ('r', 'p', 'v', 'm', 'f')
                and nspname not like 'pg\\_%' and nspname <> 'information_schema'""")
        for schema, name, stored, comment in found:
            ours = (comment or "").startswith(MARK)
            self._relations[schema.lower(), name.lower()] = Relation(schema, name, stored, ours)

    def relations(self) -> dict[tuple[str, str], Relation]:
        return self._relations

    def quoted(self, name: str) -> str:
        if is_temporary(name) or self.real_name(name) in self._publication.deferred:
            return stand_in(*self.real_name(name))
        return self._final(name)

    def _final(self, name: str) -> str:
        return ".".join(map(identifier, self.real_name(name)))

    def _translated(self, query: str) -> str:
        return translate(rename_relations(query, self.quoted), "postgres", dialect.rewrite)

    def _translated_as_written(self, query: str) -> str:
        return translate_as_written(query, "postgres", self._rewrite_as_written, self._columns_of)

    def _rewrite_as_written(self, node: exp.Expr) -> exp.Expr:
        """A user's table keeps its capitals, however the query spells it."""
        if isinstance(node, exp.Table) and node.name:
            found = self._relations.get((node.db or self.default_schema.lower(), node.name.lower()))
            if found and not found.ours and (node.db or found.name != found.name.lower()):
                node.set("this", exp.to_identifier(found.name, quoted=True))
                node.set("db", exp.to_identifier(found.schema, quoted=True))
        return rewrite_as_written(node)

    def _columns_of(self, schema: str, table: str) -> Mapping[str, str]:
        found = self._relations.get(((schema or self.default_schema).lower(), table.lower()))
        if found is None and schema != "pg_temp":
            return {}
        names = (found.schema, found.name) if found else (schema, table)
        return self.described(f"select * from {'.'.join(map(identifier, names))}")

    def _load(self, name: str, file_query: str) -> None:
        self._copy_in(name, file_query, f", {ROW} bigint generated by default as identity")

    def lend(self, name: str, file_query: str) -> None:
        self._copy_in(name, file_query, "")

    def _copy_in(self, name: str, file_query: str, further_columns: str) -> None:
        file = self.scratch / "rows.csv"
        with local.translated_errors(private=True, spill=self.scratch):
            types = local.describe(self._files, file_query)
            values = ", ".join(
                f"'\\x' || hex({identifier(n)})" if kind == "BLOB" else identifier(n)
                for n, kind in types.items()
            )
            self._files.execute(
                f"copy (select {values} from ({file_query})) to {literal(file)} (header false)"
            )
        for column in types:
            dialect.refuse_long_name(column)
        columns = {identifier(n.lower()): dialect.postgres_type(kind) for n, kind in types.items()}
        declared = ", ".join(f"{n} {kind}{_collation(kind)}" for n, kind in columns.items())
        real = self._make_room(name, stored=True)
        self._run(f"create table {real} ({declared}{further_columns})")
        statement = f"copy {real} ({', '.join(columns)}) from stdin (format csv)"
        with (
            self._errors(),
            self.db.cursor().copy(statement.encode()) as copy,
            file.open("rb") as rows,
        ):
            while chunk := rows.read(_CHUNK):
                copy.write(chunk)
        file.unlink()
        self._finish(name, "input row", stored=True)

    def _load_as_written(self, name: str, query: str) -> None:
        translated = self._translated_as_written(query)
        for alias in re.findall(r' AS "([^"]+)"', translated):
            dialect.refuse_long_name(alias)
        numbered = f"select *, row_number() over () as {ROW} from ({translated}) as supplied"
        self._create(name, "input row", numbered, stored=True)

    def _create(self, name: str, grain: str, query: str, *, stored: bool) -> None:
        columns = self.described(query)
        # Text sorts by code point whatever the database's collation, as on the other engines.
        values = ", ".join(
            f"{identifier(n)}{_collation(kind)} as {identifier(n.lower())}"
            for n, kind in columns.items()
        )
        query = f"select {values} from ({query}) as model"
        found = None if is_temporary(name) else self.find(name)
        self.refuse_foreign([name] if found else [])
        wanted = {n.lower(): kind for n, kind in columns.items()}
        if found and stored and found.stored and self._can_refill(name, wanted):
            real = self.quoted(name)
            self._run(f"delete from {real}")
            self._run(f"insert into {real} ({', '.join(map(identifier, wanted))}) {query}")
            self._rewritten.append(real)
        else:
            real = self._make_room(name, stored=stored, query=query, grain=grain)
            self._run(f"create {kind_of(stored)} {real} as {query}")
        self._finish(name, grain, stored=stored)

    def _can_refill(self, name: str, columns: Mapping[str, str]) -> bool:
        is_in_place = self.quoted(name) == self._final(name)
        return is_in_place and self.described(f"select * from {self._final(name)}") == columns

    def _make_room(self, name: str, *, stored: bool, query: str = "", grain: str = "") -> str:
        """Where to make a relation: in its place if it is a new table, else as a stand-in."""
        schema, relation = self.real_name(name)
        self.drop(name)
        if is_temporary(name):
            self._temporary[name] = stored
        else:
            dialect.refuse_long_name(schema)
            dialect.refuse_long_name(relation)
            self._publication.require_schema(schema)
            if not stored or (schema, relation) in self._publication.existing:
                self._publication.deferred[schema, relation] = Deferred(
                    stored, query, comment_for(grain)
                )
        return self.quoted(name)

    def _finish(self, name: str, grain: str, *, stored: bool) -> None:
        real = self.quoted(name)
        if stored:
            self._run(f"analyze {real}")
        if not is_temporary(name):
            schema, relation = self.real_name(name)
            if real == self._final(name):
                self._run(f"comment on table {real} is {literal(comment_for(grain))}")
            self._relations[schema, relation] = Relation(schema, relation, stored, ours=True)
            self._publication.dropped.discard((schema, relation))
            self.made.add(name)

    def _insert(self, model: Model) -> None:
        query = self._translated(model.query)
        columns = ", ".join(map(identifier, self.described(query)))
        self._run(f"insert into {self.quoted(model.name)} ({columns}) {query}")

    def delete(self, name: str, condition: str) -> None:
        self._run(self._translated(f"delete from {name} where {condition}"))
        self._rewritten.append(self.quoted(name))

    def drop(self, name: str) -> None:
        if name in self._temporary:
            kind = kind_of(self._temporary.pop(name))
            self._run(f"drop {kind} if exists {self.quoted(name)} cascade")
        elif not is_temporary(name) and self.find(name):
            self.refuse_foreign([name])
            self._publication.drop(*self.real_name(name))
            del self._relations[self.real_name(name)]

    def rows(self, query: str) -> list[Row]:
        return [tuple(map(_plain, row)) for row in self._run(self._translated(query))]

    def _columns(self, query: str, *, as_written: bool = False) -> dict[str, str]:
        translated = self._translated_as_written(query) if as_written else self._translated(query)
        # PostgreSQL calls a bare null text, and it could then not stand for a number or a date.
        untyped = bare_nulls(translated, "postgres") if as_written else ()
        return {
            name: UNTYPED if place in untyped else dialect.duckdb_type(kind)
            for place, (name, kind) in enumerate(self.described(translated).items())
        }

    def described(self, query: str) -> dict[str, str]:
        """A PostgreSQL query's columns, with its own type names. A wrong one spoils nothing."""
        connection = self.db.pgconn
        with self._errors(), self.db.transaction():
            result = connection.prepare(b"", query.encode())
            if result.status != psycopg.pq.ExecStatus.FATAL_ERROR:
                result = connection.describe_prepared(b"")
            if result.status == psycopg.pq.ExecStatus.FATAL_ERROR:
                raise psycopg.errors.error_from_result(result)
        fields = range(result.nfields)
        names = [(result.fname(field) or b"").decode() for field in fields]
        local.refuse_repeated_names(names)
        return {names[f]: self._type_name(result.ftype(f), result.fmod(f)) for f in fields}

    def _type_name(self, *type_and_modifier: int) -> str:
        oid, modifier = type_and_modifier
        if (oid, modifier) not in self._type_names:
            ((self._type_names[oid, modifier],),) = self._run(
                f"select format_type({oid}, {modifier})"
            )
        return self._type_names[oid, modifier]

    def publish(self) -> None:
        self._publication.apply()
        with committing():
            self._run("commit")
        with suppress(TargetError, QueryError):
            if self._rewritten:
                self._run(f"vacuum (skip_locked) {', '.join(dict.fromkeys(self._rewritten))}")

    def ask(self, sql: str) -> tuple[list[str], Iterator[Row]]:
        # A cursor takes one statement that only reads, so nothing can leave the transaction.
        cursor = self._resources.enter_context(self.db.cursor(name="sayan_query"))
        with self._errors():
            cursor.execute(sql.encode())

        def rows() -> Iterator[Row]:
            with self._errors():
                yield from cursor

        return [column.name for column in cursor.description or ()], rows()

    def export(self, relation: Relation, path: Path) -> None:
        source = f"select * from {identifier(relation.schema)}.{identifier(relation.name)}"
        types = {name: dialect.duckdb_type(kind) for name, kind in self.described(source).items()}
        file = self.scratch / "rows.csv"
        statement = f"copy ({source}) to stdout (format csv)".encode()
        with (
            writing_in(self.scratch.parent),
            self._errors(),
            self.db.cursor().copy(statement) as copy,
            file.open("wb") as rows,
        ):
            rows.writelines(copy)
        columns = ", ".join(
            f"{literal(n)}: {literal(_readable(kind))}" for n, kind in types.items()
        )
        query = f"""select * from read_csv({literal(file)}, auto_detect = false, header = false,
            delim = ',', quote = '"', escape = '"', allow_quoted_nulls = false,
            columns = {{{columns}}})"""
        with local.translated_errors(private=True, spill=self.scratch):
            local.write_file(self._files, query, path)

    def _run(self, statement: str) -> list[Row]:
        with self._errors():
            cursor = self.db.execute(statement.encode())
            return cursor.fetchall() if cursor.description is not None else []

    def _errors(self) -> AbstractContextManager[None]:
        return translated_errors(self.label, private=self.write)


def _collation(type_name: str) -> str:
    return ' collate "C"' if re.fullmatch(r"text|character[^\[]*", type_name) else ""


def _readable(kind: str) -> str:
    """The type as which DuckDB can read PostgreSQL's text of a value."""
    if kind == "NUMERIC":
        return "DECIMAL(38,12)"
    return "VARCHAR" if kind == "BLOB" or dialect.postgres_type(kind) == "text" else kind


def _plain(value: Any) -> Any:
    """PostgreSQL sums integers as decimals, where the other engines give integers."""
    return int(value) if isinstance(value, Decimal) and value.as_tuple().exponent == 0 else value
