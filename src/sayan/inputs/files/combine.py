"""The files of one table as one query."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from sayan.contract.table import Table, Type
from sayan.errors import InputError
from sayan.inputs.files.names import contract_spelling
from sayan.inputs.files.part import FILE_COLUMN, FILE_NUMBER, Context, Part, Scan, Selected
from sayan.sql.expressions import union_all
from sayan.sql.quoting import identifier, literal
from sayan.sql.widening import Side, common_type, deciding, widened

_NULL_PARTITIONS = ("", "NULL", "__HIVE_DEFAULT_PARTITION__")


def combine(
    files: Sequence[Sequence[Part]], context: Context, *, fill_missing: bool, numbered: bool
) -> tuple[str, dict[str, str]]:
    """The query for the parts of each file, and its columns with their types."""
    numbers = {part.data: number for number, own in enumerate(files) for part in own}
    parts = _with_one_spelling([part for own in files for part in own])
    names = list(dict.fromkeys(name for part in parts for name in part.columns))
    if context.contract and not fill_missing:
        _refuse_partial_columns(parts, [name for name in names if name in context.contract.types])
    types = {name: _common_type(name, parts, context) for name in names}

    # One scan reads all its files in the first one's types, so files must agree on those too.
    groups: dict[tuple[str, Scan, str, frozenset[Selected]], list[Part]] = {}
    for part in parts:
        selected = ", ".join(_select(part, name, type_name) for name, type_name in types.items())
        alike = selected, part.scan, part.where, frozenset(part.columns.values())
        groups.setdefault(alike, []).append(part)
    selects = []
    for (selected, scan, where, _), group in groups.items():
        paths = [part.data for part in group]
        number = f", {_file_number(paths, numbers)} as {FILE_NUMBER}" if numbered else ""
        selects.append(
            f"select {selected}, parse_filename({FILE_COLUMN}, false, 'system') as {FILE_COLUMN}"
            f"{number} from {scan.over(paths)} as file_rows where {where}"
        )
    return union_all(selects), types


def _file_number(paths: Sequence[Path], numbers: Mapping[Path, int]) -> str:
    if len(paths) == 1:
        return f"cast({numbers[paths[0]]} as integer)"
    listed = ", ".join(literal(path.absolute()) for path in paths)
    place = f"list_position([{listed}], file_rows.{FILE_COLUMN})"
    return f"cast({[numbers[path] for path in paths]}[{place}] as integer)"


def _select(part: Part, name: str, type_name: str) -> str:
    column = part.columns.get(name, Selected("null", ""))
    return f"{widened(column.sql, column.type, type_name)} as {identifier(name)}"


def with_folder_columns(part: Part, contract: Table | None) -> Part:
    """A writer that partitions by a column moves it out of the files, into `name=value` folders."""
    columns = dict(part.columns)
    for folder in part.file.parents:
        key, equals, value = folder.name.partition("=")
        if not (contract and equals):
            break
        if contract.types.get(name := contract_spelling(key)) is Type.STRING:
            text = literal(None if value in _NULL_PARTITIONS else unquote(value))
            columns.setdefault(name, Selected(f"cast({text} as varchar)", "VARCHAR"))
    return replace(part, columns=columns)


def _with_one_spelling(parts: Sequence[Part]) -> list[Part]:
    """A column that files spell in different cases takes the first file's spelling."""
    first: dict[str, str] = {}
    return [
        replace(part, columns={first.setdefault(n.lower(), n): c for n, c in part.columns.items()})
        for part in parts
    ]


def _refuse_partial_columns(parts: Sequence[Part], names: Sequence[str]) -> None:
    for part in parts:
        if absent := [name for name in names if name not in part.columns]:
            other = next(other for other in parts if absent[0] in other.columns)
            more = f" (and lacks {len(absent) - 1} more)" if absent[1:] else ""
            raise InputError(
                f"{part.file}: has no column {absent[0]}{more}, though {other.file} has. "
                "Add the column, or use --fill-missing to read it as null in this file."
            )


def _common_type(name: str, parts: Sequence[Part], context: Context) -> str:
    files = {_side(part, name, context): part.file for part in parts if name in part.columns}
    sides = deciding(list(files))
    if common := common_type(sides):
        return common
    examples = {side.type: files[side] for side in sides}
    found = " but ".join(f"{type_name} in {file}" for type_name, file in examples.items())
    raise InputError(
        f"Column {name} is {found}, and no one type holds all its values unchanged. "
        "Export it with one type in all the files."
    )


def _side(part: Part, name: str, context: Context) -> Side:
    def has_row(condition: str) -> bool:
        query = f"select 1 from {part.source} and {condition} limit 1"
        return bool(context.connection.execute(query).fetchall())

    return Side(f"({part.columns[name].sql})", part.columns[name].type, has_row)
