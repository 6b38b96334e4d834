"""Spark as the target."""

from contextlib import ExitStack

from sayan.engines.base import Target
from sayan.engines.parts import Parts
from sayan.engines.spark.connection import SparkConnection
from sayan.engines.spark.dialect import SparkDialect
from sayan.engines.spark.loader import SparkLoader
from sayan.engines.spark.publisher import SparkPublisher

__all__ = ["open_spark"]


def open_spark(target: Target, resources: ExitStack, *, write: bool) -> Parts:
    connection = SparkConnection(target, resources, write=write)
    dialect = SparkDialect(connection)
    publisher = SparkPublisher(connection, dialect)
    if write:
        resources.callback(publisher.discard_unpublished)
    return Parts(
        connection=connection,
        dialect=dialect,
        loader=SparkLoader(connection, publisher),
        publisher=publisher,
    )
