"""What a table of the contract is made of."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property


class Domain(StrEnum):
    """A group of inputs that one variable, `<domain>_enabled`, turns on."""

    CLAIMS = "claims"
    CLINICAL = "clinical"
    PROVIDER_ATTRIBUTION = "provider_attribution"


class Type(StrEnum):
    STRING = "string"
    INTEGER = "integer"
    DECIMAL = "decimal"
    FLOAT = "float"
    BOOLEAN = "boolean"
    DATE = "date"
    TIMESTAMP = "timestamp"

    @property
    def sql(self) -> str:
        """The type that Sayan stores. Floats become decimals, so that amounts add up exactly."""
        return _SQL_TYPES.get(self, self.value)


_SQL_TYPES = {Type.STRING: "varchar", Type.DECIMAL: "decimal(28,6)", Type.FLOAT: "decimal(28,6)"}


@dataclass(frozen=True)
class Column:
    name: str
    type: Type
    description: str


@dataclass(frozen=True)
class Table:
    name: str
    grain: str
    """What one row is."""
    domains: tuple[Domain, ...]
    """The domain of an input table; the domains that feed a Core table."""
    key: tuple[str, ...]
    columns: tuple[Column, ...]

    @cached_property
    def types(self) -> dict[str, Type]:
        """Column names, in order, with their types."""
        return {column.name: column.type for column in self.columns}
