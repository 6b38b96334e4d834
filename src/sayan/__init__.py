"""Sayan builds the Tuva Core 1.0 tables from claims and clinical data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sayan.errors import (
    ConfigError,
    InputError,
    ModelError,
    QueryError,
    SayanError,
    TargetError,
    TerminologyError,
)
from sayan.version import __version__

if TYPE_CHECKING:
    from sayan.api import (
        BuildResult,
        CheckResult,
        PushResult,
        build,
        check,
        decode_key_values,
        push,
    )
    from sayan.api import open as open

__all__ = [
    "BuildResult",
    "CheckResult",
    "ConfigError",
    "InputError",
    "ModelError",
    "PushResult",
    "QueryError",
    "SayanError",
    "TargetError",
    "TerminologyError",
    "__version__",
    "build",
    "check",
    "decode_key_values",
    "push",
]


def __getattr__(name: str) -> Any:
    """The engine is imported on first use, so that `sayan --help` is quick."""
    # `open` is not in `__all__`, or `from sayan import *` would hide Python's own.
    if name in (*__all__, "open"):
        return getattr(import_module("sayan.api"), name)
    raise AttributeError(f"module 'sayan' has no attribute {name!r}")
