"""Names, types and values in a warehouse's words, from what dlt declares of it."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dlt.common.data_writers.escape import escape_snowflake_literal
from dlt.common.destination import DestinationCapabilitiesContext

from sayan.errors import ConfigError
from sayan.pushing.ledger import MARK, Name
from sayan.pushing.warehouse.dialects import Dialect

_HINTS: dict[str, dict[str, Any]] = {
    "VARCHAR": {"data_type": "text"},
    "BOOLEAN": {"data_type": "bool"},
    "SMALLINT": {"data_type": "bigint", "precision": 16},
    "INTEGER": {"data_type": "bigint", "precision": 32},
    "BIGINT": {"data_type": "bigint"},
    "DOUBLE": {"data_type": "double"},
    "DATE": {"data_type": "date"},
    "BLOB": {"data_type": "binary"},
    "TIMESTAMP": {"data_type": "timestamp", "timezone": False},
    "TIMESTAMP WITH TIME ZONE": {"data_type": "timestamp", "timezone": True},
}
_BIGQUERY_WHOLE_DIGITS = 29
"""What its NUMERIC holds before the point. dlt picks that type for more, which it refuses."""


def dlt_column(name: str, kind: str) -> Any:
    """From one of the types that a copy has."""
    if kind.startswith("DECIMAL"):
        precision, scale = map(int, re.findall(r"\d+", kind))
        return {"name": name, "data_type": "decimal", "precision": precision, "scale": scale}
    return {"name": name, **_HINTS[kind]}


@dataclass(frozen=True)
class Spelling:
    dialect: Dialect
    capabilities: DestinationCapabilitiesContext

    def stored(self, name: str) -> str:
        """As the warehouse's catalog has it."""
        limit = self.capabilities.max_column_identifier_length
        if len(name.encode()) > limit and not self.dialect.cuts_long_names:
            raise ConfigError(f"The name {name} is too long there. Keep it to {limit} bytes.")
        return self.capabilities.casefold_identifier(name).encode()[:limit].decode(errors="ignore")

    def quoted(self, name: str) -> str:
        return self.capabilities.escape_identifier(self.stored(name))

    def table(self, name: Name) -> str:
        return f"{self.quoted(name.schema)}.{self.quoted(name.table)}"

    def literal(self, value: str | int | None) -> str:
        # Snowflake's is the only one that dlt has but does not declare.
        declared: Any = self.capabilities.escape_literal
        return str((declared or escape_snowflake_literal)(value))

    def type(self, kind: str) -> str:
        column = dlt_column("value", kind)
        table: Any = {"name": "table"}
        spelt = self.capabilities.get_type_mapper().to_destination_type(column, table)
        is_bigquery_numeric = self.dialect.dlt_name == "bigquery" and spelt.startswith("NUMERIC")
        if is_bigquery_numeric and column["precision"] - column["scale"] > _BIGQUERY_WHOLE_DIGITS:
            return f"BIG{spelt}"
        return spelt

    def listed(self, columns: Mapping[str, str]) -> str:
        return ", ".join(map(self.quoted, columns))

    def declared(self, columns: Mapping[str, str]) -> str:
        for name, times in Counter(map(self.stored, columns)).items():
            if times > 1:
                raise ConfigError(f"Two columns' names would both be cut to {name}. Shorten one.")
        return ", ".join(f"{self.quoted(name)} {self.type(kind)}" for name, kind in columns.items())

    def of_schema(self, template: str, schema: str) -> str:
        return template.format(
            schema=self.literal(self.stored(schema)), quoted_schema=self.quoted(schema)
        )

    def of_table(self, template: str, name: Name, **more: str) -> str:
        return template.format(
            table=self.table(name),
            schema=self.literal(self.stored(name.schema)),
            name=self.literal(self.stored(name.table)),
            mark=self.literal(MARK),
            **more,
        )

    def create(self, name: Name, columns: Mapping[str, str]) -> list[str]:
        declared = self.declared(columns)
        return [self.of_table(each, name, columns=declared) for each in self.dialect.create]
