"""How any part of Sayan says that a source's totals mislead."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Shortfall:
    """A reason that a source is not ready. Any part of Sayan can add one to its `Evidence`."""

    data_source: str | None
    table: str
    check: str
    columns: tuple[str, ...]
    """The outputs that read these are not usable. Empty for all that read the table."""
    failed_count: int
    tested_count: int
    reason: str
    """What is wrong and what to do. The history keeps it, so it names no record or file."""

    @property
    def test_name(self) -> str:
        return f"{self.table}__{self.check}"
