"""The feed that is an Input Layer table which dbt has built."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from sayan.contract import INPUT_TABLES
from sayan.dbt.older_contract import Upgraded, upgrade
from sayan.engines import Engine
from sayan.errors import ModelError, QueryError, SayanError
from sayan.inputs.feed import Feed, Query
from sayan.sql.model import UserQuery
from sayan.sql.quoting import identifier


@dataclass(frozen=True)
class Supplier:
    """The model or seed that is named for an Input Layer table."""

    file: str
    schema: str
    relation: str
    copy: str | None = None
    """A table of Sayan's that has its rows, where only dbt's connection can read them."""


class DbtFeed(Feed):
    key = "dbt"

    def __init__(self, engine: Engine, suppliers: Mapping[str, Supplier], table: str) -> None:
        self._engine, self._suppliers, self._table = engine, suppliers, table
        self.origin = suppliers[table].file

    @cached_property
    def rows(self) -> Query:
        try:
            upgraded = self._upgraded(self._table)
        except QueryError as error:
            raise self.failure(error) from None
        return Query(upgraded.query, upgraded.filled, tuple(upgraded.notices))

    def columns(self, engine: Engine) -> dict[str, str]:
        return engine.columns(UserQuery(f"select * from {self._relation(self._table)}"))

    def failure(self, error: QueryError) -> SayanError:
        return ModelError(f"{self.origin}: {error}")

    def _upgraded(self, name: str) -> Upgraded:
        needs_members = name == "provider_attribution" and "eligibility" in self._suppliers
        eligibility = self._upgraded("eligibility").query if needs_members else None
        return upgrade(self._engine, INPUT_TABLES[name], self._relation(name), eligibility)

    def _relation(self, name: str) -> str:
        supplier = self._suppliers[name]
        schema, relation = supplier.schema, supplier.relation
        if supplier.copy:
            schema, relation = self._engine.real_name(supplier.copy)
        if (schema.lower(), relation.lower()) not in self._engine.relations():
            raise ModelError(
                f"{supplier.file} has not been built in {self._engine.label}. Run `sayan build"
                " --select +tag:input_layer` first, or leave --select out."
            )
        return f"{identifier(schema)}.{identifier(relation)}"
