"""The new input as the tests read it: every contract column, in a type that they can compare."""

from collections.abc import Mapping

from sayan.contract import Table, Type
from sayan.contract.families import Family, family_of, satisfies
from sayan.sql.quoting import identifier
from sayan.transform.normalize.casting import can_fail, cast
from sayan.transform.normalize.rows import select_list


def supplied(table: str) -> str:
    """The new input with its own columns and types, and `ROW`."""
    return f"work.supplied__{table}"


def checked(table: str) -> str:
    return f"work.checked__{table}"


def has_source(columns: Mapping[str, str]) -> bool:
    return "data_source" in columns and satisfies(columns["data_source"], Type.STRING)


def checked_value(contract: Table, columns: Mapping[str, str], name: str) -> str:
    """A contract column's value as the tests read it.

    A column is left as it is if its type will do. One that is absent is null.
    """
    wanted = contract.types[name]
    if name not in columns or (name == "data_source" and not has_source(columns)):
        return f"cast(null as {wanted.sql})"
    column = identifier(name)
    if satisfies(columns[name], wanted) and wanted in (Type.INTEGER, Type.DATE):
        return column
    value = cast(column, columns[name], wanted)
    if wanted in (Type.DECIMAL, Type.FLOAT) and family_of(columns[name]) is Family.NUMERIC:
        # Unrounded, but without what no decimal can hold, such as not-a-number.
        return _if_countable(column) if can_fail(columns[name], wanted) else column
    if name.endswith("_flag"):
        # A flag such as 'Y' is an invalid value, not a missing one.
        return f"case when {column} is not null then coalesce({value}, -1) end"
    return value


def _if_countable(number: str) -> str:
    return f"case when {number} between -1e21 and 1e21 then {number} end"


def checked_values(contract: Table, columns: Mapping[str, str]) -> dict[str, str]:
    return {name: checked_value(contract, columns, name) for name in contract.types}


def checked_columns(contract: Table, columns: Mapping[str, str]) -> str:
    return select_list(checked_values(contract, columns))
