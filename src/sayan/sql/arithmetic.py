"""Quotients that are the same, to the last digit, on every engine.

Engines divide and multiply decimals each in its own way, but they all round one operation on
doubles alike. So whole numbers go in, which doubles hold exactly, and a whole number comes out.
Never sum doubles: the order of the rows would show.
"""

from decimal import Decimal

from sayan.sql.quoting import literal

_BIGINT_LIMIT = 9 * 10**18


def double(whole_number: str) -> str:
    return f"cast({whole_number} as double)"


def cents(amount: str) -> str:
    """A decimal amount as a double of whole cents."""
    return double(f"round(({amount}) * 100)")


def quotient(dividend: str, divisor: str) -> str:
    """A double, which is null if the divisor is zero."""
    return f"({double(dividend)} / nullif({double(divisor)}, 0))"


def dollars_per(amount: str, count: str) -> str:
    return rounded(quotient(cents(amount), f"100 * {double(count)}"))


def rounded(value: str, places: int = 6) -> str:
    """A double as a decimal, with halves going up. Null if it has more than 18 digits."""
    scaled = f"({value}) * {10**places}"
    unit = literal(Decimal(1).scaleb(-places))
    return f"""(cast(case when abs({scaled}) < {_BIGINT_LIMIT}
        then cast(floor({scaled} + 0.5) as bigint) end as decimal(19,0)) * {unit})"""
