"""PostgreSQL as the target."""

from contextlib import ExitStack

from sayan.engines.base import Target
from sayan.engines.parts import Parts
from sayan.engines.postgres.connection import PostgresConnection
from sayan.engines.postgres.dialect import PostgresDialect
from sayan.engines.postgres.loader import PostgresLoader
from sayan.engines.postgres.publisher import PostgresPublisher

__all__ = ["open_postgres"]


def open_postgres(target: Target, resources: ExitStack, *, write: bool) -> Parts:
    connection = PostgresConnection(target, resources, write=write)
    dialect = PostgresDialect(connection)
    publisher = PostgresPublisher(connection, dialect)
    return Parts(
        connection=connection,
        dialect=dialect,
        loader=PostgresLoader(connection, publisher),
        publisher=publisher,
    )
