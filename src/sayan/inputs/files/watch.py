"""A file is read several times: for its header, its checks and its rows. They must agree."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sayan.errors import InputError

_Stamp = tuple[int, int, int, int] | None


class ChangedFileError(InputError):
    """The file is still being written, so nothing that it says can be relied on."""


def changed_file_error(file: Path, shown_as: str | None = None) -> ChangedFileError:
    problem = "changed while it was being read. Wait until it is complete, and run again."
    return ChangedFileError(problem, file, label=shown_as)


class Watch:
    """Files that must stay as they were when they were added."""

    def __init__(self, files: Iterable[Path] = ()) -> None:
        self._files: dict[Path, tuple[_Stamp, str | None]] = {}
        self.add(files)

    def add(self, files: Iterable[Path], shown_as: str | None = None) -> None:
        for file in files:
            self._files.setdefault(file, (_stamp(file), shown_as))

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Refuses a change. It is also the true cause of any failure that came with it."""
        try:
            yield
        except Exception:
            self._refuse_change()
            raise
        self._refuse_change()

    def _refuse_change(self) -> None:
        for file, (stamp, name) in self._files.items():
            if _stamp(file) != stamp:
                raise changed_file_error(file, name) from None


def _stamp(file: Path) -> _Stamp:
    """A copy can keep the size and the time of writing, but not the time of the last change."""
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
