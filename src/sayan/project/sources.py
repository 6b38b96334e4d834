"""The files behind each entry of `sources`, and their columns' types."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from glob import glob
from pathlib import Path

from sayan.contract import Column, Table
from sayan.copies import is_address
from sayan.engines import local
from sayan.errors import ConfigError, did_you_mean, printable
from sayan.inputs.copies import Copies
from sayan.inputs.files import FILE_COLUMN, FILE_NUMBER, FileRelation, read_files
from sayan.inputs.files.find import files_under
from sayan.inputs.files.names import contract_spelling, is_ignored
from sayan.paths import user_path
from sayan.project.project import PROJECT_FILE, Project
from sayan.project.remote_sources import as_types, table_copy
from sayan.sql.quoting import identifier, literal

_STORED_AS = {
    "date": "DATE|TIMESTAMP",
    "timestamp": "DATE|TIMESTAMP",
    "decimal": "DECIMAL|DOUBLE|FLOAT|INT",
    "integer": "DECIMAL|DOUBLE|FLOAT|INT",
    "text": "",
}


def find_sources(project: Project, copies: Copies) -> dict[str, list[Path]]:
    """Each source's files, by its lower-cased name. Remote ones are still to be fetched."""
    where = project.folder / PROJECT_FILE
    sources: dict[str, list[Path]] = {}
    for name, given in project.settings.sources.items():
        if name.lower() in sources:
            raise ConfigError(f"{where}: two sources are named {name}, ignoring case. Rename one.")
        if given.database is not None:
            copy = table_copy(project, name.lower(), copies, f"{where}, source {name}")
            sources[name.lower()] = [copy]
        elif given.table or given.query:
            raise ConfigError(
                f"{where}: the source {name} has no database. Give it the URL of one."
            )
        else:
            sources[name.lower()] = _files_of(project, name, given.patterns, copies)
    return sources


def _files_of(project: Project, name: str, patterns: Sequence[str], copies: Copies) -> list[Path]:
    """A file that matches twice counts once."""
    where = project.folder / PROJECT_FILE
    if not patterns or not all(pattern.strip() for pattern in patterns):
        raise ConfigError(f"{where}: the source {name} has no path. Give it one, or remove it.")
    files: dict[Path, Path] = {}
    for pattern in patterns:
        if is_address(pattern):
            found = copies.matching(pattern, f"{where}, source {name}")
            advice = "Check the bucket and the path, whose case matters."
        else:
            advice = "Paths are relative to the project's folder."
            try:
                found = matching_files(project.folder, pattern)
            except OSError as error:
                raise ConfigError(
                    f"{where}: {error.filename}, of the source {name}, cannot be listed:"
                    f" {error.strerror}. Check the path and its permissions."
                ) from None
        if not found:
            raise ConfigError(f"{where}: no file matches {pattern}, the source {name}. {advice}")
        files |= {file.resolve(): file for file in found}
    return list(files.values())


def matching_files(folder: Path, pattern: str) -> list[Path]:
    if (path := folder / user_path(pattern)).exists():
        return list(files_under(path))
    names = glob(str(user_path(pattern)), root_dir=folder, recursive=True)  # noqa: PTH207
    matches = (folder / name for name in sorted(names))
    return [file for match in matches if not is_ignored(match) for file in files_under(match)]


def read_source(
    project: Project, name: str, files: Sequence[Path], scratch: Path, *, numbered: bool = False
) -> FileRelation:
    source = project.source(name)
    types = source.types
    where = f"{project.folder / PROJECT_FILE}, source {name}"
    if len(set(map(contract_spelling, types))) < len(types):
        raise ConfigError(f"{where}: two names under types mean the same column. Remove one.")
    relation = read_typed(
        name,
        files,
        types,
        scratch,
        fill_missing=project.fill_missing,
        run_date=project.timestamp.date(),
        encoding=source.encoding,
        numbered=numbered,
    )
    first = printable(files[0])
    for column, kind in types.items():
        if column not in relation.columns:
            raise ConfigError(
                f"{where}: types names {column}, but {first} has no such column."
                f"{did_you_mean(column, relation.columns) or ' Correct or remove it.'}"
            )
        if not is_stored_as(kind, relation.columns[column]):
            raise ConfigError(
                f"{where}: {column} is {relation.columns[column]} in {first}, which has types"
                " of its own. Remove it from types, and cast it in the model."
            )
    return relation


def write_empty_source(name: str, columns: Mapping[str, str], scratch: Path) -> Path:
    """A file with a source's columns and no rows."""
    file = scratch / f"{name} (unreadable).parquet"
    nulls = ", ".join(f"cast(null as {kind}) as {identifier(n)}" for n, kind in columns.items())
    with local.connect(None) as db:
        db.execute(f"copy (select {nulls} where false) to {literal(file)}")
    return file


def is_stored_as(kind: str, type_name: str) -> bool:
    return re.search(_STORED_AS[kind], type_name) is not None


def read_typed(
    name: str,
    files: Sequence[Path],
    types: Mapping[str, str],
    scratch: Path,
    *,
    fill_missing: bool = False,
    run_date: date | None = None,
    encoding: str | None = None,
    numbered: bool = False,
) -> FileRelation:
    """The files, with the columns in `types` parsed, and spelled as they are there."""
    if not types:
        return read_files(files, None, scratch, encoding=encoding, numbered=numbered)
    written = {contract_spelling(column): column for column in types}
    columns = tuple(Column(spelling, kind, "") for spelling, kind in as_types(types).items())
    table = Table(f"the source {name}", "row", (), (), columns)
    relation = read_files(
        files,
        table,
        scratch,
        fill_missing=fill_missing,
        run_date=run_date,
        encoding=encoding,
        numbered=numbered,
    )
    names = {column: written.get(column, column) for column in relation.columns}
    renamed = ", ".join(f"{identifier(old)} as {identifier(new)}" for old, new in names.items())
    own = f"{FILE_COLUMN}, {FILE_NUMBER}" if numbered else FILE_COLUMN
    return replace(
        relation,
        query=f"select {renamed}, {own} from ({relation.query})",
        columns={names[column]: kind for column, kind in relation.columns.items()},
    )
