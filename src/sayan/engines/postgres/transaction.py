"""A command's transaction, with the settings and the lock that end when it does.

Behind a pooler such as PgBouncer the session then goes to another client, so nothing may be set,
locked or prepared for the session.
"""

from contextlib import suppress

from psycopg import errors

from sayan.engines.postgres.client import Database
from sayan.errors import TargetError
from sayan.sql.quoting import literal

_LOCK_TIMEOUT = "60s"

_SETTINGS = {
    # Compiling the wide flag queries takes ten times as long as running them.
    "jit": "off",
    # Every query reads whole tables, and one low estimate would make a loop quadratic.
    "enable_nestloop": "off",
    # Samples of 3,000 rows. The default of 30,000 takes a fifth of a small build.
    "default_statistics_target": "10",
    "work_mem": "256MB",
    "timezone": "UTC",
    "datestyle": "ISO, MDY",
    "standard_conforming_strings": "on",
    "lock_timeout": _LOCK_TIMEOUT,
}


def begin_reading(db: Database) -> None:
    """Never committed. It is not read-only yet, since that would rule out temporary tables."""
    _begin(db, "repeatable read")


def begin_writing(db: Database, label: str, schema_prefix: str | None) -> None:
    # Whatever the server's default, this run must see what the lock's last holder committed.
    _begin(db, "read committed")
    # A killed run's session takes a moment to notice, so this waits a little.
    _set(db, lock_timeout="2s")
    try:
        db.execute(
            "select pg_advisory_xact_lock(hashtextextended(%s, 0))",
            [f"sayan {schema_prefix or ''}"],
        )
    except errors.LockNotAvailable:
        raise TargetError(
            f"Another run is writing to {label}. Wait for it to end, and try again."
        ) from None
    _set(db, lock_timeout=_LOCK_TIMEOUT)


def _begin(db: Database, isolation: str) -> None:
    db.execute(f"begin isolation level {isolation}".encode())
    _set(db, **_SETTINGS)
    # So that a killed client's query stops, and gives up its locks. Windows cannot do this, and a
    # hosted server may lack or forbid it.
    refusals = errors.DataError, errors.ProgrammingError, errors.NotSupportedError
    with suppress(*refusals), db.transaction():
        _set(db, client_connection_check_interval="1s")


def _set(db: Database, **settings: str) -> None:
    calls = (f"set_config({literal(n)}, {literal(value)}, true)" for n, value in settings.items())
    db.execute(f"select {', '.join(calls)}".encode())
