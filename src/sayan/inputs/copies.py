"""The remote files and tables of one run. Each is fetched once at most, and only if needed."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from sayan.copies import path_of
from sayan.errors import InputError
from sayan.inputs.feed import digest_of_files
from sayan.privacy import owner_only

if TYPE_CHECKING:
    from sayan.inputs.remote.objects import Store
    from sayan.inputs.remote.original import Original


class Copies:
    """Its methods also take the user's local files, which need no copy."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self._stores: dict[str, Store] = {}
        self._originals: dict[Path, Original] = {}
        self._fetched: dict[Path, str | None] = {}
        self._whole: set[Path] = set()

    def add(self, original: "Original") -> Path:
        self._originals.setdefault(original.copy, original)
        return original.copy

    def matching(self, address: str, where: str) -> list[Path]:
        """The paths, not yet fetched, of the files that a file, folder or pattern stands for."""
        from sayan.inputs.remote.objects import Store

        scheme = address.partition("://")[0].lower()
        if scheme not in self._stores:
            self._stores[scheme] = Store(scheme, self.scratch, where)
        return list(map(self.add, self._stores[scheme].matching(address, where)))

    def path_of(self, address: str) -> Path:
        return path_of(address, self.scratch)

    def fetch_whole(self, address: str, where: str) -> Path:
        """The copy of a file, or of a folder with all that is in it."""
        path = self.path_of(address)
        if path not in self._whole:
            try:
                self.fetch(self.matching(address, where))
            except InputError as error:
                # A connector's file is often named for its patient.
                label = None if error.file == path else f"A file in {address}"
                raise replace(error, label=label) from None
            self._whole.add(path)
        return path

    def listed_in(self, folder: Path) -> list[Path]:
        """The files that were seen in a remote folder, whether or not they matched."""
        return [file for store in self._stores.values() for file in store.seen.get(folder, ())]

    def fetch(self, files: Iterable[Path]) -> None:
        for file in files:
            if file in self._originals and file not in self._fetched:
                try:
                    with owner_only():
                        self._fetched[file] = self._originals[file].fetch()
                except BaseException:
                    with suppress(OSError):
                        file.unlink()
                    raise

    def digest(self, files: Iterable[Path]) -> str | None:
        """Of their contents, in order. None if a local one cannot be opened."""
        digests = list(map(self._digest, files))
        return " ".join(filter(None, digests)) if all(digests) else None

    def _digest(self, file: Path) -> str | None:
        if file in self._originals and (version := self._originals[file].version):
            return version
        self.fetch([file])
        return self._fetched.get(file) or digest_of_files([file])
