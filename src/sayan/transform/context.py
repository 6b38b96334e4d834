"""All that the queries of a run depend on, besides the input rows and the run date."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from sayan.contract import Domain
from sayan.contract.extensions import Extension
from sayan.sql.quoting import identifier
from sayan.terminology.code_set import Terminology
from sayan.transform.variables import MartVariables


@dataclass(frozen=True)
class Context:
    domains: frozenset[Domain]
    terminology: Terminology
    extensions: Mapping[str, tuple[Extension, ...]]
    thresholds: Mapping[str, Decimal]
    attribution_as_of: date | None = None
    marts: frozenset[str] = frozenset()
    """The names of those that were asked for."""
    variables: MartVariables = field(default_factory=lambda: MartVariables.model_validate({}))

    def carried(self, table: str, alias: str) -> dict[str, str]:
        """A table's extension columns, as quoted names with the SQL that reads them."""
        names = (identifier(extension.name) for extension in self.extensions.get(table, ()))
        return {name: f"{alias}.{name}" for name in names}
