"""Opening a DuckDB file, and what to tell the user if that fails."""

import re
from pathlib import Path

import duckdb

from sayan.errors import TargetError
from sayan.sql.quoting import identifier, literal

# Older DuckDB clients cannot open the newest storage format.
STORAGE_VERSION = "v1.4.0"
# A row group is the unit of parallel work. At DuckDB's 122,880 rows, a small build or a changed
# source would have one core. Smaller groups compress worse.
ROW_GROUP = 24_576
# Each row group and each small table leaves a block part full, so blocks are half the usual size.
_BLOCK_BYTES = 131_072

READ_ONLY = "read_only"
# A private file needs no log: after a crash it is thrown away.
PRIVATE = f"row_group_size {ROW_GROUP}, recovery_mode 'no_wal_writes'"

# DuckDB has no type of exception for this: another process on Unix, on Windows, and this one.
_HELD_OPEN = "Could not set lock on file|File is already open in|is already attached"


def new_file(storage_version: str) -> str:
    """The options that only a file's first `attach` can set."""
    return f"storage_version {literal(storage_version)}, block_size {_BLOCK_BYTES}"


def attach(db: duckdb.DuckDBPyConnection, file: Path, name: str, *options: str) -> None:
    listed = ", ".join(["type duckdb", *options])
    db.execute(f"attach {literal(file.absolute())} as {identifier(name)} ({listed})")


def holder_in(error: duckdb.Error, path: Path) -> str | None:
    """Who has the file open, if that is why it could not be attached."""
    message = str(error).replace(str(path), "")
    if not re.search(_HELD_OPEN, message):
        return None
    process = re.search(r"PID \d+", message)
    return f"another process ({process[0]})" if process else "another connection"


def cannot_open(path: Path, error: duckdb.Error) -> TargetError:
    if holder := holder_in(error, path):
        return TargetError(
            f"{path} is held open by {holder}, for writing. Close it there, or open it read-only,"
            " and try again."
        )
    return TargetError(
        f"Cannot open {path}: {str(error).rstrip('.')}. If the file is damaged, restore a copy of"
        " it. Or choose another --target."
    )
