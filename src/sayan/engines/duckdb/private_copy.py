"""A run's own copy of the target's file, and the rename that publishes it.

Readers keep the file that they opened, so they neither block a run nor are blocked by it.
"""

import errno
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from sayan.engines import local
from sayan.engines.duckdb.attaching import attach, holder_in
from sayan.engines.duckdb.locks import lock_as_reader, no_writers, sole_run
from sayan.errors import NO_ROOM, TargetError, no_room_in
from sayan.interrupts import committing

# A writer that was killed leaves committed changes in these, beside the file.
_LOG_SUFFIXES = (".wal", ".wal.checkpoint", ".wal.recovery")
_SET_ASIDE = "set-aside"
_FINISHED = "finished.duckdb"


class PrivateCopy:
    def __init__(self, path: Path, resources: ExitStack) -> None:
        self._label = path
        # A symbolic link stays, and the file that it names is replaced.
        self._target = target = Path(os.path.realpath(path))
        with self._errors():
            resources.enter_context(sole_run(target, path))
            # Beside the target, since a rename cannot leave its file system.
            prefix = f".{target.name}.sayan-scratch-"
            for folder in target.parent.iterdir():
                if folder.name.startswith(prefix):
                    self._clear_killed_run(folder)
            scratch = TemporaryDirectory(prefix=prefix, dir=target.parent)
            self.folder = Path(resources.enter_context(scratch))
            self.file = self.folder / "copy.duckdb"
            self._hold = resources.enter_context(ExitStack())
            self._as_copied = self._state()
            if target.exists():
                self._copy()

    def _copy(self) -> None:
        target = self._target
        if not os.access(target, os.W_OK):
            raise TargetError(
                f"Cannot write {self._label}: it is read-only. Change its permissions, or choose"
                " another --target."
            )
        if self._logs():
            # Readers prevent this, and then the log is copied too.
            with suppress(duckdb.Error):
                _checkpoint(target)
        held = self._hold.enter_context(no_writers(target, self._label))
        self._as_copied = self._state()
        shutil.copyfile(target, self.file)
        lock_as_reader(held)
        for suffix, log in self._logs().items():
            shutil.copyfile(log, f"{self.file}{suffix}")
        if self._logs():
            with local.translated_errors(private=True, spill=self.folder):
                _checkpoint(self.file)

    def replace_target(self, finished: Path) -> None:
        """Publish a file in this run's folder, which is checkpointed and closed."""
        with self._errors():
            finished = finished.replace(self.folder / _FINISHED)
            if self._target.exists():
                _copy_access(self._target, finished)
            with finished.open("r+b") as written:
                os.fsync(written.fileno())
        if self._state() != self._as_copied:
            raise TargetError(
                f"Something else changed {self._label} during this run, and publishing would undo"
                " that. Run again."
            )
        if sys.platform == "win32":
            self._hold.close()  # There, even this run's own hold prevents the rename.
        with committing():
            try:
                # The old file's log would spoil the new one.
                for suffix, log in self._logs().items():
                    log.replace(self.folder / f"{_SET_ASIDE}{suffix}")
                finished.replace(self._target)
            except OSError as error:
                self._put_logs_back(self.folder)
                raise self._cannot_replace(error) from None
            _sync_folder(self._target.parent)
        self._hold.close()

    def _logs(self) -> dict[str, Path]:
        logs = {suffix: Path(f"{self._target}{suffix}") for suffix in _LOG_SUFFIXES}
        return {suffix: log for suffix, log in logs.items() if log.exists()}

    def _state(self) -> list[tuple[int, int, int]]:
        """Differs once anyone has written, replaced, made or removed the target."""
        files = [file.stat() for file in (self._target, *self._logs().values()) if file.exists()]
        return [(file.st_ino, file.st_size, file.st_mtime_ns) for file in files]

    def _clear_killed_run(self, folder: Path) -> None:
        with suppress(FileNotFoundError, PermissionError):
            # It was killed just before the rename, and no writer has come since.
            finished_at = (folder / _FINISHED).stat().st_mtime_ns
            if self._target.stat().st_mtime_ns <= finished_at and not self._logs():
                self._put_logs_back(folder)
        shutil.rmtree(folder, ignore_errors=True)

    def _put_logs_back(self, folder: Path) -> None:
        for suffix in _LOG_SUFFIXES:
            with suppress(FileNotFoundError):
                (folder / f"{_SET_ASIDE}{suffix}").replace(f"{self._target}{suffix}")

    def _cannot_replace(self, error: OSError) -> TargetError:
        if error.errno in NO_ROOM:
            return no_room_in(self._target.parent)
        self._hold.close()
        if error.errno == errno.EACCES and (holder := self._holder()):
            return TargetError(
                f"{self._label} is held open by {holder}, and this system cannot replace an open"
                " file. Close it there, and run again."
            )
        return TargetError(
            f"Cannot put the new file in place of {self._label}: {error.strerror}. Close whatever"
            " has it open, and check that you may replace files in its folder. In a container,"
            " mount the folder and not the file."
        )

    def _holder(self) -> str | None:
        """DuckDB names whoever is in a writer's way."""
        with local.connect(None) as db:
            try:
                if self._target.exists():
                    attach(db, self._target, "asked")
            except duckdb.Error as error:
                return holder_in(error, self._target)
        return None

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno in NO_ROOM:
                raise no_room_in(self._target.parent) from None
            raise TargetError(
                f"Cannot write in {self._target.parent}: {error.strerror}. Create the folder, or"
                " choose another --target."
            ) from None


def _checkpoint(file: Path) -> None:
    """Move what a file's log holds into the file."""
    with local.connect(None) as db:
        attach(db, file, "logged")
        db.execute("checkpoint logged")


def _copy_access(old: Path, new: Path) -> None:
    """Give the new file the old one's permissions and, where allowed, its group and owner."""
    before = old.stat()
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(new, -1, before.st_gid)
            os.chown(new, before.st_uid, -1)
    # Some network file systems have no permissions to set.
    with suppress(PermissionError):
        shutil.copystat(old, new)  # Access control lists too, on Linux.
        if new.stat().st_gid != before.st_gid:
            # What the old group might read is not for another.
            new.chmod(stat.S_IMODE(before.st_mode) & ~stat.S_IRWXG)
    new.touch()


def _sync_folder(folder: Path) -> None:
    """Make a rename outlast a power cut, on the systems that can sync a folder."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
