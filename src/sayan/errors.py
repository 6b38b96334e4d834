"""Every error that Sayan raises on purpose. A message says what, where and what to do next."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class SayanError(Exception):
    """A run could not go ahead, and changed nothing."""


class ConfigError(SayanError):
    """An option, a variable or `sayan.yml` is wrong."""


class InputError(SayanError):
    """An input file or table cannot be used as it is."""


class ModelError(SayanError):
    """One of the project's own SQL models is wrong."""


class TerminologyError(SayanError):
    """A code set cannot be used as it is."""


class TargetError(SayanError):
    """The target database cannot be opened, read or published to."""


class QueryError(SayanError):
    """The engine refused a query, or failed while running it."""


@contextmanager
def ctrl_c_as_interrupt() -> Iterator[None]:
    """DuckDB reports Ctrl-C during a query as a plain RuntimeError."""
    try:
        yield
    except RuntimeError as error:
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise


def no_room_in(folder: Path) -> TargetError:
    return TargetError(f"Cannot write in {folder}. Free some disk space there, and run again.")


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """Reports a full disk. A failed write names no file, so the caller has to say where it was."""
    try:
        yield
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise no_room_in(Path(error.filename).parent if error.filename else folder) from None


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """A sentence to append that names the nearest choice, or nothing if none is near."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    near = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.7)
    return f" Did you mean {by_lower_case[near[0]]}?" if near else ""


def require_extra(extra: str, module: str, needed_by: str) -> None:
    if find_spec(module) is None:
        raise ConfigError(
            f"{needed_by} needs an extra. Install it from your clone of Sayan:"
            f" pip install '/path/to/sayan[{extra}]'"
        )
