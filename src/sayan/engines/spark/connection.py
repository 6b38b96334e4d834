"""A run reads Sayan's relations as temporary views, since the metastore's calls are slow."""

import hashlib
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from pyspark.sql import DataFrame

from sayan.engines import local
from sayan.engines.base import STORE, Relation, Row, Target
from sayan.engines.parts import Connection
from sayan.engines.spark.catalog import Catalog
from sayan.engines.spark.client import connect, make_folder
from sayan.engines.spark.lease import sole_writer
from sayan.engines.spark.manifest import Listing, alias, aliases_in
from sayan.engines.spark.sql import exact_path, identifier
from sayan.engines.spark.storage import Storage
from sayan.errors import ConfigError, QueryError, SayanError
from sayan.sql.model import PUBLISHED_SCHEMAS

_ROWS_PER_FETCH = 1000


class SparkConnection(Connection):
    def __init__(self, target: Target, resources: ExitStack, *, write: bool) -> None:
        self._is_writing = write
        self._prefix = f"{target.schema_prefix}_".lower() if target.schema_prefix else ""
        self._registered: set[str] = set()
        self.is_borrowed = target.session is not None
        """Whether the session is the caller's, and outlasts the run."""
        self.listings: dict[str, Listing] = {}
        """All that this run can read, by alias."""

        spill = Path(resources.enter_context(TemporaryDirectory(prefix="sayan-")))
        self.files = local.connect(spill, target.memory_limit)
        resources.callback(self.files.close)
        self.client = connect(target, resources, write=write)
        self.label = self.client.label
        self.spark = self.client.spark
        self.calling = self.client.calling
        if write and self.client.lacks_folder:
            raise self.client.lacks_folder
        resources.callback(self._unregister_all)
        token = secrets.token_hex(8)
        self.catalog = Catalog(self.client, self._prefix + STORE)
        self.storage = Storage(self.catalog, token)
        if write:
            self.confirm_sole_writer = resources.enter_context(sole_writer(self.catalog, token))
        self.scratch = Path(resources.enter_context(self._scratch_folder()))
        self._read_catalog()

    def _scratch_folder(self) -> TemporaryDirectory[str]:
        folder = self.client.folder
        if folder is None:
            return TemporaryDirectory(prefix="sayan-")
        make_folder(folder)
        owner = hashlib.sha256(f"{self.label} {self.catalog.store}".encode()).hexdigest()[:8]
        prefix = f"sayan-{'writing' if self._is_writing else 'reading'}-{owner}-"
        if self._is_writing:
            for of_killed_run in folder.glob(f"{prefix}*"):
                shutil.rmtree(of_killed_run, ignore_errors=True)
        return TemporaryDirectory(prefix=prefix, dir=folder)

    def _read_catalog(self) -> None:
        catalog = self.catalog
        ((self.default_schema,),) = catalog.run("select current_schema()")
        schemas = [schema for schema in catalog.schemas if not self.storage.is_run(schema)]
        marked = PUBLISHED_SCHEMAS if self._is_writing else [STORE]
        catalog.survey(schemas, marks_in=[self._prefix + schema for schema in marked])
        self.published = catalog.read_manifest()
        self.relations = {
            (schema, name): Relation(schema, name, stored=True, ours=False)
            for schema, name in catalog.foreign
        }
        for listing in self.published.listings.values():
            # Someone may have put a table of their own in a view's place.
            if not (self._is_writing and (listing.schema, listing.name) in catalog.foreign):
                self.add(listing)
                self.relations[listing.schema, listing.name] = Relation(
                    listing.schema, listing.name, stored=bool(listing.path), ours=True
                )

    def add(self, listing: Listing, frame: DataFrame | None = None) -> None:
        """Make a relation readable in this run. A view's `frame` saves planning it again."""
        key = alias(listing.schema, listing.name)
        self._unregister(key)
        self.listings[key] = listing
        if frame is not None:
            self._register(key, frame)

    def remove(self, key: str) -> None:
        self._unregister(key)
        self.listings.pop(key, None)

    def _register(self, key: str, frame: DataFrame | None = None) -> None:
        if key in self._registered or key not in self.listings:
            return
        listing = self.listings[key]
        with self.calling():
            if frame is None and listing.query:
                frame = self.frame(listing.query)
            elif frame is None:
                frame = self.spark.read.schema(listing.struct).parquet(exact_path(listing.path))
            frame.createOrReplaceTempView(identifier(key))
        self._registered.add(key)

    def _unregister(self, key: str) -> None:
        """A temporary view keeps the plans of those it reads, so it has to go when they do."""
        if key in self._registered:
            self._registered.remove(key)
            for reader in list(self._registered):
                if identifier(key) in self.listings[reader].query:
                    self._unregister(reader)
            if self.is_borrowed:
                with self.calling():
                    self.spark.catalog.dropTempView(key)

    def _unregister_all(self) -> None:
        with suppress(SayanError):
            for key in list(self._registered):
                self._unregister(key)

    def frame(self, query: str) -> DataFrame:
        for key in aliases_in(query):
            self._register(key)
        with self.calling():
            return self.spark.sql(query)

    def types(self, frame: DataFrame) -> dict[str, str]:
        with self.calling():
            columns = frame.schema.fields
        local.refuse_repeated_names(column.name for column in columns)
        return {column.name: column.dataType.simpleString() for column in columns}

    def read_shared(self, file: Path, kind: str) -> DataFrame:
        """Have Spark read a file that this process wrote."""
        try:
            with self.calling():
                frame = self.spark.read.format(kind).load(exact_path(f"file:{file}"))
                _ = frame.schema
        except QueryError as error:
            raise ConfigError(
                f"{self.label} cannot read what Sayan wrote in {self.scratch.parent}: {error} Every"
                " Spark node must see that folder under the same path, and run as this user."
            ) from None
        return frame

    def describe(self, query: str) -> dict[str, str]:
        return self.types(self.frame(query))

    def rows(self, query: str) -> list[Row]:
        frame = self.frame(query)
        with self.calling():
            return [tuple(row) for row in frame.collect()]

    def ask(self, sql: str) -> tuple[list[str], Iterator[Row]]:
        # Spark would carry out any command at once, so all but these are put inside a query.
        if not re.match(r"\s*(show|describe|desc)\s", sql, re.IGNORECASE):
            sql = f"select * from (\n{sql.strip().rstrip(';')}\n)"
        with self.calling():
            frame = self.spark.sql(sql)
            fields = frame.schema.fields
            # Python would get zoned timestamps in its own zone, and without saying so.
            values = (
                f"string(_{n})" if column.dataType.simpleString() == "timestamp" else f"_{n}"
                for n, column in enumerate(fields)
            )
            frame = frame.toDF(*(f"_{n}" for n in range(len(fields)))).selectExpr(*values)
        return [column.name for column in fields], self._fetched(frame)

    def _fetched(self, frame: DataFrame) -> Iterator[Row]:
        """In batches, so that Ctrl-C is not held back while the caller handles a row."""
        with self.calling():
            rows = frame.toLocalIterator()
        while True:
            with self.calling():
                batch = list(islice(rows, _ROWS_PER_FETCH))
            if not batch:
                return
            yield from map(tuple, batch)
