"""The only way that a value or a name gets into SQL text."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import count
from pathlib import Path

Value = str | int | Decimal | date | Path | None


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: Value) -> str:
    match value:
        case None:
            return "null"
        case bool():
            return "true" if value else "false"
        case int():
            return str(value)
        case Decimal():
            return f"{value:f}"
        case datetime():
            return f"timestamp '{value.isoformat(sep=' ')}'"
        case date():
            return f"date '{value.isoformat()}'"
        case _:
            return "'" + str(value).replace("'", "''") + "'"


def literals(values: Iterable[Value]) -> str:
    """A bracketed list, for `in` or for one row of `values`."""
    return "(" + ", ".join(map(literal, values)) + ")"


def inline_table(columns: Sequence[str], rows: Iterable[Sequence[Value]]) -> str:
    """A query that gives `rows`, of which there must be at least one."""
    values = ", ".join(map(literals, rows))
    return f"select * from (values {values}) as inline_rows({', '.join(columns)})"


def exact_path(path: Path) -> str:
    """A path for DuckDB's file readers, which would take `*`, `?` and `[` as a pattern."""
    return literal("".join(f"[{c}]" if c in "*?[" else c for c in str(path.absolute())))


def parquet_rows(file: Path, *options: str) -> str:
    """SQL for one file's rows. Left to itself, DuckDB makes columns of folders such as `type=a`."""
    return f"read_parquet({', '.join([exact_path(file), 'hive_partitioning = false', *options])})"


def column_types(columns: str) -> dict[str, str]:
    """Reads `a, b integer` as names and types. A column without a type is text."""
    found = re.findall(r"(\w+)(?: +(\w+(?:\(.*?\))?))?", columns)
    return {name: kind or "varchar" for name, kind in found}


def typed_table(columns: str, rows: Iterable[Sequence[Value]]) -> str:
    """A query that gives any number of `rows`, under `columns` as `column_types` reads them.

    Each row is one text that the query splits, since engines parse each literal slowly.
    """
    cells = [list(map(_marked, row)) for row in rows]
    used = set("".join(map("".join, cells)))
    separator = next(each for each in map(chr, count(ord("|"))) if each not in used)
    casts = ", ".join(
        f"cast(substring(nullif(split_part(line, '{separator}', {place}), ''), 2) as {kind})"
        f" as {identifier(name)}"
        for place, (name, kind) in enumerate(column_types(columns).items(), 1)
    )
    source = inline_table(["line"], [[separator.join(row)] for row in cells] or [[""]])
    return f"select {casts} from ({source}) as untyped{'' if cells else ' where false'}"


def _marked(value: Value) -> str:
    """A mark in front tells empty text from null."""
    if value is None:
        return ""
    if type(value) is Decimal:
        return f"={value:f}"
    return f"={literal(value) if type(value) is bool else value!s}"
