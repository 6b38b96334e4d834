"""JSON Lines, written out as text and read like any other text file.

The engine's own JSON reader is not used: it would turn the code 250.10 into 250.1.
"""

import csv
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sayan.errors import InputError
from sayan.inputs.files.limits import MAX_COLUMNS, MAX_ROW_BYTES
from sayan.inputs.files.names import column_names
from sayan.inputs.files.parsed import ParsedFile, Reading
from sayan.inputs.files.text.decoding import as_utf8, path_for_copy
from sayan.inputs.files.text.layout import Layout
from sayan.inputs.files.text.reader import read_cells

_ADVICE = "Write one whole JSON object on each line."


class _Number(str):
    """A number, as it is written."""


class _UnusableError(Exception):
    pass


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        raise _UnusableError("has the same key twice. Remove one.")
    return record


def _refuse_constant(word: str) -> None:
    raise _UnusableError(f"holds {word}, which is not JSON. Write null for a missing value.")


_DECODER = json.JSONDecoder(
    parse_float=_Number,
    parse_int=_Number,
    parse_constant=_refuse_constant,
    object_pairs_hook=_unique,
)


def read_json_lines(file: Path, reading: Reading) -> ParsedFile:
    data = as_utf8(file, reading.scratch, reading.encoding)
    keys = _keys(file, data)
    names = column_names(file, keys, reading.contract)
    known = reading.contract.types if reading.contract else {}
    scalars = [key for key, name in zip(keys, names, strict=True) if name in known]
    copy = path_for_copy(file, reading.scratch)
    with copy.open("w", encoding="utf-8", newline="") as text:
        writer = csv.writer(text)
        for number, record in _records(file, data):
            if nested := [key for key in scalars if type(record.get(key)) in (dict, list)]:
                raise InputError(
                    "holds a list or an object. Give it one value.",
                    file,
                    row=number,
                    column=nested[0],
                )
            try:
                writer.writerow([_cell(record.get(key)) for key in keys])
            except (UnicodeError, RecursionError):
                raise InputError(
                    "holds half of a \\u pair, or is nested too deeply. Export it again.",
                    file,
                    row=number,
                ) from None
    # Without a header, a row's number in the copy is its line's in the file.
    layout = Layout(",", keys, header_row=0, preamble="", first_column_is_filled=True, spaced=False)
    return read_cells(file, copy, layout, reading)


def _keys(file: Path, data: Path) -> list[str]:
    """Of all the lines, since writers leave out the keys of nulls."""
    keys: dict[str, Any] = {}
    for _, record in _records(file, data):
        keys |= record
        if len(keys) > MAX_COLUMNS:
            break
    if not keys:
        raise InputError(f"is empty, so its columns are unknown. {_ADVICE}", file)
    return list(keys)


def _records(file: Path, data: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    with data.open(encoding="utf-8") as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_BYTES + 1), ""), 1):
            try:
                yield number, _record(line)
            except _UnusableError as problem:
                raise InputError(str(problem), file, row=number) from None


def _record(line: str) -> dict[str, Any]:
    if len(line) > MAX_ROW_BYTES:
        raise _UnusableError(f"is longer than the limit of {MAX_ROW_BYTES:,} bytes. {_ADVICE}")
    try:
        # Files that were joined end to end have a byte-order mark at each joint.
        record = _DECODER.decode(line.lstrip("\ufeff").strip() or "{}")
    except (json.JSONDecodeError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise _UnusableError(f"is not a JSON object. {_ADVICE}")
    if "\\u" in line:
        _refuse_non_characters(record)
    return record


def _refuse_non_characters(record: dict[str, Any]) -> None:
    """An escape can spell what no text file may hold, and what PostgreSQL cannot store."""
    text = "".join([*record, *(value for value in record.values() if isinstance(value, str))])
    if "\0" in text:
        raise _UnusableError("holds \\u0000, the NUL character, which is not text. Remove it.")
    if re.search("[\ud800-\udfff]", text):
        raise _UnusableError("holds half of a \\u pair. Export it again.")


def _cell(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else _as_json(value)


def _as_json(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_as_json(k)}:{_as_json(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_as_json, value)) + "]"
    return value if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)
