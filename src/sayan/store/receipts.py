"""What the last load read, by which the next one recognises unchanged input.

Receipts only save work. Those of other code or other settings are ignored, not migrated.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from pydantic import TypeAdapter, ValidationError

from sayan.contract.shortfall import Shortfall
from sayan.contract.tally import Tally
from sayan.engines import Engine
from sayan.inputs.rereading import TableReceipt
from sayan.sql.model import Model
from sayan.sql.quoting import literal
from sayan.sql.records import RecordTable
from sayan.store.mappings import RawTrace


@dataclass(frozen=True)
class ConnectorReceipt:
    digest: str | None
    tables: list[str]
    side_tables: list[str]
    tallies: list[Tally]
    notices: list[str]
    shortfalls: list[Shortfall]


@dataclass(frozen=True)
class Receipts:
    tables: dict[str, TableReceipt] = field(default_factory=dict)
    connectors: dict[str, ConnectorReceipt] = field(default_factory=dict)
    mappings: dict[str, dict[str, RawTrace]] = field(default_factory=dict)
    """By the table that a model supplies, and then by raw source."""

    def sources_fed_by(self, raw_source: str, path: str | None = None) -> set[str | None]:
        """In any table. `path` narrows them to one file's, if that is known and can be followed."""
        traces = (own[raw_source] for own in self.mappings.values() if raw_source in own)
        return {source for each in traces for source in each.sources(path)}


@dataclass(frozen=True)
class _Stored:
    basis: str
    document: str


_RECEIPTS = RecordTable("sayan_store.receipt", "the last load", _Stored)


@cache
def _as_json() -> TypeAdapter[Receipts]:
    return TypeAdapter(Receipts)


def read_receipts(engine: Engine, basis: str) -> Receipts:
    found = engine.read(_RECEIPTS, f"basis = {literal(basis)}")
    return _as_json().validate_json(found[0].document) if found else Receipts()


def filled_columns(engine: Engine) -> dict[str, list[str]]:
    """Those of the last load, by table, whatever its settings were."""
    for stored in engine.read(_RECEIPTS):
        with suppress(ValidationError):
            tables = _as_json().validate_json(stored.document).tables
            return {name: list(table.filled) for name, table in tables.items() if table.filled}
    return {}


def receipts_table(receipts: Receipts, basis: str) -> Model:
    return _RECEIPTS.model([_Stored(basis, _as_json().dump_json(receipts).decode())])
