"""Which files in a folder belong to which table."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from sayan.errors import InputError
from sayan.inputs.files.formats import is_readable, looks_like_data, unreadable
from sayan.inputs.files.names import is_ignored

# These formats keep replaced files beside the current ones, so reading all would repeat rows.
TABLE_FORMAT_LOGS = ("_delta_log", ".hoodie", "metadata/*.metadata.json")


@dataclass(frozen=True)
class FoundFiles:
    tables: dict[str, tuple[Path, ...]]
    unused: tuple[Path, ...]
    """Files that may hold data, but that no table reads."""


def find_table_files(folder: Path, table_names: Collection[str]) -> FoundFiles:
    """The files and subfolders of `folder` that are named for a table, ignoring case."""
    try:
        return _find(folder, {name.lower(): name for name in table_names})
    except OSError as error:
        raise InputError(
            f"cannot be listed ({error.strerror}). Check the path and its permissions.",
            Path(error.filename or folder),
        ) from error


def _find(folder: Path, names: dict[str, str]) -> FoundFiles:
    entries: dict[str, list[Path]] = {}
    unused: list[Path] = []
    for entry in _visible_entries(folder):
        if entry.is_dir() or looks_like_data(entry):
            if table := _table_of(entry, names):
                entries.setdefault(table, []).append(entry)
            elif not entry.is_dir():
                unused.append(entry)

    tables: dict[str, tuple[Path, ...]] = {}
    for table, candidates in entries.items():
        files = {entry: list(files_under(entry)) for entry in candidates}
        others = [file for group in files.values() for file in group if not is_readable(file)]
        readable = [entry for entry, group in files.items() if any(map(is_readable, group))]
        if len(readable) > 1:
            raise InputError(
                f"{' and '.join(entry.name for entry in readable)} could each be the "
                f"table {table}. Keep one, or put all of its files in one subfolder {table}.",
                folder,
            )
        if readable:
            tables[table] = tuple(filter(is_readable, files[readable[0]]))
        elif others:
            raise unreadable(others[0])
        unused += others
    return FoundFiles(tables, tuple(sorted(unused)))


def _table_of(entry: Path, names: dict[str, str]) -> str | None:
    """Spark writes a folder named like a file, so a folder may have a suffix too."""
    name = entry.name.lower()
    while name not in names and looks_like_data(Path(name)):
        name = Path(name).stem
    return names.get(name.removesuffix(".snappy"))


def _visible_entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not is_ignored(entry))


def table_format_error(folder: Path) -> InputError:
    return InputError(
        "this is a Delta, Iceberg or Hudi table, whose files may include replaced "
        "rows. Export its current rows as plain Parquet.",
        folder,
    )


def files_under(entry: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """The visible files at any depth of a folder, in order of name, or the one file itself."""
    if not entry.is_dir():
        yield entry
    elif any(next(entry.glob(log), None) for log in TABLE_FORMAT_LOGS):
        raise table_format_error(entry)
    elif entry.resolve() not in above:  # A link may lead back up.
        for child in _visible_entries(entry):
            yield from files_under(child, (*above, entry.resolve()))
