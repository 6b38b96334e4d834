"""Local Parquet copies of the target's tables, in types that every destination has."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from duckdb import DuckDBPyConnection

from sayan.engines import local
from sayan.pushing.ledger import Name
from sayan.sql.quoting import identifier, parquet_rows

_PAID_COLUMNS = ("paid_amount", "total_paid")

_KEPT = {"VARCHAR", "BOOLEAN", "SMALLINT", "INTEGER", "BIGINT", "DOUBLE", "DATE", "BLOB"}
_KEPT |= {"TIMESTAMP", "TIMESTAMP WITH TIME ZONE"}
_WIDENED = {
    "TINYINT": "SMALLINT",
    "UTINYINT": "SMALLINT",
    "USMALLINT": "INTEGER",
    "UINTEGER": "BIGINT",
    "UBIGINT": "DECIMAL(20,0)",
    "HUGEINT": "DECIMAL(38,0)",
    "FLOAT": "DOUBLE",
    "TIMESTAMP_S": "TIMESTAMP",
    "TIMESTAMP_MS": "TIMESTAMP",
    "TIMESTAMP_NS": "TIMESTAMP",
}


@dataclass(frozen=True)
class Totals:
    rows: int
    paid: Decimal

    def __str__(self) -> str:
        return f"{self.rows:,} rows and {self.paid:,f} paid"


@dataclass(frozen=True)
class Copy:
    name: Name
    file: Path
    columns: Mapping[str, str]
    """Each one's type, as DuckDB spells it."""
    totals: Totals
    digest: str
    """The same for the same columns and rows, in any order of rows."""

    @property
    def query(self) -> str:
        return _query_of(self.file)

    @property
    def paid_column(self) -> str | None:
        return _paid_column(self.columns)


@contextmanager
def local_database(folder: Path, memory_limit: str | None) -> Iterator[DuckDBPyConnection]:
    spill = folder / "spill"
    with (
        local.translated_errors(private=True, spill=spill),
        local.connect(spill, memory_limit) as db,
    ):
        yield db


def read_copy(db: DuckDBPyConnection, name: Name, file: Path) -> Copy:
    """Describes an exported table, after rewriting it if it has a type that some lack."""
    exported = local.describe(db, _query_of(file))
    columns = {column: portable_type(kind) for column, kind in exported.items()}
    if columns != exported:
        casts = ", ".join(_cast(column, exported[column], kind) for column, kind in columns.items())
        converted = file.with_suffix(".converted.parquet")
        local.write_file(db, f"select {casts} from ({_query_of(file)})", converted)
        converted.replace(file)
    paid = _paid_column(columns)
    # Hashed twice, since the last column enters the inner hash by a plain exclusive or.
    [(rows, amount, hashes)] = db.execute(f"""
        select count(*), {f"sum({identifier(paid)})" if paid else "null"},
            sum(hash(hash({", ".join(map(identifier, columns))})))
        from ({_query_of(file)})""").fetchall()
    return Copy(
        name=name,
        file=file,
        columns=columns,
        totals=Totals(rows, amount or Decimal(0)),
        digest=digest_of([*columns.items(), rows, hashes]),
    )


def portable_type(kind: str) -> str:
    """Lists, structs, times, intervals and the like become text."""
    return kind if kind in _KEPT or _is_decimal(kind) else _WIDENED.get(kind, "VARCHAR")


def digest_of(facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _cast(column: str, kind: str, portable: str) -> str:
    is_nested = kind.endswith("]") or kind.startswith(("STRUCT", "MAP"))
    value = f"to_json({identifier(column)})" if is_nested else identifier(column)
    return f"cast({value} as {portable}) as {identifier(column)}"


def _is_decimal(kind: str) -> bool:
    return kind.startswith("DECIMAL") and kind.endswith(")")


def _paid_column(columns: Mapping[str, str]) -> str | None:
    """Not a float, whose sum depends on the order of the rows."""
    return next((name for name in _PAID_COLUMNS if _is_decimal(columns.get(name, ""))), None)


def _query_of(file: Path) -> str:
    return f"select * from {parquet_rows(file)}"
