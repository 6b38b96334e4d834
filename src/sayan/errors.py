"""Every error that Sayan raises on purpose. A message says what, where and what to do next."""

import errno
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from sayan.copies import address_of

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class SayanError(Exception):
    """A run could not go ahead, and changed nothing."""


class ConfigError(SayanError):
    """An option, a variable or `sayan.yml` is wrong."""


@dataclass(eq=False, repr=False)
class InputError(SayanError):
    """An input file or table cannot be used as it is. Its text is the place, then the problem."""

    problem: str = ""
    """What is wrong, and what to do next."""
    file: Path | None = None
    """The user's own file, or the copy of a remote one. A folder, if no one file is at fault."""
    _: KW_ONLY
    member: str | None = None
    """The name inside `file`, if that is an archive."""
    row: int | None = None
    unit: Literal["row", "line", "record"] = "row"
    """What `row` counts."""
    column: str | int | None = None
    label: str | None = None
    """Shown in place of the file, as when its name may be a patient's. Empty shows nothing."""

    def __post_init__(self) -> None:
        path = self.file / self.member.lstrip("/") if self.file and self.member else self.file
        shown = printable(path) if path and self.label is None else self.label
        places = [shown] if shown else []
        if self.row is not None:
            places.append(f"{self.unit} {self.row}")
        if self.column is not None:
            places.append(f"column {self.column}")
        where = ", ".join(places)
        super().__init__(f"{where}: {self.problem}" if where else self.problem)


class ModelError(SayanError):
    """One of the project's own SQL models is wrong."""


class TerminologyError(SayanError):
    """A code set cannot be used as it is."""


class TargetError(SayanError):
    """The target database cannot be opened, read or published to."""


class QueryError(SayanError):
    """The engine refused a query, or failed while running it."""


def printable(path: Path) -> str:
    """A path for a message, with `?` for each byte that is not UTF-8. A copy gives its address."""
    return (address_of(path) or str(path)).encode(errors="replace").decode()


@contextmanager
def ctrl_c_as_interrupt() -> Iterator[None]:
    """DuckDB reports Ctrl-C during a query as a plain RuntimeError."""
    try:
        yield
    except RuntimeError as error:
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise


def out_of_memory(spill_folder: Path | None = None) -> TargetError:
    place = f"in {spill_folder}" if spill_folder else "where it spills"
    return TargetError(
        "DuckDB ran out of memory or of room to spill. Raise --memory-limit, or free disk"
        f" space {place}."
    )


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


def some_of(names: Sequence[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def require_extra(extra: str, module: str, needed_by: str) -> None:
    if find_spec(module) is None:
        raise ConfigError(
            f"{needed_by} needs an extra. Install it from your clone of Sayan:"
            f" pip install '/path/to/sayan[{extra}]'"
        )
