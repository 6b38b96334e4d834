"""Finds the files that need no mapping, because a connector reads them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sayan.connectors import connector_kinds, find_connector


@dataclass(frozen=True)
class Recognised:
    kind: str
    settings: dict[str, Any]
    files: set[Path]
    companions: list[Path]
    """Others in its folder. They often repeat the delivery, so they are mapped only if named."""


def recognise(files: Sequence[Path], given: Sequence[Path]) -> Iterator[Recognised]:
    """One connector of each kind. `given` are the paths as the user wrote them."""
    for kind in connector_kinds():
        connector = find_connector(kind, "sayan init")
        if not (own := [file for file in files if connector.recognise(file)]):
            continue
        root = _root(own, given)
        if settings := connector.recognise(root):
            named = {value.resolve() for value in settings.values() if isinstance(value, Path)}
            taken = {*own, *(file for file in files if file.resolve() in named)}
            files = [file for file in files if file not in taken]
            companions = [file for file in files if _holds(root, file) and file not in given]
            yield Recognised(kind, settings, taken, companions)


def _root(files: Sequence[Path], given: Sequence[Path]) -> Path:
    """The user's own folder if it will do, so that later deliveries are read too."""
    nearest = Path(os.path.commonpath([file.resolve() for file in files]))
    as_given = nearest if files[0].is_absolute() else Path(os.path.relpath(nearest))
    return next((path for path in given if _holds(path, nearest)), as_given)


def _holds(folder: Path, path: Path) -> bool:
    return path.resolve().is_relative_to(folder.resolve())
