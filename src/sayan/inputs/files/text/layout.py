"""The delimiter and the header, found from a file's first rows.

The engine's own detection is not used: it drops rows that do not fit its guess.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from sayan.contract.table import Table
from sayan.errors import InputError
from sayan.inputs.files.limits import MAX_ROW_BYTES, MAX_ROWS_ABOVE_HEADER
from sayan.inputs.files.names import contract_spelling
from sayan.inputs.files.text.headerless import is_record

_DELIMITERS = ",\t|;"
_SAMPLE_ROWS = 2 * MAX_ROWS_ABOVE_HEADER
_DELIMITER_LINE = re.compile(r'"?sep=([,\t|;^~:])"?[,\t|; ]*[\r\n]', re.IGNORECASE)
_MAX_NAME_LENGTH = 200
_SAMPLE_LINES = 20 * _SAMPLE_ROWS  # A quoted value may span lines.
ROW_TOO_LONG = (
    f"is longer than the limit of {MAX_ROW_BYTES:,} bytes. "
    "Look for a quote that is not closed, or for missing line breaks."
)
UNCLOSED_QUOTE = (
    "a quote is not closed, or text follows the closing quote. "
    'Put the whole value in quotes, and double ("") any quote inside it.'
)
STRAY_QUOTES = (
    "a quote opens a value that takes in the records below it, up to the next quote. Remove both "
    'quotes, or put each value that holds one in quotes and double ("") the quote inside.'
)

Row = list[str]


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header: Row
    """One name for each field of a data row; an unnamed column's is empty."""
    header_row: int
    """Counted from 1, as a spreadsheet would."""
    preamble: str
    """All the text before the first data row."""
    first_column_is_filled: bool
    spaced: bool
    """Whether the writer puts a space after each delimiter, which is then no part of a value."""
    may_have_stray_quotes: bool = False
    """Not so in text that Sayan wrote itself, from a workbook or JSON."""


def parse_rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_BYTES))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def find_layout(
    file: Path, data: Path, contract: Table | None, *, is_converted: bool = False
) -> Layout:
    """If `is_converted`, Sayan wrote `data` itself, with commas and with every quote in place."""
    delimiters = "," if is_converted else _DELIMITERS
    with data.open(encoding="utf-8-sig", newline="") as stream:
        text = stream.read(MAX_ROW_BYTES + 1)
    lines = list(islice(io.StringIO(text, newline=""), _SAMPLE_LINES))
    if len(text) > MAX_ROW_BYTES and sum(map(len, lines)) == len(text):
        lines.pop()  # It is cut short.
        if not lines:
            raise InputError(ROW_TOO_LONG, file, row=1)

    declared = _DELIMITER_LINE.match(text)
    samples = {
        delimiter: list(islice(parse_rows(lines, delimiter), _SAMPLE_ROWS))
        for delimiter in (declared[1] if declared else delimiters)
    }
    if declared:
        samples[declared[1]][0] = []
    if not any(_filled(row) for rows in samples.values() for row in rows):
        raise InputError("is empty. A table without rows still needs its header row.", file)
    delimiter, index = _by_names(file, samples, contract) if contract else _by_shape(file, samples)

    rows = samples[delimiter]
    _refuse_records_above(file, rows[:index], rows[index])
    preamble = _text_of_rows(lines, delimiter, index + 1)
    if _ends_inside_quotes(preamble, delimiter, index + 1):
        raise InputError(UNCLOSED_QUOTE, file, row=index + 1)
    records = [row for row in rows[index + 1 :] if _filled(row)]
    if not is_converted and _has_records_in_header(rows[index], delimiter):
        raise InputError(STRAY_QUOTES, file, row=index + 1)
    if is_record(rows[index], records):
        raise InputError(
            "looks like a record, so the file seems to have no header "
            "row. Add one, with a name for every column.",
            file,
            row=index + 1,
        )
    header = _fit_header(rows[index], records)
    after_delimiters = preamble.rstrip("\r\n").splitlines()[-1].split(delimiter)[1:]
    return Layout(
        delimiter=delimiter,
        header=header,
        header_row=index + 1,
        preamble=preamble,
        first_column_is_filled=any(row[0].strip() for row in records),
        spaced={cell[:1] for cell in after_delimiters if cell} == {" "},
        may_have_stray_quotes=not is_converted,
    )


def _text_of_rows(lines: list[str], delimiter: str, row_count: int) -> str:
    unread = iter(lines)
    list(islice(parse_rows(unread, delimiter), row_count))
    return "".join(lines[: len(lines) - len(list(unread))])


def _ends_inside_quotes(preamble: str, delimiter: str, row_count: int) -> bool:
    probe = io.StringIO(preamble.rstrip("\r\n") + "\nnext", newline="")
    return len(list(parse_rows(probe, delimiter))) == row_count


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _has_values(row: Row) -> bool:
    return any(re.fullmatch(r"[\d./:-]+", cell) for cell in row)


def _refuse_records_above(file: Path, above: list[Row], header: Row) -> None:
    """Sorting a file moves its header among the records, which must not pass for titles."""
    more_than_a_title = min(max(_filled(header), 3), 5)
    for number, row in enumerate(above, 1):
        if len(row) == len(header) and _filled(row) >= more_than_a_title and _has_values(row):
            raise InputError(
                f"looks like a record, but is above the header in row "
                f"{len(above) + 1}. Move the header to the top, or remove the row.",
                file,
                row=number,
            )


def _has_records_in_header(header: Row, delimiter: str) -> bool:
    """A name may wrap, but then holds no quote, and its lines lack the fields of a record."""
    for position, name in enumerate(header):
        lines = re.split(r"[\r\n]", name)
        ends = lines[0].count(delimiter), lines[-1].count(delimiter)
        fits = ends == (len(header) - 1 - position, position)
        is_like_records = fits and (any(ends) or len(header) == 1)
        if lines[1:] and (is_like_records or '"' in name):
            return True
    return False


def _by_names(file: Path, samples: dict[str, list[Row]], contract: Table) -> tuple[str, int]:
    """The header is the first row with the most contract names."""
    scores = {
        (delimiter, index): (
            sum(
                contract_spelling(cell) in contract.types
                for cell in set(row)
                if len(cell) < _MAX_NAME_LENGTH
            ),
            -index,
        )
        for delimiter, rows in samples.items()
        for index, row in enumerate(rows[: MAX_ROWS_ABOVE_HEADER + 1])
    }
    best = max(scores, key=scores.__getitem__)
    if not scores[best][0]:
        raise InputError(
            f"no header row with columns of {contract.name}, such as "
            f"{contract.columns[0].name}, is in the first {MAX_ROWS_ABOVE_HEADER + 1} rows. Add "
            "one, separate columns by commas, tabs, bars or semicolons, and close every quote.",
            file,
        )
    return best


def _by_shape(file: Path, samples: dict[str, list[Row]]) -> tuple[str, int]:
    """With no names to look for, the header is the first row that is too full to be a title."""
    delimiter = max(samples, key=lambda delimiter: _regularity(samples[delimiter]))
    rows = samples[delimiter]
    width = _usual_width(rows)
    used = len({i for row in rows for i, cell in enumerate(row[:width]) if cell.strip()})
    for index, row in enumerate(rows[: MAX_ROWS_ABOVE_HEADER + 1]):
        set_apart = _filled(row) < used and [*map(_filled, rows[index + 1 : index + 2])] == [0]
        if 2 * _filled(row) > used and not set_apart:
            # After a skipped row, values here mean that the real header was taken for a title.
            if not (_has_values(row) and any(map(_filled, rows[:index]))):
                return delimiter, index
            break
    raise InputError(
        "the header row cannot be told from titles and data. "
        "Make it the first row, with a name for every column.",
        file,
    )


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row) for row in rows if _filled(row))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _regularity(rows: list[Row]) -> tuple[int, int]:
    """The right delimiter splits the most rows, the header among them, into equal widths."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _fit_header(header: Row, rows: list[Row]) -> Row:
    """Trailing delimiters may end the header, the data rows, or both."""
    names = [cell.strip() for cell in header]
    while not names[-1]:
        names.pop()
    widths = set(map(len, rows))
    # Surplus fields in only some rows are a sign of shifted values, not of a habit of the writer.
    width = len(header) if len(header) in widths else min(widths, default=0)
    return names + [""] * (width - len(names))
