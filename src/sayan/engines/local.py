"""DuckDB inside this process. It reads and writes files, whatever the target."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from sayan.errors import (
    NO_ROOM,
    ConfigError,
    QueryError,
    ctrl_c_as_interrupt,
    no_room_in,
    out_of_memory,
)
from sayan.privacy import without_values
from sayan.sql.quoting import identifier, literal

# What a spreadsheet would run as a formula. A plain negative number is left alone.
_FORMULA = r"^[=+@\t\r-]"
_NUMBER = r"^-[0-9]+(\.[0-9]+)?$"

# Each thread of a writer or a reader holds a whole row group, so a wide table's are kept short.
_ROWS_PER_GROUP, _CELLS_PER_GROUP = 122_880, 2_000_000


def connect(
    spill: Path | None, memory_limit: str | None = None, *, ordered: bool = False
) -> duckdb.DuckDBPyConnection:
    """An empty database in memory. If `ordered`, rows keep their order, which costs time."""
    db = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "preserve_insertion_order": ordered,
            # By default it would spill into the working directory.
            "temp_directory": str(spill or ""),
        }
    )
    db.execute("set enable_progress_bar = false; set global timezone = 'UTC'")
    # Five buffered row groups of a wide table, the default, take a gigabyte.
    db.execute("set write_buffer_row_group_count = 1")
    if memory_limit is not None:
        if not re.fullmatch(r"[0-9]+(\.[0-9]+)? ?[KMGT]i?B", memory_limit, re.IGNORECASE):
            raise ConfigError(f"The memory limit {memory_limit!r} is not a size such as 4GB.")
        db.execute(f"set memory_limit = {literal(memory_limit)}")
    return db


def in_order(db: duckdb.DuckDBPyConnection | None, spill: Path | None) -> duckdb.DuckDBPyConnection:
    """A connection on which rows keep their order: to `db` if there is one, else to a new one."""
    if db is None:
        return connect(spill=spill, ordered=True)
    cursor = db.cursor()
    cursor.execute("set enable_progress_bar = false; set session preserve_insertion_order = true")
    return cursor


def describe(db: duckdb.DuckDBPyConnection, query: str) -> dict[str, str]:
    found = [(name, kind) for name, kind, *_ in db.execute(f"describe {query}").fetchall()]
    refuse_repeated_names(name for name, _ in found)
    return dict(found)


def refuse_repeated_names(columns: Iterable[str]) -> None:
    names = Counter(map(str.lower, columns))
    if repeated := [name for name, times in names.items() if times > 1]:
        raise QueryError(f"Two columns are named {repeated[0]}, ignoring case. Rename one.")


def write_file(db: duckdb.DuckDBPyConnection, query: str, path: Path) -> None:
    if path.suffix == ".csv":
        cells = ", ".join(_csv_cell(*column) for column in describe(db, query).items())
        db.execute(f"copy (select {cells} from ({query})) to {literal(path)} (format csv)")
    else:
        rows = min(_ROWS_PER_GROUP, _CELLS_PER_GROUP // len(describe(db, query)))
        options = f"format parquet, compression zstd, row_group_size {rows}"
        db.execute(f"copy ({query}) to {literal(path)} ({options})")


def as_spreadsheet_text(text: str) -> str:
    """Text with an apostrophe in front if a spreadsheet would otherwise run it."""
    return "'" + text if re.match(_FORMULA, text) and not re.match(_NUMBER, text) else text


def _csv_cell(name: str, type_name: str) -> str:
    value = identifier(name)
    if type_name == "VARCHAR" or type_name.startswith("ENUM"):
        text = f"cast({value} as varchar)"
        value = (
            f"case when regexp_matches({text}, {literal(_FORMULA)})"
            f" and not regexp_matches({text}, {literal(_NUMBER)})"
            f" then '''' || {text} else {text} end"
        )
    return f"{value} as {identifier(as_spreadsheet_text(name))}"


@contextmanager
def translated_errors(*, private: bool, spill: Path) -> Iterator[None]:
    try:
        with ctrl_c_as_interrupt():
            yield
    except duckdb.OutOfMemoryException:
        raise out_of_memory(spill.parent) from None
    except duckdb.InterruptException:
        raise KeyboardInterrupt from None
    except duckdb.Error as error:
        if folder := full_folder(error, spill):
            raise no_room_in(folder) from None
        raise QueryError(_cause(error, private=private)) from None


def full_folder(error: duckdb.Error, spill: Path) -> Path | None:
    """Where a write found no room, if that is the error. DuckDB gives the cause only as text."""
    of_writing = duckdb.IOException | duckdb.TransactionException | duckdb.FatalException
    causes = "|".join(re.escape(os.strerror(number)) for number in NO_ROOM)
    found = re.search(f'(?:"([^"]+)")?: (?:{causes})', str(error))
    if not found or not isinstance(error, of_writing):
        return None
    file = Path(found[1]) if found[1] else spill
    # Sayan's private folders are gone by the time that the message is read.
    private = [p for p in file.parents if p == spill or p.name.startswith(".sayan-")]
    return (private[-1] if private else file).parent


def _cause(error: duckdb.Error, *, private: bool) -> str:
    """DuckDB's message without its echo of the query and, if `private`, without rows' values."""
    message = re.split(r"\n+LINE \d+:", str(error))[0].strip()
    about_sql = duckdb.BinderException | duckdb.CatalogException | duckdb.ParserException
    if private and not isinstance(error, about_sql | duckdb.IOException):
        return without_values(message)
    return message
