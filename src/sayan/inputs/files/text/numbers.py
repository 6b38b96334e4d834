"""Amounts and counts, from the ways that people write them."""

import re
from collections.abc import Sequence

from sayan.contract.table import Type
from sayan.errors import InputError
from sayan.inputs.files.text.values import VALUE, Values, has_shape
from sayan.sql.quoting import literal, literals

# Two fewer than the stored type has, which leaves room to add up tables and sources.
MAX_WHOLE_DIGITS = 20

_CURRENCY = "$€£"
_GAPS = " \u00a0\u202f'\u2019"
_MINUS = "\u2212"
_GROUPED = rf"9{{1,3}}(?:[{_GAPS}]999)+"
_DIGITS = {
    ".": re.compile(rf"(9+|9{{1,3}}(,999)+|{_GROUPED})(\.9*)?|\.9+"),
    ",": re.compile(rf"(9+|9{{1,3}}(\.999)+|{_GROUPED})(,9+)?|,9+"),
}
_SIGNED = re.compile(r"[+-]?#|#-|\(#\)")
_BODY = re.compile(rf"([.,]?9(?:[9.,{_GAPS}]*9)?\.?)(?:[Ee][+-]?9{{1,3}})?")
_ACCOUNTING_ZERO = re.compile(rf"[{_CURRENCY}]\s*-|-\s*[{_CURRENCY}]")
_TRUTH = {"true": 1, "false": 0}
_FLAG_TRUTH = _TRUTH | {"y": 1, "n": 0, "yes": 1, "no": 0, "t": 1, "f": 0}
_MARK_NAMES = {".": "point", ",": "comma"}


def is_plain_number(field: str, column_type: Type) -> str:
    digits = r"-?\d{1,9}" if column_type is Type.INTEGER else r"-?\d{1,12}(\.\d{1,6})?"
    return f"regexp_full_match({field}, '{digits}')"


def plain_number(text: str, column_type: Type) -> str:
    # The engine parses text into a narrow decimal many times faster than into a wide one.
    narrow = text if column_type is Type.INTEGER else f"cast({text} as decimal(18,6))"
    return f"cast({narrow} as {column_type.sql})"


def number_casts(columns: Sequence[Values]) -> dict[str, str]:
    """SQL for each field. `columns` are all the number columns of one file."""
    shown = {column.field: _mark_shown(column) for column in columns}
    in_file = {mark for mark in shown.values() if mark}
    casts = {}
    for column in columns:
        mark = shown[column.field] or ("," if in_file == {","} else ".")
        unsure = [s for s in column.shapes if len(_marks(s)) == 2 and re.search("[.,]", s)]
        if unsure and not shown[column.field] and len(in_file) == 2:
            column.refuse(
                has_shape(unsure),
                "could hold a decimal mark or a thousands mark, as the file has both decimal "
                "points and decimal commas. Write all numbers like 1234.50.",
            )
        _refuse_too_large(column, mark)
        casts[column.field] = _cast(column, column.text, mark)
    return casts


def _refuse_too_large(column: Values, mark: str) -> None:
    """The value is not shown: so long a number may be an id from another column."""
    is_integer = column.type is Type.INTEGER
    number = f"try({_cast(column, VALUE, mark)})"
    fits = f"{number} is not null" if is_integer else f"abs({number}) < {10**MAX_WHOLE_DIGITS}"
    too_large = f"{VALUE} is not null and not coalesce({fits}, false)"
    if column.holds(too_large)[0]:
        row, _ = column.first_row(too_large)
        room = "2,147,483,647" if is_integer else f"{MAX_WHOLE_DIGITS} digits before the point"
        raise InputError(
            f"the number does not fit the column, which holds up to {room}. Correct the value.",
            column.cells.file,
            row=row,
            column=column.name,
        )


def _marks(shape: str) -> list[str]:
    """The decimal marks under which a shape is a number."""
    body = _BODY.search(shape)
    if not body:
        return []
    around = shape.replace(body[0], "#", 1).replace(_MINUS, "-")
    if "#" in shape or not _SIGNED.fullmatch(re.sub(rf"[\s{_CURRENCY}]", "", around)):
        return []
    return [mark for mark, digits in _DIGITS.items() if digits.fullmatch(body[1])]


def _words(column: Values) -> dict[str, int]:
    """The column's values that stand for a number without having digits."""
    truth = _FLAG_TRUTH if column.name.endswith(("_flag", "_indicator")) else _TRUTH
    words = {shape: 0 for shape in column.shapes if _ACCOUNTING_ZERO.fullmatch(shape)}
    if column.type is Type.INTEGER:
        words |= {shape: truth[shape.lower()] for shape in column.shapes if shape.lower() in truth}
    return words


def _mark_shown(column: Values) -> str | None:
    """The decimal mark, if some value can only be read one way."""
    words = _words(column)
    marks = {shape: _marks(shape) for shape in column.shapes if shape not in words}
    if wrong := [shape for shape in marks if not marks[shape]]:
        column.refuse(has_shape(wrong), "is not a number. Correct it, or leave it empty.")
    proofs = {}
    for mark in _DIGITS:
        # No thousands mark follows a lone zero or comes before an exponent.
        pattern = rf"^\D*0[{mark}]\d{{3}}\D*$|^\D*\d[{mark}]\d+[Ee]"
        proofs[mark] = f"regexp_matches({VALUE}, '{pattern}')"
        if shapes := [shape for shape in marks if marks[shape] == [mark]]:
            proofs[mark] = f"({has_shape(shapes)} or {proofs[mark]})"
    shown = [m for m, held in zip(proofs, column.holds(*proofs.values()), strict=True) if held]
    if len(shown) == 2:
        (row, _), usual, odd = min(
            (column.first_row(proofs[one]), one, other) for one, other in (".,", ",.")
        )
        column.refuse(
            proofs[odd],
            f"has a decimal {_MARK_NAMES[odd]}, but row {row} has a decimal "
            f"{_MARK_NAMES[usual]}. Write the whole column like 1234.50.",
        )
    return shown[0] if shown else None


def _cast(column: Values, value: str, mark: str) -> str:
    """Only the steps that the column's shapes call for, as each costs time in every row."""
    words = _words(column)
    shapes = [shape for shape in column.shapes if shape not in words]
    seen = set("".join(shapes))
    changes = dict.fromkeys(sorted(seen - set(f"9Ee+-({_MINUS}{mark}")), "")
    changes |= {old: new for old, new in (("(", "-"), (_MINUS, "-")) if old in seen}
    if mark == ",":
        changes[","] = "."
    text = value
    for old, new in changes.items():
        text = f"replace({text}, {literal(old)}, '{new}')"
    if any(re.search(rf"9[^9Ee]*[-{_MINUS}]", shape) for shape in shapes):
        text = f"case when suffix({text}, '-') then '-' || rtrim({text}, '-') else {text} end"
    for number in sorted(set(words.values())):
        spellings = literals(word for word in words if words[word] == number)
        text = f"case when {value} in {spellings} then '{number}' else {text} end"
    whole_digits = (re.split(f"[{mark}]", shape)[0].count("9") for shape in shapes)
    if seen & set("Ee") or max(whole_digits, default=0) > 11:
        return f"cast({text} as {column.type.sql})"
    return plain_number(text, column.type)
