"""The SELECT that is being drafted for one source."""

from dataclasses import dataclass, field

from sayan.tools.drafting.joins import Joined
from sayan.tools.drafting.profile import Field
from sayan.tools.drafting.proposal import Proposal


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
    is_dated: bool = False
    """Whether each of its files has a date."""
    is_netted: bool = False
    version: list[str] = field(default_factory=list)
    """SQL for what the rows of one version of a claim share. Lines are numbered within it."""
    bill: list[str] = field(default_factory=list)
    """The same, but apart from the rows that reverse them. A claim's total counts once in it."""
    paid_fields: list[Field] = field(default_factory=list)
    repeats_paid: bool = False
    """Whether the file repeats a claim's paid amount, so that its sum means nothing."""
    derived: dict[str, str] = field(default_factory=dict)
    """Values that several columns read, by name. Each may read those before it."""
    lookups: list[str] = field(default_factory=list)
    """Joins to lists of providers."""
    looked_up: set[str] = field(default_factory=set)
    """The names of those sources."""

    @property
    def file(self) -> str:
        source = self.proposal.source
        return source.file if isinstance(source, Joined) else "_file"

    @property
    def relation(self) -> str:
        rows = "\n".join([self.proposal.source.relation("raw."), *self.lookups])
        for name, sql in self.derived.items():
            query = f"select *, {sql} as {name}\nfrom {rows}".replace("\n", "\n    ")
            rows = f"(\n    {query}\n) as with{name}"
        return rows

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
