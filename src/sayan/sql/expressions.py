"""Small SQL expressions that give the same value on every engine."""

from collections.abc import Collection, Iterable, Sequence

from sayan.sql.quoting import Value, inline_table, literal, literals

ANY_NUMBER = "row_number() over ()"
"""Numbers the rows of a stored table in no particular order."""


def strip(text: str) -> str:
    """Without outer spaces. A bare `trim` also takes non-breaking spaces on DuckDB."""
    return f"trim({text}, ' ')"


def clean(code: str) -> str:
    """A code without dots or outer spaces, in upper case; null if nothing is left."""
    without_dots = f"replace({code}, '.', '')"
    return f"nullif(upper({strip(without_dots)}), '')"


def pad(code: str, width: int) -> str:
    """A code with the zeros that bring it to `width`. It is never cut, and a blank stays blank."""
    bare = strip(code)
    return (
        f"case when length({bare}) between 1 and {width - 1}"
        f" then lpad({bare}, {width}, '0') else {bare} end"
    )


def matches(text: str, pattern: str) -> str:
    return f"regexp_matches({text}, {literal(f'^(?:{pattern})$')})"


def as_text(value: str) -> str:
    return f"cast({value} as varchar)"


def flag(condition: str) -> str:
    return f"case when {condition} then 1 else 0 end"


def any_of(conditions: Iterable[str]) -> str:
    return "(" + (" or ".join(conditions) or "false") + ")"


def all_of(conditions: Iterable[str]) -> str:
    return "(" + (" and ".join(conditions) or "true") + ")"


def same(left: str, right: str, columns: Iterable[str]) -> str:
    """A join condition on equally named columns."""
    return " and ".join(f"{left}.{column} = {right}.{column}" for column in columns)


def same_or_null(left: str, right: str, columns: Iterable[str]) -> str:
    return " and ".join(f"{left}.{c} is not distinct from {right}.{c}" for c in columns)


def among(value: str, wanted: Collection[str | None]) -> str:
    """Like `in`, but never null, and null can be among the values."""
    texts = sorted(text for text in wanted if text is not None)
    test = f"{value} in {literals(texts)}" if texts else "false"
    return f"({value} is {'null or' if None in wanted else 'not null and'} {test})"


def bits(conditions: Iterable[str]) -> str:
    """A number whose bit n says whether the nth condition holds."""
    return " + ".join(
        f"case when {condition} then cast({1 << place} as bigint) else 0 end"
        for place, condition in enumerate(conditions)
    )


def fingerprint(*values: str) -> str:
    """A 64-bit hash. Each engine has its own, so it is only ever compared with another."""
    return f"hash(hash({', '.join(values)}))"


def listed(columns: Iterable[str], of: str = "") -> str:
    return ", ".join(f"{of}.{column}" if of else column for column in columns)


def union_all(queries: Iterable[str]) -> str:
    return "\nunion all\n".join(queries)


def inline_rows(alias: str, columns: Sequence[str], rows: Iterable[Sequence[Value]]) -> str:
    """Constants as a table, for a `from` or a `join`."""
    return f"({inline_table(columns, rows)}) as {alias}"


def year_of(day: str) -> str:
    return f"cast(extract(year from {day}) as integer)"


def month_of(day: str) -> str:
    """Months since the start of year 0, so that consecutive months differ by one."""
    return f"({year_of(day)} * 12 + cast(extract(month from {day}) as integer) - 1)"


def year_month(month: str) -> str:
    """A `month_of` number as YYYYMM."""
    return as_text(f"{month} // 12 * 100 + {month} % 12 + 1")


def age_on(birth_date: str, day: str) -> str:
    """Completed years, which are negative before the birth."""

    def month_and_day(of: str) -> str:
        return f"extract(month from {of}) * 100 + extract(day from {of})"

    birthday_is_ahead = f"{month_and_day(birth_date)} > {month_and_day(day)}"
    return f"({year_of(day)} - {year_of(birth_date)} - {flag(birthday_is_ahead)})"


def rounded_ratio(numerator: str, denominator: str) -> str:
    """The nearest whole number, halves up, of whole numbers that are not negative."""
    return f"((2 * ({numerator}) + {denominator}) // (2 * ({denominator})))"


def days_between(first: str, last: str) -> str:
    return f"date_diff('day', {first}, {last})"


def length_of_stay(first: str, last: str) -> str:
    return f"case when {first} = {last} then 1 else {days_between(first, last)} end"


def hyphenated(*parts: str) -> str:
    """A readable id. It is null if any part is, and can collide, so nothing joins on it."""
    return " || '-' || ".join(parts)


def text_part(text: str) -> str:
    """Text as one part of an `encoded` key."""
    return f"coalesce('V' || replace(replace({text}, '%', '%25'), '|', '%7C'), 'N')"


def plain_part(value: str) -> str:
    """The same for a number, a date or a hash, which need no escaping."""
    return f"coalesce('V' || {as_text(value)}, 'N')"


def encoded(*parts: str) -> str:
    return f"concat_ws('|', {', '.join(parts)})"


def hashed(label: str, *parts: str) -> str:
    """Tuva's 32-character id of a kind of thing and its parts."""
    return f"md5({encoded(literal('V' + label), *parts)})"
