"""Connecting to PostgreSQL, and its errors as Sayan's. A password never reaches a message."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict

from sayan.errors import ConfigError, QueryError, TargetError
from sayan.privacy import without_values

OLDEST_VERSION = 15

Database = psycopg.Connection[Any]


def describe_address(address: str) -> str:
    try:
        parts = conninfo_to_dict(address)
    except psycopg.Error:
        raise ConfigError(
            "The PostgreSQL target is not a valid address. Write it as"
            " postgresql://user@host:port/database, with the password in PGPASSWORD or ~/.pgpass."
        ) from None
    if "@" in f"{parts.get('host')}{parts.get('port')}{parts.get('dbname')}":
        raise ConfigError(
            "The PostgreSQL target has a stray @. Put the password in PGPASSWORD or ~/.pgpass."
        )
    user = f"{parts['user']}@" if "user" in parts else ""
    port = f":{parts['port']}" if "port" in parts else ""
    return f"postgresql://{user}{parts.get('host', '')}{port}/{parts.get('dbname', '')}"


def connect(address: str) -> Database:
    label = describe_address(address)
    patience: dict[str, Any] = {} if "connect_timeout" in address else {"connect_timeout": 10}
    try:
        # A pooler refuses most parameters here, and would pass prepared statements on to others.
        db = psycopg.connect(
            address, client_encoding="UTF8", prepare_threshold=None, autocommit=True, **patience
        )
    except psycopg.Error as error:
        cause = re.sub(r"^.*failed: ", "", str(error).splitlines()[0]).rstrip(".")
        raise TargetError(
            f"Cannot connect to {label}: {cause}. Check the address, that the server is running,"
            " and PGPASSWORD or ~/.pgpass."
        ) from None
    if db.info.server_version < OLDEST_VERSION * 10_000:
        db.close()
        raise TargetError(f"{label} is older than PostgreSQL {OLDEST_VERSION}. Upgrade it.")
    return db


def still_needed(label: str, dependence: str) -> TargetError:
    return TargetError(
        f"{label}: {dependence}. This build no longer has it in that form. Drop or change what"
        " depends on it, and build again."
    )


@contextmanager
def translated_errors(label: str, *, private: bool) -> Iterator[None]:
    try:
        yield
    except errors.DependentObjectsStillExist as error:
        users = (error.diag.message_detail or "").replace("\n", "; ")
        raise still_needed(label, f"{error.diag.message_primary} ({users})") from None
    except (errors.LockNotAvailable, errors.DeadlockDetected):
        raise TargetError(
            f"{label}: another session holds a lock on something that this run has to change."
            " End its transaction, and build again."
        ) from None
    except errors.InsufficientPrivilege as error:
        raise TargetError(
            f"{label}: {error.diag.message_primary}. The role needs CREATE and TEMPORARY on the"
            " database, and must own Sayan's schemas."
        ) from None
    except psycopg.OperationalError as error:
        cause = error.diag.message_primary or str(error).splitlines()[0]
        raise TargetError(f"{label}: {cause}. Check the server, and run again.") from None
    except psycopg.Error as error:
        message = error.diag.message_primary or str(error)
        quotes_rows = private and not isinstance(error, psycopg.ProgrammingError)
        raise QueryError(without_values(message) if quotes_rows else message) from None
