"""Parquet files, whose types are passed on as they are."""

from pathlib import Path

import duckdb

from sayan.errors import InputError
from sayan.inputs.files.names import column_names
from sayan.inputs.files.parsed import ParsedFile, Reading, Scan, Selected
from sayan.sql.quoting import exact_path, identifier, parquet_rows


def read_parquet(file: Path, reading: Reading) -> ParsedFile:
    path, execute = exact_path(file), reading.connection.execute
    try:
        schema = execute(f"select name, num_children from parquet_schema({path})").fetchall()
        names = column_names(file, _top_level_names(schema), reading.contract)
        found = execute(f"describe from {parquet_rows(file)}").fetchall()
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
    return ParsedFile(file, file, Scan("read_parquet"), columns)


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
