"""The few values of each row by which a rule decides whether it stands."""

from sayan.contract import Type
from sayan.contract.families import Family, family_of
from sayan.errors import ConfigError, did_you_mean
from sayan.inputs.conditions import condition
from sayan.inputs.deliveries.rule import Rule, amounts_of, quantities_of, record_key, row_key
from sayan.inputs.table import InputTable
from sayan.sql.expressions import (
    any_of,
    as_text,
    encoded,
    flag,
    matches,
    month_of,
    strip,
    text_part,
)
from sayan.sql.quoting import identifier
from sayan.transform.normalize.casting import cast

NEWEST_VERSION = "version_text desc nulls last, version_number desc nulls last"

ABOUT_THE_FILE = ("file_name", "file_date", "ingest_datetime")

_NO_TEXT = "cast(null as varchar)"
_NO_NUMBER = f"cast(null as {Type.DECIMAL.sql})"


def facts(table: InputTable, rule: Rule) -> dict[str, str]:
    """SQL over the table's own columns, by name.

    `unreadable` names the setting, if any, whose column has a value that is of no use for it.
    """
    record = _key(table, record_key(table.contract))
    found = {
        "data_source": table.source,
        "record": record,
        "line": _key(table, row_key(table.contract)),
        "paid": f"coalesce({value(table, 'paid_amount', Type.DECIMAL)}, 0)",
        "paid_on": value(table, "paid_date", Type.DATE),
        "is_void": "0",
        "replaces": _NO_TEXT,
        "version": _NO_TEXT,
        "version_text": _NO_TEXT,
        "version_number": _NO_NUMBER,
    }
    unreadable = {"": "false"}
    if rule.void:
        found["is_void"] = flag(condition(rule.void, table, f"{rule.where}, void")[0])
    if rule.replaces:
        # Many payers give an original its own id.
        named = _text(table, _column(table, rule, "replaces", rule.replaces))
        found["replaces"] = f"nullif({named}, {record})"
    if rule.version:
        found |= _version(table, _column(table, rule, "version", rule.version))
        unreadable["version"] = (
            f"{found['version']} is not null and {found['version_text']} is null"
        )
    if rule.month_of:
        column = _column(table, rule, "month_of", rule.month_of)
        found["month_number"] = _month(table, column)
        unreadable["month_of"] = (
            f"{_text(table, column)} is not null and {found['month_number']} is null"
        )
    if rule.net:
        found |= _for_netting(table)
        unreadable["net"] = any_of(
            f"{identifier(name)} is not null and {value(table, name, Type.DECIMAL)} is null"
            for name in summed_columns(table)
        )
    cases = " ".join(f"when {test} then '{setting}'" for setting, test in unreadable.items())
    return found | {"unreadable": f"case {cases} end"}


def summed_columns(table: InputTable) -> list[str]:
    names = (*amounts_of(table.contract), *quantities_of(table.contract))
    return [name for name in names if name in table.columns]


def value(table: InputTable, name: str, wanted: Type) -> str:
    if name not in table.columns:
        return f"cast(null as {wanted.sql})"
    return cast(identifier(name), table.columns[name], wanted)


def _column(table: InputTable, rule: Rule, setting: str, name: str) -> str:
    for column in table.columns:
        if column.lower() == name.lower():
            return column
    advice = did_you_mean(name, table.columns) or " Correct it, or select that column in the model."
    raise ConfigError(f"{rule.where}, {setting}: {table.label} has no column {name}.{advice}")


def _text(table: InputTable, name: str) -> str:
    return f"nullif({strip(value(table, name, Type.STRING))}, '')"


def _key(table: InputTable, columns: tuple[str, ...]) -> str:
    """Null without its first column: such rows cannot be told to be the same record."""
    first, *others = (_text(table, name) for name in columns)
    if not others:
        return first
    return f"case when {first} is not null then {encoded(*map(text_part, (first, *others)))} end"


def _version(table: InputTable, name: str) -> dict[str, str]:
    """Versions sort by a text and then by a number, so that 10 follows 9, and V10 follows V9."""
    text = _text(table, name)
    if family_of(table.columns[name]) in (Family.DATE, Family.TIMESTAMP):
        moment = as_text(value(table, name, Type.TIMESTAMP))
        return {"version": text, "version_text": moment}
    digits = f"regexp_replace({text}, '^[A-Za-z]+[ _-]?', '', 'g')"
    letters = f"upper(regexp_replace({text}, '[^A-Za-z]', '', 'g'))"
    is_numbered = matches(text, r"([A-Za-z]+[ _-]?|[+-])?[0-9]{1,20}(\.[0-9]+)?")
    is_moment = matches(text, r"[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9:.]+Z?)?")
    return {
        "version": text,
        "version_text": f"""case when {is_numbered} or {matches(text, "[A-Za-z]")} then {letters}
            when {is_moment} then replace({text}, 'T', ' ') end""",
        "version_number": f"case when {is_numbered} then cast({digits} as {Type.DECIMAL.sql}) end",
    }


def _month(table: InputTable, name: str) -> str:
    of_date = month_of(value(table, name, Type.DATE))
    if family_of(table.columns[name]) in (Family.DATE, Family.TIMESTAMP):
        return of_date
    text = _text(table, name)
    digits = f"replace({text}, '-', '')"
    return f"""case when {matches(text, "[0-9]{4}-?(0[1-9]|1[0-2])([0-3][0-9])?")}
        then cast(substring({digits}, 1, 4) as integer) * 12
            + cast(substring({digits}, 5, 2) as integer) - 1
        else {of_date} end"""


def _for_netting(table: InputTable) -> dict[str, str]:
    numbers = {name: value(table, name, Type.DECIMAL) for name in summed_columns(table)}
    amounts = [numbers[name] for name in amounts_of(table.contract) if name in numbers]
    # The first amount that is not zero, starting with the paid amount, gives the row's sign.
    signs = ", ".join([*(f"nullif({amount}, 0)" for amount in amounts), "0"])
    is_reversal = f"coalesce({signs}) < 0"
    for name in numbers.keys() & quantities_of(table.contract):
        # Some payers negate only the money.
        numbers[name] = (
            f"case when {is_reversal} then -abs({numbers[name]}) else {numbers[name]} end"
        )
    # Only what every engine prints alike.
    printed = (
        text_part(as_text(identifier(name)))
        for name, kind in sorted(table.columns.items())
        if family_of(kind) in (Family.STRING, Family.DATE, Family.INTEGER)
        and name not in ABOUT_THE_FILE
    )
    content = " || '|' || ".join(_in_groups(list(printed))) or "''"
    return numbers | {"is_reversal": flag(is_reversal), "content": f"md5({content})"}


def _in_groups(parts: list[str]) -> list[str]:
    """PostgreSQL's functions take at most 100 arguments."""
    return [encoded(*parts[start : start + 90]) for start in range(0, len(parts), 90)]
