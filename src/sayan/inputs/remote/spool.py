"""Rows on their way from a database to a copy, while their types are still open.

A driver may show a column's type only through its values, and a late value may not fit the early
ones. So such a column waits as text, and gets its type once all the rows have been seen.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from types import NoneType
from typing import Any

import pyarrow
import pyarrow.parquet
from duckdb import DuckDBPyConnection

from sayan.contract import Type
from sayan.inputs.files.text.dates import is_plain_date
from sayan.sql.quoting import identifier, literal, parquet_rows

_NUMBERS = {int, float, Decimal}
_BYTES = {bytes, bytearray, memoryview}
_MOST_DIGITS = 38
# DuckDB is fastest up to here. It also rounds when it unites decimals of the full width.
_USUAL_DIGITS = 18
_ROWS_IN_GROUP = 30_000


def _plain(number: float | Decimal) -> str:
    """Without an exponent. A float stands for the digits that it prints."""
    return format(Decimal(str(number)), "f")


def _as_json(value: Any) -> str:
    return json.dumps(value, default=str, ensure_ascii=False)


_AS_TEXT: dict[type, Callable[[Any], str]] = {
    **dict.fromkeys((float, Decimal), _plain),
    **dict.fromkeys((dict, list, tuple, bool), _as_json),
    **dict.fromkeys(_BYTES, lambda value: value.hex()),
}


@dataclass
class Column:
    name: str
    declared: Type | None = None
    """What it is said to hold, which counts where its values leave room."""
    kinds: set[type] | None = field(default_factory=set)
    """The types of the values that wait as text. None if it already has its type."""
    has_zones: bool = False

    def as_text(self, values: Sequence[Any]) -> Any:
        kinds = set(map(type, values)) - {NoneType}
        self.kinds = (self.kinds or set()) | kinds
        if datetime in kinds and not self.has_zones:
            self.has_zones = any(getattr(value, "tzinfo", None) for value in values)
        if kinds - {str}:
            values = [None if v is None else _AS_TEXT.get(type(v), str)(v) for v in values]
        return pyarrow.array(values, pyarrow.string())


def write_spool(file: Path, types: Sequence[Any], batches: Iterable[Sequence[Any]]) -> None:
    """Each batch has an Arrow array for each column."""
    schema = pyarrow.schema([(_field(place), kind) for place, kind in enumerate(types)])
    with pyarrow.parquet.ParquetWriter(file, schema, write_statistics=False) as writer:
        for arrays in batches:
            writer.write_batch(pyarrow.record_batch(arrays, schema=schema))


def write_copy(
    db: DuckDBPyConnection, spool: Path, columns: Sequence[Column], texts: set[str], copy: Path
) -> None:
    """The columns named in `texts` become text, whatever they hold."""
    rows = parquet_rows(spool)
    values = []
    for place, column in enumerate(columns):
        value = _field(place)
        if column.name in texts:
            value = f"cast({value} as varchar)"
        elif column.kinds is not None:
            value = _typed(db, rows, value, column, column.kinds)
        values.append(f"{value} as {identifier(column.name)}")
    db.execute(
        f"copy (select {', '.join(values)} from {rows}) to {literal(copy)}"
        f" (format parquet, row_group_size {_ROWS_IN_GROUP})"
    )


def _field(place: int) -> str:
    return f"_sayan_{place}"


def _typed(db: DuckDBPyConnection, rows: str, value: str, column: Column, kinds: set[type]) -> str:
    """A column whose values share no type stays text, so that none of them is changed."""
    declared, kind = column.declared, "varchar"
    if not kinds:
        kind = (declared or Type.STRING).sql
    elif kinds == {float} and declared is not Type.DECIMAL:
        kind = "double"
    elif kinds <= _NUMBERS:
        if_empty = Type.INTEGER if declared is Type.INTEGER else Type.DECIMAL
        kind = _number_type(db, rows, value, is_whole=kinds == {int}) or if_empty.sql
    elif kinds <= _BYTES:
        return f"unhex({value})"
    elif kinds <= {date, datetime}:
        kind = "timestamptz" if column.has_zones else "timestamp" if datetime in kinds else "date"
    elif kinds == {bool}:
        kind = "boolean"
    elif kinds == {str} and declared in (Type.DATE, Type.TIMESTAMP):
        # SQLite keeps its dates as text.
        is_odd = f"{value} is not null and not ({is_plain_date(value, declared)})"
        odd = db.execute(f"select 1 from {rows} where {is_odd} limit 1").fetchall()
        kind = "varchar" if odd else declared.sql
    return f"cast({value} as {kind})"


def _number_type(db: DuckDBPyConnection, rows: str, value: str, *, is_whole: bool) -> str | None:
    """None for a column without values."""
    [(whole, scale, are_finite)] = db.execute(f"""
        select max(strlen(split_part(ltrim({value}, '-'), '.', 1))),
            max(strlen(split_part({value}, '.', 2))),
            bool_and(right({value}, 1) between '0' and '9')
        from {rows}""").fetchall()
    if whole is None:
        return None
    if is_whole and whole <= _USUAL_DIGITS:
        return "bigint"
    # A quotient may have more places than fit, and only those beyond the eighteenth are rounded.
    places = min(scale, _MOST_DIGITS - whole - 1)
    if not are_finite or places < min(scale, _USUAL_DIGITS):
        return "varchar"
    return f"decimal({max(whole + places + (places < scale), _USUAL_DIGITS)},{places})"
