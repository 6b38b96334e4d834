"""One transaction, which lasts for the command."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psycopg

from sayan.engines import local
from sayan.engines.base import Relation, Row, Target, folded, is_marked
from sayan.engines.parts import Connection
from sayan.engines.postgres.client import connect, describe_address, translated_errors
from sayan.engines.postgres.own_sql import CREATE_TRY_CAST
from sayan.engines.postgres.replication import LACKING_IDENTITY, giving_identity
from sayan.engines.postgres.transaction import begin_reading, begin_writing
from sayan.sql.model import PUBLISHED_SCHEMAS
from sayan.sql.quoting import identifier


class PostgresConnection(Connection):
    def __init__(self, target: Target, resources: ExitStack, *, write: bool) -> None:
        self.label = describe_address(target.address)
        self._is_writing = write
        self._type_names: dict[tuple[int, int], str] = {}
        self.scratch = Path(resources.enter_context(TemporaryDirectory(prefix="sayan-")))
        spill = self.scratch / "target-spill"
        self.files = resources.enter_context(local.connect(spill, target.memory_limit))
        self.db = connect(target.address)
        # With no rollback: a pooler then ends the session, and whatever a user's query left in it.
        resources.callback(self.db.close)
        self._resources = resources.enter_context(ExitStack())
        """What is opened later on."""
        self._begin(target)
        if write:
            self._give_identities(target)
            self.run(CREATE_TRY_CAST)

    def _begin(self, target: Target) -> None:
        with self.errors():
            if self._is_writing:
                begin_writing(self.db, self.label, target.schema_prefix)
            else:
                begin_reading(self.db)
        self._read_catalog()

    def _give_identities(self, target: Target) -> None:
        """To Sayan's tables that need one. Each is committed at once, to let readers back in."""
        schemas = set(map(target.schema, PUBLISHED_SCHEMAS))
        for schema, name in self.run(LACKING_IDENTITY):
            if schema in schemas and is_marked(self.comments.get((schema, name))):
                self.run(giving_identity(f"{identifier(schema)}.{identifier(name)}"))
                self.run("commit")
                self._begin(target)

    def _read_catalog(self) -> None:
        self.default_schema = self.run("select current_schema()")[0][0] or "public"
        found = self.run("""
            select nspname, relname, relkind <> 'v', obj_description(pg_class.oid, 'pg_class')
            from pg_class join pg_namespace on pg_namespace.oid = relnamespace
            where relkind in ('r', 'p', 'v', 'm', 'f')
                and nspname not like 'pg\\_%' and nspname <> 'information_schema'""")
        self.relations = {
            folded(schema, name): Relation(schema, name, stored=stored, ours=is_marked(comment))
            for schema, name, stored, comment in found
        }
        self.comments = {(schema, name): comment or "" for schema, name, _, comment in found}

    def rows(self, query: str) -> list[Row]:
        return [tuple(map(_plain, row)) for row in self.run(query)]

    def describe(self, query: str) -> dict[str, str]:
        connection = self.db.pgconn
        # Within a savepoint, so that a wrong query spoils nothing.
        with self.errors(), self.db.transaction():
            result = connection.prepare(b"", query.encode())
            if result.status != psycopg.pq.ExecStatus.FATAL_ERROR:
                result = connection.describe_prepared(b"")
            if result.status == psycopg.pq.ExecStatus.FATAL_ERROR:
                raise psycopg.errors.error_from_result(result)
        fields = range(result.nfields)
        names = [(result.fname(field) or b"").decode() for field in fields]
        local.refuse_repeated_names(names)
        return {names[f]: self._type_name(result.ftype(f), result.fmod(f)) for f in fields}

    def _type_name(self, oid: int, modifier: int) -> str:
        if (oid, modifier) not in self._type_names:
            ((self._type_names[oid, modifier],),) = self.run(
                f"select format_type({oid}, {modifier})"
            )
        return self._type_names[oid, modifier]

    def ask(self, sql: str) -> tuple[list[str], Iterator[Row]]:
        if not self._is_writing:
            self.run("set transaction read only")
        # A cursor takes one statement that only reads, so nothing can leave the transaction.
        cursor = self._resources.enter_context(self.db.cursor(name="sayan_query"))
        with self.errors():
            cursor.execute(sql.encode())

        def rows() -> Iterator[Row]:
            with self.errors():
                yield from cursor

        return [column.name for column in cursor.description or ()], rows()

    def run(self, statement: str) -> list[Row]:
        with self.errors():
            cursor = self.db.execute(statement.encode())
            return cursor.fetchall() if cursor.description is not None else []

    def errors(self) -> AbstractContextManager[None]:
        return translated_errors(self.label, private=self._is_writing)


def _plain(value: Any) -> Any:
    """PostgreSQL sums integers as decimals, where the other engines give integers."""
    return int(value) if isinstance(value, Decimal) and value.as_tuple().exponent == 0 else value
