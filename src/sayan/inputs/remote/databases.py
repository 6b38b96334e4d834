"""A database's URL: which driver it needs, and how its errors are told without secrets."""

import re
import sqlite3
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import sqlalchemy
from sqlalchemy.exc import ArgumentError, NoSuchModuleError

from sayan.credentials import secrets_in, without_secrets
from sayan.errors import ConfigError
from sayan.inputs.remote.secrets import with_variables
from sayan.paths import user_path
from sayan.privacy import without_values


@dataclass(frozen=True)
class Kind:
    driver: str
    """As SQLAlchemy names it."""
    install: str
    dialect: str | None = None
    """As SQLGlot names it."""
    defaults: dict[str, str] = field(default_factory=dict)
    """For the URL's query string."""
    arguments: dict[str, Any] = field(default_factory=dict)
    """For the driver's `connect`."""
    read_only: str | None = None
    """The statement after which the transaction cannot write."""


_POSTGRESQL = Kind(
    "postgresql+psycopg",
    "adbc-driver-postgresql",
    "postgres",
    defaults={"connect_timeout": "10"},
    read_only="set transaction read only",
)
_SQL_SERVER = Kind(
    "mssql+pyodbc", "pyodbc", "tsql", defaults={"driver": "ODBC Driver 18 for SQL Server"}
)
KINDS = {
    "postgresql": _POSTGRESQL,
    "postgres": _POSTGRESQL,
    # ADBC's driver fixes a column's type by its first rows, which SQLite does not hold to.
    "sqlite": Kind("sqlite", "SQLAlchemy", "sqlite"),
    "snowflake": Kind(
        "snowflake",
        "snowflake-sqlalchemy",
        "snowflake",
        arguments={"session_parameters": {"CLIENT_TELEMETRY_ENABLED": False}},
    ),
    "bigquery": Kind("bigquery", "sqlalchemy-bigquery", "bigquery"),
    "databricks": Kind(
        "databricks", "databricks-sqlalchemy", "databricks", arguments={"enable_telemetry": False}
    ),
    "redshift": Kind("redshift+psycopg2", "sqlalchemy-redshift psycopg2-binary", "redshift"),
    "mssql": _SQL_SERVER,
    "fabric": _SQL_SERVER,
    "mysql": Kind("mysql+pymysql", "PyMySQL", "mysql", read_only="set transaction read only"),
}
_ECHO_OF_QUERY = re.compile(r"\n\s*(LINE \d+:|Query was:|DETAIL:|CONTEXT:|\[SQL:|== SQL)")


class Database:
    def __init__(self, setting: str, project: Path, where: str) -> None:
        text = with_variables(setting, where)
        self._project, self._where = project, where
        self._secrets = secrets_in(text)
        self._url = _parsed(text, where)
        self._scheme, _, self._named_driver = self._url.drivername.partition("+")
        self.kind = KINDS.get(self._scheme) or Kind(self._scheme, "")

    @property
    def adbc_uri(self) -> str | None:
        """None unless ADBC is to read it."""
        is_wanted = self.kind is _POSTGRESQL and not self._named_driver
        if not is_wanted or find_spec("adbc_driver_postgresql") is None:
            return None
        url = self._url.set(drivername="postgresql", query=self.kind.defaults | {**self._url.query})
        address, mark, query = url.render_as_string(hide_password=False).partition("?")
        # libpq takes neither a space nor a plus sign for a space.
        return address.replace(" ", "%20") + mark + query.replace("+", "%20")

    def engine(self) -> sqlalchemy.Engine:
        """Not yet connected."""
        url, kind = self._url, self.kind
        if not self._named_driver:
            url = url.set(drivername=kind.driver, query=kind.defaults | {**url.query})
        options: dict[str, Any] = {"connect_args": kind.arguments} if kind.arguments else {}
        if self._scheme == "sqlite":
            # Opened in the usual way, a file that is missing would be made.
            file = (self._project / user_path(url.database or "")).absolute()
            options = {"creator": lambda: sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)}
        try:
            return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, **options)
        except (NoSuchModuleError, ImportError) as error:
            raise self._missing_driver(error) from None

    def _missing_driver(self, error: Exception) -> ConfigError:
        package = self.kind.install
        if self._named_driver and isinstance(error, ImportError):
            package = (error.name or self._named_driver).partition(".")[0]
        advice = f"Install it: pip install {package}"
        if not package:
            advice = f"Install its dialect for SQLAlchemy, or use one of: {', '.join(KINDS)}."
        return ConfigError(
            f"{self._where}: reading {self._url.drivername}:// needs a driver ({error}). {advice}"
        )

    def cause(self, error: BaseException, sql: str | None) -> str:
        """A driver's words. Once `sql` was sent, they may quote rows as well as secrets."""
        own = getattr(error, "orig", None) or error
        # PyMySQL and pyodbc give a code and a message, which would print as a quoted pair.
        is_pair = len(own.args) == 2 and isinstance(own.args[1], str)
        text = without_secrets(own.args[1] if is_pair else str(own), self._secrets)
        text = " ".join(_ECHO_OF_QUERY.split(text)[0].split())
        text = re.sub(r"^[A-Z_]+: .*?(ERROR|FATAL): ", "", text)
        if sql is not None:
            text = _without_rows(text, sql)
        return text.rstrip(". ") or type(error).__name__


def _parsed(text: str, where: str) -> sqlalchemy.URL:
    try:
        url = sqlalchemy.make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if url is None or (url.host and "@" in f"{url.host}{url.database}"):
        raise ConfigError(
            f"{where}: database is not a URL such as postgresql://user:${{PASSWORD}}@host/name."
            " Give a password through a variable, as there, so that its marks are escaped."
        )
    return url.set(drivername=url.drivername.lower())


def _without_rows(message: str, sql: str) -> str:
    """Names that the query has stay readable, and other quoted text is cut to its shape."""
    own = set(re.findall(r"\w+", sql.lower()))

    def unquoted(found: re.Match[str]) -> str:
        is_own = not found[2].isdigit() and found[2].lower().rpartition(".")[2] in own
        return found[2] if is_own else found[0]

    # BigQuery gives a bad value without quotes.
    message = re.sub(r"(?i)\b(value|date|timestamp): (.*)", r"\1: '\2'", message)
    return without_values(re.sub(r"""(["'])([\w.]+)\1""", unquoted, message))
