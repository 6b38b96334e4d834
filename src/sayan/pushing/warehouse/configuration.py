"""dlt's configuration for an address.

It is built here in full, and never resolved by dlt, so no `.dlt` folder or variable of dlt's can
redirect a push. Sayan uses dlt's clients without a pipeline, which would keep state, traces and
rows on disk.
"""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast

import dlt.destinations
from dlt.common.configuration.container import Container
from dlt.common.configuration.specs import GcpServiceAccountCredentials, PluggableRunContext
from dlt.common.configuration.specs.runtime_configuration import RuntimeConfiguration
from dlt.common.destination import DestinationCapabilitiesContext
from dlt.common.normalizers.naming.sql_ci_v1 import NamingConvention
from dlt.common.runtime.run_context import RunContext
from dlt.destinations.impl.databricks.configuration import DatabricksCredentials
from dlt.destinations.impl.fabric.configuration import FabricCredentials
from dlt.destinations.impl.mssql.configuration import MsSqlCredentials
from dlt.destinations.impl.postgres.configuration import PostgresCredentials
from dlt.destinations.impl.redshift.configuration import RedshiftCredentials
from dlt.destinations.impl.snowflake.configuration import SnowflakeCredentials

from sayan.errors import ConfigError
from sayan.project.destinations import Address
from sayan.pushing.warehouse.dialects import DIALECTS

_SECONDS_FOR_A_LOCK = 600


class _SealedContext(RunContext):
    """Has no source of settings, and starts neither dlt's telemetry nor its logging."""

    def initial_providers(self) -> list[Any]:
        return []

    def initialize_runtime(self, runtime_config: Any = None) -> None:
        self._runtime_config = RuntimeConfiguration(dlthub_telemetry=False)


class _DefaultGoogleCredentials(GcpServiceAccountCredentials):
    def to_native_credentials(self) -> None:
        """Given none, Google's client finds the application's default credentials."""


@contextmanager
def sealed_dlt() -> Iterator[None]:
    """A program that uses dlt itself gets its own settings back afterwards."""
    # Where that program has started dlt's log, a failed load would put rows in it.
    log = logging.getLogger("dlt")
    was_disabled, log.disabled = log.disabled, True
    try:
        with Container().injectable_context(PluggableRunContext(_SealedContext(None))):
            yield
    finally:
        log.disabled = was_disabled


def factory_of(kind: str) -> Any:
    return getattr(dlt.destinations, DIALECTS[kind].dlt_name)()


def capabilities_of(kind: str, config: Any) -> DestinationCapabilitiesContext:
    """Names take the case that the warehouse gives unquoted ones, and so need no quotes."""
    capabilities = factory_of(kind).capabilities(config, NamingConvention())
    return cast(DestinationCapabilitiesContext, capabilities)


def configure(address: Address, own_schema: str) -> Any:
    config = factory_of(address.kind).spec(
        **_SETTINGS[address.kind](address), enable_dataset_name_normalization=False
    )
    config.dataset_name = own_schema
    return config


def _postgresql(address: Address) -> dict[str, Any]:
    """Without a password here, libpq reads PGPASSWORD and ~/.pgpass."""
    kind = RedshiftCredentials if address.kind == "redshift" else PostgresCredentials
    credentials = _login(kind(), address, address.password)
    credentials.client_encoding = "utf-8"
    if address.kind == "postgresql" and address.port is None:
        credentials.port = None
    return {"credentials": credentials}


def _snowflake(address: Address) -> dict[str, Any]:
    # The driver would otherwise probe the clouds' metadata addresses, and report what it finds.
    os.environ.setdefault("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true")
    password = address.password or os.getenv("SNOWFLAKE_PASSWORD")
    credentials = _login(SnowflakeCredentials(), address, password)
    # A killed session keeps its locks for hours, and by default others wait for them as long.
    session = {"CLIENT_TELEMETRY_ENABLED": False, "LOCK_TIMEOUT": _SECONDS_FOR_A_LOCK}
    credentials.query["session_parameters"] = session
    if address.port:
        credentials.query["port"] = address.port
    for secret in ("token", "private_key", "private_key_passphrase"):
        given = credentials.query.pop(secret, None)
        setattr(credentials, secret, given or os.getenv(f"SNOWFLAKE_{secret.upper()}"))
    if not (password or credentials.private_key or "authenticator" in address.options):
        raise _lacks(address, "SNOWFLAKE_PASSWORD or SNOWFLAKE_PRIVATE_KEY")
    # The uploaded files go with their staging table, when it is dropped.
    return {"credentials": credentials}


def _bigquery(address: Address) -> dict[str, Any]:
    _allow_only(address, "location")
    return {
        "credentials": _DefaultGoogleCredentials(),
        "project_id": address.host,
        "location": address.options.get("location", "US"),
    }


def _databricks(address: Address) -> dict[str, Any]:
    _allow_only(address, "http_path")
    credentials = DatabricksCredentials(
        server_hostname=address.host,
        http_path=address.options["http_path"],
        catalog=address.path,
        access_token=address.password or os.getenv("DATABRICKS_TOKEN"),
        client_id=os.getenv("DATABRICKS_CLIENT_ID"),
        client_secret=os.getenv("DATABRICKS_CLIENT_SECRET"),
        connection_parameters={"enable_telemetry": False},
    )
    if not (credentials.access_token or (credentials.client_id and credentials.client_secret)):
        raise _lacks(
            address, "DATABRICKS_TOKEN, or DATABRICKS_CLIENT_ID and DATABRICKS_CLIENT_SECRET,"
        )
    return {"credentials": credentials, "keep_staged_files": False}


def _mssql(address: Address) -> dict[str, Any]:
    password = address.password or os.getenv("MSSQL_PASSWORD")
    credentials = _login(MsSqlCredentials(), address, password)
    credentials.driver = MsSqlCredentials.SUPPORTED_DRIVERS[0]
    return {"credentials": credentials}


def _fabric(address: Address) -> dict[str, Any]:
    _allow_only(address)
    credentials = FabricCredentials()
    credentials.host, credentials.database = address.host, address.path
    credentials.port = address.port or credentials.port
    for part in ("azure_tenant_id", "azure_client_id", "azure_client_secret"):
        if not os.getenv(part.upper()):
            raise _lacks(address, part.upper())
        setattr(credentials, part, os.environ[part.upper()])
    return {"credentials": credentials}


_SETTINGS: Mapping[str, Any] = {
    "postgresql": _postgresql,
    "redshift": _postgresql,
    "snowflake": _snowflake,
    "bigquery": _bigquery,
    "databricks": _databricks,
    "mssql": _mssql,
    "fabric": _fabric,
}


def _login(credentials: Any, address: Address, password: str | None) -> Any:
    """The address's options go to the driver as they are."""
    credentials.host = address.host or None
    credentials.port = address.port or credentials.port
    credentials.database = address.path
    credentials.username = address.user
    credentials.password = password
    credentials.query = dict(address.options)
    if address.options.get("connect_timeout", "").isdigit():
        credentials.connect_timeout = int(address.options["connect_timeout"])
    return credentials


def _allow_only(address: Address, *options: str) -> None:
    if unknown := sorted(address.options.keys() - options):
        known = f"It takes only {', '.join(options)}." if options else "It takes none."
        raise ConfigError(f"{address.kind}:// has no option {unknown[0]}. {known}")


def _lacks(address: Address, variables: str) -> ConfigError:
    return ConfigError(f"Set {variables} in the environment, to push to {address.label}.")
