"""What Sayan keeps at a destination: which run is whole there, and what each table holds."""

from dataclasses import dataclass
from typing import NamedTuple

from sayan.errors import TargetError

FORMAT_VERSION = 1

SCHEMA = "sayan_push"
"""Holds these records and, in a warehouse, the staging tables. It takes the schema prefix."""

MARK = "Pushed by Sayan."
"""Starts the comment of each table that a push makes. No other table is replaced or dropped."""


class Name(NamedTuple):
    schema: str
    table: str

    def __str__(self) -> str:
        return f"{self.schema}.{self.table}"


@dataclass(frozen=True)
class Run:
    run_id: int
    finished_at: str
    """In UTC. Every target has a run of each number."""


@dataclass(frozen=True)
class Entry:
    """One table at the destination. With no run, its switch was begun and may not have ended."""

    run: Run | None = None
    digest: str | None = None
    """Of the columns and rows that were sent."""
    seal: str | None = None
    """How the destination described them. If it now says otherwise, someone changed the table."""


Ledger = dict[Name, Entry]


def whole_run(ledger: Ledger) -> Run | None:
    """The run that every table is of, if there is one."""
    runs = {entry.run for entry in ledger.values()}
    return runs.pop() if len(runs) == 1 else None


def require_known_format(version: int, label: str) -> None:
    if version > FORMAT_VERSION:
        raise TargetError(f"A later version of Sayan has pushed to {label}. Upgrade this one.")
