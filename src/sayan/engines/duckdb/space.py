"""Keeps the file near the size of its contents, month after month.

DuckDB reuses a dropped table's blocks only after a checkpoint, and gives none back from the
middle of a file. Its vacuum is off: to close a few gaps it would write a whole table a second time.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import duckdb

from sayan.engines.base import INPUT_ROW, Place, comment_for, folded
from sayan.engines.duckdb.attaching import PRIVATE, attach, new_file
from sayan.engines.duckdb.connection import DuckDBConnection
from sayan.sql.quoting import identifier, literal

# Of the room in use, leaving out earlier runs' input, which may be snapshots.
# The promise is a half: the rest is for blocks that appending leaves part full.
_MOST_WASTE = 0.4
# Of the file's cells. A checkpoint writes the whole catalog, so there is not one for each table.
_WORTH_A_CHECKPOINT = 0.02
_MOST_CELLS_TO_MERGE = 200_000
_COMPACT = "sayan_compact"


@dataclass(frozen=True)
class _Table:
    schema: str
    name: str
    slots: int
    """Its rows, and the deleted ones that still take room."""
    columns: int
    comment: str | None

    @property
    def cells(self) -> int:
        return self.slots * self.columns

    @property
    def quoted(self) -> str:
        return f"{identifier(self.schema)}.{identifier(self.name)}"


class Space:
    def __init__(self, connection: DuckDBConnection) -> None:
        self._connection = connection
        self._run = connection.rows
        self._added_to: set[tuple[str, str]] = set()
        self._made: set[tuple[str, str]] = set()
        self._has_deleted = False
        self._has_dropped = False
        self._dropped_share = 0.0
        """Of the file, since the last checkpoint."""

    def _tables(self) -> dict[tuple[str, str], _Table]:
        found = self._run("""
            select schema_name, table_name, estimated_size, column_count, comment
            from duckdb_tables() where database_name = current_database()""")
        tables = (_Table(*row) for row in found)
        return {folded(table.schema, table.name): table for table in tables}

    @cached_property
    def _shares(self) -> dict[tuple[str, str], float]:
        """A guess at how much of the file each table takes."""
        cells = {name: table.cells for name, table in self._tables().items()}
        total = sum(cells.values()) or 1
        return {name: count / total for name, count in cells.items()}

    def note_insert(self, place: Place) -> None:
        self._added_to.add(folded(*place.names))

    def note_delete(self) -> None:
        self._has_deleted = True

    def note_drop(self, place: Place) -> None:
        """Call before the table goes."""
        self._has_dropped = True
        self._dropped_share += self._shares.pop(folded(*place.names), 0)

    def note_create(self, place: Place) -> None:
        self._made.add(folded(*place.names))

    def make_room(self) -> None:
        """Let new tables take the blocks of those that were dropped."""
        # After a delete, a checkpoint would close the gaps and so change `rowid`.
        if self._dropped_share >= _WORTH_A_CHECKPOINT and not self._has_deleted:
            self._run("checkpoint")
            self._dropped_share = 0

    def merge_small_additions(self) -> None:
        """Else each run's few rows would take a block of their own in each history table."""
        for name, table in self._tables().items():
            if name in self._added_to and table.cells <= _MOST_CELLS_TO_MERGE:
                self._run(f"create or replace table {table.quoted} as from {table.quoted}")
                self._run(f"comment on table {table.quoted} is {literal(table.comment or '')}")

    def is_wasteful(self) -> bool:
        """Whether free blocks and deleted rows take too much of the file, after a checkpoint."""
        if not (self._has_dropped or self._has_deleted):
            return False
        ((used, free),) = self._run("""
            select used_blocks, free_blocks from pragma_database_size()
            where database_name = current_database()""")
        tables = self._tables()
        deleted = {name: self._share_deleted(table) for name, table in tables.items()}

        def waste(blocks_of: Callable[[_Table], float]) -> float:
            wasted, live = free, used
            for name, table in tables.items():
                is_old_input = table.comment == comment_for(INPUT_ROW) and name not in self._made
                if is_old_input or deleted[name]:
                    blocks = blocks_of(table)
                    wasted += blocks * deleted[name]
                    live -= blocks if is_old_input else blocks * deleted[name]
            return float(wasted / max(live, 1))

        # Counting a large table's blocks takes a while, so a guess comes first.
        cells = sum(table.cells for table in tables.values()) or 1
        guess = waste(lambda table: used * table.cells / cells)
        return guess > _MOST_WASTE / 2 and waste(self._blocks) > _MOST_WASTE

    def _share_deleted(self, table: _Table) -> float:
        if not table.slots:
            return 0
        ((rows,),) = self._run(f"select count(*) from {table.quoted}")
        return float(1 - rows / table.slots)

    def _blocks(self, table: _Table) -> int:
        ((blocks,),) = self._run(f"""
            select count(distinct block) from (
                select unnest(list_append(additional_block_ids, block_id)) as block
                from pragma_storage_info({literal(table.quoted)}))
            where block >= 0""")
        return int(blocks)

    def compacted(self) -> Path | None:
        """A new file with the same contents, unless there is no room or DuckDB cannot make one."""
        connection, file = self._connection, self._connection.scratch / "compact.duckdb"
        ((version,),) = self._run("""
            select rtrim(tags['storage_version'], '+') from duckdb_databases()
            where database_name = current_database()""")
        with connection.errors():
            try:
                attach(connection.db, file, _COMPACT, PRIVATE, new_file(version))
                connection.db.execute(f"""
                    copy from database {identifier(connection.catalog)} to {_COMPACT};
                    checkpoint {_COMPACT}""")
            except duckdb.InterruptException:
                raise
            except duckdb.Error:
                is_whole = False
            else:
                is_whole = True
            connection.db.execute(f"detach database if exists {_COMPACT}")
        if not is_whole:
            file.unlink(missing_ok=True)
        return file if is_whole else None
