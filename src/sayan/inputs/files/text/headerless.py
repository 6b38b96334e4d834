"""Whether the row that stands in a header's place is a record.

Taken for a header, it would be lost, and its values would be shown as column names.
"""

import re
from collections.abc import Sequence

# A table with a column for each month or year has such names, above numbers.
_PERIOD = re.compile(r"\d{1,2}|(19|20)\d\d")
_NO_VALUE = ("", "null", "\\n", "na", "n/a", "none", "nan")
_DIGITS_OF_A_DATE_OR_ID = 6
_SHARE_OF_WORDS_THAT_RECUR = 0.25


def is_record(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """No cell is like a name above ids, dates or amounts, and the row resembles those below.

    It does if a cell is written like the numbers below it, or if enough of its words come again.
    """
    resembles = _words_come_again(row, below)
    for position, cell in enumerate(map(str.strip, row)):
        values = [other[position].strip() for other in below if position < len(other)]
        values = [value for value in values if value.lower() not in _NO_VALUE]
        if not _digits(cell):
            if cell.lower() not in _NO_VALUE and values and all(map(_digits, values)):
                return False
        elif not below:
            resembles |= _digits(cell) >= max(_DIGITS_OF_A_DATE_OR_ID, len(cell) / 2)
        elif not _PERIOD.fullmatch(cell):
            resembles |= _pattern(cell) in map(_pattern, values)
    return resembles


def _words_come_again(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """A sex, a state or a status recurs in its column, where a column's name seldom does."""
    words = {place: cell for place, cell in enumerate(row) if cell.strip() and not _digits(cell)}
    # A whole row that comes again is a repeated header, perhaps after a byte-order mark.
    records = [other for other in below if other != row and not other[0].startswith("\ufeff")]
    again = sum(
        any(other[place : place + 1] == [word] for other in records)
        for place, word in words.items()
    )
    return again > 0 and again >= _SHARE_OF_WORDS_THAT_RECUR * len(words)


def _digits(text: str) -> int:
    return sum(map(str.isdigit, text))


def _pattern(text: str) -> str:
    return re.sub(r"\d+", "9", text)
