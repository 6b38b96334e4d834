"""Files in S3, Google Cloud Storage and Azure, through fsspec."""

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from glob import has_magic
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any

from sayan.copies import copy_path
from sayan.credentials import without_secrets
from sayan.errors import NO_ROOM, ConfigError, InputError, require_extra
from sayan.inputs.files.find import TABLE_FORMAT_LOGS, table_format_error
from sayan.inputs.files.names import is_ignored
from sayan.inputs.files.watch import changed_file_error
from sayan.inputs.remote.original import Original

_LIBRARIES = {"s3": "s3fs", "gs": "gcsfs", "az": "adlfs"}
# Unless told, adlfs may not look for credentials at all.
_OPTIONS: dict[str, dict[str, Any]] = {"az": {"anon": False}}
_BLOCK_BYTES = 16 << 20

_Entry = Mapping[str, Any]
"""What fsspec knows of a file or a folder. Its `name` starts with the bucket."""


class Store:
    def __init__(self, scheme: str, scratch: Path, where: str) -> None:
        if scheme not in _LIBRARIES:
            raise ConfigError(
                f"{where}: Sayan reads no files from {scheme}://. A path is local, or starts with"
                " s3://, gs:// or az://. A database's URL goes under `database`."
            )
        require_extra("remote", "fsspec", f"{where}: reading {scheme}://")
        if find_spec(library := _LIBRARIES[scheme]) is None:
            raise ConfigError(
                f"{where}: reading {scheme}:// needs a driver. Install it: pip install {library}"
            )
        self._scheme, self._scratch = scheme, scratch
        self._system: Any = None
        self.seen: dict[Path, set[Path]] = {}
        """The files that listings showed, by folder."""

    @property
    def system(self) -> Any:
        import fsspec

        # A notebook's next build must see new files and new credentials, so nothing is cached.
        self._system = self._system or fsspec.filesystem(
            self._scheme,
            skip_instance_cache=True,
            use_listings_cache=False,
            **_OPTIONS.get(self._scheme, {}),
        )
        return self._system

    def path(self, name: str) -> Path:
        return copy_path(self._scratch, self._scheme, *name.split("/"))

    def matching(self, address: str, where: str) -> Sequence[Original]:
        """If the store cannot be listed, one stand-in that says so when it is fetched."""
        pattern = address.partition("://")[2].rstrip("/")
        if not re.match(r"[\w.-]+(/|$)", pattern) or re.search(r"\?[\w-]+=", pattern):
            raise ConfigError(
                f"{where}: write the path as {self._scheme}://bucket/folder/file.csv, with no"
                " pattern in the bucket's name. Credentials go in the environment."
            )
        try:
            found = {entry["name"]: entry for entry in self._files(pattern)}
        except InputError as error:
            return [_Unlisted(self.path(pattern), error.problem)]
        except Exception as error:  # Each library has errors of its own.
            return [_Unlisted(self.path(pattern), _failure("listed", error))]
        names = sorted(found, key=lambda name: name.split("/"))
        return [_Object(self, found[name]) for name in names]

    def _files(self, pattern: str) -> list[_Entry]:
        steps = pattern.split("/")
        found = list(self._expanded(steps[0], steps[1:])) if has_magic(pattern) else []
        # As with local paths, a name may really have brackets.
        return found or ([] if "*" in pattern else list(self._at(pattern)))

    def _expanded(self, folder: str, steps: Sequence[str]) -> Iterator[_Entry]:
        """fsspec's own `glob` passes over a folder that it fails to list, and so over its files."""
        from fsspec.utils import glob_translate

        if not steps:
            yield from self._at(folder)
        elif steps[0] == "**":
            wanted = re.compile(glob_translate("/".join(steps)))
            for entry in self._under(folder):
                inside = PurePosixPath(entry["name"][len(folder) + 1 :])
                if any(wanted.match(str(each)) for each in (inside, *inside.parents)):
                    yield entry
        elif not has_magic(steps[0]):
            yield from self._expanded(f"{folder}/{steps[0]}", steps[1:])
        else:
            for entry in self._children(folder):
                name = entry["name"].rstrip("/")[len(folder) + 1 :]
                if not name or _is_hidden(name) or not fnmatchcase(name, steps[0]):
                    continue
                if entry["type"] == "directory":
                    yield from self._expanded(f"{folder}/{name}", steps[1:])
                elif not steps[1:]:
                    yield from [entry] if entry["size"] else self._at(entry["name"])

    def _children(self, folder: str) -> list[_Entry]:
        try:
            entries: list[_Entry] = self.system.ls(folder, detail=True)
        except FileNotFoundError:
            return []
        for entry in entries:
            if entry["type"] == "file":
                self._see(entry)
        return entries

    def _see(self, entry: _Entry) -> None:
        file = self.path(entry["name"])
        self.seen.setdefault(file.parent, set()).add(file)

    def _at(self, name: str) -> Iterator[_Entry]:
        try:
            entry = self.system.info(name)
        except FileNotFoundError:
            return
        is_file = entry["type"] == "file"
        # Some tools mark a folder with an empty file of its name.
        inside = [] if is_file and entry["size"] else list(self._under(name))
        yield from inside
        if is_file and not inside:
            yield entry
            with suppress(Exception):  # A file can be read in a folder that cannot be listed.
                self._children(name.rpartition("/")[0])

    def _under(self, folder: str) -> Iterator[_Entry]:
        """The visible files at any depth."""
        try:
            found = self.system.find(folder, detail=True)
        except FileNotFoundError:
            return
        start = len(folder) + 1
        inside = {name[start:]: each for name, each in found.items() if name[start:]}
        folders = {str(parent) for name in inside for parent in PurePosixPath(name).parents}
        for name in (*folders, *inside):
            if any(map(PurePosixPath(name).match, TABLE_FORMAT_LOGS)):
                raise table_format_error(self.path(folder))
        for name, entry in inside.items():
            is_marker = not entry["size"] and (name in folders or name.endswith(("/", "$folder$")))
            if not is_marker and not any(map(_is_hidden, name.split("/"))):
                self._see(entry)
                yield entry


def _is_hidden(step: str) -> bool:
    """In a store, `.` and `..` are names like any other."""
    return step not in (".", "..") and is_ignored(Path(step))


def _version(entry: _Entry) -> str | None:
    tag = entry.get("ETag") or entry.get("etag")
    return f"{str(tag).strip(chr(34))}/{entry['size']}" if tag else None


def _failure(verb: str, error: Exception) -> str:
    cause = without_secrets(str(error)).partition("\n")[0].rstrip(". ")
    return (
        f"cannot be {verb} ({cause or type(error).__name__}). Check the path, the network, and"
        " the credentials in the environment."
    )


class _Object(Original):
    def __init__(self, store: Store, entry: _Entry) -> None:
        self._store, self._entry = store, entry
        self.copy = store.path(entry["name"])
        self.version = _version(entry)

    def fetch(self) -> None:
        system, name = self._store.system, self._entry["name"]
        try:
            self.copy.parent.mkdir(parents=True, exist_ok=True)
            # Never over another copy, whose name may differ only in case.
            with (
                self.copy.open("xb") as copy,
                system.open(name, "rb", cache_type="none") as original,
            ):
                shutil.copyfileobj(original, copy, _BLOCK_BYTES)
            now = system.info(name)
        except Exception as error:
            if isinstance(error, OSError) and error.errno in NO_ROOM:
                raise
            # The text of a local fault would name the copy.
            is_local = isinstance(error, OSError) and error.filename
            cause = OSError(getattr(error, "strerror", "")) if is_local else error
            raise InputError(_failure("copied", cause), self.copy) from None
        if _version(now) != self.version or self.copy.stat().st_size != self._entry["size"]:
            raise changed_file_error(self.copy)


@dataclass
class _Unlisted(Original):
    copy: Path
    problem: str

    def fetch(self) -> None:
        raise InputError(self.problem, self.copy)
