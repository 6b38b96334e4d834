"""One type for a column that several inputs type differently, chosen so that no value changes.

An engine's own choice for a union may round: DuckDB makes DECIMAL(38,0) of that type and
DECIMAL(38,2), and FLOAT of a decimal and a FLOAT. Types are spelt as DuckDB spells them.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from sayan.sql.expressions import as_text, matches

TEXT = "VARCHAR"
_MOST_DIGITS = 38
_FLOAT_SCALE = 18
# A double is good for 15 digits, and Core reads six of them after the point.
_SAFE_AS_DOUBLE = r"-?[0-9]{0,9}(\.[0-9]{0,6}0*)?"
_FLOATS = ("FLOAT", "DOUBLE")
# PostgreSQL's decimal with any number of digits.
_UNBOUNDED = "NUMERIC"
_LOCAL_TIMES = ("DATE", "TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS")
_SIGNED_BITS = {"TINYINT": 8, "SMALLINT": 16, "INTEGER": 32, "BIGINT": 64, "HUGEINT": 128}
_BITS = _SIGNED_BITS | {f"U{name}": bits + 1 for name, bits in _SIGNED_BITS.items()}


@dataclass(frozen=True)
class Side:
    """The column in one of the inputs."""

    value: str
    type: str
    has_row: Callable[[str], bool]
    """Whether a row of that input meets a condition."""


@dataclass(frozen=True)
class _Digits:
    whole: int
    scale: int


def deciding(sides: Sequence[Side]) -> Sequence[Side]:
    """Writers give an empty column whatever type they like, so its type does not count."""
    if len({side.type for side in sides}) == 1:
        return sides
    return [side for side in sides if side.has_row(f"{side.value} is not null")] or sides[:1]


def common_type(sides: Sequence[Side]) -> str | None:
    """A type that holds every value unchanged. Rows are read only if the types leave a doubt."""
    candidates = _candidates({side.type for side in sides})
    return next((kind for kind in candidates if all(_fits(side, kind) for side in sides)), None)


def common_type_or_text(sides: Sequence[Side]) -> str:
    return common_type(deciding(sides)) or TEXT


def widened(value: str, held: str, common: str) -> str:
    """SQL for a side's value in the type that was chosen for all the sides."""
    if held == common:
        return value
    if common != TEXT and not _candidates({held, common}):
        # Only an empty column is given a type of another kind, and there may be no such cast.
        return f"cast(null as {common})"
    if common != TEXT and (held in _FLOATS or common in _FLOATS):
        # A float stands for the digits that it prints: directly, 1234.56 becomes 1234.560059.
        value = as_text(value)
    return f"cast({value} as {common})"


def _candidates(types: Collection[str]) -> list[str]:
    """Best first."""
    if len(types) == 1:
        return list(types)
    if all(kind in _LOCAL_TIMES for kind in types):
        return ["TIMESTAMP", "TIMESTAMP_NS"] if "TIMESTAMP_NS" in types else ["TIMESTAMP"]
    if all(kind in _BITS for kind in types):
        bits = max(_BITS[kind] for kind in types)
        if bits <= _SIGNED_BITS["BIGINT"]:
            return [next(kind for kind, has in _SIGNED_BITS.items() if has >= bits)]
    exact = [digits for kind in types if (digits := _digits(kind))]
    floating = [kind for kind in types if kind in (*_FLOATS, _UNBOUNDED)]
    if len(exact) + len(floating) < len(types):
        return []
    scale = max((digits.scale for digits in exact), default=0)
    if floating:
        scales = dict.fromkeys((max(scale, _FLOAT_SCALE), max(scale, 6), scale))
        decimals = [f"DECIMAL({_MOST_DIGITS},{each})" for each in scales if each < _MOST_DIGITS]
        return decimals if _UNBOUNDED in types else ["DOUBLE", *decimals]
    whole = max(digits.whole for digits in exact)
    return [f"DECIMAL({min(whole + scale, _MOST_DIGITS)},{scale})"]


def _digits(kind: str) -> _Digits | None:
    if kind in _BITS:
        return _Digits(len(str(2 ** (_BITS[kind] - 1))), 0)
    match = re.fullmatch(r"DECIMAL\((\d+), ?(\d+)\)", kind)
    return _Digits(int(match[1]) - int(match[2]), int(match[2])) if match else None


def _fits(side: Side, common: str) -> bool:
    survives = _survives(side.value, side.type, common)
    return survives is None or not side.has_row(f"{side.value} is not null and not ({survives})")


def _survives(value: str, held: str, common: str) -> str | None:
    """The condition for a value to be unchanged in `common`, or None if every value is."""
    if held == common:
        return None
    if held == "TIMESTAMP_NS":
        return f"cast(cast({value} as timestamp) as timestamp_ns) = {value}"
    if common == "TIMESTAMP_NS":
        return f"year({value}) between 1678 and 2261"
    own, room = _digits(held), _digits(common)
    if own and common == "DOUBLE":
        return matches(as_text(value), _SAFE_AS_DOUBLE)
    if room and held in _FLOATS:
        printed = as_text(widened(value, held, common))
        return _below(value, room.whole, f"cast({printed} as {held}) = {value}")
    if room and held == _UNBOUNDED:
        return _below(value, room.whole, f"cast({value} as {common}) = {value}")
    if own and room and own.whole > room.whole:
        return _below(value, room.whole, "true")
    return None


def _below(value: str, digits: int, also: str) -> str:
    """`also` is not tried on a larger value or on not-a-number, where its cast would fail."""
    return f"case when abs(cast({value} as double)) < 1e{digits} then {also} else false end"
