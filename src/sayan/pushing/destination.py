"""What a push asks of a destination. What may be replaced is decided above it."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto
from secrets import token_hex

from duckdb import DuckDBPyConnection

from sayan.engines.base import is_marked
from sayan.errors import TargetError
from sayan.pushing.copies import Copy, Totals
from sayan.pushing.ledger import MARK, Entry, Ledger, Name


class Maker(Enum):
    PUSH = auto()
    BUILD = auto()
    OTHER = auto()

    @classmethod
    def from_comment(cls, comment: str | None) -> "Maker":
        if (comment or "").startswith(MARK):
            return cls.PUSH
        return cls.BUILD if is_marked(comment) else cls.OTHER


@dataclass(frozen=True)
class Staged:
    """A table's new rows, at the destination and out of readers' sight."""

    copy: Copy
    totals: Totals
    """As the destination counts them."""
    seal: str


@dataclass(frozen=True)
class Switch:
    staged: list[Staged]
    dropped: list[Name]
    ledger: Ledger
    """What is true once it is done."""

    @property
    def ledger_meanwhile(self) -> Ledger:
        """What can be promised until then, where it takes more than one step."""
        changing = [*(each.copy.name for each in self.staged), *self.dropped]
        return self.ledger | dict.fromkeys(changing, Entry())


class Destination(ABC):
    """Few destinations have a lock that a kill frees, so the push that started last has the say."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.push_id = token_hex(8)

    @abstractmethod
    def read_ledger(self) -> Ledger: ...

    @abstractmethod
    def makers(self, names: Collection[Name]) -> dict[Name, Maker]:
        """Who made each of these, of those that exist."""

    @abstractmethod
    def claim(self) -> None:
        """From here on, any push that started earlier can no longer switch."""

    @abstractmethod
    def holds_claim(self) -> bool: ...

    @abstractmethod
    def seal_of(self, copy: Copy) -> str | None:
        """That of the table which readers now see under this copy's name."""

    @abstractmethod
    def stage(self, copy: Copy, db: DuckDBPyConnection) -> Staged: ...

    @abstractmethod
    def switch(self, switch: Switch) -> None:
        """Show readers the staged tables, and write the ledger and the marker."""

    @abstractmethod
    def clear_staging(self) -> None:
        """Remove what this push staged, however far it came."""

    def require_claim(self) -> None:
        if not self.holds_claim():
            raise Superseded(
                f"A later push to {self.label} has started, so this one stopped. Let that one end."
            )


class Superseded(TargetError):  # noqa: N818
    """Another push has claimed the destination."""
