"""The cache folder: downloaded code sets, and receipts for large files that were checked."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_cache_path

from sayan.paths import user_path
from sayan.version import __version__

CACHE_VARIABLE = "SAYAN_CACHE_DIR"

_PACKAGES = {
    "readmissions": "quality-measures",
    "chronic_conditions": "cms-chronic-conditions",
    "ed_classification": "nyu-ed-classification",
    "pqi": "ahrq-quality-indicators",
    "ccsr": "ccsr",
}
PACKAGE_VERSIONS = dict.fromkeys(_PACKAGES.values(), "1.0.0") | {"ccsr": "2.0.0"}
"""Tuva's packages that publish a mart's lists, each with its default version."""


def package_of(name: str) -> str | None:
    """None for a set that is published with Core."""
    return _PACKAGES.get(name.partition("__")[0])


def cache_folder() -> Path:
    chosen = os.environ.get(CACHE_VARIABLE)
    return user_path(chosen) if chosen else user_cache_path("sayan", appauthor=False)


def bare_bucket(bucket: str) -> str:
    """`bucket` or `bucket/prefix`, from any way of writing it that Tuva accepts."""
    return bucket.strip().removeprefix("s3://").strip("/")


def _bare_version(version: str) -> str:
    return version.strip().removeprefix("v")


def _place(*parts: str) -> Path:
    return cache_folder() / "terminology" / "@".join(quote(part, safe="") for part in parts)


@dataclass(frozen=True)
class Release:
    """A bucket and versions of its assets, as written. Each has a place of its own in the cache."""

    bucket: str = "tuva-public-resources"
    version: str = "1.0.0"
    """Of Core's assets."""
    package_versions: Mapping[str, str] = field(default_factory=PACKAGE_VERSIONS.copy)

    def version_of(self, name: str) -> str:
        package = package_of(name)
        return _bare_version(self.package_versions[package] if package else self.version)

    @property
    def folder(self) -> Path:
        """Of Core's sets."""
        return _place(bare_bucket(self.bucket), _bare_version(self.version))

    def cached_file(self, name: str) -> Path:
        """Where a download of the set goes."""
        package = package_of(name)
        if package is None:
            return self.folder / f"{name}.parquet"
        return _place(bare_bucket(self.bucket), package, self.version_of(name)) / f"{name}.parquet"

    def downloaded_file(self, name: str) -> Path | None:
        # A cache may also hold sets under the names as they are written, such as v1.0.0.
        files = (self.cached_file(name), _place(self.bucket, self.version) / f"{name}.parquet")
        return next((file for file in files if file.exists()), None)


class Receipt:
    """Says that a file, in the state that it has now, passed the checks on `query`."""

    def __init__(self, file: Path, query: str) -> None:
        status = file.stat()
        # The change time moves even when a copy keeps the size and the modification time.
        state = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
        digest = hashlib.sha256(repr((__version__, query, state)).encode()).hexdigest()
        self._path = cache_folder() / "checked" / digest

    def exists(self) -> bool:
        with suppress(OSError):
            return self._path.exists()
        return False

    def write(self) -> None:
        """Without a cache that can be written to, the file is simply checked again."""
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch()
