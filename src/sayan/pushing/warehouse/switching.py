"""The statements that put staged rows in readers' tables.

A table's rows are replaced in place wherever that can be done, since dropping or renaming it would
lose the grants, views and indexes that users have put on it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from sayan.pushing.ledger import Name
from sayan.pushing.warehouse.dialects import Transactions
from sayan.pushing.warehouse.spelling import Spelling

Shape = Mapping[str, str]
"""A table's columns, with names and types as the warehouse's catalog gives them."""


@dataclass(frozen=True)
class Arrival:
    name: Name
    staged: Name
    columns: Mapping[str, str]
    """As its copy has them."""
    new: Shape
    old: Shape | None
    """None if there is no such table yet."""


@dataclass(frozen=True)
class Script:
    before: list[str] = field(default_factory=list)
    """Each takes effect by itself."""
    together: list[str] = field(default_factory=list)
    """One transaction."""
    after: list[str] = field(default_factory=list)

    @property
    def is_atomic(self) -> bool:
        return not (self.before or self.after)


def script_for(spelling: Spelling, arrivals: Iterable[Arrival], dropped: Iterable[Name]) -> Script:
    dialect, script = spelling.dialect, Script()
    holds_ddl = dialect.transactions is Transactions.EVERYTHING
    first = script.together if holds_ddl else script.before
    last = script.together if holds_ddl else script.after
    # Changing a table's columns locks its readers out until the commit, so those come last.
    for arrival in sorted(arrivals, key=lambda each: each.old not in (None, each.new)):
        table, listed = spelling.table(arrival.name), spelling.listed(arrival.columns)
        query = f"select {listed} from {spelling.table(arrival.staged)}"
        if template := _single_statement(spelling, arrival):
            columns = spelling.declared(arrival.columns)
            first.append(spelling.of_table(template, arrival.name, columns=columns, query=query))
            continue
        if arrival.old is None:
            first += spelling.create(arrival.name, arrival.columns)
        else:
            first += _added_columns(spelling, arrival, arrival.old)
            # BigQuery takes no delete without a condition.
            script.together.append(f"delete from {table} where 1 = 1")
        script.together.append(f"insert into {table} ({listed}) {query}")
        gone = [column for column in arrival.old or () if column not in arrival.new]
        last += [_drop_column(spelling, arrival.name, column) for column in gone]
    last += [f"drop table {spelling.table(name)}" for name in dropped]
    return script


def _single_statement(spelling: Spelling, arrival: Arrival) -> str | None:
    dialect = spelling.dialect
    if arrival.old is None:
        return dialect.create_from
    if arrival.old != arrival.new or dialect.transactions is Transactions.NOTHING:
        return dialect.replace
    return None


def _added_columns(spelling: Spelling, arrival: Arrival, old: Shape) -> list[str]:
    """A column whose type has changed is made anew."""
    statements = []
    for column, kind in arrival.columns.items():
        stored = spelling.stored(column)
        if old.get(stored) == arrival.new[stored]:
            continue
        if stored in old:
            statements.append(_drop_column(spelling, arrival.name, stored))
        declared = spelling.declared({column: kind})
        add = spelling.dialect.add_column
        statements.append(spelling.of_table(add, arrival.name, column=declared))
    return statements


def _drop_column(spelling: Spelling, name: Name, stored: str) -> str:
    column = spelling.capabilities.escape_identifier(stored)
    return f"alter table {spelling.table(name)} drop column {column}"
