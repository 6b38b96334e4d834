"""The words that all engines share."""

from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from sayan.engines.addresses import refuse_connection_details
from sayan.sql.model import ROW, is_temporary

STORE = "sayan_store"
"""The schema of Sayan's own records."""

INPUT_ROW = "input row"
"""The grain of a loaded table."""

Row = tuple[Any, ...]

UNTYPED = '"NULL"'
"""The type of a column that is a bare null, as DuckDB spells it."""

MARK = "Made by Sayan."
"""Starts the comment of each relation that Sayan makes. No other is replaced unless taken over."""


@runtime_checkable
class SparkSession(Protocol):
    """Tells one of PySpark's sessions from an address, without importing PySpark."""

    def createDataFrame(self, *arguments: Any, **options: Any) -> Any: ...  # noqa: N802


@dataclass(frozen=True)
class Target:
    address: str
    schema_prefix: str | None = None
    memory_limit: str | None = None
    session: SparkSession | None = None
    """If there is one, the address only names it in messages."""

    def __post_init__(self) -> None:
        refuse_connection_details(self.address)

    def schema(self, name: str) -> str:
        return f"{self.schema_prefix}_{name}" if self.schema_prefix else name


@dataclass(frozen=True)
class Relation:
    """A table or view in the target, under its real names."""

    schema: str
    name: str
    stored: bool
    ours: bool


Relations = dict[tuple[str, str], Relation]
"""By `folded` schema and name."""


@dataclass(frozen=True)
class Place:
    """Where a model goes in the target."""

    model: str
    """Its name in Sayan's queries, such as `core.patient`."""
    schema: str
    name: str

    @property
    def names(self) -> tuple[str, str]:
        return self.schema, self.name

    @property
    def is_temporary(self) -> bool:
        return is_temporary(self.model)


@dataclass(frozen=True)
class Numbered:
    """Where to read rows with their numbers. A reader of a few columns need not name the rest."""

    relation: str
    """A name or a bracketed query."""
    row: str = ROW
    """The value of `ROW` there."""

    @property
    def rows(self) -> str:
        number = "" if self.row == ROW else f", {self.row} as {ROW}"
        return f"select *{number} from {self.relation} as numbered"


def folded(schema: str, name: str) -> tuple[str, str]:
    return schema.lower(), name.lower()


def kind_of(stored: bool) -> str:
    return "table" if stored else "view"


def comment_for(grain: str) -> str:
    return f"{MARK} One row: {grain}"


def is_marked(comment: str | None) -> bool:
    return (comment or "").startswith(MARK)
