"""Loads each input table, and shows it in the Input Layer as it was supplied."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path

from sayan.contract import Table, Type
from sayan.engines import Engine
from sayan.engines.base import UNTYPED
from sayan.errors import InputError, QueryError
from sayan.inputs.files import FILE_COLUMN, read_files
from sayan.inputs.store import InputTable, borrow, has_row, stored_input, stored_name
from sayan.inputs.totals import refuse_huge_totals
from sayan.sql.model import Model, UserQuery, view
from sayan.sql.quoting import identifier, literal
from sayan.sql.widening import Side, common_type_or_text, widened


@dataclass(frozen=True)
class Destination:
    """Where one table of one load is stored."""

    engine: Engine
    contract: Table
    load: int
    fill_missing: bool
    run_date: date
    earlier: int | None = None
    """A load that is likely to have some of the same rows."""

    def load_files(self, files: Sequence[Path]) -> InputTable:
        scratch = self.engine.scratch
        relation = read_files(
            files, self.contract, scratch, fill_missing=self.fill_missing, run_date=self.run_date
        )
        columns, filled = self._columns(relation.columns)
        try:
            self._store(f"select {columns}, {FILE_COLUMN} from ({relation.query})")
        except QueryError as error:
            raise relation.explain_failure(str(error)) from None
        origin = str(files[0]) + (f" and {len(files) - 1} more" if files[1:] else "")
        return replace(self._stored(), origin=origin, filled=filled, from_files=True)

    def _store(self, file_query: str) -> None:
        engine, incoming = self.engine, f"work.incoming__{self.contract.name}"
        if self.earlier and engine.find(stored_name(self.contract.name, self.earlier)):
            engine.lend(incoming, file_query)
            if changed := borrow(engine, incoming, self.contract, self.load, self.earlier):
                file_query = f"select * from ({file_query}) where {changed}"
            engine.drop(incoming)
        engine.load(self._name, file_query)

    def load_query(self, query: str, origin: str, also: Sequence[Path] = ()) -> InputTable:
        """Load the rows of a user's query, and those of any files that feed the same table."""
        supplied = self.engine.columns(UserQuery(query))
        if reserved := [name for name in supplied if name.lower().startswith("_sayan_")]:
            raise InputError(f"{origin}: names such as {reserved[0]} are Sayan's own. Rename it.")
        columns, filled = self._columns(supplied)
        rows = f"select {columns}, {literal(origin)} as {FILE_COLUMN} from ({query}\n) as supplied"
        self.engine.load(self._name, UserQuery(self._with_files(rows, also) if also else rows))
        return replace(self._stored(), origin=origin, filled=filled, from_files=bool(also))

    def _with_files(self, rows: str, files: Sequence[Path]) -> str:
        """A contract column that the query lacks stays absent, for the checks to report."""
        lent = f"work.connected__{self.contract.name}"
        relation = read_files(files, self.contract, self.engine.scratch, run_date=self.run_date)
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

    def load_nothing(self) -> InputTable:
        """An enabled table that was not supplied counts as empty."""
        columns, _ = self._columns(dict.fromkeys(self.contract.types, UNTYPED))
        query = f"select {columns}, cast(null as varchar) as {FILE_COLUMN} where false"
        self.engine.load(self._name, query)
        return replace(self._stored(), origin="no file")

    @property
    def _name(self) -> str:
        return stored_name(self.contract.name, self.load)

    def _stored(self) -> InputTable:
        table = stored_input(self.engine, self.contract, self.load)
        refuse_huge_totals(self.engine, table)
        return table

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


def input_layer_views(engine: Engine, table: InputTable) -> Iterator[Model]:
    wrapper = f"input_layer.input_layer__{table.name}"
    columns = ", ".join(map(identifier, table.columns))
    yield view(wrapper, table.contract.grain, f"select {columns} from ({table.rows}) as supplied")
    found = engine.find(f"input_layer.{table.name}")
    if not found or found.ours:
        yield view(f"input_layer.{table.name}", table.contract.grain, f"select * from {wrapper}")
