"""An input table whose rows are stored, and its views in the Input Layer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from sayan.contract import Table
from sayan.engines import Engine
from sayan.engines.base import Numbered
from sayan.sql.model import Model, view
from sayan.sql.quoting import identifier
from sayan.transform.quality.checked import checked_value

OWN_PREFIX = "_sayan_"
"""Starts the names of the columns that Sayan adds to stored input."""


@dataclass(frozen=True)
class InputTable:
    contract: Table
    stored: Numbered
    columns: dict[str, str]
    """Names and types, as supplied."""
    origin: str | None = None
    """Where the rows came from, for messages."""
    filled: tuple[str, ...] = ()
    """Contract columns that were absent, and stand as nulls."""

    @property
    def name(self) -> str:
        return self.contract.name

    @property
    def rows(self) -> str:
        """A query for the stored rows: `columns`, `FILE_COLUMN` and `ROW`."""
        return self.stored.rows

    @property
    def label(self) -> str:
        """Without folders, since it may end up in a report that is sent out."""
        return f"{self.name} ({Path(self.origin).name})" if self.origin else self.name

    @property
    def missing(self) -> list[str]:
        return [name for name in self.contract.types if name not in self.columns]

    @property
    def source(self) -> str:
        """SQL for a row's `data_source`, which is null if that column is absent or not text."""
        return checked_value(self.contract, self.columns, "data_source")

    def impersonal(self) -> Self:
        """Without the input's own words, any of which may name a patient.

        Those are the names of its files and columns, and the fields or values that a type lists.
        """
        columns = {
            name: listing[0] if (listing := re.match(r"ENUM|STRUCT|UNION|MAP", kind)) else kind
            for name, kind in self.columns.items()
            if name in self.contract.types
        }
        return replace(self, columns=columns, origin=None)


def stored_table(engine: Engine, contract: Table, relation: str) -> InputTable:
    stored = engine.numbered(relation)
    described = engine.columns(stored.rows)
    columns = {name: kind for name, kind in described.items() if not name.startswith(OWN_PREFIX)}
    return InputTable(contract, stored, columns)


def has_row(engine: Engine, query: str, condition: str) -> bool:
    return bool(engine.rows(f"select 1 from ({query}) as supplied where {condition} limit 1"))


def input_layer_views(engine: Engine, table: InputTable) -> Iterator[Model]:
    wrapper = f"input_layer.input_layer__{table.name}"
    columns = ", ".join(map(identifier, table.columns))
    query = f"select {columns} from {table.stored.relation} as supplied"
    yield view(wrapper, table.contract.grain, query)
    found = engine.find(f"input_layer.{table.name}")
    if not found or found.ours:
        yield view(f"input_layer.{table.name}", table.contract.grain, f"select * from {wrapper}")
