"""A table or a query in a database, copied as a Parquet file with the types that it has there."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from sayan.contract import INPUT_TABLES, Type
from sayan.copies import DATABASE, copy_path
from sayan.engines import local
from sayan.errors import NO_ROOM, InputError, QueryError, SayanError
from sayan.inputs.files.names import column_names, contract_spelling
from sayan.inputs.remote import through_adbc, through_sqlalchemy
from sayan.inputs.remote.databases import Database
from sayan.inputs.remote.original import Original
from sayan.inputs.remote.spool import Column, write_copy
from sayan.inputs.remote.statements import Quoting, name_parts, only_select
from sayan.sql.quoting import parquet_rows


@dataclass(frozen=True, kw_only=True)
class Request:
    source: str
    table: str | None
    query: str | None
    types: Mapping[str, Type]
    """Those that the user names, by `contract_spelling`."""
    where: str


class DatabaseTable(Original):
    def __init__(
        self, database: Database, request: Request, scratch: Path, memory_limit: str | None
    ) -> None:
        self._database, self._request = database, request
        self._scratch, self._memory_limit = scratch, memory_limit
        self._table = name_parts(request.table, request.where) if request.table else []
        self._query = request.query and only_select(
            request.query, database.kind.dialect, request.where
        )
        name = ".".join(part.text for part in self._table) or request.source
        self.copy = copy_path(scratch, DATABASE, request.source, name)

    @cached_property
    def _standard_types(self) -> dict[str, Type]:
        """By column. Where Input Layer tables differ, the one that the source is named for wins."""
        tables = sorted(INPUT_TABLES.values(), key=lambda each: each.name == self._request.source)
        return {name: kind for table in tables for name, kind in table.types.items()}

    def fetch(self) -> str:
        with TemporaryDirectory(dir=self._scratch) as folder:
            spool = Path(folder, "rows.parquet")
            uri = self._database.adbc_uri
            columns = self._by_adbc(uri, spool) if uri else self._by_sqlalchemy(spool)
            return self._write(spool, columns)

    def _sql(self, quoting: Quoting) -> str:
        return self._query or f"select * from {'.'.join(map(quoting.name, self._table))}"

    def _by_adbc(self, uri: str, spool: Path) -> list[Column]:
        sql = self._sql(through_adbc.QUOTING)
        with self._failures(None):
            connection = through_adbc.connect(uri)
        with self._failures(sql), connection:
            columns = through_adbc.spool_rows(connection, self._database.kind.read_only, sql, spool)
        for column in columns:
            column.declared = self._standard_types.get(contract_spelling(column.name))
        return columns

    def _by_sqlalchemy(self, spool: Path) -> list[Column]:
        with self._failures(None):
            connection = self._database.engine().connect()
        sql = self._sql(through_sqlalchemy.quoting(connection))
        read_only = self._database.kind.read_only
        with self._failures(sql), connection:
            columns, rough = through_sqlalchemy.spool_rows(connection, read_only, sql, spool)
            declared = through_sqlalchemy.declared_types(connection, self._table)
        for column, group in zip(columns, rough, strict=True):
            name = contract_spelling(column.name)
            column.declared = declared.get(column.name.lower())
            if not column.kinds:
                named = self._request.types.get(name)
                column.declared = (
                    named or column.declared or self._standard_types.get(name) or group
                )
        return columns

    @contextmanager
    def _failures(self, sql: str | None) -> Iterator[None]:
        """`sql` is None while connecting."""
        try:
            yield
        except SayanError:
            raise
        except Exception as error:  # Each driver has errors of its own.
            if isinstance(error, OSError) and error.errno in NO_ROOM:
                raise
            cause = self._database.cause(error, sql)
            problem = (
                f"cannot connect ({cause}). Check the URL, its credentials, and that the database"
                " is running."
                if sql is None
                else f"cannot be read ({cause}). Check the source, the role's rights and the"
                " connection, and run again."
            )
            raise InputError(problem, self.copy) from None

    def _write(self, spool: Path, columns: list[Column]) -> str:
        """Gives a digest of the rows in any order, since a database keeps none."""
        # DuckDB would rename a repeated column.
        column_names(self.copy, [column.name for column in columns], None)
        types = self._request.types
        texts = {c.name for c in columns if types.get(contract_spelling(c.name)) is Type.STRING}
        self.copy.parent.mkdir(parents=True, exist_ok=True)
        try:
            with (
                local.connect(spool.parent / "spill", self._memory_limit) as db,
                local.translated_errors(private=True, spill=self._scratch),
            ):
                write_copy(db, spool, columns, texts, self.copy)
                rows = f"from {parquet_rows(self.copy)}"
                totals = db.execute(f"select count(*), sum(hash(hash(*columns(*)))) {rows}")
                return repr((totals.fetchall(), local.describe(db, rows)))
        except QueryError as error:
            raise InputError(
                f"cannot be copied ({error}). Give the source a query that casts the column.",
                self.copy,
            ) from None
