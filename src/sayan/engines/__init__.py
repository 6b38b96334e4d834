"""The engines that run queries. Nothing outside this package knows which one is running."""

from sayan.engines.base import SparkSession, Target
from sayan.engines.engine import Engine
from sayan.engines.parts import Opener
from sayan.errors import ConfigError, require_extra
from sayan.paths import user_path

__all__ = ["Engine", "SparkSession", "Target", "open_engine"]


def open_engine(target: Target, *, write: bool = False) -> Engine:
    """An engine to use in a `with` block. What it writes is published only by `publish`."""
    return Engine(target, _opener_for(target), write=write)


def _opener_for(target: Target) -> Opener:
    scheme, is_address, _ = target.address.partition("://")
    if is_address and scheme in ("postgresql", "postgres"):
        require_extra("postgres", "psycopg", "A PostgreSQL target")
        from sayan.engines.postgres import open_postgres

        return open_postgres
    if target.session or (is_address and scheme in ("spark+local", "spark", "sc")):
        require_extra("spark", "pyspark", "A Spark target")
        from sayan.engines.spark import open_spark

        return open_spark
    if is_address:
        raise ConfigError(
            f"{scheme}:// is not a kind of target. Give the path of a DuckDB file, or an address"
            " that starts with postgresql://, spark+local://, spark:// or sc://."
        )

    path = user_path(target.address)
    if target.address == ":memory:" or path.is_dir():
        raise ConfigError(f"The target {path} is not a file. Name one, such as sayan.duckdb.")

    from sayan.engines.duckdb import open_duckdb

    return open_duckdb
