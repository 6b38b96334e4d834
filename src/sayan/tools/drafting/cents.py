"""Amounts in cents. A header that says so is believed; other signs only raise a doubt."""

import re

from sayan.tools.drafting.profile import Field, RawTable

_HIGHEST_USUAL_MEDIAN = 1500


def is_in_cents(amount: Field) -> bool:
    is_denied = re.search(r"dollar|(?<![a-z])(no|without)[\W_]*cents", amount.header.lower())
    return _is_named_for_cents(amount) and _is_whole(amount) and not is_denied


def may_be_in_cents(source: RawTable, amount: Field) -> bool:
    """Whole numbers that are named for cents, padded with zeros, or too large to be dollars."""
    if not _is_whole(amount):
        return False
    if amount.shares["zero_padded"] or _is_named_for_cents(amount):
        return True
    [median] = source.ask(
        f"select median(nullif(abs(try_cast({amount.sql} as double)), 0)) from {source.table}"
    )
    return bool((median or 0) > _HIGHEST_USUAL_MEDIAN)


def in_dollars(cents: str) -> str:
    # Dividing would give a double.
    return f"({cents}) * 0.01"


def _is_whole(amount: Field) -> bool:
    return amount.shares.get("whole_number") == 1


def _is_named_for_cents(amount: Field) -> bool:
    return re.search(r"(?<!per)cents(?![a-z])", amount.header.lower()) is not None
