"""The distinct values of the columns that are not plainly written.

A value's shape is the value with 9 for every digit. A column has few shapes, so Python can judge
them all, while the engine tests the values.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn, Protocol

from duckdb import DuckDBPyConnection

from sayan.contract.table import Type
from sayan.errors import InputError
from sayan.inputs.files.parsed import Scan
from sayan.sql.quoting import literal, literals

VALUE = "cell_value"
# Far more shapes than any column of dates or numbers has: beyond it, one of these is wrong too.
_MAX_SHAPES = 20_000
_SPACES = " \t\r\n\u00a0\u202f"
_PLACEHOLDER = re.compile(r"(?i)#?n/?a|nan|nat|-?inf|none|unk(nown)?|tbd|#+|#[a-z/0]+[!?]")
_LIKE_A_NUMBER = re.compile(r"\W*[\d.,_ ]*([Ee][+-]?\d+)?\W*|\w")
_MAY_BE_AN_ID_OR_DATE = re.compile(r"\d{5}|(\d\D*){7}|\d[. ]\d\d?[. ]\d")
_IDENTIFYING_NUMBERS = ("latitude", "longitude")


class TextCells(Protocol):
    """Rows of text: those of a text file, as in `Cells`, or of a database's table."""

    @property
    def file(self) -> Path: ...
    @property
    def data(self) -> Path: ...
    @property
    def scan(self) -> Scan: ...
    @property
    def connection(self) -> DuckDBPyConnection: ...
    def first(self, condition: str, value: str = ...) -> tuple[int, str]: ...


@dataclass(frozen=True)
class Values:
    """One column's values, trimmed and without blanks."""

    cells: TextCells
    field: str
    name: str
    type: Type
    shapes: list[str]
    """Most common first."""
    text: str
    """SQL for the trimmed value in a row of the file."""

    def holds(self, *conditions: str) -> list[bool]:
        """For each condition on `VALUE`, whether some value meets it."""
        return self.together(*(f"bool_or({condition})" for condition in conditions))

    def together(self, *tests: str) -> list[bool]:
        """The outcome of each test, which is an aggregate of `VALUE`."""
        query = f"select {', '.join(tests)} from cell_values where field = '{self.field}'"
        return [bool(held) for held in self.cells.connection.execute(query).fetchall()[0]]

    def first_row(self, condition: str) -> tuple[int, str]:
        """The first row whose value meets a condition on `VALUE` or `shape`, and the value."""
        matching = f"select written from cell_values where field = '{self.field}' and {condition}"
        return self.cells.first(f"{self.field} in ({matching})", self.field)

    def refuse(self, condition: str, problem: str) -> NoReturn:
        row, value = self.first_row(condition)
        raise InputError(
            f"{self._show(value)} {problem}", self.cells.file, row=row, column=self.name
        )

    def refuse_any(self, condition: str, problem: str) -> None:
        if self.holds(condition)[0]:
            self.refuse(condition, problem)

    def _show(self, value: str) -> str:
        """Messages end up in logs, so what may be an id, a date, a place or a name is a shape."""
        value = value.strip(_SPACES)[:40]
        is_number = self.type not in (Type.DATE, Type.TIMESTAMP)
        is_harmless = is_number and self.name not in _IDENTIFYING_NUMBERS
        is_harmless &= not _MAY_BE_AN_ID_OR_DATE.search(value)
        if (is_harmless and _LIKE_A_NUMBER.fullmatch(value)) or _PLACEHOLDER.fullmatch(value):
            return repr(value)
        shape = re.sub(r"[^\W\d]", "a", re.sub(r"\d", "9", value))
        return f"a value shaped {shape!r}"


def has_shape(shapes: list[str]) -> str:
    return f"shape in {literals(shapes)}"


def collect_values(cells: TextCells, columns: Mapping[str, tuple[str, Type]]) -> list[Values]:
    """One pass over the file. `columns` gives each field's name and type."""
    execute = cells.connection.execute
    fields = ", ".join(columns)
    execute(f"""
        create or replace temp table cell_values as
        select *, translate({VALUE}, '012345678', '999999999') as shape
        from (
            select field, written, {_trimmed("written")} as {VALUE}, count(*) as uses
            from (select {fields} from {cells.scan.over([cells.data])})
                unpivot (written for field in ({fields}))
            group by field, written
        )
        order by field
    """)
    found = execute(f"""
        select field, shape, bool_or(written is distinct from {VALUE}) as padded
        from cell_values group by field, shape
        qualify shape is null
            or row_number() over (partition by field order by sum(uses) desc) <= {_MAX_SHAPES}
        order by sum(uses) desc, shape
    """).fetchall()
    padded = {field for field, _, is_padded in found if is_padded}
    return [
        Values(
            cells,
            field,
            name,
            column_type,
            shapes=[shape for of, shape, _ in found if of == field and shape is not None],
            text=_trimmed(field) if field in padded else field,
        )
        for field, (name, column_type) in columns.items()
    ]


def _trimmed(field: str) -> str:
    return f"nullif(nullif(nullif(trim({field}, {literal(_SPACES)}), ''), 'null'), 'NULL')"
