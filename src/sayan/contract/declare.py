"""Shorthand for declaring columns, and for reusing an input table's columns in Core."""

from dataclasses import replace
from functools import partial

from sayan.contract.table import Column, Table, Type


def _column(type_: Type, name: str, description: str) -> Column:
    return Column(name, type_, description)


string = partial(_column, Type.STRING)
integer = partial(_column, Type.INTEGER)
decimal = partial(_column, Type.DECIMAL)
floating = partial(_column, Type.FLOAT)
boolean = partial(_column, Type.BOOLEAN)
date = partial(_column, Type.DATE)
timestamp = partial(_column, Type.TIMESTAMP)


def numbered(count: int, column: Column) -> tuple[Column, ...]:
    """`<name>_1` to `<name>_<count>`, sharing one description."""
    return tuple(replace(column, name=f"{column.name}_{n}") for n in range(1, count + 1))


def described(column: Column, description: str) -> Column:
    """The same column where it means something narrower."""
    return replace(column, description=description)


def clinical_only(*columns: Column) -> tuple[Column, ...]:
    return _null_on("claims", columns)


def claims_only(*columns: Column) -> tuple[Column, ...]:
    return _null_on("clinical", columns)


def _null_on(rows: str, columns: tuple[Column, ...]) -> tuple[Column, ...]:
    return tuple(
        described(column, f"{column.description.removesuffix('.')}; null on {rows} rows.")
        for column in columns
    )


class Carried:
    """The columns of an input table as Core holds them: floats have become decimals."""

    def __init__(self, table: Table) -> None:
        self._columns = {
            column.name: replace(column, type=Type.DECIMAL) if column.type is Type.FLOAT else column
            for column in table.columns
        }

    def __getitem__(self, name: str) -> Column:
        return self._columns[name]

    def pick(self, *names: str) -> tuple[Column, ...]:
        return tuple(self[name] for name in names)

    def span(self, first: str, last: str) -> tuple[Column, ...]:
        """The columns from `first` through `last`, in the input's order."""
        names = list(self._columns)
        return self.pick(*names[names.index(first) : names.index(last) + 1])

    def changed(self, name: str, description: str) -> Column:
        """A column whose value Core does not simply copy."""
        return described(self[name], description)
