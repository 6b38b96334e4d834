"""A DuckDB file as the target. A run works in a private copy, which then takes the file's place."""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from sayan.engines.base import Target
from sayan.engines.duckdb.attaching import STORAGE_VERSION
from sayan.engines.duckdb.connection import DuckDBConnection
from sayan.engines.duckdb.loader import DuckDBLoader
from sayan.engines.duckdb.private_copy import PrivateCopy
from sayan.engines.duckdb.publisher import DuckDBPublisher
from sayan.engines.parts import Dialect, Parts
from sayan.errors import TargetError
from sayan.paths import user_path

__all__ = ["STORAGE_VERSION", "open_duckdb"]


class _OwnDialect(Dialect):
    # DuckDB binds and optimizes all of a view's columns before it drops those that nobody reads.
    narrows_views = True


def open_duckdb(target: Target, resources: ExitStack, *, write: bool) -> Parts:
    path = user_path(target.address)
    copy = PrivateCopy(path, resources) if write else None
    if copy:
        scratch = copy.folder
    elif path.exists():
        scratch = Path(resources.enter_context(TemporaryDirectory(prefix="sayan-")))
    else:
        raise TargetError(
            f"There is no database at {path}. Run `sayan build` first, or name one with --target."
        )
    connection = DuckDBConnection(target, scratch, resources, copy=copy.file if copy else None)
    publisher = DuckDBPublisher(connection, copy)
    return Parts(
        connection=connection,
        dialect=_OwnDialect(),
        loader=DuckDBLoader(connection, publisher),
        publisher=publisher,
    )
