"""DuckDB table functions that read one code set file, with nothing left to guesswork."""

import csv
import io
from pathlib import Path

from sayan.gzipped import is_gzip, open_unpacked
from sayan.sql.quoting import exact_path, literal

_CHUNK_BYTES = 1 << 20


def verify_gzip(path: Path) -> None:
    """Raises if the file is cut short or fails its checksum, which DuckDB does not test."""
    if is_gzip(path):
        with open_unpacked(path) as stream:
            while stream.read(_CHUNK_BYTES):
                pass


def csv_header(path: Path) -> list[str]:
    with io.TextIOWrapper(open_unpacked(path), encoding="utf-8-sig", newline="") as text:
        return next(csv.reader(text), [])


def csv_scan(path: Path, names: list[str]) -> str:
    """Every field as text, under `names`. Before 1.0, Tuva's assets wrote null as a bare \\N."""
    columns = ", ".join(f"{literal(name)}: 'varchar'" for name in names)
    compression = "gzip" if is_gzip(path) else "none"
    return (
        f"read_csv({exact_path(path)}, columns = {{{columns}}}, compression = '{compression}', "
        """auto_detect = false, header = true, delim = ',', quote = '"', escape = '"', """
        r"nullstr = ['', '\N'], allow_quoted_nulls = false, hive_partitioning = false)"
    )
