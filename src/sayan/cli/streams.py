"""Standard output and error that cannot fail, so that printing never decides an exit status."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO


class GuardedStream:
    """Discards all that follows a failed write, and remembers the failure."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream or Path(os.devnull).open("w")  # noqa: SIM115
        self.failure: OSError | None = None
        if isinstance(self._stream, io.TextIOWrapper):
            self._stream.reconfigure(errors="backslashreplace")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._guard():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._guard():
            self._stream.flush()

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = error
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())


def guard_streams() -> GuardedStream:
    """Gives standard output."""
    output = GuardedStream(sys.stdout)
    sys.stdout, sys.stderr = output, GuardedStream(sys.stderr)
    return output


def write_utf_8() -> None:
    """For data, in which an escape such as \\u1ec5 would be a wrong value."""
    if isinstance(sys.stdout, GuardedStream):
        sys.stdout.reconfigure(encoding="utf-8")


def output_is_lost() -> bool:
    return isinstance(sys.stdout, GuardedStream) and sys.stdout.failure is not None
