"""The parameters through which a query reads the run date.

A query never holds the date itself. It names the least that it needs of it, and so declares on
which later dates its rows can differ. That decides what a later run may keep.
"""

import re
from dataclasses import dataclass
from datetime import date, datetime

from sayan.sql.quoting import literal

LAST_RUN = "$last_run"
"""The run's timestamp, for `tuva_last_run`. A row that is kept keeps its own."""

RUN_DATE = "$run_date"
"""The date itself, as for an age. The rows can differ from day to day."""

YEAR_AHEAD = "$year_ahead"
"""A year after the run date. The rows can differ from day to day."""

RUN_MONTH = "$run_month"
"""The run date's `month_of` number. The rows can differ from month to month."""

UNDATED = "$undated"
"""The run date as the date of a record without one, only to compare with code sets' horizons."""

DAILY = frozenset((RUN_DATE, YEAR_AHEAD))

_CUTOFF = "$cutoff__"
# Literals and quoted names are matched first, so that users' text is never taken for a parameter.
_PARAMETER = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|(?<!\w)(\$[a-z]\w*)""")


@dataclass(frozen=True)
class Cutoff:
    """The run date, only to compare with an input table's dates.

    The rows can differ only once the run date has passed one of those.
    """

    table: str
    column: str = ""
    """Empty for any of the table's dates."""

    def __str__(self) -> str:
        return f"{_CUTOFF}{self.table}__{self.column}"

    @classmethod
    def named_by(cls, parameter: str) -> "Cutoff | None":
        if not parameter.startswith(_CUTOFF):
            return None
        table, _, column = parameter.removeprefix(_CUTOFF).partition("__")
        return cls(table, column)


def parameters_of(query: str) -> frozenset[str]:
    return frozenset(filter(None, _PARAMETER.findall(query)) if "$" in query else ())


def bind(query: str, timestamp: datetime) -> str:
    """The query as it runs at this time."""
    day = timestamp.date()
    values = {
        LAST_RUN: literal(timestamp),
        RUN_DATE: literal(day),
        UNDATED: literal(day),
        YEAR_AHEAD: literal(_year_after(day)),
        RUN_MONTH: literal(day.year * 12 + day.month - 1),
    }

    def value(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        return literal(day) if Cutoff.named_by(match[1]) else values.get(match[1], match[1])

    return _PARAMETER.sub(value, query) if "$" in query else query


def _year_after(day: date) -> date:
    is_leap_day = (day.month, day.day) == (2, 29)
    return day.replace(year=min(day.year + 1, date.max.year), day=day.day - is_leap_day)
