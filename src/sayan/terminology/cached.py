"""Downloaded code sets. Each is one Parquet file that describes itself, and was checked then."""

import json
from collections.abc import Collection, Mapping
from datetime import date
from pathlib import Path

import duckdb

from sayan.errors import TerminologyError
from sayan.sql.quoting import exact_path, literal, parquet_rows
from sayan.terminology.cache import Release
from sayan.terminology.catalog import CODE_SETS
from sayan.terminology.code_set import Origin, SetInForce, Terminology

_KEY = "sayan"


def description_option(version: str, horizon: date | None, sha256: str, rows: int) -> str:
    """The option of `copy` that stores what `cached_sets` reads."""
    facts = {"version": version, "horizon": horizon, "sha256": sha256, "rows": rows}
    return f"kv_metadata {{{_KEY}: {literal(json.dumps(facts, default=str))}}}"


def downloaded_files(release: Release) -> dict[str, Path]:
    try:
        return {name: file for name in CODE_SETS if (file := release.downloaded_file(name))}
    except PermissionError:
        # A service account's home is often closed to it, and so has nothing downloaded.
        return {}


def cached_sets(
    db: duckdb.DuckDBPyConnection, files: Mapping[str, Path], partial: Collection[str]
) -> Terminology:
    return {name: _cached_set(db, name, file, name in partial) for name, file in files.items()}


def _cached_set(db: duckdb.DuckDBPyConnection, name: str, file: Path, partial: bool) -> SetInForce:
    code_set = CODE_SETS[name]
    query = f"select {', '.join(code_set.columns)} from {parquet_rows(file)}"
    try:
        db.execute(f"describe {query}")
        [(stored,)] = db.execute(
            f"select value from parquet_kv_metadata({exact_path(file)}) where key = '{_KEY}'"
        ).fetchall()
        facts = json.loads(stored)
        horizon = facts["horizon"] and date.fromisoformat(facts["horizon"])
        version = f"{facts['version']}+{facts['sha256'][:8]}"
    except (duckdb.Error, ValueError, KeyError):
        raise TerminologyError(
            f"The downloaded code set {name}, in {file}, is damaged or from another version of "
            f"Sayan. Run `sayan terminology download {name}`, or delete the file."
        ) from None
    # A set of unknown age cannot refute a code, which may just be newer.
    closed = bool(horizon) and not partial
    return SetInForce(code_set, Origin.CACHE, version, closed, horizon, query)
