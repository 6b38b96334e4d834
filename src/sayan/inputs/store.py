"""Where the rows of each load lie.

A load stores each input table once. A source whose rows are those of the load before is not
stored again: the load borrows it from the table in which it already lies.
"""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from sayan.contract import Table
from sayan.engines import Engine
from sayan.inputs.files import FILE_COLUMN
from sayan.sql.expressions import among, fingerprint, union_all
from sayan.sql.model import ROW
from sayan.sql.quoting import identifier
from sayan.sql.records import RecordTable

# Far above any row number, so that rows of different stored tables never share one.
_ROWS_PER_TABLE = 2**48
# Each lender lengthens every query on the input.
_MOST_LENDERS = 8


@dataclass(frozen=True)
class InputTable:
    contract: Table
    rows: str
    """A query for the stored rows: `columns`, `FILE_COLUMN` and `ROW`."""
    columns: dict[str, str]
    """Names and types, as supplied."""
    origin: str = "the input"
    """Where the rows came from, for messages."""
    filled: tuple[str, ...] = ()
    """Contract columns that were absent, and stand as nulls."""
    from_files: bool = False

    @property
    def name(self) -> str:
        return self.contract.name

    @property
    def label(self) -> str:
        """Without folders, since it may end up in a report that is sent out."""
        return f"{self.name} ({Path(self.origin).name})"

    @property
    def missing(self) -> list[str]:
        return [name for name in self.contract.types if name not in self.columns]


@dataclass(frozen=True)
class Loan:
    run_id: int
    input_table_name: str
    data_source: str | None
    lender: int
    """The run that stored the rows."""


LOANS = RecordTable("sayan_store.loan", "a source's rows that a load did not store again", Loan)


def stored_name(table: str, load: int) -> str:
    return f"sayan_store.input__{table}__{load}"


def row_apart(place: int) -> str:
    """`ROW`, for one of several stored tables that are read together."""
    return f"{ROW} + {place * _ROWS_PER_TABLE} as {ROW}" if place else ROW


def own_rows(engine: Engine, contract: Table, load: int) -> InputTable:
    """What a load stored itself."""
    rows = engine.numbered(stored_name(contract.name, load))
    columns = engine.columns(rows)
    del columns[ROW], columns[FILE_COLUMN]
    return InputTable(contract, rows, columns)


def stored_input(engine: Engine, contract: Table, load: int) -> InputTable:
    """What a load was supplied with."""
    own = own_rows(engine, contract, load)
    lent: dict[int, list[str | None]] = {}
    for loan in loans_of(engine, contract, load):
        lent.setdefault(loan.lender, []).append(loan.data_source)
    if not lent:
        return own
    selects = [f"select * from ({own.rows}) as own"]
    for place, (lender, sources) in enumerate(sorted(lent.items()), 1):
        selects.append(f"""
            select {_listed(own.columns)}, {row_apart(place)}
            from ({engine.numbered(stored_name(contract.name, lender))}) as lent
            where {among("data_source", sources)}""")
    return InputTable(contract, union_all(selects), own.columns)


def borrow(engine: Engine, incoming: str, contract: Table, load: int, earlier: int) -> str | None:
    """Borrow the sources that `earlier` has as the relation `incoming` has them.

    Gives the condition for the rows that are left to store, or None if that is all of them.
    """
    before = stored_input(engine, contract, earlier)
    columns = engine.columns(f"select * from {incoming}")
    del columns[FILE_COLUMN]
    if [*columns.items()] != [*before.columns.items()] or columns.get("data_source") != "VARCHAR":
        return None
    old, new = (_contents(engine, rows, columns) for rows in (f"({before.rows})", incoming))
    lenders = {loan.data_source: loan.lender for loan in loans_of(engine, contract, earlier)}
    loans = [
        Loan(load, contract.name, source, lenders.get(source, earlier))
        for source, content in new.items()
        if old.get(source) == content
    ]
    if not 0 < len({loan.lender for loan in loans}) <= _MOST_LENDERS:
        return None
    engine.append(LOANS.model(loans))
    return among("data_source", new.keys() - {loan.data_source for loan in loans})


def loans_of(engine: Engine, contract: Table, load: int) -> list[Loan]:
    return engine.read(LOANS, f"run_id = {load} and input_table_name = '{contract.name}'")


def has_row(engine: Engine, query: str, condition: str) -> bool:
    return bool(engine.rows(f"select 1 from ({query}) as supplied where {condition} limit 1"))


def _listed(columns: Collection[str]) -> str:
    return ", ".join([*map(identifier, columns), FILE_COLUMN])


def _contents(engine: Engine, rows: str, columns: Collection[str]) -> dict[str | None, object]:
    found = engine.rows(f"""
        select data_source, count(*), sum(cast({fingerprint(_listed(columns))} as decimal(38,0)))
        from {rows} as supplied group by data_source""")
    return {source: content for source, *content in found}
