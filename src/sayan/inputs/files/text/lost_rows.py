"""Faults that the engine's parser accepts, at the cost of rows."""

from pathlib import Path

from sayan.errors import InputError
from sayan.inputs.files.limits import MAX_ROW_BYTES
from sayan.inputs.files.text.layout import ROW_TOO_LONG, Layout
from sayan.sql.quoting import literal

_LINE_BREAK = literal(r"[\r\n]")


def refuse_long_line(file: Path, data: Path) -> None:
    """The engine refuses a long line only if it fits its buffer. A longer one it may drop."""
    with data.open("rb") as stream:
        while len(chunk := stream.read(MAX_ROW_BYTES)) == MAX_ROW_BYTES:
            if b"\n" not in chunk and b"\r" not in chunk:
                raise InputError(ROW_TOO_LONG, file, row=_first_long_line(data), unit="line")


def _first_long_line(data: Path) -> int:
    with data.open(encoding="latin-1") as stream:  # One character for each byte.
        lines = enumerate(iter(lambda: stream.readline(MAX_ROW_BYTES), ""), 1)
        return next((number for number, line in lines if not line.endswith("\n")), 1)


def has_last_line_end(data: Path) -> bool:
    """A file that was cut short rarely has. DOS ends a file with a mark of its own."""
    with data.open("rb") as stream:
        stream.seek(max(data.stat().st_size - 1, 0))
        return stream.read() in (b"\n", b"\r", b"\x1a")


def holds_records(fields: list[str], layout: Layout) -> str:
    """SQL that is true for a row in which two stray quotes have made one value of several records.

    The first line of that value completes a record, and its last line begins one. In a note or an
    address that fits by chance, a space follows every comma. With one column, any line is a record.
    """
    if len(fields) == 1:
        return f"regexp_matches({fields[0]}, {_LINE_BREAK})"
    delimiter, joined = literal(layout.delimiter), f"concat({', '.join(fields)})"

    def fields_in(line: str) -> str:
        return f"len(string_split(regexp_extract(cell, {literal(line)}), {delimiter}))"

    tests = [
        f"regexp_matches(cell, {_LINE_BREAK})",
        fields_in(r"^[^\r\n]*") + f" = {len(fields) + 1} - place",
        fields_in(r"[^\r\n]*$") + " = place",
    ]
    if layout.delimiter in ",;" and not layout.spaced:
        tests.append(f"regexp_matches(cell, {literal(layout.delimiter + '([^ ]|$)')})")
    cells = f"list_filter([{', '.join(fields)}], lambda cell, place: {' and '.join(tests)})"
    return (
        f"case when not contains({joined}, {delimiter}) then false "
        f"when regexp_matches({joined}, {_LINE_BREAK}) then len({cells}) > 0 else false end"
    )
