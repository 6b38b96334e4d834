"""Sets of months as bit masks, with January in the lowest bit.

Every month of a collection year has a score of its own. Each fact carries the months in which it
holds, so the rules run once for a member's year and not twelve times.
"""

from sayan.sql.expressions import flag

MONTHS = range(1, 13)


def bit(month: int) -> int:
    return 1 << (month - 1)


WHOLE_YEAR = bit(13) - 1


def first_months(count: str, most: int = 12) -> str:
    """The set of the first `count` months, but of no more than `most`."""
    # The engines do not shift bits alike.
    choices = " ".join(f"when {n} then {(1 << n) - 1}" for n in range(most + 1))
    return f"(case greatest(0, least({count}, {most})) {choices} end)"


def both(first: str, second: str) -> str:
    return f"({first} & {second})"


def without(months: str, others: str) -> str:
    return f"({months} - {both(months, others)})"


def has(months: str, month_bit: str | int) -> str:
    return f"({months} & {month_bit}) <> 0"


def unbroken_start(months: str) -> str:
    """Those before the first month that is missing."""
    return without(months, f"({months} + 1)")


def size(months: str, among: range) -> str:
    return "(" + " + ".join(flag(has(months, bit(month))) for month in among) + ")"
