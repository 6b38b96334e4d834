"""The one interface to whatever supplies rows of an input table."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from sayan.engines import Engine
from sayan.errors import QueryError, SayanError, printable
from sayan.inputs.files import read_files
from sayan.sql.model import UserQuery


@dataclass(frozen=True)
class Query:
    """Rows that the target's engine computes."""

    sql: str
    """A user's query, under the real names of its relations."""
    filled: tuple[str, ...] = ()
    """Contract columns that it fills with nulls."""
    notices: tuple[str, ...] = ()
    upstream_columns: Mapping[str, dict[str, str]] = field(default_factory=dict)
    """The columns of what it reads, for `sayan explain column`."""
    reads_date: bool = False
    """Whether another run date could give other rows."""
    line_ends: tuple[tuple[str, bool], ...] = ()
    """Of the text files behind it, as in `FileShape`."""


class Feed(ABC):
    """A file, a data frame, a model, a connector, or a table in the target."""

    key: str
    """Tells it from the table's other feeds, and is the same from run to run."""

    origin: str
    """Names it in messages."""

    is_combined = False
    """Whether it has settled its own deliveries, so that no rule under `deliveries` applies."""

    @property
    def stored_as(self) -> str:
        """Stands for the file of a query's rows, which may outlast this run."""
        return self.origin

    @property
    def files(self) -> Sequence[Path]:
        """The user's files behind its rows, whose names and folders may date them."""
        return ()

    @property
    def digest(self) -> str | None:
        """Changes whenever its rows may have. None if only reading them can tell."""
        return None

    @property
    @abstractmethod
    def rows(self) -> Path | Query:
        """A file in a format that Sayan reads, or a query. A table has at most one query."""

    def columns(self, engine: Engine) -> dict[str, str]:
        """Names and types, without storing anything."""
        if isinstance(self.rows, Path):
            return read_files([self.rows], None, engine.scratch).columns
        return engine.columns(UserQuery(self.rows.sql))

    def failure(self, error: QueryError) -> SayanError:
        """What to tell the user if the engine fails in its query."""
        return error


class FileFeed(Feed):
    def __init__(self, file: Path, project: Path) -> None:
        self._file = file
        self.key = printable(file.relative_to(project))
        self.origin = printable(file)

    @property
    def files(self) -> Sequence[Path]:
        return (self._file,)

    @cached_property
    def digest(self) -> str | None:
        return digest_of_files([self._file])

    @property
    def rows(self) -> Path:
        return self._file


def digest_of_files(files: Iterable[Path]) -> str | None:
    """Of their contents, in order. None if one cannot be opened, which its reader will explain."""
    whole = hashlib.sha256()
    try:
        for file in files:
            with file.open("rb") as opened:
                whole.update(hashlib.file_digest(opened, "sha256").digest())
    except OSError:
        return None
    return whole.hexdigest()
