"""PostgreSQL's types in DuckDB's words and back, and its limit on names."""

import re

from sayan.errors import QueryError

LONGEST_NAME = 63

_BY_DUCKDB_NAME = {
    "VARCHAR": "text",
    "BOOLEAN": "boolean",
    "SMALLINT": "smallint",
    "INTEGER": "integer",
    "BIGINT": "bigint",
    "FLOAT": "real",
    "DOUBLE": "double precision",
    "DATE": "date",
    "TIME": "time without time zone",
    "TIMESTAMP": "timestamp without time zone",
    "TIMESTAMP WITH TIME ZONE": "timestamp with time zone",
    "UUID": "uuid",
    "BLOB": "bytea",
}
_WIDENED = {
    **dict.fromkeys(("TINYINT", "UTINYINT"), "smallint"),
    **dict.fromkeys(("UBIGINT", "HUGEINT", "UHUGEINT"), "numeric(39,0)"),
    **dict.fromkeys(("TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"), "timestamp"),
    "USMALLINT": "integer",
    "UINTEGER": "bigint",
}
_BY_POSTGRES_NAME = {ours: theirs for theirs, ours in _BY_DUCKDB_NAME.items()}


def postgres_type(duckdb_type: str) -> str:
    """What PostgreSQL lacks, such as a struct, is stored as its text."""
    if re.fullmatch(r"DECIMAL\(\d+,\d+\)", duckdb_type):
        return duckdb_type
    return (_BY_DUCKDB_NAME | _WIDENED).get(duckdb_type, "text")


def duckdb_type(name: str) -> str:
    if name.startswith("character") and not name.endswith("]"):
        return "VARCHAR"
    bare = re.sub(r"^(time\w*)\(\d\)", r"\1", name)
    return _BY_POSTGRES_NAME.get(bare, name.upper().replace("NUMERIC(", "DECIMAL("))


def refuse_long_name(name: str) -> None:
    if len(name.encode()) > LONGEST_NAME:
        raise QueryError(
            f"PostgreSQL would cut the name {name} to {LONGEST_NAME} bytes. Choose a shorter one."
        )


def collation(type_name: str) -> str:
    """Text sorts by code point whatever the database's collation, as on the other engines."""
    return ' collate "C"' if re.fullmatch(r"text|character[^\[]*", type_name) else ""
