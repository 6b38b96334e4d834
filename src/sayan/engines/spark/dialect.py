"""DuckDB's SQL as Spark's."""

from collections.abc import Mapping

from sayan.engines import translation
from sayan.engines.base import folded
from sayan.engines.parts import Dialect
from sayan.engines.spark import sql
from sayan.engines.spark.connection import SparkConnection


class SparkDialect(Dialect):
    derives_quickly = False
    lower_cases_schemas = True

    def __init__(self, connection: SparkConnection) -> None:
        self._connection = connection

    def translate(self, query: str) -> str:
        return translation.translate(query, "spark", sql.rewrite)

    def translate_users(self, query: str) -> str:
        return translation.translate_users(query, "spark", sql.rewrite_users, self._columns_of)

    def duckdb_type(self, name: str) -> str:
        return sql.duckdb_type(name)

    def _columns_of(self, schema: str, table: str) -> Mapping[str, str]:
        connection = self._connection
        if not schema and table in connection.listings:
            return connection.listings[table].columns
        found = connection.relations.get(folded(schema or connection.default_schema, table))
        if found is None:
            return {}
        described = connection.describe(f"select * from {sql.identifier(found.schema, found.name)}")
        return {name.lower(): kind for name, kind in described.items()}
