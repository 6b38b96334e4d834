"""Reads the few stored rows that an explanation is made from."""

from typing import Any

from sayan.engines import Engine

Fields = dict[str, Any]


def select(engine: Engine, query: str) -> list[Fields]:
    names = list(engine.columns(query))
    return [dict(zip(names, row, strict=True)) for row in engine.rows(query)]
