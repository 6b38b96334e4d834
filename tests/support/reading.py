"""Quick ways to query a target. Opening one costs several times what a test's query does."""

import shutil
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from sayan.engines import open_engine
from sayan.sql.model import rename_relations
from sayan.sql.quoting import literal


class LastFile:
    """Keeps a DuckDB target open while it is unchanged: a copy of it, so that it can be written."""

    def __init__(self):
        self._resources = ExitStack()
        self._state = self._engine = None

    def open(self, target):
        """As `open_engine`."""
        if target.session or "://" in target.address:
            return open_engine(target)
        file = Path(target.address)
        status = file.stat()
        state = target, status.st_ino, status.st_mtime_ns, status.st_size
        if state != self._state:
            self.close()
            folder = self._resources.enter_context(TemporaryDirectory(prefix="sayan-read-"))
            copy = replace(target, address=shutil.copy(file, folder))
            self._engine, self._state = self._resources.enter_context(open_engine(copy)), state
        return nullcontext(self._engine)

    def close(self):
        self._state = None
        self._resources.close()


LAST_FILE = LastFile()


class Copies:
    """Answers queries from a DuckDB copy of each relation, made when it is first named."""

    def __init__(self, target, folder):
        self._target, self._folder = target, folder
        self._db = duckdb.connect()

    def __call__(self, sql):
        return self._db.execute(rename_relations(sql, self._copy)).fetchall()

    def _copy(self, name):
        file = self._folder / f"{name}.parquet"
        if not file.exists():
            with open_engine(self._target) as engine:
                engine.export(engine.find(name), file)
        return literal(file)
