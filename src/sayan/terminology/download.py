"""From a mirror into the cache. A cached set is replaced only by one that has passed its checks."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from sayan.clock import default_run_time
from sayan.engines import local
from sayan.errors import ConfigError, TerminologyError, did_you_mean
from sayan.sql.quoting import literal, parquet_rows
from sayan.terminology.adjustments import adjusted
from sayan.terminology.assets import asset_path, large_sets, names_by_position
from sayan.terminology.cache import CACHE_VARIABLE, Release, cache_folder, package_of
from sayan.terminology.cached import description_option
from sayan.terminology.catalog import CODE_SETS
from sayan.terminology.file_names import release_of
from sayan.terminology.file_query import is_parquet, reading, set_query
from sayan.terminology.folder import checked_query
from sayan.terminology.mirrors import Fetched, FolderMirror, WebMirror
from sayan.terminology.network import UnreachableError
from sayan.terminology.scans import csv_header, verify_gzip
from sayan.terminology.transfer import Transferred

_UPDATED = "last_updated"


class Status(StrEnum):
    DOWNLOADED = "downloaded"
    EMPTY = "empty"
    NOT_ACCEPTED = "not accepted"
    FAILED = "failed"


@dataclass(frozen=True)
class Outcome:
    name: str
    status: Status
    rows: int | None = None
    horizon: date | None = None
    note: str | None = None


def chosen_sets(names: Sequence[str]) -> list[str]:
    """A mart's name stands for all its lists."""
    choices = {name: [name] for name in CODE_SETS}
    for name in filter(package_of, CODE_SETS):
        choices.setdefault(name.partition("__")[0], []).append(name)
    for name in names:
        if name not in choices:
            raise ConfigError(
                f"{name!r} is not a code set.{did_you_mean(name, choices)} "
                "`sayan terminology list` shows the names."
            )
    return list(dict.fromkeys(each for name in names for each in choices[name])) or large_sets()


def download_set(
    name: str, mirror: FolderMirror | WebMirror, release: Release, transferred: Transferred
) -> Outcome:
    cached = release.cached_file(name)
    try:
        cached.parent.mkdir(parents=True, exist_ok=True)
        # Beside its final place, so that the last step is a rename.
        with TemporaryDirectory(prefix=".unfinished-", dir=cached.parent) as scratch:
            fetched = mirror.fetch(name, Path(scratch), transferred)
            finished = Path(scratch) / "finished.parquet"
            outcome = _convert(name, fetched, release, finished)
            if outcome.status is Status.DOWNLOADED:
                finished.replace(cached)
            return outcome
    except UnreachableError:
        raise
    except TerminologyError as error:
        return Outcome(name, Status.FAILED, note=str(error))
    except OSError as error:
        raise ConfigError(
            f"Cannot write to {cache_folder()}: {error.strerror}. Make room there, or set "
            f"{CACHE_VARIABLE} to another folder."
        ) from None


def _convert(name: str, fetched: Fetched, release: Release, finished: Path) -> Outcome:
    code_set, file, label = CODE_SETS[name], fetched.file, fetched.label
    staged = finished.with_name("staged.parquet")
    # The marts' lists carry no dates.
    dated_by = None if package_of(name) else _UPDATED
    with reading(code_set, label), local.connect(finished.parent / "spill", ordered=True) as db:
        verify_gzip(file)
        renamed = None if is_parquet(file) else names_by_position(name, csv_header(file))
        query = set_query(db, code_set, file, names=renamed, optional=dated_by, shown_as=label)
        db.execute(f"copy ({adjusted(code_set, query)}) to {literal(staged)} (format parquet)")
        stored = f"select {', '.join(code_set.columns)} from {parquet_rows(staged)}"
        stored, rows = checked_query(db, code_set, staged, stored, shown_as=label)
        if not rows:
            return Outcome(name, Status.EMPTY, note=f"{label} has no rows.")
        horizon = (_last_update(db, staged) if dated_by else None) or fetched.published
        with file.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        # A file that names its publisher's release is labelled with that, as one in a folder is.
        version = release_of(Path(asset_path(name, release))) or release.version_of(name)
        description = description_option(version, horizon, digest, rows)
        db.execute(f"copy ({stored}) to {literal(finished)} (format parquet, {description})")
    note = f"{label} has unexpected column names, and was read by position."
    return Outcome(name, Status.DOWNLOADED, rows, horizon, note if renamed else None)


def _last_update(db: duckdb.DuckDBPyConnection, staged: Path) -> date | None:
    day = f"try_cast(regexp_extract({_UPDATED}, '^[0-9]{{4}}-[0-9]+-[0-9]+') as date)"
    run_date = default_run_time().date()
    [(latest,)] = db.execute(
        f"select max({day}) filter ({day} <= {literal(run_date)}) from {parquet_rows(staged)}"
    ).fetchall()
    return latest if isinstance(latest, date) else None
