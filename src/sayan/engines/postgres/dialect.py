"""DuckDB's SQL as PostgreSQL's."""

from collections.abc import Mapping

from sqlglot import exp

from sayan.engines import translation
from sayan.engines.base import Relation, folded
from sayan.engines.parts import Connection, Dialect
from sayan.engines.postgres import types
from sayan.engines.postgres.own_sql import rewrite
from sayan.engines.postgres.users_sql import rewrite_users
from sayan.sql.quoting import identifier


class PostgresDialect(Dialect):
    derives_quickly = False

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def translate(self, query: str) -> str:
        return translation.translate(query, "postgres", rewrite)

    def translate_users(self, query: str) -> str:
        return translation.translate_users(query, "postgres", self._rewrite_users, self._columns_of)

    def duckdb_type(self, name: str) -> str:
        return types.duckdb_type(name)

    def untyped_columns(self, query: str) -> set[int]:
        # PostgreSQL calls a bare null text, and it could then not stand for a number or a date.
        return translation.bare_nulls(query, "postgres")

    def _find(self, schema: str, table: str) -> Relation | None:
        connection = self._connection
        return connection.relations.get(folded(schema or connection.default_schema, table))

    def _rewrite_users(self, node: exp.Expr) -> exp.Expr:
        """A user's table keeps its capitals, however the query spells it."""
        if isinstance(node, exp.Table) and node.name:
            found = self._find(node.db, node.name)
            if found and not found.ours and (node.db or found.name != found.name.lower()):
                node.set("this", exp.to_identifier(found.name, quoted=True))
                node.set("db", exp.to_identifier(found.schema, quoted=True))
        return rewrite_users(node)

    def _columns_of(self, schema: str, table: str) -> Mapping[str, str]:
        found = self._find(schema, table)
        if found is None and schema != "pg_temp":
            return {}
        names = (found.schema, found.name) if found else (schema, table)
        return self._connection.describe(f"select * from {'.'.join(map(identifier, names))}")
