"""Reads the few stored rows that an explanation is made from."""

from collections.abc import Iterable
from typing import Any

from sayan.engines import Engine
from sayan.errors import ConfigError

Fields = dict[str, Any]


def select(engine: Engine, query: str) -> list[Fields]:
    names = list(engine.columns(query))
    return [dict(zip(names, row, strict=True)) for row in engine.rows(query)]


def require_source(source: str | None, having: Iterable[str | None], thing: str) -> None:
    """Refuses a `--source` that is not among those `having` the thing to explain."""
    sources = dict.fromkeys(having)
    if source is not None and source not in sources:
        others = ", ".join(map(repr, sources))
        raise ConfigError(
            f"Source {source!r} has no such {thing}, but {others} has. Drop --source."
        )
