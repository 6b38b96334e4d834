"""What the reader of each format makes of one file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from duckdb import DuckDBPyConnection

from sayan.contract.table import Table
from sayan.sql.quoting import exact_path

FILE_COLUMN = "_sayan_file"
FILE_NUMBER = "_sayan_file_number"
"""The place of a row's file, or of its archive, among those that were read together."""


@dataclass(frozen=True)
class Reading:
    """What the reader of every format is given, besides the file."""

    contract: Table | None
    scratch: Path
    connection: DuckDBPyConnection
    run_date: date
    """Settles the century of two-digit years."""
    encoding: str | None = field(default=None, kw_only=True)
    """Of the text files that are not UTF-8, if the user has named it."""


@dataclass(frozen=True)
class Selected:
    """How one column is taken from a scan."""

    sql: str
    type: str
    """As DuckDB's `describe` spells it."""


@dataclass(frozen=True)
class Scan:
    """A table function of DuckDB. Files with equal scans can be read in one call."""

    function: str
    options: tuple[str, ...] = ()

    def over(self, paths: Sequence[Path]) -> str:
        options = ("hive_partitioning = false", f"filename = '{FILE_COLUMN}'", *self.options)
        return f"{self.function}([{', '.join(map(exact_path, paths))}], {', '.join(options)})"


@dataclass(frozen=True)
class ParsedFile:
    """How to query one checked file, or one member of an archive."""

    file: Path
    data: Path
    """What the engine reads: the file, or a copy under the same name."""
    scan: Scan
    columns: dict[str, Selected]
    where: str = "true"
    shares: tuple[str, ...] = field(default=(), kw_only=True)
    """Conditions that divide its rows among the cores, if one scan would not."""
    reads_date: bool = field(default=False, kw_only=True)
    """Whether the run date settled a century, so that another date could give other values."""
    has_last_line_end: bool | None = field(default=None, kw_only=True)
    """None unless it is delimited text. A file that was only half copied rarely has one."""
    member: str | None = field(default=None, kw_only=True)

    @property
    def path(self) -> Path:
        """As if an archive were a folder."""
        return self.file / self.member if self.member else self.file

    @property
    def source(self) -> str:
        return f"{self.scan.over([self.data])} where {self.where}"
