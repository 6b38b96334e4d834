"""How many steps DuckDB runs at once, and how much memory it keeps between them."""

from contextlib import suppress
from time import monotonic

from sayan.engines.duckdb.connection import DuckDBConnection
from sayan.errors import SayanError
from sayan.schedule import Workers

# DuckDB plans a statement on one core, and gives a small one no more to run on.
_MOST_STEPS = 4
# A large step keeps every core busy by itself, and two would need the memory of both.
_LARGE_RUN_BYTES = 400_000_000
# Under a tight limit, what one step leaves might not be enough for another.
_TIGHT_LIMIT_BYTES = 1_500_000_000
_WORTH_RELEASING_BYTES = 200_000_000
_SLACK_BYTES = 16_000_000
_SECONDS_BETWEEN_LOOKS = 0.1


class DuckDBWorkers(Workers):
    def __init__(self, connection: DuckDBConnection) -> None:
        self._connection = connection
        [(threads, limit)] = connection.rows("""
            select current_setting('threads'),
                parse_formatted_bytes(current_setting('memory_limit'))""")
        self.most = 1 if limit < _TIGHT_LIMIT_BYTES else min(threads, _MOST_STEPS)
        self._looked_at = monotonic()
        self._cached = self._working = 0

    def _look(self) -> None:
        if monotonic() - self._looked_at > _SECONDS_BETWEEN_LOOKS:
            [(self._cached, self._working)] = self._connection.rows("""
                select sum(memory_usage_bytes) filter (tag = 'BASE_TABLE'),
                    sum(memory_usage_bytes) filter (tag <> 'BASE_TABLE')
                from duckdb_memory()""")
            self._looked_at = monotonic()

    def has_room(self) -> bool:
        self._look()
        return self._working < _LARGE_RUN_BYTES

    def rest(self) -> None:
        """DuckDB holds every block that it has written until it nears its memory limit.

        Under a lower limit, those are the first to go.
        """
        self._look()
        if self._cached > _WORTH_RELEASING_BYTES:
            with suppress(SayanError):
                self._connection.rows(f"set memory_limit = '{self._working + _SLACK_BYTES}B'")
            self._connection.restore_memory_limit()
            self._cached = 0

    def interrupt(self) -> None:
        self._connection.interrupt()
