"""Makes each side's Core tables readable in one local DuckDB."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection

from sayan.contract import CORE_TABLES
from sayan.engines import Target, open_engine
from sayan.engines.base import Relation
from sayan.errors import ConfigError, TargetError
from sayan.paths import user_path
from sayan.sql.quoting import exact_path, identifier, literal
from sayan.tools.compare.rules import TABLES_OF_0_18


@dataclass(frozen=True)
class Side:
    label: str
    tables: dict[str, str]
    """What to select from, for each Core table that the side has, by its 1.0 name."""
    others: list[str]
    """The names of the side's remaining tables."""


class SideReader:
    def __init__(self, db: DuckDBPyConnection, scratch: Path) -> None:
        self._db = db
        self._scratch = scratch
        self._catalogs: dict[Path, str] = {}
        self._exported = 0

    def this_build(self, target: Target) -> Side:
        return self._database(target, ours_only=True)

    def other(self, target: Target) -> Side:
        if (path := _local_path(target)) and path.is_dir():
            return _folder(path, target.schema_prefix)
        if path and not path.exists():
            raise ConfigError(
                f"There is nothing at {path} to compare with. Name a DuckDB file, a target's"
                " address or a folder of Parquet tables."
            )
        try:
            return self._database(target, ours_only=False)
        except TargetError as error:
            raise TargetError(str(error).replace("--target", "OTHER")) from None

    def _database(self, target: Target, *, ours_only: bool) -> Side:
        with open_engine(target) as engine:
            schema = engine.schema("core")
            label = f"{schema} in {engine.label}"
            found = {
                name: relation
                for (within, name), relation in engine.relations().items()
                if within == schema.lower() and (relation.ours or not ours_only)
            }
            names = _core_names(found)
            if not names and ours_only:
                raise TargetError(
                    f"{engine.label} has no schema {schema} made by Sayan. Run `sayan build`"
                    " first, or pass the --vars that set its tuva_schema_prefix."
                )
            if not names:
                raise _no_core(engine.label, schema, (within for within, _ in engine.relations()))
            others = sorted(found.keys() - names.values())
            if (path := _local_path(target)) is None:
                tables = {}
                for table, name in names.items():
                    self._exported += 1
                    file = self._scratch / f"{self._exported}.parquet"
                    engine.export(found[name], file)
                    tables[table] = _parquet([file])
                return Side(label, tables, others)
        return Side(label, {t: self._attached(path, found[n]) for t, n in names.items()}, others)

    def _attached(self, path: Path, relation: Relation) -> str:
        path = path.resolve()
        if path not in self._catalogs:
            # dbt's views name their database after the file, so the name is kept where it can be.
            in_use = {"main", "memory", "system", "temp", *map(str.lower, self._catalogs.values())}
            name = path.stem
            while name.lower() in in_use:
                name += "_"
            self._db.execute(
                f"attach {literal(path)} as {identifier(name)} (type duckdb, read_only)"
            )
            self._catalogs[path] = name
        return ".".join(map(identifier, (self._catalogs[path], relation.schema, relation.name)))


def _local_path(target: Target) -> Path | None:
    return None if "://" in target.address or target.session else user_path(target.address)


def _folder(folder: Path, prefix: str | None) -> Side:
    """A side of the comparison that is a folder of Parquet tables.

    The tables are in a subfolder named for the schema, or else in the folder itself.
    """
    schema = f"{prefix}_core" if prefix else "core"
    try:
        subfolders = {path.name.lower(): path for path in folder.iterdir() if path.is_dir()}
        within = subfolders.get(schema.lower(), None if prefix else folder)
        found = {
            path.name.lower().removesuffix(".parquet"): files
            for path in (within.iterdir() if within else ())
            if (files := _parquet_files(path))
        }
    except OSError as error:
        raise ConfigError(
            f"Cannot read {error.filename}: {error.strerror}. Name a folder that you can read."
        ) from None
    if not (names := _core_names(found)):
        raise _no_core(str(folder), f"{schema}/<table>.parquet or <table>.parquet", subfolders)
    tables = {table: _parquet(found[name]) for table, name in names.items()}
    return Side(str(within), tables, sorted(found.keys() - names.values()))


def _parquet_files(path: Path) -> list[Path]:
    """A warehouse unloads a table as a folder of parts."""
    paths = sorted(path.iterdir()) if path.is_dir() else [path]
    return [p for p in paths if p.suffix.lower() == ".parquet" and not p.name.startswith(".")]


def _parquet(files: list[Path]) -> str:
    return f"read_parquet([{', '.join(map(exact_path, files))}], hive_partitioning = false)"


def _core_names(names: Iterable[str]) -> dict[str, str]:
    present = set(names)
    stored_as = {t: t if t in present else TABLES_OF_0_18.get(t, t) for t in CORE_TABLES}
    return {table: name for table, name in stored_as.items() if name in present}


def _no_core(place: str, wanted: str, schemas: Iterable[str]) -> ConfigError:
    choices = sorted(
        "no --other-prefix" if name == "core" else f"--other-prefix {name.removesuffix('_core')}"
        for name in set(schemas)
        if name == "core" or name.endswith("_core")
    )
    advice = f"Try {' or '.join(choices)}." if choices else "Name the output of Tuva or of Sayan."
    return ConfigError(f"{place} has no Core tables as {wanted}. {advice}")
