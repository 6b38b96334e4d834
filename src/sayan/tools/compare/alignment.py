"""Gives both sides the same names and types, as views `here_<table>` and `other_<table>`."""

from collections.abc import Mapping
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from sayan.contract import CORE_TABLES, Type
from sayan.engines.local import describe
from sayan.sql.quoting import identifier
from sayan.tools.compare import rules
from sayan.tools.compare.sides import Side

SIDES = ("here", "other")

Columns = dict[str, str]
"""Lower-cased names, with their types."""


@dataclass(frozen=True)
class Layout:
    """Which columns of one table the sides have. If only one has the table, all count as shared."""

    shared: list[str]
    only_here: list[str]
    only_other: list[str]


def columns_of(db: DuckDBPyConnection, side: Side) -> dict[str, Columns]:
    return {
        table: {name.lower(): kind for name, kind in describe(db, f"from {source}").items()}
        for table, source in side.tables.items()
    }


def is_0_18(columns: Mapping[str, Columns]) -> bool:
    return any(_renamed(table, found) for table, found in columns.items())


def _renamed(table: str, columns: Columns) -> dict[str, str]:
    names = rules.COLUMNS_OF_0_18.get(table, {})
    return {old: new for new, old in names.items() if old in columns and new not in columns}


def align(
    db: DuckDBPyConnection,
    table: str,
    sides: tuple[Side, Side],
    columns: tuple[Columns, Columns],
    *,
    against_0_18: bool,
) -> Layout:
    """Make views of a table's two sides with the same columns and types.

    Each view has all the contract's columns, so that a rule can name any of them.
    """
    renamed = _renamed(table, columns[1])
    here = {name: (identifier(name), kind) for name, kind in columns[0].items()}
    other = {renamed.get(name, name): (identifier(name), kind) for name, kind in columns[1].items()}
    if other and against_0_18:
        other |= {n: (sql, "VARCHAR") for n, sql in rules.DERIVED_FROM_0_18.get(table, {}).items()}

    contract = CORE_TABLES[table].types
    types = {name: _comparable(kind) for name, kind in contract.items()}
    for name in sorted(here.keys() & other.keys() - contract.keys()):
        types[name] = _common_type(here[name][1], other[name][1])
    for name, side, found in zip(SIDES, sides, (here, other), strict=True):
        values = ", ".join(
            f"{_cast(*found.get(column, ('null', '')), kind)} as {identifier(column)}"
            for column, kind in types.items()
        )
        source = side.tables.get(table, "(select 1 where false)")
        db.execute(f"create temp view {name}_{table} as select {values} from {source}")

    if not (here and other):
        return Layout(list(contract), [], [])
    return Layout(
        [name for name in types if name in here and name in other],
        [name for name in here if name not in other],
        [name for name in other if name not in here],
    )


def _comparable(kind: Type) -> str:
    """The SQL type in which the two sides' values are compared.

    Whole numbers too are read as decimals, since a cast to integer would round.
    """
    return Type.DECIMAL.sql if kind is Type.INTEGER else kind.sql


def _common_type(first: str, second: str) -> str:
    """For an extension column, which one engine may have typed and another not."""
    if first == second:
        return first
    if _is_number(first) and _is_number(second):
        return "decimal(38,9)"
    if all(kind.startswith(("DATE", "TIMESTAMP")) for kind in (first, second)):
        return "timestamp"
    return "varchar"


def _is_number(kind: str) -> bool:
    return kind.endswith(("INT", "INTEGER", "FLOAT", "DOUBLE")) or kind.startswith("DECIMAL")


def _cast(value: str, kind: str, wanted: str) -> str:
    # Cast directly, a four-byte 1234.56 would be 1234.560059.
    return f"cast({f'cast({value} as varchar)' if kind == 'FLOAT' else value} as {wanted})"
