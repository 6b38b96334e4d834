"""What a test is made of. Its SQL, its catalog row and its manual entry all come from this."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from sayan.contract import INPUT_TABLES
from sayan.sql.model import Model
from sayan.transform.context import Context


class Kind(StrEnum):
    MISSING = "missing"
    INVALID = "invalid"
    TEMPORAL = "temporal"
    CONSISTENCY = "consistency"
    REFERENTIAL = "referential"


class Suite(StrEnum):
    TUVA = "tuva"
    EXTENDED = "extended"
    PROJECT = "project"


@dataclass(frozen=True)
class Condition:
    """SQL on the record under test, which has the alias `rec`, and the same in words."""

    sql: str
    words: str
    columns: tuple[str, ...] = ()
    """Those of its columns that count among a test's affected columns."""


ALWAYS = Condition("true", "")


@dataclass(frozen=True)
class Listing:
    """How a value is found in a code set."""

    code_set: str
    ignoring: str = ""
    """A character that is dropped from both sides."""

    @property
    def misses(self) -> str:
        """The table of the values in use that the set does not list."""
        return f"work.unlisted__{self.code_set}{'__bare' if self.ignoring else ''}"


@dataclass(frozen=True)
class Logic:
    """A test's SQL. The flag is null unless `applies` holds; then it is 1 if `fails` does."""

    applies: str
    fails: str
    unverified: str = ""
    """Holds where the test applies and does not fail, but a code set cannot confirm it."""
    joins: tuple[str, ...] = ()
    """Left joins that add no rows. Tests that need the same one share it."""
    models: tuple[Model, ...] = ()
    looks_up: tuple[tuple[Listing, str], ...] = ()
    """Each listing that is used, with a query for the values that are sought in it."""


@dataclass(frozen=True)
class Constancy:
    """The records of a group that are in scope must agree on each of some values."""

    values: tuple[str, ...]
    scope: str
    strict: bool
    """Whether a null among values is a disagreement."""


@dataclass(frozen=True)
class Test:
    flag: str
    kind: Kind
    severity: int
    columns: tuple[str, ...]
    """The input columns that a user may have to correct."""
    description: str
    """What fails, and what to do about it."""
    rule: Callable[[Context, str], Logic] | Constancy
    """Given the run and the input table's name."""
    code_sets: tuple[str, ...] = ()

    @property
    def display_name(self) -> str:
        words = " ".join(self.flag.replace("_", " ").split())
        return words[0].upper() + words[1:]


@dataclass(frozen=True)
class FlagTable:
    name: str
    table: str
    grain: str
    tests: tuple[Test, ...]
    group: str | None = None
    """Where a row is a group of records: the column that, with the source, identifies it."""
    suite: Suite = Suite.TUVA

    @property
    def key(self) -> tuple[str, ...]:
        return (self.group, "data_source") if self.group else INPUT_TABLES[self.table].key

    def test_name(self, test: Test) -> str:
        return f"{self.table}__{test.flag}"


def simple(
    flag: str,
    kind: Kind,
    severity: int,
    columns: tuple[str, ...],
    description: str,
    *,
    applies: str,
    fails: str,
) -> Test:
    """A test whose SQL needs nothing but the record."""
    return Test(flag, kind, severity, columns, description, lambda *_: Logic(applies, fails))


def present(*columns: str) -> str:
    return " and ".join(f"rec.{column} is not null" for column in columns)


def on_records(condition: Condition) -> str:
    return f" on {condition.words}" if condition.words else ""
