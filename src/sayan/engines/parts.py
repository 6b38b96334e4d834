"""The four parts of an engine. They do as `Engine` tells them, and check no one's ownership."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from sayan.engines.base import Numbered, Place, Relation, Relations, Row, Target
from sayan.schedule import Workers

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Connection(ABC):
    """Answers queries that are in the engine's own dialect."""

    label: str
    scratch: Path
    default_schema: str
    relations: Relations
    """What the target had when it was opened. From then on `Engine` keeps it up to date."""
    files: "DuckDBPyConnection"
    """DuckDB in this process, under the run's memory limit, to read and write local files."""

    @abstractmethod
    def rows(self, query: str) -> list[Row]: ...

    @abstractmethod
    def describe(self, query: str) -> dict[str, str]:
        """The names of a query's columns, and their types in the engine's words."""

    @abstractmethod
    def ask(self, sql: str) -> tuple[list[str], Iterator[Row]]:
        """The column names and rows of a user's statement, which must change nothing."""


class Dialect:
    """How an engine's SQL differs from DuckDB's, in which all queries are written."""

    derives_quickly = True
    """Whether a model that may be a view is one."""
    lower_cases_schemas = False
    narrows_views = False
    """Whether a `wide_view` is replaced by the columns that its reader names, to plan faster."""

    def translate(self, query: str) -> str:
        """One of Sayan's own queries, which keep to portable constructs."""
        return query

    def translate_users(self, query: str) -> str:
        """A user's query, which may have any of DuckDB's everyday forms."""
        return query

    def duckdb_type(self, name: str) -> str:
        return name

    def untyped_columns(self, query: str) -> set[int]:
        """The positions of a translated query's bare nulls, if the engine gives those a type."""
        return set()


class Loader(ABC):
    """Moves rows between local files and the target, and numbers the rows that it loads."""

    @abstractmethod
    def load_files(self, place: Place, file_query: str) -> None:
        """Store the rows of a DuckDB query over local files."""

    @abstractmethod
    def load_query(self, place: Place, query: str) -> None:
        """Store the rows of a query in the engine's own dialect."""

    @abstractmethod
    def lend(self, place: Place, file_query: str) -> None: ...

    @abstractmethod
    def export(self, relation: Relation, path: Path) -> None: ...

    def numbered(self, place: Place) -> Numbered:
        """How to read a loaded table."""
        return Numbered(place.model)


class Publisher(ABC):
    """Changes relations out of readers' sight, and then shows all the changes at once."""

    can_take_over: bool
    """Whether replacing someone else's relation is undone if the run fails."""
    workers = Workers()

    def make_way(self, places: Collection[Place]) -> None:  # noqa: B027
        """Called while nothing else is being written, before these are all created."""

    @abstractmethod
    def quoted(self, place: Place) -> str:
        """The name, in DuckDB's dialect, under which this run finds its own version."""

    @abstractmethod
    def create(self, place: Place, query: str, *, grain: str, stored: bool) -> None:
        """Make a table or a view of a translated query, replacing whatever is there."""

    @abstractmethod
    def insert(self, place: Place, query: str) -> None:
        """Add the rows of a translated query."""

    @abstractmethod
    def delete(self, place: Place, condition: str) -> None:
        """Remove the rows that meet a condition, which is still in DuckDB's dialect."""

    @abstractmethod
    def drop(self, place: Place) -> None:
        """Remove whatever is there."""

    @abstractmethod
    def publish(self) -> None: ...


@dataclass(frozen=True)
class Parts:
    connection: Connection
    dialect: Dialect
    loader: Loader
    publisher: Publisher


class Opener(Protocol):
    def __call__(self, target: Target, resources: ExitStack, *, write: bool) -> Parts:
        """Connect, leaving in `resources` whatever undoes an unpublished run."""
