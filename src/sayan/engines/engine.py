"""What a run asks of its target. Names and ownership are decided here, for every engine."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from sayan.engines.base import (
    STORE,
    UNTYPED,
    Numbered,
    Place,
    Relation,
    Relations,
    Row,
    Target,
    folded,
)
from sayan.engines.parts import Opener
from sayan.errors import TargetError, some_of
from sayan.privacy import owner_only
from sayan.schedule import Workers
from sayan.sql.model import MART_SCHEMAS, Model, UserQuery, rename_relations, words_in
from sayan.sql.records import Record, RecordTable

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Engine:
    """Relations go by their model names (`core.patient`); the engine finds the real ones."""

    def __init__(self, target: Target, open_parts: Opener, *, write: bool) -> None:
        self.target = target
        self.taken_over: list[str] = []
        """The real names of other tools' relations that this run replaces."""
        self._open_parts = open_parts
        self._write = write
        self._taking_over = False
        self._wide_views: dict[str, Callable[[Collection[str]], str]] = {}

    def __enter__(self) -> Self:
        with ExitStack() as resources:
            resources.enter_context(owner_only())
            parts = self._open_parts(self.target, resources, write=self._write)
            self._resources = resources.pop_all()
        self.connection = parts.connection
        self._dialect = parts.dialect
        self._loader = parts.loader
        self._publisher = parts.publisher
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._resources.close()

    @property
    def label(self) -> str:
        """The target, fit to print."""
        return self.connection.label

    @property
    def scratch(self) -> Path:
        """A private folder that lasts as long as the engine is open."""
        return self.connection.scratch

    @property
    def files(self) -> "DuckDBPyConnection":
        """The run's DuckDB for local files. Starting another takes as long as a small step."""
        return self.connection.files

    @property
    def default_schema(self) -> str:
        """Where a user's query finds a table that it names without a schema."""
        return self.connection.default_schema

    @property
    def workers(self) -> Workers:
        """How threads may write side by side, each to a relation of its own."""
        return self._publisher.workers

    # Names

    def schema(self, name: str) -> str:
        schema = self.target.schema(name)
        return schema.lower() if self._dialect.lower_cases_schemas else schema

    def real_name(self, name: str) -> tuple[str, str]:
        schema, _, relation = name.partition(".")
        return self.schema(schema), relation

    def quoted(self, name: str) -> str:
        """What to call a relation in a `UserQuery`."""
        return self._publisher.quoted(self._place(name))

    def relations(self) -> Relations:
        """The target's tables and views, as this run has left them so far."""
        return self.connection.relations

    def find(self, name: str) -> Relation | None:
        return self.relations().get(folded(*self.real_name(name)))

    def _place(self, name: str) -> Place:
        schema, relation = self.real_name(name)
        return Place(model=name, schema=schema, name=relation)

    def _translated(self, query: str | UserQuery) -> str:
        if isinstance(query, UserQuery):
            return self._dialect.translate_users(query.sql)
        return self._dialect.translate(rename_relations(query, self.quoted))

    # Ownership

    def allow_take_over(self) -> None:
        """From here on, what is built replaces whatever has its name, instead of being refused."""
        if not self._publisher.can_take_over:
            raise TargetError(
                f"--take-over cannot be all or nothing on {self.label}. Drop or rename the other"
                " tables yourself, and build without it."
            )
        self._taking_over = True

    def refuse_foreign(self, names: Iterable[str], *, replaceable: bool = True) -> None:
        """Stop if building these would replace something that Sayan did not make, and may not."""
        foreign = {name: found for name in names if (found := self.find(name)) and not found.ours}
        replaceable = (
            replaceable and self._publisher.can_take_over and not any(map(_is_protected, foreign))
        )
        taken = [f"{found.schema}.{found.name}" for found in foreign.values()]
        if replaceable and self._taking_over:
            for found in foreign.values():
                self.relations()[folded(found.schema, found.name)] = replace(found, ours=True)
            self.taken_over += taken
        elif taken:
            later = " Once `sayan compare` satisfies you, `sayan build --take-over` replaces them."
            is_marts = all(name.partition(".")[0] in MART_SCHEMAS for name in foreign)
            raise TargetError(
                f"{self.label} already has {some_of(taken)}, which Sayan did not make"
                " and will not replace. Build into another --target, or beside them with"
                " --vars '{tuva_schema_prefix: sayan}'."
                + (" Or leave that mart out of `marts`." if is_marts else "")
                + (later if replaceable else "")
            )

    def own(self, schemas: Collection[str]) -> list[str]:
        """The relations that Sayan has made in these schemas."""
        by_real_name = {self.schema(schema).lower(): schema for schema in schemas}
        return [
            f"{by_real_name[schema]}.{found.name}"
            for (schema, _), found in self.relations().items()
            if found.ours and schema in by_real_name
        ]

    def _claim(self, name: str) -> Place:
        """The place of a relation that is about to be made, changed or dropped."""
        place = self._place(name)
        if not place.is_temporary:
            self.refuse_foreign([name])
        return place

    def _note_made(self, place: Place, *, stored: bool) -> None:
        if not place.is_temporary:
            relation = Relation(place.schema, place.name, stored=stored, ours=True)
            self.relations()[folded(*place.names)] = relation

    # Writing

    def stores(self, model: Model) -> bool:
        """Whether the model will be a table here."""
        return model.stored and not (model.may_be_view and self._dialect.derives_quickly)

    def make_way(self, models: Iterable[Model]) -> None:
        """Say which models are about to be created. Their old relations may go at once."""
        self._publisher.make_way([self._claim(model.name) for model in models])

    def create(self, model: Model) -> None:
        """Make a model's table or view, in place of any that Sayan made before."""
        place, stored = self._claim(model.name), self.stores(model)
        self._wide_views.pop(model.name, None)
        self._publisher.create(place, self._query_of(model), grain=model.grain, stored=stored)
        self._note_made(place, stored=stored)
        if model.narrowed and self._dialect.narrows_views:
            self._wide_views[model.name] = model.narrowed

    def _query_of(self, model: Model) -> str:
        if model.is_users:
            return self._translated(UserQuery(model.query))
        if model.written_in or not self.stores(model):
            return self._translated(model.query)
        words = cache(lambda: words_in(model.query))

        def in_place_of(name: str) -> str:
            if narrowed := self._wide_views.get(name):
                return f"({rename_relations(narrowed(words()), self.quoted)})"
            return self.quoted(name)

        return self._dialect.translate(rename_relations(model.query, in_place_of))

    def append(self, model: Model) -> None:
        """Add a model's rows to its table, making the table if need be."""
        self.refuse_foreign([model.name], replaceable=False)
        if self.find(model.name):
            self._publisher.insert(self._place(model.name), self._query_of(model))
        else:
            self.create(model)

    def delete(self, name: str, condition: str) -> None:
        """Remove the rows that meet a condition, which must never be null."""
        self._publisher.delete(self._claim(name), rename_relations(condition, self.quoted))

    def drop(self, name: str) -> None:
        """Remove a relation, if there is one."""
        place = self._claim(name)
        self._publisher.drop(place)
        self._wide_views.pop(name, None)
        if not place.is_temporary:
            self.relations().pop(folded(*place.names), None)

    def load(self, name: str, query: str | UserQuery) -> None:
        """Store input: the rows of a DuckDB query over local files, or those of a user's query."""
        place = self._claim(name)
        if isinstance(query, UserQuery):
            self._loader.load_query(place, self._translated(query))
        else:
            self._loader.load_files(place, query)
        self._note_made(place, stored=True)

    def lend(self, name: str, file_query: str) -> None:
        """Make a DuckDB query over local files readable, for this run, under a temporary name."""
        self._loader.lend(self._place(name), file_query)

    def publish(self) -> None:
        """Make all that this run wrote visible, at once. Nothing can be read or written after."""
        self._publisher.publish()

    # Reading

    def numbered(self, name: str) -> Numbered:
        """How to read a loaded table with its `ROW`."""
        return self._loader.numbered(self._place(name))

    def columns(self, query: str | UserQuery) -> dict[str, str]:
        """The names of a query's columns, and their types as DuckDB spells them."""
        translated = self._translated(query)
        described = self.connection.describe(translated)
        if isinstance(query, UserQuery):
            untyped = self._dialect.untyped_columns(translated)
        else:
            untyped = set()
        return {
            name: UNTYPED if position in untyped else self._dialect.duckdb_type(kind)
            for position, (name, kind) in enumerate(described.items())
        }

    def rows(self, query: str) -> list[Row]:
        """The result of one of Sayan's own queries, which must be small."""
        return self.connection.rows(self._translated(query))

    def scalar(self, query: str) -> Any:
        return self.rows(query)[0][0]

    def read(self, table: RecordTable[Record], where: str = "true") -> list[Record]:
        """A table's records, or none if it has not been made."""
        found = self.find(table.name)
        if not (found and found.ours):
            return []
        return [table.parse(row) for row in self.rows(table.select(where))]

    def in_own_dialect(self, query: str) -> str:
        """One of Sayan's own queries, fit to be part of what `ask` is given."""
        translated = self._translated(query)
        # Spark learns of a relation only when a query is first described or run.
        self.connection.describe(translated)
        return translated

    def ask(self, sql: str) -> tuple[list[str], Iterator[Row]]:
        """Run a query in the engine's own dialect, giving its column names and rows."""
        return self.connection.ask(sql)

    def export(self, relation: Relation, path: Path) -> None:
        """Write a relation as Parquet or CSV, by the suffix of `path`."""
        self._loader.export(relation, path)


def _is_protected(name: str) -> bool:
    """A user's own input table is read, and something unknown in the store is not Tuva's."""
    schema, _, relation = name.partition(".")
    is_input = schema == "input_layer" and not relation.startswith("input_layer__")
    return is_input or schema == STORE
