"""A SQL warehouse as a destination."""

import re
from collections.abc import Collection, Iterable
from decimal import Decimal
from typing import Any

from duckdb import DuckDBPyConnection

from sayan.errors import TargetError
from sayan.pushing.copies import Copy, Totals, digest_of
from sayan.pushing.destination import Destination, Maker, Staged, Switch
from sayan.pushing.ledger import Ledger, Name, require_known_format
from sayan.pushing.warehouse.dialects import Transactions
from sayan.pushing.warehouse.loading import Loader
from sayan.pushing.warehouse.records import LEDGER_COLUMNS, MARKER_COLUMNS, Records, parse_ledger
from sayan.pushing.warehouse.spelling import Spelling
from sayan.pushing.warehouse.switching import Arrival, Shape, script_for

_STAGED = re.compile(r"staged_[0-9a-f]{16}_\d+", re.IGNORECASE)


class Warehouse(Destination):
    def __init__(
        self, label: str, spelling: Spelling, schema: str, sql: Any, loader: Loader
    ) -> None:
        """`sql` is dlt's SQL client, connected."""
        super().__init__(label)
        self._spelling, self._dialect = spelling, spelling.dialect
        self._schema = schema
        self._sql, self._loader = sql, loader
        self._records = Records(spelling, schema, self.push_id)
        self._staged: dict[Name, Name] = {}
        self._known_shapes: dict[str, dict[str, dict[str, str]]] = {}

    def read_ledger(self) -> Ledger:
        records = self._records
        comments = self._comments([records.marker, records.ledger])
        for name, comment in comments.items():
            if self._dialect.has_comments and Maker.from_comment(comment) is not Maker.PUSH:
                raise TargetError(
                    f"{self.label} already has {name}, which Sayan did not make, and needs that"
                    " name for its record of pushes. Rename it."
                )
        if records.marker in comments:
            for (version,) in self._rows(records.select(records.marker, "format_version")):
                require_known_format(version, self.label)
        if records.ledger not in comments:
            return {}
        return parse_ledger(self._rows(records.select(records.ledger, *LEDGER_COLUMNS)))

    def makers(self, names: Collection[Name]) -> dict[Name, Maker]:
        comments = self._comments(names)
        if self._dialect.has_comments:
            return {name: Maker.from_comment(comment) for name, comment in comments.items()}
        ledger = self.read_ledger()
        return {name: Maker.PUSH if name in ledger else Maker.OTHER for name in comments}

    def claim(self) -> None:
        records = self._records
        self._make_schemas([self._schema])
        # Listed first, since what is staged after the claim may be a later push's.
        left_behind = self._staging_tables()
        needed = {records.marker: MARKER_COLUMNS, records.ledger: LEDGER_COLUMNS}
        existing = self._comments(needed)
        for name, columns in needed.items():
            if name not in existing:
                self._run_ddl(self._spelling.create(name, columns))
        self._run([records.claim() if self._claimants() else records.first_marker()])
        self._drop_staging(left_behind)

    def holds_claim(self) -> bool:
        return self._claimants() == {self.push_id}

    def seal_of(self, copy: Copy) -> str | None:
        shape = self._shape(copy.name)
        if not shape or shape.keys() != {*map(self._spelling.stored, copy.columns)}:
            return None
        return self._measure(copy, copy.name, shape)[1]

    def stage(self, copy: Copy, db: DuckDBPyConnection) -> Staged:
        name = Name(self._schema, f"staged_{self.push_id}_{len(self._staged)}")
        self._staged[copy.name] = name
        columns = self._spelling.declared(copy.columns)
        self._run([self._spelling.of_table(self._dialect.create_staged, name, columns=columns)])
        if copy.totals.rows:
            self._loader.load(copy, name, db)
        totals, seal = self._measure(copy, name, self._staged_shape(name))
        return Staged(copy=copy, totals=totals, seal=seal)

    def switch(self, switch: Switch) -> None:
        records = self._records
        self.require_claim()
        self._make_schemas({staged.copy.name.schema for staged in switch.staged})
        self._known_shapes.clear()
        script = script_for(self._spelling, map(self._arrival, switch.staged), switch.dropped)
        meanwhile = switch.ledger_meanwhile
        finish = [*records.write_ledger(switch.ledger), records.mark(switch.ledger)]
        if script.is_atomic:
            self._run_fenced([*script.together, *finish], meanwhile)
            return
        self._run_fenced(records.write_ledger(meanwhile), meanwhile)
        for statement in script.before:
            self.require_claim()
            self._run([statement])
        self._run_fenced(script.together, meanwhile)
        self._run(script.after)
        self._run_fenced(finish, meanwhile)

    def clear_staging(self) -> None:
        # A new connection, since Ctrl-C can leave a transaction open which a drop would commit.
        self._sql.close_connection()
        self._sql.open_connection()
        mine = {name.table for name in self._staged.values()}
        self._drop_staging([name for name in self._staging_tables() if name.table in mine])

    def _run_fenced(self, statements: Iterable[str], meanwhile: Ledger) -> None:
        """In one transaction. Its first write locks the marker, so a later claim waits for it."""
        with self._sql.begin_transaction():
            self._run([*self._dialect.begin, self._records.mark(meanwhile)])
            self.require_claim()
            self._run(statements)

    def _arrival(self, staged: Staged) -> Arrival:
        copy, name = staged.copy, self._staged[staged.copy.name]
        return Arrival(
            name=copy.name,
            staged=name,
            columns=copy.columns,
            new=self._shape(name) or {},
            old=self._shape(copy.name),
        )

    def _measure(self, copy: Copy, name: Name, shape: Shape) -> tuple[Totals, str]:
        """The totals and the seal of a table that has the copy's columns."""
        spelling = self._spelling
        paid = f"sum({spelling.quoted(copy.paid_column)})" if copy.paid_column else "0"
        checksum = self._dialect.checksum.format(columns=spelling.listed(copy.columns))
        [(rows, amount, hashes)] = self._rows(
            f"select count(*) as row_count, {paid} as paid, {checksum} as hashes"
            f" from {spelling.table(name)}"
        )
        totals = Totals(int(rows), Decimal(amount or 0))
        return totals, digest_of([sorted(shape.items()), totals, hashes])

    def _staged_shape(self, name: Name) -> Shape:
        self._known_shapes.pop(name.schema, None)
        return self._shape(name) or {}

    def _shape(self, name: Name) -> Shape | None:
        if name.schema not in self._known_shapes:
            shapes = self._known_shapes[name.schema] = {}
            for table, column, *kind in self._catalog(self._dialect.columns, name.schema):
                shapes.setdefault(table, {})[column] = repr(kind)
        return self._known_shapes[name.schema].get(self._spelling.stored(name.table))

    def _comments(self, names: Collection[Name]) -> dict[Name, str | None]:
        """Of those that exist."""
        fold = str if self._spelling.capabilities.has_case_sensitive_identifiers else str.lower
        found = {
            (schema, fold(table)): comment
            for schema in {name.schema for name in names}
            for table, comment in self._catalog(self._dialect.relations, schema)
        }
        keys = {name: (name.schema, fold(self._spelling.stored(name.table))) for name in names}
        return {name: found[key] for name, key in keys.items() if key in found}

    def _staging_tables(self) -> list[Name]:
        listed = self._catalog(self._dialect.relations, self._schema)
        return [Name(self._schema, name.lower()) for name, _ in listed if _STAGED.fullmatch(name)]

    def _drop_staging(self, names: Collection[Name]) -> None:
        self._run(f"drop table if exists {self._spelling.table(name)}" for name in names)
        if names and self.holds_claim():
            clear = self._dialect.clear_uploads
            self._run(self._spelling.of_schema(each, self._schema) for each in clear)

    def _claimants(self) -> set[str]:
        return {row[0] for row in self._rows(self._records.select(self._records.marker, "push_id"))}

    def _catalog(self, template: str, schema: str) -> list[Any]:
        with self._sql.with_alternative_dataset_name(schema):
            exists = self._sql.has_dataset()
        return self._rows(self._spelling.of_schema(template, schema)) if exists else []

    def _make_schemas(self, schemas: Iterable[str]) -> None:
        for schema in schemas:
            with self._sql.with_alternative_dataset_name(schema):
                if not self._sql.has_dataset():
                    self._sql.create_dataset()

    def _run_ddl(self, statements: Iterable[str]) -> None:
        """Together where that can be done, so that a kill leaves no table without its mark."""
        if self._dialect.transactions is Transactions.EVERYTHING:
            with self._sql.begin_transaction():
                self._run(statements)
        else:
            self._run(statements)

    def _rows(self, query: str) -> list[Any]:
        return [tuple(row) for row in self._sql.execute_sql(query) or ()]

    def _run(self, statements: Iterable[str]) -> None:
        for statement in statements:
            self._sql.execute_sql(statement)
