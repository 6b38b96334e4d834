"""SQL for what a code set can say about a code that it does not list.

Such a code is refuted if it is malformed, or if the set is complete for the code's date.
Otherwise it is unverified: it is kept and used by the rules, without a description.
"""

from datetime import date

from sayan.sql.expressions import matches
from sayan.sql.quoting import literal
from sayan.terminology.code_set import SetInForce


def valid_npi(npi: str) -> str:
    """Ten digits that start with 1 or 2 and pass the Luhn check under the prefix 80840."""
    doubled = f"translate({npi}, '0123456789', '0246813579')"
    digits = " + ".join(
        f"cast(substring({doubled if place % 2 else npi}, {place}, 1) as integer)"
        for place in range(1, 11)
    )
    prefix_sum = 24
    return (
        f"case when {matches(npi, '[12][0-9]{9}')}"
        f" then ({prefix_sum} + {digits}) % 10 = 0 else false end"
    )


def well_formed(found: SetInForce, code: str) -> str:
    if found.code_set.name == "provider":
        return valid_npi(code)
    shape = found.code_set.shape
    return matches(code, shape) if shape else f"{code} is not null"


def unverified_from(found: SetInForce, code: str) -> str:
    """For a code that is not listed: the first date on which it is unverified, or null if none."""
    if not found.closed:
        first = date.min
    elif found.horizon:
        first = date.fromordinal(found.horizon.toordinal() + 1)
    else:
        return "cast(null as date)"
    return f"case when {well_formed(found, code)} then {literal(first)} end"


def unverified(found: SetInForce, code: str, day: str) -> str:
    """For a code that is not listed: whether it is unverified on `day`."""
    if not found.closed:
        return well_formed(found, code)
    if found.horizon:
        return f"({day} > {literal(found.horizon)} and {well_formed(found, code)})"
    return "false"


def state_columns(found: SetInForce, listed_code: str, code: str) -> str:
    """For a table of the codes in use, so that each is judged once and not on every row."""
    return (
        f"{listed_code} is not null as listed,"
        f" case when {listed_code} is null then {unverified_from(found, code)} end"
        " as unverified_from"
    )


def is_unverified(state: str, day: str) -> str:
    """SQL for whether a code is used on a day that its set cannot speak for.

    `state` is the alias of a row with the `state_columns`.
    """
    return f"{day} >= {state}.unverified_from"


def is_kept(state: str, day: str) -> str:
    return f"({state}.listed or {is_unverified(state, day)})"
