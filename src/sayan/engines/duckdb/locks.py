"""Keeps a second run, and every other writer, away from the target while readers come and go."""

import os
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from sayan.engines import local
from sayan.engines.duckdb.attaching import READ_ONLY, attach, cannot_open
from sayan.errors import TargetError

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

# The lock file is empty, and another user's run must be able to take over a killed run's.
_OPEN_TO_ALL = 0o666


@contextmanager
def sole_run(file: Path, label: Path) -> Iterator[None]:
    """Lock a file beside the target, since the target itself is replaced and may not exist."""
    lock = file.with_name(f".{file.name}.sayan-lock")
    while True:
        _create(lock)
        with lock.open("ab") as held:
            if not _try_lock(held.fileno()):
                raise TargetError(
                    f"{label} is held open by another process or thread that is building it. Wait"
                    " for that run to end, and try again."
                )
            if not _is_at(lock, held.fileno()):
                continue  # The last run removed it between the opening and the locking.
            try:
                yield
            finally:
                with suppress(OSError):
                    lock.unlink()
            return


def _create(lock: Path) -> None:
    """Only a file made here is opened to all: one that was there may be a link to another."""
    with suppress(OSError), lock.open("xb") as new:
        if sys.platform != "win32":
            os.fchmod(new.fileno(), _OPEN_TO_ALL)


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def _is_at(path: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    except FileNotFoundError:
        return False


@contextmanager
def no_writers(file: Path, label: Path) -> Iterator[int]:
    """Hold the file as a reader does, which DuckDB lets no writer share. Gives a descriptor."""
    with local.connect(None) as db:
        try:
            attach(db, file, "held", READ_ONLY)
        except duckdb.Error as error:
            raise cannot_open(label, error) from None
        # Not before: closing it would end the lock of a writer in this process.
        with file.open("rb") as held:
            lock_as_reader(held.fileno())
            yield held.fileno()


def lock_as_reader(descriptor: int) -> None:
    """DuckDB's own POSIX lock ends when this process closes any descriptor of the file.

    Linux has a lock that stays with its descriptor. Elsewhere, call this again after each close.
    """
    # If it fails, a writer has got in, and the run will refuse to publish over its changes.
    with suppress(OSError):
        if sys.platform == "linux":
            whole_file = struct.pack("hhqqi0q", fcntl.F_RDLCK, os.SEEK_SET, 0, 0, 0)
            fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, whole_file)
        elif sys.platform != "win32":
            fcntl.lockf(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
