"""The query that reads a code set from a file, be it the user's or a download."""

import csv
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from sayan.errors import TerminologyError, did_you_mean, out_of_memory
from sayan.sql.quoting import identifier, parquet_rows
from sayan.terminology.code_set import CodeSet
from sayan.terminology.columns import column_sql, has_lost_zeros
from sayan.terminology.mart_lists import CCSR_RANKS
from sayan.terminology.scans import csv_header, csv_scan

_UNREADABLE = (duckdb.Error, OSError, EOFError, UnicodeDecodeError, csv.Error, zlib.error)


@contextmanager
def reading(code_set: CodeSet, shown_as: Path | str) -> Iterator[None]:
    try:
        yield
    except duckdb.OutOfMemoryException:
        raise out_of_memory() from None
    except _UNREADABLE as error:
        raise TerminologyError(
            f"Cannot read the code set {code_set.name} from {shown_as}: {_cause(error)}\n"
            "Correct the file or replace it with a complete copy, as Parquet or as "
            "comma-separated UTF-8 with one header row and dates as YYYY-MM-DD."
        ) from error


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


def set_query(
    connection: duckdb.DuckDBPyConnection,
    code_set: CodeSet,
    path: Path,
    *,
    names: list[str] | None = None,
    optional: str | None = None,
    shown_as: str | None = None,
) -> str:
    """The declared columns, then `optional` as text. `names` stand in for a CSV file's header."""
    shown_as = shown_as or str(path)
    if is_parquet(path):
        scan = parquet_rows(path)
        relation = connection.sql(f"select * from {scan}")
        names, types = relation.columns, [str(stored_type) for stored_type in relation.types]
        values = [f"file.{identifier(name)}" for name in names]
    else:
        names = names or csv_header(path)
        # By position, as a header's other names may be blank or repeated.
        fields = [f"field_{position}" for position in range(len(names))]
        scan = csv_scan(path, fields)
        types = ["VARCHAR"] * len(names)
        values = [f"nullif({field}, '')" for field in fields]

    if code_set.name == "ccsr__dxccsr_categories" and (stacked := _stacked(names, values, scan)):
        return stacked

    selected = []
    for column in code_set.columns:
        if column in code_set.optional and column not in (name.strip().lower() for name in names):
            selected.append(f"cast(null as {code_set.types.get(column, 'varchar')}) as {column}")
            continue
        position = _position(code_set, path, shown_as, column, names)
        if has_lost_zeros(column, types[position]):
            raise TerminologyError(
                f"{shown_as} stores {column} as a number, which loses its leading zeros. "
                "Write the file again from its source, with that column as text."
            )
        selected.append(
            f"{column_sql(code_set, column, values[position], types[position])} as {column}"
        )
    if optional:
        by_name = {name.strip().lower(): value for name, value in zip(names, values, strict=True)}
        selected.append(f"cast({by_name.get(optional, 'null')} as varchar) as {optional}")
    distinct = "distinct " if code_set.merges_repeats else ""
    return f"select {distinct}{', '.join(selected)} from {scan} as file"


def _stacked(names: list[str], values: list[str], scan: str) -> str | None:
    """CCSR's categories from AHRQ's diagnosis map, which has six side by side, if this is it."""
    by_name = {name.strip().lower(): value for name, value in zip(names, values, strict=True)}

    def side_by_side(suffix: str) -> list[str]:
        wanted = (f"ccsr_category_{rank}{suffix}" for rank in CCSR_RANKS)
        return [f"cast({by_name[name]} as varchar)" for name in wanted if name in by_name]

    codes, descriptions = side_by_side(""), side_by_side("_description")
    if not codes or len(codes) != len(descriptions):
        return None
    return f"""select distinct * from (
        select unnest([{", ".join(codes)}]) as ccsr_category,
            unnest([{", ".join(descriptions)}]) as ccsr_category_description
        from {scan} as file
    ) where trim(ccsr_category) <> ''"""


def _position(code_set: CodeSet, path: Path, shown_as: str, column: str, names: list[str]) -> int:
    folded = [name.strip().lower() for name in names]
    if folded.count(column) > 1:
        raise TerminologyError(f"{shown_as} has two columns named {column}. Remove or rename one.")
    if column not in folded:
        spare = set(folded) - set(code_set.columns)
        raise TerminologyError(
            f"{shown_as} has no column {column}.{did_you_mean(column, spare)} The code set "
            f"{code_set.name} needs columns named {', '.join(code_set.columns)}; the file's are "
            f"{', '.join(map(repr, names)) or 'missing'}. Add or rename the column"
            f"{'' if is_parquet(path) else ', in a comma-separated header row'}."
        )
    return folded.index(column)


def _cause(error: Exception) -> str:
    """The error without DuckDB's advice, which is about reader options that users cannot set."""
    return str(error).split("\n\n")[0].split("\nPossible ")[0].strip()
