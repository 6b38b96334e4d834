"""Where the assets are fetched from: a folder, a server or a bucket."""

import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from urllib.parse import quote

import httpx

from sayan.errors import ConfigError, TerminologyError
from sayan.paths import user_path
from sayan.terminology.assets import asset_folder, asset_path
from sayan.terminology.cache import Release, bare_bucket
from sayan.terminology.file_names import code_set_files
from sayan.terminology.transfer import Transferred, transfer, without_secrets


@dataclass(frozen=True)
class Fetched:
    file: Path
    label: str
    """Where it came from, fit to print."""
    published: date | None = None


class FolderMirror:
    def __init__(self, base: Path, release: Release) -> None:
        if not base.is_dir():
            raise ConfigError(
                f"{base} is not a folder. Give --from a copy of Tuva's assets, or an address "
                "that starts with https:// or s3://."
            )
        self._base = base
        self._release = release
        has_versions = (base / "tuva-core").is_dir() or (base / "data-marts").is_dir()
        self._loose_files = None if has_versions else code_set_files(base)

    def fetch(self, name: str, scratch: Path, transferred: Transferred) -> Fetched:
        folder, files = self._base, self._loose_files
        if files is None:
            folder = self._base.joinpath(*asset_folder(name, self._release))
            files = code_set_files(folder) if folder.is_dir() else {}
        if name not in files:
            raise TerminologyError(
                f"There is no {folder / asset_path(name, self._release)}. Copy it there."
            )
        return Fetched(files[name], str(files[name]))


class WebMirror:
    def __init__(self, address: str, release: Release, *, is_publisher: bool) -> None:
        try:
            self._base = httpx.URL(address)
        except httpx.InvalidURL:
            self._base = httpx.URL()
        if self._base.scheme not in ("http", "https") or not self._base.host:
            raise ConfigError(
                "--from must be a folder, or an address like https://host/path or s3://bucket."
            )
        self._release = release
        self._is_publisher = is_publisher

    def fetch(self, name: str, scratch: Path, transferred: Transferred) -> Fetched:
        base = self._base.raw_path.decode().partition("?")[0].rstrip("/")
        folder = "/".join(quote(part, safe="") for part in asset_folder(name, self._release))
        url = self._base.copy_with(path=f"{base}/{folder}/{asset_path(name, self._release)}")
        file = scratch / f"{name}.csv.gz"
        changed = transfer(url, file, transferred)
        # A copy's date is the day of copying, which says nothing of how far the set reaches.
        return Fetched(file, without_secrets(url), changed if self._is_publisher else None)


def open_mirror(source: str | None, release: Release) -> FolderMirror | WebMirror:
    if source is None:
        return WebMirror(bucket_address(release.bucket), release, is_publisher=True)
    if "://" in source:
        address = bucket_address(source) if source.startswith("s3://") else source
        return WebMirror(address, release, is_publisher=False)
    return FolderMirror(user_path(source), release)


def bucket_address(place: str) -> str:
    bucket, slash, prefix = bare_bucket(place).partition("/")
    if not re.fullmatch(r"[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]", bucket):
        raise ConfigError(
            "An S3 bucket, in custom_bucket_name or --from, is written as bucket, bucket/prefix "
            "or s3://bucket/prefix, with its name in lower case. Give any other place with --from."
        )
    # S3's certificate does not cover a host name with further dots.
    root = f"s3.amazonaws.com/{bucket}" if "." in bucket else f"{bucket}.s3.amazonaws.com"
    return f"https://{root}{slash}{quote(prefix)}"
