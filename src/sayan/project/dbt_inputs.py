"""Loads the Input Layer tables that dbt has built."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sayan.contract import INPUT_TABLES
from sayan.engines import Engine
from sayan.errors import ModelError, QueryError
from sayan.inputs.layer import Destination
from sayan.inputs.older_contract import Upgraded, upgrade
from sayan.inputs.store import InputTable
from sayan.project.dbt_folder import DbtFolder
from sayan.sql.model import UserQuery
from sayan.sql.quoting import identifier


class DbtInputs:
    def __init__(self, dbt: DbtFolder | None, engine: Engine) -> None:
        self.suppliers = dbt.suppliers if dbt else {}
        self.engine = engine
        self.notices: list[str] = []

    def load(self, into: Destination, also: Sequence[Path]) -> InputTable:
        name = into.contract.name
        try:
            upgraded = self._upgraded(name)
            loaded = into.load_query(upgraded.query, self.suppliers[name].file, also)
        except QueryError as error:
            raise ModelError(f"{self.suppliers[name].file}: {error}") from None
        self.notices += upgraded.notices
        return replace(loaded, filled=upgraded.filled + loaded.filled)

    def columns(self, name: str) -> dict[str, str]:
        return self.engine.columns(UserQuery(f"select * from {self._relation(name)}"))

    def drop_copies(self) -> None:
        for supplier in self.suppliers.values():
            if supplier.copy:
                self.engine.drop(supplier.copy)

    def _upgraded(self, name: str) -> Upgraded:
        needs_members = name == "provider_attribution" and "eligibility" in self.suppliers
        eligibility = self._upgraded("eligibility").query if needs_members else None
        return upgrade(self.engine, INPUT_TABLES[name], self._relation(name), eligibility)

    def _relation(self, name: str) -> str:
        supplier = self.suppliers[name]
        schema, relation = supplier.schema, supplier.relation
        if supplier.copy:
            schema, relation = self.engine.real_name(supplier.copy)
        if (schema.lower(), relation.lower()) not in self.engine.relations():
            raise ModelError(
                f"{supplier.file} has not been built in {self.engine.label}. Run `sayan build"
                " --select +tag:input_layer` first, or leave --select out."
            )
        return f"{identifier(schema)}.{identifier(relation)}"
