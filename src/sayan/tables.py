"""A table of the target as a pandas, Polars or Arrow table, whichever engine holds it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from sayan.engines import Engine, Target, local, open_engine
from sayan.engines.base import Relation
from sayan.errors import ConfigError, did_you_mean
from sayan.paths import user_path
from sayan.sql.quoting import parquet_rows


def anchored(target: Target) -> Target:
    """The same target after a change of the working folder."""
    if target.session or "://" in target.address:
        return target
    return replace(target, address=str(user_path(target.address).absolute()))


class ResultTable:
    """Rows are read when they are asked for, as the target then has them."""

    def __init__(self, target: Target, name: str) -> None:
        self._target = target
        with open_engine(target) as engine:
            relation = _find(engine, name)
        self.name = f"{relation.schema}.{relation.name}"

    def __repr__(self) -> str:
        return f"<ResultTable {self.name}: use to_pandas(), to_polars() or to_arrow()>"

    def to_pandas(self) -> Any:
        """Amounts become floats, and dates `datetime64`."""
        _library("pandas")
        with self._as_parquet() as file, local.connect(file.parent / "spill") as db:
            db.execute("set preserve_insertion_order = true")
            return db.sql(f"from {parquet_rows(file)}").df()

    def to_polars(self) -> Any:
        polars = _library("polars")
        with self._as_parquet() as file:
            return polars.read_parquet(file.read_bytes())

    def to_arrow(self) -> Any:
        parquet = _library("pyarrow.parquet")
        with self._as_parquet() as file, parquet.ParquetFile(file) as opened:
            return opened.read()

    @contextmanager
    def _as_parquet(self) -> Iterator[Path]:
        with open_engine(self._target) as engine:
            file = engine.scratch / "table.parquet"
            engine.export(_find(engine, self.name), file)
            yield file


def _find(engine: Engine, name: str) -> Relation:
    """By its name in the target, with or without the schema prefix."""
    if not isinstance(name, str):
        raise ConfigError(f"A table's name is text like 'core.patient', not {type(name).__name__}.")
    relations = {".".join(key): found for key, found in engine.relations().items() if found.ours}
    for spelling in (engine.schema(name), name, engine.schema(f"core.{name}")):
        if found := relations.get(spelling.lower()):
            return found
    raise ConfigError(
        f"{engine.label} has no table {name} made by Sayan."
        + (did_you_mean(name, relations) or " A build's `tables` lists the Core tables.")
    )


def _library(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        raise ConfigError(f"This needs {package}. Install it: pip install {package}") from None
