"""Where a run's files lie, and how they go.

Each run has a database for the sake of its folder. Dropping a database is the one way to delete
files that works on every file system and through Spark Connect.
"""

import re
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import count
from urllib.parse import unquote

from sayan.engines.spark.catalog import Catalog
from sayan.engines.spark.sql import identifier, literal


class Storage:
    def __init__(self, catalog: Catalog, token: str) -> None:
        self._catalog = catalog
        self._token = token
        self._database = f"{catalog.store}_run_{token}"
        self._numbers = count()
        self.written: list[str] = []

    @cached_property
    def _folder(self) -> str:
        self._catalog.require_schema(self._database)
        described = self._catalog.run(f"describe database {identifier(self._database)}")
        return next(unquote(value) for name, value in described if name == "Location")

    def new_path(self, group: str, name: str) -> str:
        """Tables of one group tend to become obsolete together, and then go in one call."""
        plain = re.sub(r"[^a-z0-9_]", "_", name)
        self.written.append(f"{self._folder}/{group}/{plain}-{next(self._numbers)}-{self._token}")
        return self.written[-1]

    def is_run(self, schema: str) -> bool:
        return bool(re.fullmatch(rf"{re.escape(self._catalog.store)}_run_[0-9a-f]{{16}}x?", schema))

    def litter(self, paths: Iterable[str], live: Collection[str]) -> list[str]:
        """The fewest folders that hold the dead `paths` of runs which are still needed."""
        groups = {_parent(path) for path in live}
        runs = set(map(_parent, groups))
        found = set()
        for path in set(paths).difference(live, groups):
            if _parent(path) in groups or _parent(path) in runs:
                found.add(path)
            elif _parent(_parent(path)) in runs:
                found.add(_parent(path))
        return sorted(found)

    def clean(self, litter: Iterable[str], live: Collection[str]) -> None:
        """Delete the litter, and the runs, killed ones too, that have no `live` path."""
        for schema in filter(self.is_run, sorted(self._catalog.schemas)):
            token = schema.rpartition("_")[2]
            if not any(path.endswith(token) for path in live):
                self._drop(schema)
        stand_in = f"{self._database}x"
        for path in litter:
            self._catalog.run(f"create database {identifier(stand_in)} location {literal(path)}")
            self._drop(stand_in)

    def discard(self) -> None:
        # Ctrl-C can come between making the database and noting that it is there.
        self._drop(self._database)

    def _drop(self, schema: str) -> None:
        # Without cascade, so that it fails if someone has put a table there.
        self._catalog.run(f"drop database if exists {identifier(schema)}")


def _parent(path: str) -> str:
    return path.rpartition("/")[0]
