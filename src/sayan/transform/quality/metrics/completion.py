"""How much of a service month has been paid so far, by the development (chain ladder) method."""

from collections.abc import Mapping
from fractions import Fraction
from math import prod

_MONTHS_AVERAGED = 12
_FINAL_LAG = 24

Triangle = Mapping[int, Mapping[int, Fraction]]
"""The amount paid, by service month and then by lag in months."""


def completion(triangle: Triangle, paid_through: int) -> dict[int, Fraction]:
    """By service month. Left out: months after `paid_through`, and any that reversals undo."""
    factors = [_factor(triangle, paid_through, lag) for lag in range(_FINAL_LAG)]
    still_to_grow = {
        month: prod(factors[paid_through - month :], start=Fraction(1))
        for month in triangle
        if month <= paid_through
    }
    return {month: 1 / growth for month, growth in still_to_grow.items() if growth > 0}


def _factor(triangle: Triangle, paid_through: int, lag: int) -> Fraction:
    """By how much the amount paid grows from this lag to the next."""
    months = sorted(month for month in triangle if month + lag < paid_through)[-_MONTHS_AVERAGED:]

    def paid_by(last: int) -> Fraction:
        amounts = (paid for m in months for at, paid in triangle[m].items() if at <= last)
        return sum(amounts, Fraction())

    so_far = paid_by(lag)
    return paid_by(lag + 1) / so_far if so_far > 0 else Fraction(1)
