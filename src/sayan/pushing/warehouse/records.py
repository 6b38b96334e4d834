"""The ledger and the marker, as two tables of a warehouse."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sayan.pushing.ledger import FORMAT_VERSION, Entry, Ledger, Name, Run, whole_run
from sayan.pushing.warehouse.spelling import Spelling

_RUN = {"run_id": "BIGINT", "run_finished_at": "VARCHAR"}
MARKER_COLUMNS = {"format_version": "BIGINT", "push_id": "VARCHAR", **_RUN}
LEDGER_COLUMNS = {
    "schema_name": "VARCHAR",
    "table_name": "VARCHAR",
    **_RUN,
    "digest": "VARCHAR",
    "seal": "VARCHAR",
}
_ROWS_PER_INSERT = 1000
"""SQL Server takes no more."""


@dataclass(frozen=True)
class Records:
    """The statements that one push reads and writes them with."""

    spelling: Spelling
    schema: str
    push_id: str

    @property
    def marker(self) -> Name:
        return Name(self.schema, "marker")

    @property
    def ledger(self) -> Name:
        return Name(self.schema, "ledger")

    def select(self, name: Name, *columns: str) -> str:
        listed = ", ".join(map(self.spelling.quoted, columns))
        return f"select {listed} from {self.spelling.table(name)}"

    def first_marker(self) -> str:
        return self._insert(self.marker, [(FORMAT_VERSION, self.push_id, None, None)])

    def claim(self) -> str:
        return self._update_marker("1 = 1", push_id=self.push_id)

    def mark(self, ledger: Ledger) -> str:
        """It changes nothing if a later push has claimed the destination."""
        run_id, finished_at = _values_of(whole_run(ledger))
        is_mine = f"{self.spelling.quoted('push_id')} = {self.spelling.literal(self.push_id)}"
        return self._update_marker(is_mine, run_id=run_id, run_finished_at=finished_at)

    def write_ledger(self, ledger: Ledger) -> list[str]:
        rows = [(*name, *_values_of(e.run), e.digest, e.seal) for name, e in sorted(ledger.items())]
        starts = range(0, len(rows), _ROWS_PER_INSERT)
        return [
            f"delete from {self.spelling.table(self.ledger)} where 1 = 1",
            *(self._insert(self.ledger, rows[at : at + _ROWS_PER_INSERT]) for at in starts),
        ]

    def _insert(self, name: Name, rows: Iterable[Sequence[Any]]) -> str:
        values = ", ".join(f"({', '.join(map(self.spelling.literal, row))})" for row in rows)
        return f"insert into {self.spelling.table(name)} values {values}"

    def _update_marker(self, condition: str, **values: str | int | None) -> str:
        quoted, literal = self.spelling.quoted, self.spelling.literal
        changes = ", ".join(f"{quoted(name)} = {literal(value)}" for name, value in values.items())
        return f"update {self.spelling.table(self.marker)} set {changes} where {condition}"


def parse_ledger(rows: Iterable[Sequence[Any]]) -> Ledger:
    return {
        Name(schema, table): Entry(Run(int(run_id), finished_at) if run_id else None, digest, seal)
        for schema, table, run_id, finished_at, digest, seal in rows
    }


def _values_of(run: Run | None) -> tuple[int | None, str | None]:
    return (run.run_id, run.finished_at) if run else (None, None)
