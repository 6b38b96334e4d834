"""Which module reads which file. A new format is one reader and one line here."""

from collections.abc import Callable
from pathlib import Path

from sayan.copies import is_table_copy
from sayan.errors import InputError
from sayan.inputs.files.archive import read_archive
from sayan.inputs.files.json_lines import read_json_lines
from sayan.inputs.files.parquet import read_parquet
from sayan.inputs.files.parsed import ParsedFile, Reading
from sayan.inputs.files.table_copy import read_table_copy
from sayan.inputs.files.text.reader import read_text


def _read_workbook(file: Path, reading: Reading) -> ParsedFile:
    from sayan.inputs.files.workbook import read_workbook

    return read_workbook(file, reading)


_TEXT = (".csv", ".tsv", ".txt", ".psv")
_JSON_LINES = (".jsonl", ".ndjson")
_ARCHIVE = ".zip"
_READERS: dict[str, Callable[[Path, Reading], ParsedFile]] = {
    ".parquet": read_parquet,
    ".xlsx": _read_workbook,
    **{suffix + packing: read_text for suffix in _TEXT for packing in ("", ".gz")},
    **{suffix + packing: read_json_lines for suffix in _JSON_LINES for packing in ("", ".gz")},
}

_SPREADSHEETS = {".xlsm", ".xlsb", ".xls", ".ods"}
_PACKED = {".7z", ".tar", ".tgz", ".gz", ".bz2", ".xz", ".zst", ".pgp", ".gpg"}
_OTHER_TABLES = {".json", ".xml", ".dat", ".avro", ".orc", ".arrow", ".feather", ".sas7bdat"}
_OTHER_DATA = _SPREADSHEETS | _PACKED | _OTHER_TABLES


def format_suffix(file: Path) -> str:
    suffixes = [suffix.lower() for suffix in file.suffixes]
    return "".join(suffixes[-2:] if suffixes[-1:] == [".gz"] else suffixes[-1:])


def is_readable(file: Path) -> bool:
    return format_suffix(file) in (*_READERS, _ARCHIVE)


def looks_like_data(file: Path) -> bool:
    return is_readable(file) or file.suffix.lower() in _OTHER_DATA


def may_be_data(file: Path) -> bool:
    """A file without a suffix, or with a date or a number as its suffix, may be data too."""
    return looks_like_data(file) or not file.suffix[1:].isalpha()


def unreadable(file: Path) -> InputError:
    return InputError(
        f"Sayan does not read this kind of file. Unpack or save it as delimited text "
        f"({', '.join(_TEXT)}), Parquet (.parquet), a workbook (.xlsx) or JSON Lines (.jsonl).",
        file,
    )


def parse_file(file: Path, reading: Reading) -> list[ParsedFile]:
    if is_table_copy(file):
        return [read_table_copy(file, reading)]
    if format_suffix(file) == _ARCHIVE:
        # What may be data but cannot be read is refused rather than passed over.
        return read_archive(file, reading, may_be_data, _read_one)
    return [_read_one(file, reading)]


def _read_one(file: Path, reading: Reading) -> ParsedFile:
    if reader := _READERS.get(format_suffix(file)):
        return reader(file, reading)
    raise unreadable(file)
