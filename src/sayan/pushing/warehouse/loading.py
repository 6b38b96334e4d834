"""Moves a copy's rows into its staging table, in the form that the warehouse takes."""

import shutil
from copy import copy as shallow_copy
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow.parquet
from dlt.common.data_writers.writers import InsertValuesWriter
from dlt.common.schema.utils import new_table
from duckdb import DuckDBPyConnection

from sayan.errors import TargetError
from sayan.pushing.copies import Copy
from sayan.pushing.ledger import Name
from sayan.pushing.warehouse.spelling import Spelling, dlt_column
from sayan.sql.quoting import identifier, literal

_ROWS_AT_ONCE = 5_000
_BYTES_AT_ONCE = 2**20


@dataclass(frozen=True)
class Loader:
    client: Any
    """One of dlt's job clients, not connected."""
    spelling: Spelling

    def load(self, copy: Copy, staged: Name, db: DuckDBPyConnection) -> None:
        file_format = self.spelling.dialect.file_format
        # dlt reads the table and the format from the file's name.
        file = copy.file.with_name(f"{staged.table}.rows.0.{file_format}")
        if file_format == "csv":
            _write_csv(copy, file, db)
            self._copy_to_postgresql(staged, file)
        elif file_format == "parquet":
            shutil.copyfile(copy.file, file)
            self._run_job(copy, staged, file)
        else:
            require_text_fits(self.spelling, copy, db)
            write_inserts(self.spelling, copy, file)
            self._run_job(copy, staged, file)
        file.unlink()

    def _copy_to_postgresql(self, staged: Name, file: Path) -> None:
        """Not dlt's job, which turns empty text into null."""
        statement = f"copy {self.spelling.table(staged)} from stdin (format csv)"
        with self.client, file.open("rb") as rows:
            cursor = self.client.sql_client.native_connection.cursor()
            cursor.copy_expert(statement, rows, _BYTES_AT_ONCE)

    def _run_job(self, copy: Copy, staged: Name, file: Path) -> None:
        client, name = self.client, staged.table
        client.schema.tables[name] = new_table(name, columns=[*_dlt_columns(copy).values()])
        table = client.prepare_load_table(name)
        job = client.create_load_job(table, str(file), name)
        job.set_run_vars(load_id=name, schema=client.schema, load_table=table)
        # This keeps an error instead of raising it.
        job.run_managed(client, None)
        if job.state() != "completed":
            raise job.exception()


def write_inserts(spelling: Spelling, copy: Copy, file: Path) -> None:
    capabilities = shallow_copy(spelling.capabilities)
    escape = capabilities.escape_literal
    # dlt would write 0E-8, which is a float in SQL and makes floats of the values beside it.
    capabilities.escape_literal = lambda v: f"{v:f}" if isinstance(v, Decimal) else escape(v)
    with (
        file.open("w", encoding="utf-8", newline="") as text,
        pyarrow.parquet.ParquetFile(copy.file) as rows,
    ):
        writer = InsertValuesWriter(text, capabilities)
        writer.write_header(_dlt_columns(copy))
        for batch in rows.iter_batches(_ROWS_AT_ONCE):
            writer.write_data(batch.to_pylist())
        writer.write_footer()


def require_text_fits(spelling: Spelling, copy: Copy, db: DuckDBPyConnection) -> None:
    limit = spelling.capabilities.max_text_data_type_length
    for column in (name for name, kind in copy.columns.items() if kind == "VARCHAR"):
        too_long = f"select 1 from ({copy.query}) where strlen({identifier(column)}) > {limit}"
        if db.execute(f"{too_long} limit 1").fetchall():
            raise TargetError(
                f"{copy.name}.{column} has text of more than {limit:,} bytes, which the destination"
                " cannot hold. Shorten it, or leave the table out with --only."
            )


def _write_csv(copy: Copy, file: Path, db: DuckDBPyConnection) -> None:
    values = ", ".join(
        rf"'\x' || hex({identifier(name)})" if kind == "BLOB" else identifier(name)
        for name, kind in copy.columns.items()
    )
    # Quoted, so that no text is read as a null or as the end of the rows.
    db.execute(
        f"copy (select {values} from ({copy.query})) to {literal(file)}"
        " (format csv, header false, force_quote *)"
    )


def _dlt_columns(copy: Copy) -> dict[str, Any]:
    return {name: dlt_column(name, kind) for name, kind in copy.columns.items()}
