"""Tells a file's path from connection details, which must never become a file's name."""

import os.path
import re

from sayan.errors import ConfigError

_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://")
_CONNECTION_DETAILS = re.compile(
    r"""(password|pwd|token) \s* =
    | \b (host|hostaddr|port|dbname|user|service|server|database|uid) \s* =
    | \w : [^\\]* @    # user:password@host
    | ://              # jdbc:postgresql://""",
    re.IGNORECASE | re.VERBOSE,
)


def refuse_connection_details(address: str) -> None:
    """Without repeating them, since they may hold a password."""
    folder, name = os.path.split(os.path.expanduser(address))  # noqa: PTH111
    # A folder that exists may be called anything, such as user=ann.
    unexplained = name if os.path.isdir(folder) else address  # noqa: PTH112
    if not _SCHEME.match(address) and _CONNECTION_DETAILS.search(unexplained):
        raise ConfigError(
            "The target looks like a database's connection details, not a file's path. For"
            " PostgreSQL, write postgresql://user@host:port/database, with the password in"
            " PGPASSWORD or ~/.pgpass."
        )
