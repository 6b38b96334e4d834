"""A DuckDB file as the target. A run is one transaction, so publishing is its commit."""

import re
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from sayan.engines import local
from sayan.engines.base import MARK, Engine, Relation, Row, Target, comment_for, kind_of
from sayan.errors import TargetError, no_room_in
from sayan.interrupts import committing
from sayan.privacy import owner_only
from sayan.sql.model import PUBLISHED_SCHEMAS, ROW, Model, is_temporary, rename_relations
from sayan.sql.quoting import identifier, literal

# Attached under its own name, a file called core.duckdb would make schema `core` ambiguous.
_CATALOG = "sayan_target"
# Older DuckDB clients cannot open the newest storage format.
STORAGE_VERSION = "v1.4.0"
# A loaded column called rowid would hide DuckDB's own.
_USERS_ROWID = "_sayan_column_"
_ROWS_WORTH_FREEING = 200_000
# A row group is the unit of parallel work. At DuckDB's 122,880 rows, a small build or a changed
# source would have one core. This size makes the file a quarter larger.
_ROW_GROUP = 16_384
# DuckDB has no type of exception for this: another process on Unix, on Windows, and this one.
_HELD_OPEN = "Could not set lock on file|File is already open in|is already attached"


class DuckDBEngine(Engine):
    default_schema = "main"
    can_take_over = True
    derives_quickly = True

    def __init__(self, path: Path, target: Target, *, write: bool) -> None:
        super().__init__(target, write=write)
        self.path = path
        self._published = False
        self._relations: dict[tuple[str, str], Relation] = {}
        self._temporary: dict[str, int | None] = {}
        """A table's rows, or None for a view."""

    @property
    def label(self) -> str:
        return str(self.path)

    def _open(self, resources: ExitStack) -> None:
        is_new = not self.path.exists()
        if is_new and not self.write:
            raise TargetError(
                f"There is no database at {self.path}. Run `sayan build` first, or name one"
                " with --target."
            )
        resources.enter_context(owner_only())
        self.scratch = Path(resources.enter_context(self._scratch_folder())).absolute()
        self.db = local.connect(self.scratch / "target-spill", self.target.memory_limit)
        resources.callback(self.db.close)
        self._attach(is_new)
        if is_new:
            resources.callback(self._remove_if_unpublished)
        if self.write:
            self._remove_scratch_of_killed_runs()
            self._run("begin")
            # A run may probe a query that does not bind, and carry on.
            policy = literal("SYNTACTIC_ERRORS_DO_NOT_INVALIDATE")
            self._run(f"set current_transaction_invalidation_policy = {policy}")
        self._read_catalog()

    def _scratch_folder(self) -> TemporaryDirectory[str]:
        """Spills go beside the target: the system's temporary folder is often small."""
        if not self.write:
            return TemporaryDirectory(prefix="sayan-")
        try:
            return TemporaryDirectory(prefix=self._scratch_prefix, dir=self.path.parent)
        except OSError as error:
            raise TargetError(
                f"Cannot write in {self.path.parent}: {error.strerror}. Create the folder, or"
                " choose another --target."
            ) from None

    @property
    def _scratch_prefix(self) -> str:
        return f".{self.path.name}.sayan-scratch-"

    def _remove_scratch_of_killed_runs(self) -> None:
        for folder in self.path.parent.iterdir():
            if folder.name.startswith(self._scratch_prefix) and folder.name != self.scratch.name:
                shutil.rmtree(folder, ignore_errors=True)

    def _attach(self, is_new: bool) -> None:
        options = f"type duckdb, row_group_size {_ROW_GROUP}"
        if is_new:
            options += f", storage_version {literal(STORAGE_VERSION)}"
        elif not self.write:
            options += ", read_only"
        try:
            self.db.execute(f"attach {literal(self.path.absolute())} as {_CATALOG} ({options})")
        except duckdb.Error as error:
            if folder := local.full_folder(error, self.scratch):
                if is_new:
                    self._remove_if_unpublished()
                raise no_room_in(folder) from None
            raise self._cannot_open(error) from None
        self.db.execute(f"use {_CATALOG}")
        self._take_own_name()

    def _take_own_name(self) -> None:
        """Views that dbt makes name their database, so the file gets its usual name if it can."""
        name = self.path.stem
        used = self._run("select schema_name from duckdb_schemas()")
        schemas = (*map(self.schema, PUBLISHED_SCHEMAS), *(schema.lower() for (schema,) in used))
        if name.lower() not in (*schemas, _CATALOG, "memory", "system", "temp"):
            self._run(f"alter database {_CATALOG} set alias to {identifier(name)}")
            self._run(f"use {identifier(name)}")

    def _cannot_open(self, error: duckdb.Error) -> TargetError:
        message = str(error)
        if re.search(_HELD_OPEN, message.replace(str(self.path), "")):
            process = re.search(r"PID \d+", message)
            holder = f"another process ({process[0]})" if process else "another connection"
            return TargetError(
                f"{self.path} is held open by {holder}. Close it there, or wait for that run to"
                " end, and try again."
            )
        return TargetError(
            f"Cannot open {self.path}: {message.rstrip('.')}. If the file is damaged, restore a"
            " copy of it. Or choose another --target."
        )

    def _remove_if_unpublished(self) -> None:
        if not self._published:
            self.path.unlink(missing_ok=True)
            self.path.with_name(self.path.name + ".wal").unlink(missing_ok=True)

    def _read_catalog(self) -> None:
        found = self._run("""
            select schema_name, table_name, true, comment from duckdb_tables()
            where database_name = current_database()
            union all
            select schema_name, view_name, false, comment from duckdb_views()
            where database_name = current_database() and not internal""")
        for schema, name, stored, comment in found:
            self._note(Relation(schema, name, stored, ours=(comment or "").startswith(MARK)))

    def _note(self, relation: Relation) -> None:
        self._relations[relation.schema.lower(), relation.name.lower()] = relation

    def relations(self) -> dict[tuple[str, str], Relation]:
        return self._relations

    def _load(self, name: str, file_query: str) -> None:
        with self._errors():
            columns = local.describe(self.db, file_query)
        renamed = ", ".join(
            f"{identifier(column)} as {_USERS_ROWID}{column}"
            if column.lower() == "rowid"
            else identifier(column)
            for column in columns
        )
        self._create(name, "input row", f"select {renamed} from ({file_query})", stored=True)

    def _load_as_written(self, name: str, query: str) -> None:
        self.load(name, query)

    def numbered(self, name: str) -> str:
        stored = self.columns(f"select * from {name}")
        columns = ", ".join(
            f"{identifier(column)} as {identifier(column.removeprefix(_USERS_ROWID))}"
            for column in stored
        )
        is_renamed = any(column.startswith(_USERS_ROWID) for column in stored)
        return f"select {columns if is_renamed else '*'}, rowid as {ROW} from {name}"

    def lend(self, name: str, file_query: str) -> None:
        self._create(name, "", file_query, stored=False)

    def _create(self, name: str, grain: str, query: str, *, stored: bool) -> None:
        kind, real = kind_of(stored), self.quoted(name)
        self.drop(name)
        if is_temporary(name):
            counted = self._run(f"create temp {kind} {real} as {query}")
            self._temporary[name] = counted[0][0] if stored else None
            return
        schema, relation = self.real_name(name)
        if not any(known == schema for known, _ in self._relations):
            self._run(f"create schema if not exists {identifier(schema)}")
        self._run(f"create {kind} {real} as {query}")
        self._run(f"comment on {kind} {real} is {literal(comment_for(grain))}")
        self._note(Relation(schema, relation, stored, ours=True))
        self.made.add(name)

    def _insert(self, model: Model) -> None:
        self._run(self._translated(f"insert into {model.name} {model.query}"))

    def delete(self, name: str, condition: str) -> None:
        real = self.quoted(name)
        # Else the commit would rewrite a whole table to close the gaps that a few rows leave.
        self._run("set max_vacuum_tasks = 0")
        ((gone,),) = self._run(f"delete from {real} where {condition}")
        if gone and gone > self.scalar(f"select count(*) from {name}"):
            schema, table = map(literal, self.real_name(name))
            ((comment,),) = self._run(f"""
                select comment from duckdb_tables() where database_name = current_database()
                    and lower(schema_name) = lower({schema}) and table_name = {table}""")
            self._run(f"create or replace table {real} as from {real}")
            self._run(f"comment on table {real} is {literal(comment)}")

    def drop(self, name: str) -> None:
        if name in self._temporary:
            rows = self._temporary.pop(name)
            if rows and rows >= _ROWS_WORTH_FREEING:
                self._free(name)
            self._run(f"drop {kind_of(rows is not None)} {self.quoted(name)}")
        elif not is_temporary(name) and (found := self.find(name)):
            self.refuse_foreign([name])
            self._run(f"drop {kind_of(found.stored)} {self.quoted(name)}")
            del self._relations[found.schema.lower(), found.name.lower()]

    def _free(self, name: str) -> None:
        """A dropped table keeps its memory until the commit, but a dropped column does not."""
        alter, columns = f"alter table {self.quoted(name)}", self.columns(f"select * from {name}")
        self._run(f"{alter} add column _sayan_last boolean")
        for column in columns:
            self._run(f"{alter} drop column {identifier(column)}")

    def rows(self, query: str) -> list[Row]:
        return self._run(self._translated(query))

    def _columns(self, query: str, *, as_written: bool = False) -> dict[str, str]:
        with self._errors():
            return local.describe(self.db, query if as_written else self._translated(query))

    def publish(self) -> None:
        with committing():
            self._run("commit")
        self._published = True

    def ask(self, sql: str) -> tuple[list[str], Iterator[Row]]:
        with self._errors():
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

    def export(self, relation: Relation, path: Path) -> None:
        source = f"{identifier(relation.schema)}.{identifier(relation.name)}"
        with self._errors():
            local.write_file(self.db, f"select * from {source}", path)

    def quoted(self, name: str) -> str:
        if is_temporary(name):
            return f"temp.main.{identifier(name.replace('.', '__'))}"
        return ".".join(map(identifier, self.real_name(name)))

    def _translated(self, query: str) -> str:
        return rename_relations(query, self.quoted)

    def _translated_as_written(self, query: str) -> str:
        return query

    def _run(self, statement: str) -> list[Row]:
        with self._errors():
            return self.db.execute(statement).fetchall()

    def _errors(self) -> AbstractContextManager[None]:
        return local.translated_errors(private=self.write, spill=self.scratch)
