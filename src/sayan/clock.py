"""The one way in which the clock reaches a result: as the run date, when none is given."""

from datetime import UTC, datetime


def default_run_time() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
