"""The order of look-up: a folder, the download cache, the bundle, else absent."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from sayan.errors import ConfigError, did_you_mean
from sayan.terminology.bundled import bundled_set
from sayan.terminology.cache import Release
from sayan.terminology.catalog import CODE_SETS
from sayan.terminology.code_set import CodeSet, Origin, SetInForce, Terminology
from sayan.terminology.file_names import code_set_files

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def find_terminology(
    folder: Path | None,
    partial: Collection[str] = (),
    release: Release | None = None,
    *,
    with_headings: bool = True,
    db: "DuckDBPyConnection | None" = None,
) -> Terminology:
    """Every declared code set, as it stands for one run.

    `partial` names the sets of `folder` or the cache that hold only some of their system's codes.
    Finding `headings` takes a scan of their sets, and only wide tables need them.
    """
    for name in partial:
        if name not in CODE_SETS:
            raise ConfigError(
                f"partial_terminology names {name!r}, which is not a code set."
                f"{did_you_mean(name, CODE_SETS)} `sayan terminology list` shows the names."
            )
    # These import DuckDB.
    from sayan.engines import local
    from sayan.terminology.cached import cached_sets, downloaded_files
    from sayan.terminology.folder import folder_sets

    files = {} if folder is None else code_set_files(folder)
    downloaded = downloaded_files(release or Release())
    found: dict[str, SetInForce] = {}
    if files or downloaded:
        with local.in_order(db, spill=None) as reader:
            found |= folder_sets(reader, files, partial)
            wanted = {name: file for name, file in downloaded.items() if name not in found}
            found |= cached_sets(reader, wanted, partial)
            if with_headings:
                found = {name: _with_headings(reader, each) for name, each in found.items()}
    return {
        name: found.get(name) or bundled_set(code_set) or _absent_set(code_set)
        for name, code_set in CODE_SETS.items()
    }


def _with_headings(db: "DuckDBPyConnection", found: SetInForce) -> SetInForce:
    if not (column := found.code_set.heading_column):
        return found
    query = f"select distinct {column} from ({found.query}) where {column} <> '' order by 1"
    return replace(found, headings=tuple(value for (value,) in db.execute(query).fetchall()))


def _absent_set(code_set: CodeSet) -> SetInForce:
    nulls = ", ".join(
        f"cast(null as {code_set.types.get(column, 'varchar')}) as {column}"
        for column in code_set.columns
    )
    return SetInForce(
        code_set,
        Origin.ABSENT,
        version="none",
        closed=False,
        horizon=None,
        query=f"select {nulls} where false",
    )
