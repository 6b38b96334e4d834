"""Users' indexes on Sayan's tables. They go when a table is rebuilt, so they are made again."""

from collections.abc import Iterable
from dataclasses import dataclass

import duckdb

from sayan.engines.duckdb.connection import DuckDBConnection
from sayan.errors import TargetError
from sayan.sql.quoting import identifier, literal


@dataclass(frozen=True)
class Index:
    schema: str
    name: str
    table: str
    sql: str
    comment: str | None


def read_indexes(connection: DuckDBConnection) -> list[Index]:
    found = connection.rows("""
        select schema_name, index_name, table_name, sql, comment from duckdb_indexes()
        where database_name = current_database()""")
    return [Index(*row) for row in found]


def restore_indexes(connection: DuckDBConnection, earlier: Iterable[Index]) -> None:
    remaining = {(index.schema, index.name) for index in read_indexes(connection)}
    for index in earlier:
        if (index.schema, index.name) not in remaining:
            with connection.errors():
                _restore(connection, index)


def _restore(connection: DuckDBConnection, index: Index) -> None:
    try:
        connection.db.execute(index.sql)
    except (duckdb.BinderException, duckdb.CatalogException):
        return  # Its table or one of its columns is gone.
    except duckdb.ConstraintException:
        raise TargetError(
            f"{connection.label}: the new rows of {index.schema}.{index.table} repeat a value of"
            f" your unique index {index.name}. Drop the index or correct the input, and build"
            " again."
        ) from None
    if index.comment is not None:
        name = f"{identifier(index.schema)}.{identifier(index.name)}"
        connection.db.execute(f"comment on index {name} is {literal(index.comment)}")
