"""A run writes each table as a new Parquet folder. Only publishing uses the metastore."""

from contextlib import suppress
from dataclasses import replace

from pyspark.sql import DataFrame

from sayan.engines.base import STORE, Place
from sayan.engines.parts import Dialect, Publisher
from sayan.engines.spark import sql
from sayan.engines.spark.connection import SparkConnection
from sayan.engines.spark.manifest import Listing, Manifest, alias, signature
from sayan.engines.spark.publication import Publication, fits_in_a_view
from sayan.errors import QueryError, SayanError, TargetError
from sayan.interrupts import committing
from sayan.sql.quoting import identifier


class SparkPublisher(Publisher):
    can_take_over = False

    def __init__(self, connection: SparkConnection, dialect: Dialect) -> None:
        self._connection = connection
        self._dialect = dialect
        self._listings = connection.listings
        self._storage = connection.storage
        self._calling = connection.calling
        self._views_read_this_run = False

    def quoted(self, place: Place) -> str:
        key = alias(*place.names)
        if key in self._listings or place.is_temporary:
            return identifier(key)
        return f"{identifier(place.schema)}.{identifier(place.name)}"

    def create(self, place: Place, query: str, *, grain: str, stored: bool) -> None:
        frame = self._connection.frame(query)
        if stored:
            self.store(place, frame, grain=grain)
            return
        self._connection.types(frame)  # Refuses repeated names.
        listing = Listing(
            schema=place.schema,
            name=place.name,
            grain=grain,
            structure=frame.schema.json(),
            query=query,
        )
        self._connection.add(listing, frame)

    def store(self, place: Place, frame: DataFrame, *, grain: str, group: str = "") -> None:
        """Write a table's folder, by default among those of its schema."""
        path = self._storage.new_path(group or place.model.partition(".")[0], place.name)
        structure = self._write(frame, path)
        self._connection.add(
            Listing(
                schema=place.schema, name=place.name, grain=grain, structure=structure, path=path
            )
        )

    def _write(self, frame: DataFrame, path: str) -> str:
        """Write a frame as Parquet, and give the structure of what was written."""
        types = self._connection.types(frame)
        with self._calling():
            if "void" in types.values():
                # Parquet has no type for a bare null. DuckDB stores one as an integer too.
                values = [
                    f"{'int(null) as' if kind == 'void' else ''} {sql.identifier(column)}"
                    for column, kind in types.items()
                ]
                frame = frame.selectExpr(values)
            frame.write.parquet(path)
            return str(frame.schema.toNullable().json())

    def insert(self, place: Place, query: str) -> None:
        key = alias(*place.names)
        rows = self._connection.frame(
            f"select * from {sql.identifier(key)} union all select * from ({query}) as added"
        )
        # The history stays in one file, or it would gain one with each run.
        is_history = place.model.startswith("data_quality.")
        self.store(
            place, rows.repartition(1) if is_history else rows, grain=self._listings[key].grain
        )

    def delete(self, place: Place, condition: str) -> None:
        kept = self._dialect.translate(
            f"select * from {self.quoted(place)} where not ({condition})"
        )
        self.create(place, kept, grain=self._listings[alias(*place.names)].grain, stored=True)

    def drop(self, place: Place) -> None:
        self._connection.remove(alias(*place.names))

    def publish(self) -> None:
        connection, storage = self._connection, self._storage
        connection.confirm_sole_writer()
        old = connection.published
        ours = [alias(*name) for name, relation in connection.relations.items() if relation.ours]
        listings = {key: self._with_copy_if_long(key) for key in ours}
        manifest_path = storage.new_path(STORE, "manifest")
        live = {manifest_path, *Manifest(listings=listings).paths}
        litter = storage.litter([*old.paths, *storage.written], live)
        new = Manifest(generation=old.generation + 1, listings=listings, litter=litter)
        file = connection.scratch / "manifest.jsonl"
        file.write_text("\n".join(new.lines()))
        with self._calling():
            connection.read_shared(file, "text").write.text(manifest_path)

        publication = Publication(connection.catalog, old, new)
        connection.confirm_sole_writer()
        self._views_read_this_run = True
        publication.prepare()
        connection.confirm_sole_writer()
        with committing():
            publication.switch(manifest_path)
        # It is published now, and the next run finishes whatever fails here.
        with suppress(TargetError, QueryError):
            publication.settle()
            storage.clean({*litter, *storage.litter(old.litter, live)}, live)

    def _with_copy_if_long(self, key: str) -> Listing:
        """Readers get a copy of the rows of a view that is too long for the metastore."""
        listing, current = self._listings[key], Manifest(listings=self._listings)
        has_no_view = listing.schema == self._connection.catalog.store
        if listing.path or has_no_view or fits_in_a_view(current, key):
            return replace(listing, copy="", copy_of="")
        wanted = signature(current.spelt_out(key))
        if wanted == listing.copy_of:
            return listing
        copy = self._storage.new_path(listing.schema, listing.name)
        self._write(self._connection.frame(listing.query), copy)
        return replace(listing, copy=copy, copy_of=wanted)

    def discard_unpublished(self) -> None:
        if not self._views_read_this_run:
            with suppress(SayanError):
                self._storage.discard()
