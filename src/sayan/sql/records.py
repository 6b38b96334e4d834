"""Small tables whose rows are dataclasses: counts and decisions, never patients' records."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from functools import cached_property
from typing import Any, Generic, TypeVar, get_args

from sayan.sql.model import Model
from sayan.sql.quoting import identifier, typed_table

Record = TypeVar("Record")

_SQL_TYPES = {
    bool: "boolean",
    int: "bigint",
    Decimal: "decimal(28,6)",
    datetime: "timestamp",
    date: "date",
}


@dataclass(frozen=True)
class RecordTable(Generic[Record]):
    name: str
    grain: str
    kind: type[Record]

    @cached_property
    def _field_types(self) -> dict[str, Any]:
        """Without their `| None`."""
        kind: Any = self.kind
        return {field.name: (get_args(field.type) or (field.type,))[0] for field in fields(kind)}

    @property
    def types(self) -> dict[str, str]:
        return {name: _SQL_TYPES.get(kind, "varchar") for name, kind in self._field_types.items()}

    def model(self, records: Iterable[Record]) -> Model:
        types = self.types
        rows = ([getattr(record, name) for name in types] for record in records)
        columns = ", ".join(f"{name} {sql}" for name, sql in types.items())
        return Model(self.name, self.grain, typed_table(columns, rows))

    def select(self, where: str) -> str:
        return f"select {', '.join(map(identifier, self.types))} from {self.name} where {where}"

    def parse(self, row: Sequence[Any]) -> Record:
        """The record for a row of `select`."""
        kinds = self._field_types.values()
        return self.kind(
            *(
                kind(value) if issubclass(kind, Enum) and value is not None else value
                for kind, value in zip(kinds, row, strict=True)
            )
        )
