"""Dates and timestamps: one way of writing them is settled for each column of a file."""

import re
from collections.abc import Sequence
from datetime import date

from sayan.contract.table import Type
from sayan.inputs.files.text.date_shapes import DateShape, Style, parse_shape
from sayan.inputs.files.text.values import VALUE, Values, has_shape
from sayan.sql.quoting import literal

_ADVICE = "Write the whole column like 2024-03-07."
# A source's columns have the payer's own names.
_BIRTH = re.compile(r"bi?rth|(?<![a-z])dob|dob(?![a-z])", re.IGNORECASE)
_NEVER_IN_FUTURE = re.compile(rf"{_BIRTH.pattern}|death", re.IGNORECASE)
_OLDEST_AGE = 110
# A spreadsheet's day numbers for 2100-12-31 and 9999-12-31.
_SERIAL_2100, _SERIAL_OPEN_END = 73_415, 2_958_465
_SECONDS_IN_DAY = 86_400
_FIRST, _SECOND, _THIRD = (
    rf"try_cast(regexp_extract({VALUE}, '^(\d+)\D(\d+)\D(\d+)', {group}) as integer)"
    for group in (1, 2, 3)
)
_DAY_FIRST = f"{_FIRST} between 13 and 31 and {_SECOND} between 1 and 12"
_MONTH_FIRST = f"{_SECOND} between 13 and 31 and {_FIRST} between 1 and 12"

Shapes = dict[str, DateShape]


def is_plain_date(field: str, column_type: Type) -> str:
    """The engine's cast alone would also take 24-03-07, and drop a PM or a zone."""
    if column_type is Type.DATE:
        pattern = r"[1-9]\d{3}-\d\d-\d\d"
    else:
        pattern = r"[1-9]\d{3}-\d\d-\d\d([ T]\d\d:\d\d:\d\d(\.\d{1,6})?)?"
    return (
        f"regexp_full_match({field}, '{pattern}') "
        f"and try_cast({field} as {column_type.sql}) is not null"
    )


def date_casts(columns: Sequence[Values], run_date: date) -> tuple[dict[str, str], bool]:
    """SQL for each field of one file, and whether another run date could change it."""
    shapes = {column.field: _parse_shapes(column) for column in columns}
    shown = {
        c.field: _shows_day_first(c) for c in columns if _style(shapes[c.field]) is Style.YEAR_LAST
    }
    in_file = {order for order in shown.values() if order is not None}
    casts = {}
    for column in columns:
        day_first = shown.get(column.field, False)
        if day_first is None:
            day_first = _assume_day_first(column, in_file)
        moment = _moment(column, shapes[column.field], VALUE, day_first, run_date)
        column.refuse_any(
            f"{VALUE} is not null and coalesce(year({moment}), 0) < 1",
            "is not a date or time that exists. Correct it, or leave it empty.",
        )
        _refuse_unclear_centuries(column, shapes[column.field], moment, run_date)
        in_row = _moment(column, shapes[column.field], column.text, day_first, run_date)
        # The file could change between this check and the query.
        casts[column.field] = (
            f"case when {column.text} is not null then "
            f"coalesce(cast({in_row} as {column.type.sql}), error('Not a date')) end"
        )
    of_lives = (c for c in columns if _NEVER_IN_FUTURE.search(c.name) or _BIRTH.search(c.name))
    return casts, any(_short_years(shapes[column.field]) for column in of_lives)


def _style(shapes: Shapes) -> Style | None:
    return next((shape.style for shape in shapes.values()), None)


def _parse_shapes(column: Values) -> Shapes:
    shapes = {text: shape for text in column.shapes if (shape := parse_shape(text))}
    if wrong := [text for text in column.shapes if text not in shapes]:
        column.refuse(has_shape(wrong), f"is not a {column.type}. {_ADVICE}")
    if odd := [text for text, shape in shapes.items() if shape.style is not _style(shapes)]:
        row, _ = column.first_row(has_shape(column.shapes[:1]))
        column.refuse(
            has_shape(odd),
            f"is written differently from row {row}, which is written {_style(shapes)}. {_ADVICE}",
        )
    if _style(shapes) is Style.SERIAL and not any(text.startswith("99999") for text in shapes):
        column.refuse(has_shape(column.shapes), f"is not a whole {column.type}. {_ADVICE}")
    return shapes


def _shows_day_first(column: Values) -> bool | None:
    day_first, month_first = column.holds(_DAY_FIRST, _MONTH_FIRST)
    if day_first and month_first:
        row, _ = column.first_row(_MONTH_FIRST)
        column.refuse(_DAY_FIRST, f"has the day first, but row {row} the month. {_ADVICE}")
    # Days vary more than years do. So 25-01-31 and 25-02-14 are hardly of 2031 and 2014.
    is_year_first = f"max({_THIRD}) <= 31 and count(distinct {_THIRD}) > count(distinct {_FIRST})"
    if day_first and column.together(is_year_first)[0]:
        column.refuse(_DAY_FIRST, f"could have the day or a two-digit year first. {_ADVICE}")
    return day_first if day_first or month_first else None


def _assume_day_first(column: Values, in_file: set[bool]) -> bool:
    """The order for a column that fits both: that of the file's other columns, or month first."""
    dotted = any(re.match(r"9+\.", shape) for shape in column.shapes)
    if len(in_file) == 2 or (dotted and not in_file):
        column.refuse_any(
            f"{_FIRST} <> {_SECOND} and greatest({_FIRST}, {_SECOND}) <= 12",
            f"could have the day or the month first, and the file does not settle it. {_ADVICE}",
        )
    return in_file == {True}


def _short_years(shapes: Shapes) -> list[str]:
    return [text for text, shape in shapes.items() if "%y" in shape.format]


def _refuse_unclear_centuries(column: Values, shapes: Shapes, moment: str, run_date: date) -> None:
    if not (short := _short_years(shapes)):
        return
    if _BIRTH.search(column.name):
        unclear = f"year({moment}) - 100 >= {run_date.year - _OLDEST_AGE}"
    else:
        # 12/31/99 is how an open end, 9999-12-31, is left by a two-digit year.
        unclear = f"cast({moment} as date) = date '1999-12-31'"
    if _NEVER_IN_FUTURE.search(column.name):
        # A run that is dated a little before its files must not move these back a century.
        unclear += (
            f" or cast({moment} + interval 100 year as date) > {literal(run_date)}"
            f" and cast({moment} + interval 99 year as date) <= {literal(run_date)}"
        )
    column.refuse_any(
        f"{has_shape(short)} and ({unclear})",
        f"has a two-digit year that fits more than one century. {_ADVICE}",
    )


def _moment(column: Values, shapes: Shapes, value: str, day_first: bool, run_date: date) -> str:
    """SQL for `value` as a timestamp, or null if it is none."""
    if _style(shapes) is Style.SERIAL:
        return _from_serial(value)
    if any(re.search(r"\.9{7}", text) for text in shapes):
        value = rf"regexp_replace({value}, '(\.\d{{6}})\d+', '\1')"
    readings = []
    # Two-digit years go first, as %Y would read 24 as the year 24.
    for shape in sorted(dict.fromkeys(shapes.values()), key=lambda shape: "%y" not in shape.format):
        text, pattern = value, shape.format
        if day_first:
            pattern = re.sub("%m(.)%d", r"%d\1%m", pattern)
        if shape.zoned and column.type is Type.DATE:
            # A date is the day on the writer's calendar, whatever the day was in UTC.
            text = rf"regexp_replace({value}, ' ?[+-][\d:]+$', '')"
            pattern = pattern.removesuffix("%z").rstrip()
        reading = f"try_strptime({text}, {literal(pattern)})"
        if "%z" in pattern:
            reading = f"make_timestamp(epoch_us({reading}))"
        if "%y" in pattern and _NEVER_IN_FUTURE.search(column.name):
            in_future = f"cast({reading} as date) > {literal(run_date)}"
            reading = f"case when {in_future} then {reading} - interval 100 year else {reading} end"
        readings.append(reading)
    return f"coalesce({', '.join(readings)})" if readings else "cast(null as timestamp)"


def _from_serial(value: str) -> str:
    days = f"try_cast(replace({value}, ',', '.') as double)"
    # 1900 to 2100 are more likely years than days.
    plausible = f"{days} between 100 and {_SERIAL_2100} and {days} not between 1900 and 2100"
    return (
        f"case when {plausible} or {days} = {_SERIAL_OPEN_END} "
        f"then timestamp '1899-12-30' + to_seconds(round({days} * {_SECONDS_IN_DAY})) end"
    )
