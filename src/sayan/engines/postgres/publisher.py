"""A run is one transaction. Readers keep their snapshots throughout, and do not block it.

A table that keeps its columns has its rows deleted and inserted, so its grants, indexes and
dependent views stay. Whatever would lock readers out (a view, a change of columns, a drop) has
a temporary stand-in during the run, and is done in the moment before the commit.
"""

from collections.abc import Mapping
from contextlib import suppress

from sayan.engines.base import Place, comment_for, folded, kind_of
from sayan.engines.parts import Dialect, Publisher
from sayan.engines.postgres.connection import PostgresConnection
from sayan.engines.postgres.own_sql import DROP_TRY_CAST
from sayan.engines.postgres.publication import Deferred, Name, Publication, final_name, stand_in
from sayan.engines.postgres.replication import giving_identity
from sayan.engines.postgres.types import collation, refuse_long_name
from sayan.errors import QueryError, TargetError
from sayan.interrupts import committing
from sayan.sql.quoting import identifier, literal


class PostgresPublisher(Publisher):
    can_take_over = True

    def __init__(self, connection: PostgresConnection, dialect: Dialect) -> None:
        self._run = connection.run
        self._describe = connection.describe
        self._relations = connection.relations
        self._comments = connection.comments
        self._dialect = dialect
        self._publication = Publication(connection)
        self._is_stored: dict[Name, bool] = {}
        """For each temporary relation."""
        self._rewritten: set[Name] = set()

    def quoted(self, place: Place) -> str:
        return final_name(place.names) if self._is_in_place(place) else stand_in(place.names)

    def _is_in_place(self, place: Place) -> bool:
        return not place.is_temporary and place.names not in self._publication.deferred

    def create(self, place: Place, query: str, *, grain: str, stored: bool) -> None:
        columns = self._describe(query)
        values = ", ".join(
            f"{identifier(column)}{collation(kind)} as {identifier(column.lower())}"
            for column, kind in columns.items()
        )
        query = f"select {values} from ({query}) as model"
        wanted = {column.lower(): kind for column, kind in columns.items()}
        if stored and self._can_refill(place, wanted):
            real = self.quoted(place)
            self._run(f"delete from {real}")
            self._run(f"insert into {real} ({', '.join(map(identifier, wanted))}) {query}")
            self._rewritten.add(place.names)
        else:
            real = self.make_room(place, grain=grain, stored=stored, query=query)
            self._run(f"create {kind_of(stored)} {real} as {query}")
        self.finish(place, grain=grain, stored=stored)

    def _can_refill(self, place: Place, columns: Mapping[str, str]) -> bool:
        found = self._relations.get(folded(*place.names))
        if not (found and found.stored and self._is_in_place(place)):
            return False
        if place.names in self._publication.lacking_identity:
            return False
        return self._describe(f"select * from {self.quoted(place)}") == columns

    def make_room(self, place: Place, *, grain: str, stored: bool, query: str = "") -> str:
        """Where to make a relation: in its place if it is a new table, else as a stand-in."""
        self.drop(place)
        if place.is_temporary:
            self._is_stored[place.names] = stored
        else:
            refuse_long_name(place.schema)
            refuse_long_name(place.name)
            self._publication.require_schema(place.schema)
            if not stored or place.names in self._publication.existing:
                deferred = Deferred(stored=stored, query=query, comment=self._comment(place, grain))
                self._publication.deferred[place.names] = deferred
        return self.quoted(place)

    def finish(self, place: Place, *, grain: str, stored: bool) -> None:
        """Gather the statistics of a relation that has its rows, and mark it as Sayan's."""
        real = self.quoted(place)
        if stored:
            self._run(f"analyze {real}")
        if self._is_in_place(place):
            self._run(f"comment on table {real} is {literal(self._comment(place, grain))}")
            if place.names not in self._publication.existing:
                self._run(giving_identity(real))
        self._publication.dropped.discard(place.names)

    def _comment(self, place: Place, grain: str) -> str:
        """Sayan's mark, with whatever a user has added at its end."""
        old, new = self._comments.get(place.names, ""), comment_for(grain)
        return old if old.startswith(new) else new

    def insert(self, place: Place, query: str) -> None:
        columns = ", ".join(map(identifier, self._describe(query)))
        self._run(f"insert into {self.quoted(place)} ({columns}) {query}")

    def delete(self, place: Place, condition: str) -> None:
        self._run(self._dialect.translate(f"delete from {self.quoted(place)} where {condition}"))
        self._rewritten.add(place.names)

    def drop(self, place: Place) -> None:
        if place.names in self._is_stored:
            kind = kind_of(self._is_stored.pop(place.names))
            self._run(f"drop {kind} if exists {self.quoted(place)} cascade")
        elif not place.is_temporary and folded(*place.names) in self._relations:
            self._publication.drop(place.names)

    def publish(self) -> None:
        # Nothing temporary may be committed: behind a pooler, the session goes to another client.
        self._publication.apply(self._temporary(stored=False))
        self._publication.drop_temporary("table", self._temporary(stored=True))
        self._run(DROP_TRY_CAST)
        with committing():
            self._run("commit")
        self._vacuum()

    def _temporary(self, *, stored: bool) -> list[str]:
        return [stand_in(name) for name, kind in self._is_stored.items() if kind == stored]

    def _vacuum(self) -> None:
        tables = [
            final_name(name)
            for name in sorted(self._rewritten.union(self._publication.deferred))
            if (found := self._relations.get(folded(*name))) and found.stored
        ]
        with suppress(TargetError, QueryError):
            if tables:
                self._run(f"vacuum (skip_locked) {', '.join(tables)}")
