"""The dates of a medical line that can be believed.

Claims systems write dates such as 9999-12-31 or 1900-01-01 for "not yet" and "unknown". Core shows
them as supplied, but whatever reasons about time reads them as null.
"""

from collections.abc import Iterable
from datetime import date

from sayan.sql.expressions import any_of
from sayan.sql.quoting import literal, literals

STARTS = ("admission_date", "claim_line_start_date", "claim_start_date")
ENDS = ("discharge_date", "claim_line_end_date", "claim_end_date")

_EARLIEST = date(1902, 1, 1)
# A late end takes in other care, so it is doubted sooner than a late start, which takes in none.
_LATEST_START, _LATEST_END = date(2998, 12, 31), date(2077, 12, 31)
# Day zero of SAS and of Unix time, and the last days that common systems can hold.
_PLACEHOLDERS = (
    date(1960, 1, 1),
    date(1970, 1, 1),
    date(2049, 12, 31),
    date(2078, 12, 31),
    date(2099, 12, 31),
)


def _is_real(line: str, name: str, *, as_end: bool = False) -> str:
    day = f"{line}.{name}"
    latest = _LATEST_END if as_end or name in ENDS else _LATEST_START
    in_range = f"{day} between {literal(_EARLIEST)} and {literal(latest)}"
    return f"({in_range} and {day} not in {literals(_PLACEHOLDERS)})"


def real_dates(line: str, names: Iterable[str], *, as_end: bool = False) -> str:
    """A list of these columns of the row `line`, each null where it is a placeholder."""
    return ", ".join(
        f"case when {_is_real(line, name, as_end=as_end)} then {line}.{name} end" for name in names
    )


def has_placeholder(line: str, names: Iterable[str] = (*STARTS, *ENDS)) -> str:
    return any_of(f"not {_is_real(line, name)}" for name in names)


def start_of(line: str) -> str:
    return f"coalesce({real_dates(line, STARTS)})"


def latest_start_of(line: str) -> str:
    """The last day on which care is known to have gone on, where no end is given."""
    return f"greatest({real_dates(line, STARTS, as_end=True)})"


def end_of(line: str) -> str:
    """A line that ends only on a placeholder still ends, so that it can make a span."""
    open_ended = f"case when {has_placeholder(line, ENDS)} then {latest_start_of(line)} end"
    return f"coalesce({real_dates(line, ENDS)}, {open_ended})"
