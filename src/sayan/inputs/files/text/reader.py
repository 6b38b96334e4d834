"""One text file, from its bytes to checked casts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import duckdb

from sayan.contract.table import Type
from sayan.errors import InputError
from sayan.inputs.files.names import column_names
from sayan.inputs.files.parsed import ParsedFile, Reading, Selected
from sayan.inputs.files.text.casts import TIMES, parsing_casts
from sayan.inputs.files.text.cells import Cells, is_null_word
from sayan.inputs.files.text.checks import row_checks
from sayan.inputs.files.text.dates import is_plain_date
from sayan.inputs.files.text.decoding import as_utf8, path_for_copy
from sayan.inputs.files.text.layout import Layout, find_layout
from sayan.inputs.files.text.lost_rows import has_last_line_end, refuse_long_line
from sayan.inputs.files.text.numbers import is_plain_number, plain_number
from sayan.inputs.files.text.tidy import has_plain_preamble, write_tidy_copy
from sayan.sql.quoting import literal

_NO_BREAK_SPACE = "\u00a0"


def read_text(file: Path, reading: Reading) -> ParsedFile:
    data = as_utf8(file, reading.scratch, reading.encoding)
    layout = find_layout(file, data, reading.contract)
    refuse_long_line(file, data)
    has_end = has_last_line_end(data)
    parsed = read_cells(file, data, layout, reading)
    return replace(parsed, has_last_line_end=has_end)


def read_cells(file: Path, data: Path, layout: Layout, reading: Reading) -> ParsedFile:
    """`data` is `file`, or a copy of it, as delimited UTF-8."""
    cells = Cells(file, data, layout, reading.connection)
    names = _names(cells, reading)
    known = reading.contract.types if reading.contract else {}
    types = {f: known[n] for f, n in names.items() if known.get(n, Type.STRING) is not Type.STRING}
    texts = [field for field, name in names.items() if known.get(name) is Type.STRING]

    cells, irregular = _survey_or_tidy(cells, names, types, texts, reading.scratch)
    casts = {
        field: f"cast({field} as {kind.sql})" if kind in TIMES else plain_number(field, kind)
        for field, kind in types.items()
    }
    casts |= {field: _plain_text(field) for field in irregular if field in texts}
    reads_date = False
    if irregular := [field for field in irregular if field in types]:
        columns = {field: (names[field], types[field]) for field in irregular}
        parsed, reads_date = parsing_casts(cells, columns, reading.run_date)
        casts |= parsed
    if cells.layout.spaced:
        casts = {field: _without_gap(field) for field in cells.fields[1:]} | casts
    selected = {
        name: Selected(casts.get(field, field), types.get(field, Type.STRING).sql.upper())
        for field, name in names.items()
    }
    return ParsedFile(
        file, cells.data, cells.scan, selected, where=f"not {cells.is_blank}", reads_date=reads_date
    )


def _plain_text(field: str) -> str:
    """Padding, no-break spaces and split accents cannot be seen, but would spoil joins."""
    text = f"nfc_normalize(trim(replace({field}, {literal(_NO_BREAK_SPACE)}, ' '), ' '))"
    return f"case when not {is_null_word(text)} then {text} end"


def _without_gap(field: str) -> str:
    text = f"ltrim({field}, ' ')"
    return f"case when not {is_null_word(text)} then {text} end"


def _names(cells: Cells, reading: Reading) -> dict[str, str]:
    """Column names by field. Unnamed columns, which must be empty, are left out."""
    header = cells.layout.header
    written = [name or f"unnamed_{position}" for position, name in enumerate(header, 1)]
    names = dict(
        zip(cells.fields, column_names(cells.file, written, reading.contract), strict=True)
    )
    # pandas and R write their row numbers as a first column without a name.
    first = cells.fields[0]
    kept = {field for field, name in zip(cells.fields, header, strict=True) if name}
    if first not in kept and cells.layout.first_column_is_filled:
        kept.add(first)
    return {field: name for field, name in names.items() if field in kept}


def _survey_or_tidy(
    cells: Cells,
    names: Mapping[str, str],
    types: Mapping[str, Type],
    texts: Sequence[str],
    scratch: Path,
) -> tuple[Cells, list[str]]:
    """Most files are read where they lie. A copy is made only if the engine cannot parse one."""
    if has_plain_preamble(cells.layout):
        try:
            return cells, _survey(cells, names, types, texts)
        except duckdb.InvalidInputException:
            pass
    copy = path_for_copy(cells.file, scratch)
    write_tidy_copy(cells.data, cells.layout, copy)
    if cells.data != cells.file:
        cells.data.unlink()
    cells = replace(cells, data=copy)
    try:
        return cells, _survey(cells, names, types, texts)
    except duckdb.InvalidInputException as error:
        raise cells.parse_error(str(error)) from None


def _survey(
    cells: Cells, names: Mapping[str, str], types: Mapping[str, Type], texts: Sequence[str]
) -> list[str]:
    """Check every row in one pass. Returns the fields that need more than a plain cast."""
    checks = row_checks(cells, names, types, texts)
    tests = [check.condition for check in checks]
    for field, kind in types.items():
        is_plain = is_plain_date if kind in TIMES else is_plain_number
        tests.append(
            f"case when strlen({field}) = 0 then false when {is_plain(field, kind)} then false "
            f"else not {is_null_word(field)} end"
        )
    tests += [
        f"case when strlen({field}) = 0 then false else prefix({field}, ' ') "
        f"or suffix({field}, ' ') or strlen({field}) <> length({field}) end"
        for field in texts
    ]
    aggregates = ", ".join(f"bool_or({test})" for test in tests)
    found = cells.connection.execute(f"select {aggregates} from {cells.verbatim}").fetchall()[0]

    for check, failed in zip(checks, found, strict=False):
        if failed:
            row, column = cells.first(check.condition, check.column)
            raise InputError(check.problem, cells.file, row=row, column=column)
    irregular = [
        field for field, odd in zip([*types, *texts], found[len(checks) :], strict=True) if odd
    ]
    # Whether 1.234 is plain depends on the decimal mark in the file's other columns.
    numbers = [field for field, kind in types.items() if kind not in TIMES]
    return list(dict.fromkeys(irregular + numbers)) if set(irregular) & set(numbers) else irregular
