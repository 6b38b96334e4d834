"""A code set as declared, and as found for one run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum


@dataclass(frozen=True)
class CodeSet:
    name: str
    """Tuva's table name. Sayan's queries read the set as `code_sets.<name>`."""
    purpose: str
    columns: tuple[str, ...]
    """The columns that Sayan reads, under Tuva's names."""
    key: tuple[str, ...] = ()
    """Columns that no two rows may share. Empty where the rules settle repeats themselves."""
    shape: str | None = None
    """A regular expression, without anchors, that every possible code matches in full."""
    types: Mapping[str, str] = field(default_factory=dict)
    """SQL types of the columns that are not text."""
    aliases: tuple[str, ...] = ()
    """Further columns that a row is looked up by, each of which must be unique too."""
    ignores_case: bool = False
    """Whether look-ups ignore case, so that keys differing only in case are repeats."""
    optional: tuple[str, ...] = ()
    """Those of `columns` that a file may lack. They are then null."""
    merges_repeats: bool = False
    """Whether rows that are equal in `columns` are read as one, as from a wider file."""
    heading_column: str | None = None
    """A column whose values name the columns of a wide table."""


class Origin(StrEnum):
    FOLDER = "folder"
    TARGET = "target"
    CACHE = "cache"
    BUNDLE = "bundle"
    ABSENT = "absent"


@dataclass(frozen=True)
class SetInForce:
    code_set: CodeSet
    origin: Origin
    version: str
    closed: bool
    """Whether the set is complete up to its horizon, and so can refute a code."""
    horizon: date | None
    """The last date that the set covers; None for no limit."""
    query: str
    """Self-contained DuckDB SQL for the declared columns. An absent set gives no rows.

    For a set in the target, portable SQL on its tables."""
    tests_past_horizon: bool = False
    """Whether a code that the set lacks fails its test on any date. Core still keeps it."""
    headings: tuple[str, ...] = ()
    """The distinct values of `code_set.heading_column`, in order."""

    @property
    def present(self) -> bool:
        return self.origin is not Origin.ABSENT


Terminology = Mapping[str, SetInForce]
