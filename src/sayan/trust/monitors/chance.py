"""Room for chance, so that one limit serves a plan of twenty members and one of a million."""

from math import sqrt

STANDARD_ERRORS = 3
NEARLY_ALL = 0.95


def margin(independent: int) -> float:
    """How far a share of so many independent cases may stray. No share varies more than a half."""
    return STANDARD_ERRORS * 0.5 / sqrt(max(independent, 1))
