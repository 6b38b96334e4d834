"""DuckDB reads and writes files itself, and a loaded row's number is its `rowid`."""

from pathlib import Path

from sayan.engines import local
from sayan.engines.base import INPUT_ROW, Numbered, Place, Relation
from sayan.engines.duckdb.connection import DuckDBConnection
from sayan.engines.parts import Loader, Publisher
from sayan.sql.model import ROW
from sayan.sql.quoting import identifier

# A loaded column called rowid would hide DuckDB's own, so it is stored with this in front.
_USERS_ROWID = "_sayan_column_"


class DuckDBLoader(Loader):
    def __init__(self, connection: DuckDBConnection, publisher: Publisher) -> None:
        self._connection = connection
        self._publisher = publisher

    def load_files(self, place: Place, file_query: str) -> None:
        self.load_query(place, file_query)

    def load_query(self, place: Place, query: str) -> None:
        renamed = ", ".join(
            f"{identifier(column)} as {_USERS_ROWID}{column}"
            if column.lower() == "rowid"
            else identifier(column)
            for column in self._connection.describe(query)
        )
        rows = f"select {renamed} from ({query})"
        self._publisher.create(place, rows, grain=INPUT_ROW, stored=True)

    def lend(self, place: Place, file_query: str) -> None:
        self._publisher.create(place, file_query, grain=INPUT_ROW, stored=False)

    def numbered(self, place: Place) -> Numbered:
        stored = self._connection.describe(f"select * from {self._publisher.quoted(place)}")
        if not any(column.startswith(_USERS_ROWID) for column in stored):
            return Numbered(place.model, row="rowid")
        columns = ", ".join(
            f"{identifier(column)} as {identifier(column.removeprefix(_USERS_ROWID))}"
            for column in stored
        )
        return Numbered(f"(select {columns}, rowid as {ROW} from {place.model})")

    def export(self, relation: Relation, path: Path) -> None:
        source = f"{identifier(relation.schema)}.{identifier(relation.name)}"
        with self._connection.errors():
            local.write_file(self._connection.db, f"select * from {source}", path)
