"""One session with one transaction, which lasts for the run."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psycopg

from sayan.engines import local
from sayan.engines.base import Relation, Row, Target, folded, is_marked
from sayan.engines.parts import Connection
from sayan.engines.postgres.client import LOCK_TIMEOUT, connect, describe_address, translated_errors
from sayan.engines.postgres.own_sql import TRY_CAST
from sayan.errors import TargetError
from sayan.sql.quoting import literal

_BEGIN_READING = "begin isolation level repeatable read, read only"
_WORK_MEMORY = "256MB"


class PostgresConnection(Connection):
    def __init__(self, target: Target, resources: ExitStack, *, write: bool) -> None:
        self.label = describe_address(target.address)
        self._is_writing = write
        self._type_names: dict[tuple[int, int], str] = {}
        self.scratch = Path(resources.enter_context(TemporaryDirectory(prefix="sayan-")))
        self.files = local.connect(self.scratch / "target-spill", target.memory_limit)
        """Reads and writes local files."""
        resources.callback(self.files.close)
        self.db = connect(target.address, _WORK_MEMORY)
        resources.callback(self.db.close)
        self._cursors = resources.enter_context(ExitStack())
        if write:
            self._lock(target.schema_prefix)
            self.run(TRY_CAST)
        self.run("begin" if write else _BEGIN_READING)
        self._read_catalog()

    @contextmanager
    def making_temporary_tables(self) -> Iterator[None]:
        """A read-only transaction may not make even those, so a reader steps out of its own."""
        if not self._is_writing:
            self.run("commit")
        yield
        if not self._is_writing:
            self.run(_BEGIN_READING)

    def _lock(self, prefix: str | None) -> None:
        name = literal(f"sayan {prefix or ''}")
        # A killed run's session takes a moment to notice, so this waits a little.
        self.run("set lock_timeout = '2s'")
        try:
            self.run(f"select pg_advisory_lock(hashtextextended({name}, 0))")
        except TargetError:
            raise TargetError(
                f"Another run is writing to {self.label}. Wait for it to end, and try again."
            ) from None
        self.run(f"set lock_timeout = {literal(LOCK_TIMEOUT)}")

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
        # A cursor takes one statement that only reads, so nothing can leave the transaction.
        cursor = self._cursors.enter_context(self.db.cursor(name="sayan_query"))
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
