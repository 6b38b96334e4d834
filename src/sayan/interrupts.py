"""Ctrl-C stops a run only while that leaves nothing changed. From the commit on, it is too late."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any


@dataclass
class Change:
    """Work that is published all at once, or not at all."""

    usual_handler: Any
    is_committed: bool = False


_current: ContextVar[Change | None] = ContextVar("change", default=None)


@contextmanager
def all_or_nothing(*, until_exit: bool = False) -> Iterator[Change]:
    """From a `committing` block on, Ctrl-C is ignored until the outermost of these blocks ends."""
    change = _current.get()
    if change:
        yield change
        return
    change = Change(signal.getsignal(signal.SIGINT))
    token = _current.set(change)
    try:
        yield change
    finally:
        _current.reset(token)
        _handle_ctrl_c(change, signal.SIG_IGN if until_exit else change.usual_handler)


@contextmanager
def apart() -> Iterator[None]:
    """A commit in here, such as that of a failure's record, is not the change's own."""
    token = _current.set(None)
    try:
        yield
    finally:
        _current.reset(token)


@contextmanager
def committing() -> Iterator[None]:
    with all_or_nothing() as change:
        _handle_ctrl_c(change, signal.SIG_IGN)
        yield
        change.is_committed = True


@contextmanager
def interruptible() -> Iterator[None]:
    """For long work after a commit. The caller must catch KeyboardInterrupt, and report both."""
    with all_or_nothing() as change:
        before = signal.getsignal(signal.SIGINT)
        _handle_ctrl_c(change, change.usual_handler)
        try:
            yield
        finally:
            _handle_ctrl_c(change, before)


def _handle_ctrl_c(change: Change, handler: Any) -> None:
    # Only the main thread gets signals, and a handler set outside Python could not be put back.
    if threading.current_thread() is threading.main_thread() and change.usual_handler is not None:
        signal.signal(signal.SIGINT, handler)
