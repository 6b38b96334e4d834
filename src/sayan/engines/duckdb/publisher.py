"""Changes the private copy statement by statement. Publishing puts it in the target's place."""

from sayan.engines.base import Place, comment_for, folded, kind_of
from sayan.engines.duckdb.connection import DuckDBConnection
from sayan.engines.duckdb.indexes import read_indexes, restore_indexes
from sayan.engines.duckdb.private_copy import PrivateCopy
from sayan.engines.duckdb.space import Space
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
        self._is_stored: dict[str, bool] = {}
        """For each temporary relation."""

    def quoted(self, place: Place) -> str:
        if place.is_temporary:
            return f"temp.main.{identifier(place.model.replace('.', '__'))}"
        return f"{identifier(place.schema)}.{identifier(place.name)}"

    def create(self, place: Place, query: str, *, grain: str, stored: bool) -> None:
        kind, name = kind_of(stored), self.quoted(place)
        self.drop(place)
        if place.is_temporary:
            self._run(f"create temp {kind} {name} as {query}")
            self._is_stored[place.model] = stored
            return
        if not any(schema == place.schema for schema, _ in self._connection.relations):
            self._run(f"create schema if not exists {identifier(place.schema)}")
        if stored:
            self._space.make_room(place)
        self._run(f"create {kind} {name} as {query}")
        self._run(f"comment on {kind} {name} is {literal(comment_for(grain))}")

    def insert(self, place: Place, query: str) -> None:
        self._run(f"insert into {self.quoted(place)} {query}")
        self._space.note_insert(place)

    def delete(self, place: Place, condition: str) -> None:
        if self._run(f"delete from {self.quoted(place)} where {condition}") != [(0,)]:
            self._space.note_delete()

    def drop(self, place: Place) -> None:
        if place.is_temporary:
            if place.model in self._is_stored:
                self._run(f"drop {kind_of(self._is_stored.pop(place.model))} {self.quoted(place)}")
        elif found := self._connection.relations.get(folded(*place.names)):
            self._space.note_drop(place)
            # A `create` that failed has dropped it already.
            self._run(f"drop {kind_of(found.stored)} if exists {self.quoted(place)}")

    def publish(self) -> None:
        assert self._copy, "The engine was opened only to read."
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
        self._connection.read_published()
