"""The private folder in which a push keeps patient data, and removing those that a kill left."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from filelock import FileLock, Timeout

from sayan.errors import writing_in
from sayan.privacy import owner_only

_PREFIX = "sayan-push-"
_LOCK, _FILES, _ALSO = "lock", "files", "also-remove"


@dataclass(frozen=True)
class Workspace:
    root: Path

    @property
    def files(self) -> Path:
        return self.root / _FILES

    def adopt(self, folder: Path) -> None:
        """If this push is killed, the next one removes that folder too."""
        (self.root / _ALSO).write_text(str(folder.absolute()), encoding="utf-8")


@contextmanager
def open_workspace() -> Iterator[Workspace]:
    temporary = Path(gettempdir())
    with (
        owner_only(),
        writing_in(temporary),
        TemporaryDirectory(prefix=_PREFIX) as folder,
        FileLock(Path(folder) / _LOCK),
    ):
        workspace = Workspace(Path(folder))
        for other in temporary.glob(f"{_PREFIX}*"):
            with suppress(Timeout, OSError):
                _remove_if_abandoned(other, owner=workspace.root.stat().st_uid)
        workspace.files.mkdir()
        yield workspace


def _remove_if_abandoned(folder: Path, *, owner: int) -> None:
    # A push makes `files` only once it has its lock, which the system frees if it is killed.
    if folder.is_symlink() or folder.stat().st_uid != owner or not (folder / _FILES).exists():
        return
    with FileLock(folder / _LOCK, blocking=False):
        if (folder / _ALSO).exists():
            shutil.rmtree((folder / _ALSO).read_text(encoding="utf-8"), ignore_errors=True)
    shutil.rmtree(folder)
