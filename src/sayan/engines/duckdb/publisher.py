"""Changes the private copy statement by statement. Publishing puts it in the target's place."""

from collections.abc import Collection
from threading import Lock

from sayan.engines.base import Place, comment_for, folded, kind_of
from sayan.engines.duckdb.connection import WORK, DuckDBConnection
from sayan.engines.duckdb.indexes import read_indexes, restore_indexes
from sayan.engines.duckdb.private_copy import PrivateCopy
from sayan.engines.duckdb.space import Space
from sayan.engines.duckdb.workers import DuckDBWorkers
from sayan.engines.parts import Publisher
from sayan.sql.quoting import identifier, literal


class DuckDBPublisher(Publisher):
    can_take_over = True

    def __init__(self, connection: DuckDBConnection, copy: PrivateCopy | None) -> None:
        """Without a copy, only temporary relations can be made."""
        self._connection = connection
        self._run = connection.rows
        self._copy = copy
        self._space = Space(connection)
        self._indexes = read_indexes(connection) if copy else []
        self._is_stored = {name: found.stored for name, found in connection.relations.items()}
        """For each relation that is there now."""
        self._schemas = {found.schema for found in connection.relations.values()}
        self._adding_schema = Lock()
        if copy:
            self.workers = DuckDBWorkers(connection)

    def quoted(self, place: Place) -> str:
        if place.is_temporary:
            schema = WORK if self._copy else "temp.main"
            return f"{schema}.{identifier(place.model.replace('.', '__'))}"
        return f"{identifier(place.schema)}.{identifier(place.name)}"

    def make_way(self, places: Collection[Place]) -> None:
        for place in places:
            if not place.is_temporary:
                self._add_schema(place.schema)
                self.drop(place)
        self._space.make_room()

    def _add_schema(self, schema: str) -> None:
        with self._adding_schema:
            if schema not in self._schemas:
                self._run(f"create schema if not exists {identifier(schema)}")
                self._schemas.add(schema)

    def create(self, place: Place, query: str, *, grain: str, stored: bool) -> None:
        kind, name = kind_of(stored), self.quoted(place)
        self.drop(place)
        if place.is_temporary:
            self._create_temporary(name, query, stored=stored)
        else:
            self._add_schema(place.schema)
            self._run(f"create {kind} {name} as {query}")
            self._run(f"comment on {kind} {name} is {literal(comment_for(grain))}")
            self._space.note_create(place)
        self._is_stored[self._key(place)] = stored

    def _create_temporary(self, name: str, query: str, *, stored: bool) -> None:
        if not self._copy:
            self._run(f"create temp {kind_of(stored)} {name} as {query}")
        elif stored:
            self._run(f"create table memory.{name} as {query}")
        else:
            # Whatever reads it will bind it again.
            file = identifier(self._connection.catalog)
            self._run(f"create view {file}.{name} with (defer_binding = true) as {query}")

    def _key(self, place: Place) -> tuple[str, str]:
        return (WORK, place.model) if place.is_temporary else folded(*place.names)

    def insert(self, place: Place, query: str) -> None:
        self._run(f"insert into {self.quoted(place)} {query}")
        self._space.note_insert(place)

    def delete(self, place: Place, condition: str) -> None:
        if self._run(f"delete from {self.quoted(place)} where {condition}") != [(0,)]:
            self._space.note_delete()

    def drop(self, place: Place) -> None:
        if (stored := self._is_stored.pop(self._key(place), None)) is None:
            return
        if not place.is_temporary:
            self._space.note_drop(place)
        self._run(f"drop {kind_of(stored)} {self.quoted(place)}")

    def publish(self) -> None:
        assert self._copy, "The engine was opened only to read."
        self._connection.drop_work()
        # Users' own tables keep the order of their rows if they are rewritten.
        self._run("set preserve_insertion_order = true")
        self._space.merge_small_additions()
        restore_indexes(self._connection, self._indexes)
        self._run("checkpoint")
        finished = self._copy.file
        if self._space.is_wasteful():
            finished = self._space.compacted() or finished
        self._connection.detach()
        self._copy.replace_target(finished)
