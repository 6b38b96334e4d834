"""Parquet files, whose types are passed on as they are."""

from itertools import pairwise
from pathlib import Path

import duckdb

from sayan.errors import InputError
from sayan.inputs.files.names import column_names
from sayan.inputs.files.parsed import ParsedFile, Reading, Scan, Selected
from sayan.sql.quoting import exact_path, identifier, parquet_rows

_POSITION = "file_row_number"
_LONG_GROUP_ROWS = 250_000
# Each share has to skip the rows before its own.
_MOST_SHARES = 4


def read_parquet(file: Path, reading: Reading) -> ParsedFile:
    path, execute = exact_path(file), reading.connection.execute
    try:
        schema = execute(f"select name, num_children from parquet_schema({path})").fetchall()
        names = column_names(file, _top_level_names(schema), reading.contract)
        found = execute(f"describe from {parquet_rows(file)}").fetchall()
        [(rows, groups, cores)] = execute(f"""
            select num_rows, num_row_groups, current_setting('threads')
            from parquet_file_metadata({path})""").fetchall()
    except duckdb.OutOfMemoryException:
        raise
    except duckdb.Error as error:
        raise InputError(
            "is not a whole Parquet file. It may be cut short, or be another kind of "
            "file under this name. Copy or export it again.",
            file,
        ) from error
    columns = {
        name: Selected(identifier(written), type_name)
        for name, (written, type_name, *_) in zip(names, found, strict=True)
    }
    hides_position = _POSITION in map(str.lower, names)
    has_long_groups = rows > groups * _LONG_GROUP_ROWS
    shares = _shares(rows, cores) if has_long_groups and not hides_position else ()
    return ParsedFile(file, file, Scan("read_parquet"), columns, shares=shares)


def _shares(rows: int, cores: int) -> tuple[str, ...]:
    """DuckDB gives a row group to one core, and pandas writes a million rows to a group."""
    count = min(cores, _MOST_SHARES)
    # Open at both ends, so that no row is left out if the file has grown since.
    starts = [f"{_POSITION} >= {rows * share // count}" for share in range(1, count)]
    return tuple(f"{start} and not {end}" for start, end in pairwise(["true", *starts, "false"]))


def _top_level_names(schema: list[tuple[str, int | None]]) -> list[str]:
    """Names as stored: `describe` hides a repeated name by numbering it."""
    names = []
    nested = 0
    for name, children in schema[1:]:
        if nested:
            nested -= 1
        else:
            names.append(name)
        nested += children or 0
    return names
