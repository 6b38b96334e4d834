"""Stores the rows of one input table's feeds as a batch, with the columns as supplied."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import partial
from pathlib import Path

from sayan.contract import Table, Type
from sayan.engines import Engine
from sayan.engines.base import UNTYPED
from sayan.errors import InputError, QueryError
from sayan.inputs.deliveries.combining import Combiner, SetAsideByFile
from sayan.inputs.deliveries.rule import SetAside
from sayan.inputs.feed import Feed, Query
from sayan.inputs.files import FILE_COLUMN, FILE_NUMBER, FileRelation, read_files
from sayan.inputs.table import OWN_PREFIX, has_row, stored_table
from sayan.inputs.totals import refuse_huge_totals
from sayan.sql.model import UserQuery
from sayan.sql.quoting import identifier, literal
from sayan.sql.widening import Side, common_type_or_text, widened
from sayan.transform.normalize.casting import cast

_NO_FILE = f"cast(null as integer) as {FILE_NUMBER}"


@dataclass(frozen=True)
class Arrival:
    """What one feed gave one source, before any of it was set aside."""

    data_source: str | None
    row_count: int
    paid_amount: Decimal
    set_aside: tuple[SetAside, ...] = ()


@dataclass(frozen=True)
class Destination:
    """The methods that store give the contract columns that they filled with nulls."""

    engine: Engine
    contract: Table
    batch: str
    fill_missing: bool
    run_date: date
    combiner: Combiner | None = None
    """If there is one, the rows wait in a table of their own until `combine` stores the batch."""

    @property
    def _as_read(self) -> str:
        return f"work.delivered__{self.contract.name}" if self.combiner else self.batch

    def read_files(self, files: Sequence[Path]) -> FileRelation:
        return read_files(
            files,
            self.contract,
            self.engine.scratch,
            fill_missing=self.fill_missing,
            run_date=self.run_date,
            numbered=True,
            db=self.engine.files,
        )

    def store_files(self, relation: FileRelation, layout: Mapping[str, str]) -> tuple[str, ...]:
        """`layout` has the table's columns, of which these files may lack some."""
        rows = relation.query
        if absent := {name: kind for name, kind in layout.items() if name not in relation.columns}:
            nulls = (f"cast(null as {kind}) as {identifier(n)}" for n, kind in absent.items())
            rows = f"select *, {', '.join(nulls)} from ({rows})"
        columns, filled = self._columns(layout)
        query = f"select {columns}, {FILE_COLUMN}, {FILE_NUMBER} from ({rows})"
        try:
            self.engine.load(self._as_read, query)
        except QueryError as error:
            raise relation.explain_failure(str(error)) from None
        return filled

    def store_query(self, feed: Feed, query: Query, also: FileRelation | None) -> tuple[str, ...]:
        """Store a query's rows, and those of any files that feed the same table."""
        try:
            supplied = self.engine.columns(UserQuery(query.sql))
            if reserved := [name for name in supplied if name.lower().startswith(OWN_PREFIX)]:
                raise InputError(
                    f"{feed.origin}: names such as {reserved[0]} are Sayan's own. Rename it."
                )
            columns, filled = self._columns(supplied)
            rows = (
                f"select {columns}, {literal(feed.stored_as)} as {FILE_COLUMN}, {_NO_FILE}"
                f" from ({query.sql}\n) as supplied"
            )
            whole = self._with_files(rows, also) if also else rows
            self.engine.load(self._as_read, UserQuery(whole))
        except QueryError as error:
            raise feed.failure(error) from None
        return filled

    def store_nothing(self) -> None:
        """An enabled table that was not supplied counts as empty."""
        columns, _ = self._columns(dict.fromkeys(self.contract.types, UNTYPED))
        query = f"select {columns}, cast(null as varchar) as {FILE_COLUMN}, {_NO_FILE} where false"
        self.engine.load(self._as_read, query)

    def arrivals(self) -> dict[int | None, list[Arrival]]:
        """What was read, by the number of its file. A query's rows have none."""
        table = stored_table(self.engine, self.contract, self._as_read)
        refuse_huge_totals(self.engine, table)
        paid = "0"
        if "paid_amount" in table.columns.keys() & self.contract.types.keys():
            paid = cast("paid_amount", table.columns["paid_amount"], Type.DECIMAL)
        found: dict[int | None, list[Arrival]] = {}
        for number, source, rows, amount in self.engine.rows(f"""
            select {FILE_NUMBER}, {table.source}, count(*), sum({paid})
            from ({table.rows}) as supplied group by 1, 2"""):
            found.setdefault(number, []).append(Arrival(source, rows, Decimal(amount or 0)))
        return found

    def combine(self, feeds: Mapping[int | None, Feed]) -> SetAsideByFile:
        """Leave in the batch only the rows that stand. `feeds` go by the number of their file."""
        if self.combiner is None:
            return {}
        table = stored_table(self.engine, self.contract, self._as_read)
        set_aside = self.combiner.combine(self.engine, table, feeds, self.batch)
        self.engine.drop(self._as_read)
        return set_aside

    def _with_files(self, rows: str, relation: FileRelation) -> str:
        """A contract column that the query lacks stays absent, for the checks to report."""
        lent = f"work.connected__{self.contract.name}"
        self.engine.lend(lent, relation.query)
        sides = [rows, f"select * from {self.engine.quoted(lent)}"]
        own, theirs = (self.engine.columns(UserQuery(side)) for side in sides)
        known = {*map(str.lower, own), *self.contract.types}
        types = own | {name: kind for name, kind in theirs.items() if name.lower() not in known}
        types |= self._common_types(rows, own, lent, theirs)

        def select(side: str, has: Mapping[str, str]) -> str:
            held = {name.lower(): kind for name, kind in has.items()}
            values = []
            for name, kind in types.items():
                value = f"cast(null as {kind})"
                if name.lower() in held:
                    value = widened(identifier(name), held[name.lower()], kind)
                values.append(f"{value} as {identifier(name)}")
            return f"select {', '.join(values)} from ({side}) as side"

        return f"{select(sides[0], own)} union all {select(sides[1], theirs)}"

    def _common_types(
        self, rows: str, own: Mapping[str, str], lent: str, theirs: Mapping[str, str]
    ) -> dict[str, str]:
        """For the columns that a user's query and the files type differently."""
        in_files = {name.lower(): kind for name, kind in theirs.items()}
        differing = [name for name, kind in own.items() if in_files.get(name.lower(), kind) != kind]
        if not differing:
            return {}
        copy = f"work.modelled__{self.contract.name}"
        listed = ", ".join(map(identifier, differing))
        self.engine.load(copy, UserQuery(f"select {listed} from ({rows}) as side"))

        def side(relation: str, name: str, kind: str) -> Side:
            query = f"select * from {relation}"
            return Side(identifier(name), kind, partial(has_row, self.engine, query))

        common = {
            name: common_type_or_text(
                [side(copy, name, own[name]), side(lent, name, in_files[name.lower()])]
            )
            for name in differing
        }
        self.engine.drop(copy)
        return common

    def _columns(self, supplied: Mapping[str, str]) -> tuple[str, tuple[str, ...]]:
        """A select list, and the contract columns that it fills with nulls.

        Contract columns are found in any case, and a bare null takes the contract's type. A key
        of nulls would make every row the same row, so a key column is never filled.
        """
        types = self.contract.types
        present = {*map(str.lower, supplied), *self.contract.key}
        filled = tuple(name for name in types if self.fill_missing and name not in present)
        columns = []
        for name, kind in {**supplied, **dict.fromkeys(filled, UNTYPED)}.items():
            final = name.lower() if name.lower() in types else name
            null = f"cast(null as {types.get(final, Type.STRING).sql})"
            columns.append(
                f"{null if kind == UNTYPED else identifier(name)} as {identifier(final)}"
            )
        return ", ".join(columns), filled
