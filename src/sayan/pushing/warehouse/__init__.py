"""SQL warehouses, reached through dlt's clients."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from dlt.common.schema import Schema

from sayan.errors import ConfigError
from sayan.project.destinations import Address
from sayan.pushing.destination import Destination
from sayan.pushing.warehouse.configuration import capabilities_of, configure, factory_of, sealed_dlt
from sayan.pushing.warehouse.destination import Warehouse
from sayan.pushing.warehouse.dialects import DIALECTS
from sayan.pushing.warehouse.loading import Loader
from sayan.pushing.warehouse.spelling import Spelling


@contextmanager
def open_warehouse(address: Address, own_schema: str) -> Iterator[Destination]:
    _require_driver(address.kind)
    with sealed_dlt():
        config = configure(address, own_schema)
        capabilities = capabilities_of(address.kind, config)
        spelling = Spelling(DIALECTS[address.kind], capabilities)
        client_class = factory_of(address.kind).client_class
        # Each load job opens and closes its client's connection, so jobs have their own client.
        loader = Loader(client_class(Schema("sayan"), config, capabilities), spelling)
        with client_class(Schema("sayan"), config, capabilities) as client:
            yield Warehouse(address.label, spelling, own_schema, client.sql_client, loader)


def _require_driver(kind: str) -> None:
    dialect = DIALECTS[kind]
    try:
        import_module(dialect.driver)
    except ImportError:
        odbc = ", and Microsoft's ODBC Driver 18 for SQL Server" * (dialect.driver == "pyodbc")
        raise ConfigError(
            f"A push to {kind}:// needs its driver. Install it:"
            f" pip install 'dlt[{dialect.dlt_name}]'{odbc}"
        ) from None
