"""The options of one run. Each overrides what the project says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from os import PathLike
from types import NoneType
from typing import Any

from sayan.engines import SparkSession
from sayan.errors import ConfigError


def require_type(name: str, value: object, kind: Any, wanted: str) -> None:
    """Python callers can pass anything. The value is not shown, as it may be a table."""
    if not isinstance(value, kind):
        raise ConfigError(f"{name} must be {wanted}, not {type(value).__name__}.")


@dataclass(frozen=True)
class Options:
    target: str | PathLike[str] | SparkSession | None = None
    terminology: str | PathLike[str] | None = None
    as_of: date | str | None = None
    vars: Mapping[str, Any] | str | None = None
    fill_missing: bool = False
    memory_limit: str | None = None
    gate: str | None = None
    label: str | None = None
    marts: str | Sequence[str] | None = field(default=None, kw_only=True)
    take_over: bool = field(default=False, kw_only=True)
    full_refresh: bool = field(default=False, kw_only=True)
    profile: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        place = (str, PathLike, NoneType)
        require_type("target", self.target, (*place, SparkSession), "a path or an address")
        require_type("terminology", self.terminology, place, "the path of a folder")
        require_type("as_of", self.as_of, date | str | None, "a date, or text like '2025-01-31'")
        require_type("vars", self.vars, Mapping | str | None, "a mapping")
        require_type("fill_missing", self.fill_missing, bool, "True or False")
        require_type("memory_limit", self.memory_limit, str | None, "text like '4GB'")
        require_type("gate", self.gate, str | None, "'default', 'strict' or 'off'")
        require_type("marts", self.marts, str | list | tuple | None, "'all', or a list of names")
        require_type("take_over", self.take_over, bool, "True or False")
        require_type("full_refresh", self.full_refresh, bool, "True or False")
        require_type("profile", self.profile, bool, "True or False")
        require_type("label", self.label, str | None, "text")
