"""Printing. Results go to standard output, and progress and errors to standard error."""

import json
import math
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len
from rich.console import Console

if TYPE_CHECKING:
    from sayan.steps import Progress

# Users' text could otherwise move the cursor or recolour the terminal.
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


class Figure(str):
    """A number that is already written out, and lines up on the right."""


def count(number: int) -> Figure:
    return Figure(f"{number:,}")


def money(amount: Decimal) -> Figure:
    return Figure(f"{amount:,.2f}")


def source_name(source: str | None) -> str:
    return "(null)" if source is None else source


def say(text: str = "", style: str | None = None, *, stderr: bool = False) -> None:
    shown = _CONTROL.sub(lambda control: repr(control[0])[1:-1], text)
    Console(stderr=stderr).out(shown, style=style, highlight=False)


def print_error(error: Exception, *, as_json: bool) -> None:
    say(f"Error: {error}", "red", stderr=True)
    if as_json:
        print_json({"error": type(error).__name__, "message": str(error)})


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[Any]], *, null: str = "NULL", indent: str = ""
) -> None:
    """Print rows in aligned columns.

    Never wrapped or cut, so that what is copied from it is whole.
    """
    rows = list(rows)
    texts = [list(header), *([_cell(value, null) for value in row] for row in rows)]
    for place in range(len(header)):
        width = max(cell_len(row[place]) for row in texts)
        on_right = any(isinstance(row[place], int | float | Decimal | Figure) for row in rows)
        for row in texts:
            gap = " " * (width - cell_len(row[place]))
            row[place] = gap + row[place] if on_right else row[place] + gap
    lines = [(indent + "  ".join(row)).rstrip() for row in texts]
    say(lines[0], "bold")
    if rows:
        say("\n".join(lines[1:]))


def _cell(value: Any, null: str) -> str:
    if isinstance(value, Decimal):
        return re.sub(r"(\.\d\d\d*?)0+$", r"\1", f"{value:f}")
    return null if value is None else str(value).replace("\n", r"\n")


def print_json(value: Any) -> None:
    print(json.dumps(_plain(value), indent=2, default=str))


def _plain(value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return _plain(asdict(value))
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Decimal):
        # As a number where that loses no digit.
        return float(value) if Decimal(repr(float(value))) == value else str(value)
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


@contextmanager
def progress_bar() -> Iterator["Progress | None"]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
    from rich.progress import Progress as Bar

    columns = (BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    with Bar(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("starting", total=1)
        yield lambda step, done: bar.update(task, description=step, completed=done)
