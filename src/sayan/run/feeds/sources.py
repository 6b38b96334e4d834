"""The feeds of a remote source that is named for an input table, and so needs no model."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from sayan.engines import Engine
from sayan.errors import printable
from sayan.inputs.feed import Feed
from sayan.project.runner import ModelRunner
from sayan.store.history import digest


class SourceFileFeed(Feed):
    """One of its files, which is fetched only if it has to be read."""

    def __init__(self, models: ModelRunner, file: Path) -> None:
        self._copies, self._file = models.copies, file
        self.key = printable(models.project.relative(file))
        self.origin = printable(file)

    @property
    def files(self) -> Sequence[Path]:
        return (self._file,)

    @cached_property
    def digest(self) -> str | None:
        contents = self._copies.digest(self.files)
        return contents and digest(contents)

    @property
    def rows(self) -> Path:
        self._copies.fetch(self.files)
        return self._file

    def columns(self, engine: Engine) -> dict[str, str]:
        """They are not worth a copy of a table that is turned off."""
        return {}
