"""The SELECT that is being drafted for one source."""

from dataclasses import dataclass, field

from sayan.tools.drafting.matching import Proposal


@dataclass
class Selection:
    proposal: Proposal
    sql: dict[str, str] = field(default_factory=dict)
    """By Input Layer column."""
    notes: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    """Guesses that move totals, which the command also prints."""
    used: set[str] = field(default_factory=set)
    """Headers."""
    rows: str = ""
    """What follows `from`, if more than the source."""

    def put(self, column: str, sql: str | None, note: str, *, warn: bool = False) -> None:
        if sql is None:
            self.sql.pop(column, None)
        else:
            self.sql[column] = sql
        self.notes[column] = note
        if warn:
            self.warnings.append(f"{column}: {note}")

    def first(self, *columns: str) -> str | None:
        return next((self.sql[column] for column in columns if column in self.sql), None)
