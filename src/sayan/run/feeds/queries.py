"""The feeds that are a query on the target: a project's model, or a table of the user's own."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from sayan.copies import local_only
from sayan.engines import Engine
from sayan.errors import QueryError, SayanError
from sayan.inputs.destination import Arrival
from sayan.inputs.feed import Feed, Query
from sayan.project.runner import ModelRunner
from sayan.sql.model import UserQuery
from sayan.store.mappings import RawTrace


class ModelFeed(Feed):
    key = "model"

    def __init__(self, models: ModelRunner, table: str) -> None:
        self._models, self._table = models, table
        self.origin = str(models.graph.models[table].file)

    @property
    def stored_as(self) -> str:
        return str(self._models.project.relative(self._models.graph.models[self._table].file))

    @cached_property
    def files(self) -> list[Path]:
        return self._models.files_behind(self._table)

    @cached_property
    def digest(self) -> str | None:
        return self._models.digest(self._table)

    @cached_property
    def rows(self) -> Query:
        sql = self._models.prepared(self._table)
        self._models.steps.start(self.origin, 0.03)
        return Query(
            sql,
            upstream_columns=self._models.upstream_columns(self._table),
            reads_date=self._models.reads_date(self._table),
            line_ends=self._models.line_ends(self._table),
        )

    def columns(self, engine: Engine) -> dict[str, str]:
        graph = self._models.graph
        # A function such as read_csv may miss its file, and that error would end the whole run.
        if any(graph.models[name].has_table_function for name in graph.needed_for([self._table])):
            return {}
        # Nor are they worth a copy of remote data.
        if local_only(self.files) != self.files:
            return {}
        return engine.columns(UserQuery(self._models.prepared(self._table, stored=False)))

    def traces(self, arrivals: Sequence[Arrival]) -> dict[str, RawTrace]:
        """What became of each raw source behind it, once its rows have given these `arrivals`."""
        from sayan.project.raw_traces import trace

        try:
            return trace(self._models, self._table, arrivals)
        except QueryError as error:
            raise self.failure(error) from None

    def failure(self, error: QueryError) -> SayanError:
        return self._models.graph.failure(self._table, error)


class TableFeed(Feed):
    key = "table"

    def __init__(self, engine: Engine, table: str) -> None:
        self.origin = engine.quoted(f"input_layer.{table}")

    @property
    def rows(self) -> Query:
        return Query(f"select * from {self.origin}")
