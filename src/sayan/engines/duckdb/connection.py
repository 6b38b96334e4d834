"""DuckDB in this process, with the target's file or a run's private copy of it attached."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from threading import get_ident

import duckdb

from sayan.engines import local
from sayan.engines.base import Relation, Row, Target, folded, is_marked
from sayan.engines.duckdb.attaching import (
    PRIVATE,
    READ_ONLY,
    STORAGE_VERSION,
    attach,
    cannot_open,
    new_file,
)
from sayan.engines.parts import Connection
from sayan.errors import no_room_in
from sayan.paths import user_path
from sayan.sql.model import PUBLISHED_SCHEMAS
from sayan.sql.quoting import identifier, literal

# Attached under its own name, a file called core.duckdb would make schema `core` ambiguous.
_CATALOG = "sayan_target"
WORK = "_sayan_work"
"""The schema of a run's temporary relations."""


class DuckDBConnection(Connection):
    default_schema = "main"

    def __init__(
        self, target: Target, scratch: Path, resources: ExitStack, *, copy: Path | None
    ) -> None:
        self._path = user_path(target.address)
        self._is_writing = copy is not None
        self.label = str(self._path)
        self.scratch = scratch
        self.db = self.files = local.connect(scratch / "target-spill", target.memory_limit)
        resources.callback(self.db.close)
        self.catalog = _CATALOG
        self._memory_limit = target.memory_limit
        self._owner = get_ident()
        self._setting_up = ""
        """What a thread's cursor needs, to find relations as the first does."""
        self._cursors: dict[int, duckdb.DuckDBPyConnection] = {}
        if copy:
            # The publisher alone decides on checkpoints, since they may renumber rows.
            self.rows("""
                set checkpoint_threshold = '1000TB';
                set max_vacuum_tasks = 0;
                pragma disable_checkpoint_on_shutdown""")
            self._use(copy, PRIVATE, *([] if copy.exists() else [new_file(STORAGE_VERSION)]))
        else:
            self._use(self._path, READ_ONLY)
        self._take_own_name(target.schema_prefix)
        self._read_catalog()
        if copy:
            self._share_work_schema()

    def _use(self, file: Path, *options: str) -> None:
        try:
            attach(self.db, file, self.catalog, *options)
        except duckdb.Error as error:
            if folder := local.full_folder(error, self.scratch):
                raise no_room_in(folder) from None
            raise cannot_open(self._path, error) from None
        self.rows(f"use {identifier(self.catalog)}")

    def _take_own_name(self, prefix: str | None) -> None:
        """Views that dbt makes name their database, so the file gets its usual name if it can."""
        name = self._path.stem
        taken = {_CATALOG, "memory", "system", "temp"}
        taken |= {f"{prefix}_{schema}" if prefix else schema for schema in PUBLISHED_SCHEMAS}
        taken |= {schema for (schema,) in self.rows("select schema_name from duckdb_schemas()")}
        if name.lower() not in map(str.lower, taken):
            self.rows(f"alter database {_CATALOG} set alias to {identifier(name)}")
            self.rows(f"use {identifier(name)}")
            self.catalog = name

    def _read_catalog(self) -> None:
        found = self.rows("""
            select schema_name, table_name, true, comment from duckdb_tables()
            where database_name = current_database()
            union all
            select schema_name, view_name, false, comment from duckdb_views()
            where database_name = current_database() and not internal""")
        self.relations = {
            folded(schema, name): Relation(schema, name, stored=stored, ours=is_marked(comment))
            for schema, name, stored, comment in found
        }

    def _share_work_schema(self) -> None:
        """A name in `WORK` then means a view in the file or a table in memory, in any thread.

        DuckDB's own temporary relations belong to one cursor, and a view in memory cannot read
        the file's schemas without naming the file.
        """
        file = identifier(self.catalog)
        path = literal(f"{file}.main,{file}.{WORK},memory.{WORK}")
        self._setting_up = f"set enable_progress_bar = false; set search_path = {path}"
        self.rows(f"create schema {WORK}; create schema memory.{WORK}; {self._setting_up}")

    def drop_work(self) -> None:
        self.rows(f"""
            use {identifier(self.catalog)};
            drop schema {identifier(self.catalog)}.{WORK} cascade;
            drop schema memory.{WORK} cascade""")

    def _cursor(self) -> duckdb.DuckDBPyConnection:
        thread = get_ident()
        if thread == self._owner or not self._setting_up:
            return self.db
        if thread not in self._cursors:
            self._cursors[thread] = self.db.cursor()
            self._cursors[thread].execute(self._setting_up)
        return self._cursors[thread]

    def restore_memory_limit(self) -> None:
        limit = self._memory_limit
        self.rows(f"set memory_limit = {literal(limit)}" if limit else "reset memory_limit")

    def interrupt(self) -> None:
        for cursor in list(self._cursors.values()):
            cursor.interrupt()

    def detach(self) -> None:
        while self._cursors:
            self._cursors.popitem()[1].close()
        self._setting_up = ""
        self.rows(f"use memory; detach {identifier(self.catalog)}")

    def rows(self, query: str) -> list[Row]:
        with self.errors():
            return self._cursor().execute(query).fetchall()

    def describe(self, query: str) -> dict[str, str]:
        with self.errors():
            return local.describe(self._cursor(), query)

    def ask(self, sql: str) -> tuple[list[str], Iterator[Row]]:
        with self.errors():
            self.db.execute("set preserve_insertion_order = true")
            result = self.db.sql(sql)
            if result is None:
                return [], iter(())
            # Python needs a further package for zoned timestamps, so those come as text.
            values = ", ".join(
                f"cast(#{place} as varchar)" if "TIME ZONE" in str(kind) else f"#{place}"
                for place, kind in enumerate(result.types, 1)
            )
            return result.columns, iter(result.project(values).fetchall())

    def errors(self) -> AbstractContextManager[None]:
        return local.translated_errors(private=self._is_writing, spill=self.scratch)
