"""The copy of a database's table. It keeps its types, but text is parsed as a text file's is."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from duckdb import DuckDBPyConnection

from sayan.contract.families import Family, family_of
from sayan.contract.table import Type
from sayan.inputs.files.parquet import read_parquet
from sayan.inputs.files.parsed import ParsedFile, Reading, Scan, Selected
from sayan.inputs.files.text.casts import TIMES, parsing_casts


@dataclass(frozen=True)
class _ScanWithText(Scan):
    texts: tuple[str, ...] = field(default=(), kw_only=True)
    """Further columns: the text of those to parse, under plain names."""

    def over(self, paths: Sequence[Path]) -> str:
        return f"(select *, {', '.join(self.texts)} from {super().over(paths)})"


@dataclass(frozen=True)
class _Cells:
    file: Path
    data: Path
    scan: Scan
    connection: DuckDBPyConnection

    def first(self, condition: str, value: str = "null") -> tuple[int, str]:
        rows = f"select *, row_number() over () as _sayan_row from {self.scan.over([self.data])}"
        query = f"select _sayan_row, {value} from ({rows}) where {condition} order by 1 limit 1"
        [(row, found)] = self.connection.execute(query).fetchall()
        return row, found


def read_table_copy(file: Path, reading: Reading) -> ParsedFile:
    parsed = read_parquet(file, reading)
    wanted = reading.contract.types if reading.contract else {}
    fields = {
        f"_sayan_{place}": (name, wanted[name])
        for place, (name, column) in enumerate(parsed.columns.items())
        if name in wanted and _needs_parsing(column.type, wanted[name])
    }
    if not fields:
        return parsed
    texts = (f"cast({parsed.columns[n].sql} as varchar) as {f}" for f, (n, _) in fields.items())
    scan = _ScanWithText(parsed.scan.function, texts=tuple(texts))
    cells = _Cells(file, file, scan, reading.connection)
    casts, reads_date = parsing_casts(cells, fields, reading.run_date)
    typed = {name: Selected(casts[f], kind.sql.upper()) for f, (name, kind) in fields.items()}
    return replace(parsed, scan=scan, columns=parsed.columns | typed, reads_date=reads_date)


def _needs_parsing(held: str, wanted: Type) -> bool:
    """A warehouse often keeps a date as the number 20250307."""
    family = family_of(held)
    is_numbered_date = family is Family.INTEGER and wanted in TIMES
    return is_numbered_date or (family is Family.STRING and wanted is not Type.STRING)
