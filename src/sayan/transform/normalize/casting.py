"""Casts from any input type to the contract's. A value that cannot be cast gives null.

Engines disagree on `try_cast`, so each cast is guarded by a test that they all read alike.
"""

import re

from sayan.contract import Domain, Table, Type
from sayan.contract.families import Family, family_of
from sayan.sql.expressions import as_text, matches, strip

_DATE = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
_TIME = r"[ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\.[0-9]+)?)?"
_ZONE = "(Z|[+-](0[0-9]|1[0-4])(:?[0-5][0-9])?)"
_NUMBER = r"[+-]?([0-9]{1,21}(\.[0-9]*)?|\.[0-9]+)"
_NUMBERS = (Family.INTEGER, Family.NUMERIC)
_LARGEST_INTEGER = 2**31 - 1
_WHOLE_DIGITS = 22
"""How many digits a decimal(28,6) has before its point."""
_LARGEST_DECIMAL = f"1e{_WHOLE_DIGITS - 1}"


def cast(value: str, type_name: str, wanted: Type) -> str:
    if type_name.lower() == wanted.sql:
        return value
    family = family_of(type_name)
    if type_name.lower() in ("float", "real"):
        # Widened directly, a four-byte 1234.56 would become 1234.560059.
        return cast(f"cast({as_text(value)} as double)", "double", wanted)
    if wanted is Type.STRING:
        return _number_as_text(value) if family is Family.NUMERIC else as_text(value)
    if wanted in (Type.DATE, Type.TIMESTAMP):
        if family is Family.STRING:
            return _text_as_time(strip(as_text(value)), wanted)
        if family in (Family.DATE, Family.TIMESTAMP):
            zoned = "with time zone" in type_name.lower()
            return f"cast({_in_utc(value) if zoned else value} as {wanted.sql})"
    elif family is Family.BOOLEAN:
        return f"cast(case when {value} then 1 when not {value} then 0 end as {wanted.sql})"
    elif family is Family.STRING:
        return _text_as_number(strip(as_text(value)), wanted)
    elif family in _NUMBERS:
        fits = wanted is not Type.INTEGER and _always_fits_decimal(type_name)
        return f"cast({value} as {wanted.sql})" if fits else _in_range(value, wanted)
    return f"cast(null as {wanted.sql})"


def can_fail(type_name: str, wanted: Type) -> bool:
    return re.search(r"\b(case|null)\b", cast("value", type_name, wanted)) is not None


def may_become_null(table: Table, column: str) -> bool:
    """Whether a value that cannot be cast is dropped, as on clinical dates, or stops the run."""
    is_time = table.types[column] in (Type.DATE, Type.TIMESTAMP)
    return Domain.CLINICAL in table.domains and is_time and column != "ingest_datetime"


def _always_fits_decimal(type_name: str) -> bool:
    digits = re.search(r"\((\d+), ?(\d+)\)", type_name)
    return digits is not None and int(digits[1]) - int(digits[2]) < _WHOLE_DIGITS


def _in_range(number: str, wanted: Type) -> str:
    """Not-a-number counts as larger than any limit on every engine, so it is refused too."""
    decimal = f"cast({number} as {Type.DECIMAL.sql})"
    if wanted is Type.INTEGER:
        # Through a decimal, so that halves go away from zero.
        rounded = f"cast(round({decimal}) as integer)"
        fits = f"{number} between -{_LARGEST_INTEGER} and {_LARGEST_INTEGER}"
        return f"case when {fits} then {rounded} end"
    fits = f"{number} between -{_LARGEST_DECIMAL} and {_LARGEST_DECIMAL}"
    return f"case when {fits} then {decimal} end"


def _number_as_text(number: str) -> str:
    """A number as text, for a code or an id that was stored as a number.

    A fractional type cannot be trusted with the last digits of a longer number.
    """
    return f"""case when {number} between -9e15 and 9e15 then
        case when {number} = floor({number}) then {as_text(f"cast({number} as bigint)")}
            else {as_text(number)} end
    end"""


def _text_as_number(text: str, wanted: Type) -> str:
    number = _in_range(f"cast({text} as {Type.DECIMAL.sql})", wanted)
    return f"""case when {matches(text, _NUMBER)} then {number}
        when lower({text}) = 'true' then 1 when lower({text}) = 'false' then 0 end"""


def _text_as_time(text: str, wanted: Type) -> str:
    year, month, day = (
        f"cast(substring({text}, {start}, {length}) as integer)"
        for start, length in ((1, 4), (6, 2), (9, 2))
    )
    last_day = f"""case when {month} in (4, 6, 9, 11) then 30 when {month} <> 2 then 31
        when {year} % 4 = 0 and ({year} % 100 <> 0 or {year} % 400 = 0) then 29 else 28 end"""
    if wanted is Type.DATE:
        value = f"cast(substring({text}, 1, 10) as date)"
    else:
        # DuckDB wants seconds before a zone, and a colon inside one.
        full = f"regexp_replace({text}, '^(.{{16}})([Z+-])', '\\1:00\\2', 'g')"
        value = f"""case when {matches(text, f".{{16}}.*{_ZONE}")}
            then {_in_utc(f"cast({full} as timestamptz)")} else cast({text} as timestamp) end"""
    return f"""case when {matches(text, f"{_DATE}({_TIME}{_ZONE}?)?")}
        then case when {year} > 0 and {day} <= {last_day} then {value} end end"""


def _in_utc(zoned: str) -> str:
    return f"({zoned} at time zone 'UTC')"
