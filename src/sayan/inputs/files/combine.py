"""The files of one table as one query."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os.path import commonpath
from pathlib import Path
from urllib.parse import unquote

from sayan.contract.table import Table, Type
from sayan.copies import lasting_path
from sayan.errors import InputError, printable
from sayan.inputs.files.names import contract_spelling
from sayan.inputs.files.parsed import FILE_COLUMN, FILE_NUMBER, ParsedFile, Reading, Scan, Selected
from sayan.sql.expressions import union_all
from sayan.sql.quoting import identifier, literal
from sayan.sql.widening import Side, common_type, deciding, widened

_NULL_PARTITIONS = ("", "NULL", "__HIVE_DEFAULT_PARTITION__")


def combine(
    files: Sequence[Sequence[ParsedFile]], reading: Reading, *, fill_missing: bool, numbered: bool
) -> tuple[str, dict[str, str]]:
    """One query for the files, and its columns' types. An archive is given as its members."""
    numbers = {parsed.data: number for number, own in enumerate(files) for parsed in own}
    parsed_files = _with_one_spelling([parsed for own in files for parsed in own])
    names = list(dict.fromkeys(name for parsed in parsed_files for name in parsed.columns))
    if reading.contract and not fill_missing:
        _refuse_partial_columns(
            parsed_files, [name for name in names if name in reading.contract.types]
        )
    types = {name: _common_type(name, parsed_files, reading) for name in names}

    # One scan reads all its files in the first one's types, so files must agree on those too.
    groups: dict[tuple[str, Scan, str, frozenset[Selected]], list[ParsedFile]] = {}
    for parsed in parsed_files:
        selected = ", ".join(_select(parsed, name, type_name) for name, type_name in types.items())
        alike = selected, parsed.scan, parsed.where, frozenset(parsed.columns.values())
        groups.setdefault(alike, []).append(parsed)
    selects, longer_names = [], _longer_names(parsed_files)
    for (selected, scan, where, _), group in groups.items():
        paths = [parsed.data for parsed in group]
        number = f", {_file_number(paths, numbers)} as {FILE_NUMBER}" if numbered else ""
        rows = (
            f"select {selected}, {_file_name(paths, longer_names)} as {FILE_COLUMN}"
            f"{number} from {scan.over(paths)} as file_rows where {where}"
        )
        # Several files keep the cores busy by themselves.
        shares = group[0].shares if len(group) == 1 else ()
        selects += [f"{rows} and {share}" for share in shares] or [rows]
    return union_all(selects), types


def _longer_names(parsed_files: Sequence[ParsedFile]) -> dict[Path, str]:
    """Files of one name, as in 2025/03/claims.csv, go by the folders that tell them apart."""
    times = Counter(parsed.path.name for parsed in parsed_files)
    paths = {each.data: each.path.absolute() for each in parsed_files if times[each.path.name] > 1}
    remote = {data: path for data, path in paths.items() if lasting_path(path)}
    own = {data: path for data, path in paths.items() if data not in remote}
    buckets = {printable(path).split("/")[2] for path in remote.values()}
    if not own and len(buckets) == 1:
        return _from_shared_folder(remote)
    addresses = {data: printable(path) for data, path in remote.items()}
    return addresses | _from_shared_folder(own, with_folder=bool(remote))


def _from_shared_folder(
    paths: Mapping[Path, Path], *, with_folder: bool = False
) -> dict[Path, str]:
    shared = Path(commonpath([path.parent for path in paths.values()]) if paths else "")
    if with_folder:
        shared = shared.parent
    # With their year, so that no name changes when the next year's folder appears.
    while shared.name.rpartition("=")[2].isdigit():
        shared = shared.parent
    return {data: path.relative_to(shared).as_posix() for data, path in paths.items()}


def _file_name(paths: Sequence[Path], longer_names: Mapping[Path, str]) -> str:
    if longer_names.keys().isdisjoint(paths):
        return f"parse_filename({FILE_COLUMN}, false, 'system')"
    names = ", ".join(literal(longer_names.get(path, path.name)) for path in paths)
    return f"[{names}][{_place(paths)}]"


def _place(paths: Sequence[Path]) -> str:
    if len(paths) == 1:
        return "1"
    listed = ", ".join(literal(path.absolute()) for path in paths)
    return f"list_position([{listed}], file_rows.{FILE_COLUMN})"


def _file_number(paths: Sequence[Path], numbers: Mapping[Path, int]) -> str:
    if len(paths) == 1:
        return f"cast({numbers[paths[0]]} as integer)"
    return f"cast({[numbers[path] for path in paths]}[{_place(paths)}] as integer)"


def _select(parsed: ParsedFile, name: str, type_name: str) -> str:
    column = parsed.columns.get(name, Selected("null", ""))
    return f"{widened(column.sql, column.type, type_name)} as {identifier(name)}"


def with_folder_columns(parsed: ParsedFile, contract: Table | None) -> ParsedFile:
    """A writer that partitions by a column moves it out of the files, into `name=value` folders."""
    columns = dict(parsed.columns)
    for folder in parsed.path.parents:
        key, equals, value = folder.name.partition("=")
        if not (contract and equals):
            break
        if contract.types.get(name := contract_spelling(key)) is Type.STRING:
            text = literal(None if value in _NULL_PARTITIONS else unquote(value))
            columns.setdefault(name, Selected(f"cast({text} as varchar)", "VARCHAR"))
    return replace(parsed, columns=columns)


def _with_one_spelling(parsed_files: Sequence[ParsedFile]) -> list[ParsedFile]:
    """A column that files spell in different cases takes the first file's spelling."""
    first: dict[str, str] = {}
    return [
        replace(
            parsed, columns={first.setdefault(n.lower(), n): c for n, c in parsed.columns.items()}
        )
        for parsed in parsed_files
    ]


def _refuse_partial_columns(parsed_files: Sequence[ParsedFile], names: Sequence[str]) -> None:
    for parsed in parsed_files:
        if absent := [name for name in names if name not in parsed.columns]:
            other = next(other for other in parsed_files if absent[0] in other.columns)
            more = f" (and lacks {len(absent) - 1} more)" if absent[1:] else ""
            raise InputError(
                f"has no column {absent[0]}{more}, though {printable(other.path)} has. "
                "Add the column, or use --fill-missing to read it as null in this file.",
                parsed.file,
                member=parsed.member,
            )


def _common_type(name: str, parsed_files: Sequence[ParsedFile], reading: Reading) -> str:
    files = {_side(each, name, reading): each for each in parsed_files if name in each.columns}
    sides = deciding(list(files))
    if common := common_type(sides):
        return common
    examples = {side.type: files[side] for side in sides}
    found = " but ".join(
        f"{type_name} in {printable(each.path)}" for type_name, each in examples.items()
    )
    *_, last = examples.values()
    raise InputError(
        f"Column {name} is {found}, and no one type holds all its values unchanged. "
        "Export it with one type in all the files.",
        last.file,
        member=last.member,
        label="",
    )


def _side(parsed: ParsedFile, name: str, reading: Reading) -> Side:
    def has_row(condition: str) -> bool:
        query = f"select 1 from {parsed.source} and {condition} limit 1"
        return bool(reading.connection.execute(query).fetchall())

    return Side(f"({parsed.columns[name].sql})", parsed.columns[name].type, has_row)
