"""A run writes Parquet folders and reads them as temporary views. Only publishing uses the
metastore, whose calls are slow."""

import hashlib
import re
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from pyspark.sql import DataFrame

from sayan.engines import local
from sayan.engines.base import Engine, Relation, Row, Target
from sayan.engines.spark import dialect
from sayan.engines.spark.catalog import Catalog
from sayan.engines.spark.connection import connect, describe_target, make_folder
from sayan.engines.spark.lease import sole_writer
from sayan.engines.spark.manifest import Entry, Manifest, alias, aliases_in, signature
from sayan.engines.spark.publication import Publication, fits_in_a_view
from sayan.engines.spark.storage import Storage
from sayan.engines.translation import translate, translate_as_written
from sayan.errors import ConfigError, QueryError, SayanError, TargetError
from sayan.interrupts import committing
from sayan.privacy import owner_only
from sayan.sql.model import PUBLISHED_SCHEMAS, ROW, Model, is_temporary, rename_relations
from sayan.sql.quoting import exact_path, identifier, literal

# A row's number has its partition above bit 33, and must stay below 2**48.
_MOST_PARTITIONS = 2**15
_STORE = "sayan_store"


class SparkEngine(Engine):
    default_schema = "default"

    def __init__(self, target: Target, *, write: bool) -> None:
        super().__init__(target, write=write)
        self._label = describe_target(target)
        self._relations: dict[tuple[str, str], Relation] = {}
        self._entries: dict[str, Entry] = {}
        self._registered: set[str] = set()
        self._file_numbers = count()
        self._views_read_this_run = False

    @property
    def label(self) -> str:
        return self._label

    def schema(self, name: str) -> str:
        return super().schema(name).lower()

    def _open(self, resources: ExitStack) -> None:
        resources.enter_context(owner_only())
        spill = Path(resources.enter_context(TemporaryDirectory(prefix="sayan-")))
        self._files = local.connect(spill, self.target.memory_limit)
        resources.callback(self._files.close)
        self._connection = connect(self.target, resources, write=self.write)
        self.spark = self._connection.spark
        self._errors = self._connection.errors
        if self.write and self._connection.lacks_folder:
            raise self._connection.lacks_folder
        resources.callback(self._unregister_all)
        token = secrets.token_hex(8)
        self._catalog = Catalog(self._connection, self.schema(_STORE))
        self._storage = Storage(self._catalog, token)
        if self.write:
            self._confirm_sole_writer = resources.enter_context(sole_writer(self._catalog, token))
            resources.callback(self._discard_unpublished)
        self.scratch = Path(resources.enter_context(self._scratch_folder()))
        self._read_catalog()

    def _scratch_folder(self) -> TemporaryDirectory[str]:
        folder = self._connection.folder
        if folder is None:
            return TemporaryDirectory(prefix="sayan-")
        make_folder(folder)
        owner = hashlib.sha256(f"{self.label} {self._catalog.store}".encode()).hexdigest()[:8]
        prefix = f"sayan-{'writing' if self.write else 'reading'}-{owner}-"
        if self.write:
            for of_killed_run in folder.glob(f"{prefix}*"):
                shutil.rmtree(of_killed_run, ignore_errors=True)
        return TemporaryDirectory(prefix=prefix, dir=folder)

    def _read_catalog(self) -> None:
        catalog = self._catalog
        ((self.default_schema,),) = catalog.run("select current_schema()")
        schemas = [schema for schema in catalog.schemas if not self._storage.is_run(schema)]
        marked = map(self.schema, PUBLISHED_SCHEMAS if self.write else [_STORE])
        catalog.survey(schemas, marks_in=list(marked))
        self._published = catalog.read_manifest()
        self._relations = {name: Relation(*name, True, ours=False) for name in catalog.foreign}
        for entry in self._published.entries.values():
            # Someone may have put a table of their own in a view's place.
            if not (self.write and (entry.schema, entry.name) in catalog.foreign):
                self._note(entry, public=True)

    def _discard_unpublished(self) -> None:
        if not self._views_read_this_run:
            with suppress(SayanError), self._errors():
                if not self.target.session:
                    # After Ctrl-C a job may still be writing.
                    self.spark.interruptAll()
                self._storage.discard()

    def relations(self) -> dict[tuple[str, str], Relation]:
        return self._relations

    def _alias(self, name: str) -> str:
        return alias(*self.real_name(name))

    def quoted(self, name: str) -> str:
        if self._alias(name) in self._entries or is_temporary(name):
            return identifier(self._alias(name))
        return ".".join(map(identifier, self.real_name(name)))

    def _note(self, entry: Entry, *, public: bool) -> None:
        key = alias(entry.schema, entry.name)
        self._unregister(key)
        self._entries[key] = entry
        if public:
            relation = Relation(entry.schema, entry.name, bool(entry.path), ours=True)
            self._relations[entry.schema, entry.name] = relation

    def _register(self, key: str, frame: DataFrame | None = None) -> None:
        if key in self._registered or key not in self._entries:
            return
        entry = self._entries[key]
        with self._errors():
            if frame is None and entry.query:
                frame = self._frame(entry.query)
            elif frame is None:
                frame = self.spark.read.schema(entry.struct).parquet(dialect.exact_path(entry.path))
            frame.createOrReplaceTempView(dialect.identifier(key))
        self._registered.add(key)

    def _unregister(self, key: str) -> None:
        """A temporary view keeps the plans of those it reads, so it has to go when they do."""
        if key in self._registered:
            self._registered.remove(key)
            for reader in list(self._registered):
                if dialect.identifier(key) in self._entries[reader].query:
                    self._unregister(reader)
            if self.target.session:
                with self._errors():
                    self.spark.catalog.dropTempView(key)

    def _unregister_all(self) -> None:
        with suppress(SayanError):
            for key in list(self._registered):
                self._unregister(key)

    def _frame(self, query: str) -> DataFrame:
        for key in aliases_in(query):
            self._register(key)
        with self._errors():
            return self.spark.sql(query)

    def _translated(self, query: str) -> str:
        return translate(rename_relations(query, self.quoted), "spark", dialect.rewrite)

    def _translated_as_written(self, query: str) -> str:
        return translate_as_written(query, "spark", dialect.rewrite_as_written, self._columns_of)

    def _columns_of(self, schema: str, table: str) -> Mapping[str, str]:
        if not schema and table in self._entries:
            return self._entries[table].columns
        found = self._relations.get(((schema or self.default_schema).lower(), table.lower()))
        if found is None:
            return {}
        source = self._frame(f"select * from {dialect.identifier(found.schema, found.name)}")
        return {name.lower(): kind for name, kind in self._types(source).items()}

    def _types(self, frame: DataFrame) -> dict[str, str]:
        with self._errors():
            columns = frame.schema.fields
        local.refuse_repeated_names(column.name for column in columns)
        return {column.name: column.dataType.simpleString() for column in columns}

    def _hand_over(self, file_query: str) -> tuple[Path, DataFrame]:
        file = self.scratch / f"handed-over-{next(self._file_numbers)}.parquet"
        with local.translated_errors(private=True, spill=self.scratch):
            values = ", ".join(
                f"cast({identifier(n)} as {dialect.handed_over_as(t)}) as {identifier(n.lower())}"
                for n, t in local.describe(self._files, file_query).items()
            )
            self._files.execute(f"copy (select {values} from ({file_query})) to {literal(file)}")
        return file, self._read_shared(file, "parquet")

    def _read_shared(self, file: Path, kind: str) -> DataFrame:
        try:
            with self._errors():
                frame = self.spark.read.format(kind).load(dialect.exact_path(f"file:{file}"))
                _ = frame.schema
        except QueryError as error:
            raise ConfigError(
                f"{self.label} cannot read what Sayan wrote in {self.scratch.parent}: {error} Every"
                " Spark node must see that folder under the same path, and run as this user."
            ) from None
        return frame

    def _load(self, name: str, file_query: str) -> None:
        file, frame = self._hand_over(file_query)
        self._store_numbered(name, frame)
        file.unlink()

    def _load_as_written(self, name: str, query: str) -> None:
        self._store_numbered(name, self._frame(self._translated_as_written(query)))

    def _store_numbered(self, name: str, frame: DataFrame) -> None:
        with self._errors():
            numbered = frame.coalesce(_MOST_PARTITIONS).selectExpr(
                "*", f"monotonically_increasing_id() as {ROW}"
            )
        self._store(name, "input row", numbered, group="loads")

    def lend(self, name: str, file_query: str) -> None:
        file, frame = self._hand_over(file_query)
        self._add(name, "", frame.schema.json(), path=f"file:{file}")

    def _create(self, name: str, grain: str, query: str, *, stored: bool) -> None:
        frame = self._frame(query)
        if stored:
            self._store(name, grain, frame)
        else:
            self._types(frame)
            self._add(name, grain, frame.schema.json(), query=query)
            self._register(self._alias(name), frame)

    def _store(self, name: str, grain: str, frame: DataFrame, group: str = "") -> None:
        schema, _, relation = name.partition(".")
        path = self._storage.new_path(group or schema, relation)
        self._add(name, grain, self._write(frame, path), path=path)

    def _write(self, frame: DataFrame, path: str) -> str:
        """Gives the structure of what was written."""
        types = self._types(frame)
        with self._errors():
            if "void" in types.values():
                # Parquet has no type for a bare null. DuckDB stores one as an integer too.
                frame = frame.selectExpr(
                    *(
                        f"{'int(null) as' if kind == 'void' else ''} {dialect.identifier(column)}"
                        for column, kind in types.items()
                    )
                )
            frame.write.parquet(path)
            return str(frame.schema.toNullable().json())

    def _add(self, name: str, grain: str, structure: str, path: str = "", query: str = "") -> None:
        schema, relation = self.real_name(name)
        public = not is_temporary(name)
        if public:
            self.refuse_foreign([name])
            self.made.add(name)
        self._note(Entry(schema, relation, grain, structure, path, query), public=public)

    def _insert(self, model: Model) -> None:
        both = f"select * from {model.name} union all select * from ({model.query}) as added"
        rows = self._frame(self._translated(both))
        # The history stays in one file, or it would gain one with each run.
        is_history = model.name.startswith("data_quality.")
        self._store(model.name, model.grain, rows.repartition(1) if is_history else rows)

    def delete(self, name: str, condition: str) -> None:
        kept = f"select * from {name} where not ({condition})"
        self.create(Model(name, self._entries[self._alias(name)].grain, kept))

    def drop(self, name: str) -> None:
        self.refuse_foreign([] if is_temporary(name) else [name])
        self._unregister(self._alias(name))
        if (entry := self._entries.pop(self._alias(name), None)) and not is_temporary(name):
            del self._relations[entry.schema, entry.name]

    def rows(self, query: str) -> list[Row]:
        frame = self._frame(self._translated(query))
        with self._errors():
            return [tuple(row) for row in frame.collect()]

    def _columns(self, query: str, *, as_written: bool = False) -> dict[str, str]:
        translated = self._translated_as_written(query) if as_written else self._translated(query)
        types = self._types(self._frame(translated))
        return {name: dialect.duckdb_type(kind) for name, kind in types.items()}

    def _copy_long_views(self) -> None:
        current = Manifest(entries=self._entries)
        for name in self.own([schema for schema in PUBLISHED_SCHEMAS if schema != _STORE]):
            entry = self._entries[key := self._alias(name)]
            if entry.path or fits_in_a_view(current, key):
                self._entries[key] = replace(entry, copy="", copy_of="")
            elif (wanted := signature(current.spelt_out(key))) != entry.copy_of:
                copy = self._storage.new_path(*name.split("."))
                self._write(self._frame(entry.query), copy)
                self._entries[key] = replace(entry, copy=copy, copy_of=wanted)

    def publish(self) -> None:
        self._confirm_sole_writer()
        self._copy_long_views()
        old, storage = self._published, self._storage
        ours = (alias(*name) for name, relation in self._relations.items() if relation.ours)
        entries = {key: self._entries[key] for key in ours}
        manifest_path = storage.new_path(_STORE, "manifest")
        live = {manifest_path, *Manifest(entries=entries).paths}
        litter = storage.litter([*old.paths, *storage.written], live)
        new = Manifest(old.generation + 1, entries, litter)
        file = self.scratch / "manifest.jsonl"
        file.write_text("\n".join(new.lines()))
        with self._errors():
            self._read_shared(file, "text").write.text(manifest_path)

        publication = Publication(self._catalog, old, new)
        self._confirm_sole_writer()
        self._views_read_this_run = True
        publication.prepare()
        self._confirm_sole_writer()
        with committing():
            publication.switch(manifest_path)
        # It is published now, and the next run finishes whatever fails here.
        with suppress(TargetError, QueryError):
            publication.settle()
            storage.clean({*litter, *storage.litter(old.litter, live)}, live)

    def ask(self, sql: str) -> tuple[list[str], Iterator[Row]]:
        # Spark would carry out any command at once, so all but these are put inside a query.
        if not re.match(r"\s*(show|describe|desc)\s", sql, re.IGNORECASE):
            sql = f"select * from (\n{sql.strip().rstrip(';')}\n)"
        with self._errors():
            frame = self.spark.sql(sql)
            fields = frame.schema.fields
            # Python would get zoned timestamps in its own zone, and without saying so.
            values = (
                f"string(_{n})" if column.dataType.simpleString() == "timestamp" else f"_{n}"
                for n, column in enumerate(fields)
            )
            frame = frame.toDF(*(f"_{n}" for n in range(len(fields)))).selectExpr(*values)

        def rows() -> Iterator[Row]:
            with self._errors():
                yield from map(tuple, frame.toLocalIterator())

        return [column.name for column in fields], rows()

    def export(self, relation: Relation, path: Path) -> None:
        if self._connection.lacks_folder:
            raise self._connection.lacks_folder
        folder = self.scratch / "exported"
        source = dialect.identifier(alias(relation.schema, relation.name))
        with self._errors():
            self._frame(f"select * from {source}").write.parquet(f"file:{folder}", mode="overwrite")
        parts = ", ".join(map(exact_path, sorted(folder.glob("*.parquet"))))
        if not parts:
            raise ConfigError(
                f"{self.label} did not write to this machine's {self.scratch.parent}. Every Spark"
                " node must see that folder under the same path."
            )
        query = f"select * from read_parquet([{parts}], hive_partitioning = false)"
        with local.translated_errors(private=True, spill=self.scratch):
            local.write_file(self._files, query, path)
