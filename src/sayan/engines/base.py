"""What every engine does: load files, build models, answer queries and publish."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from types import TracebackType
from typing import Any, Protocol, Self, runtime_checkable

from sayan.engines.addresses import refuse_connection_details
from sayan.errors import TargetError
from sayan.sql.model import Model, UserQuery
from sayan.sql.records import Record, RecordTable

Row = tuple[Any, ...]

UNTYPED = '"NULL"'
"""The type of a column that is a bare null, as DuckDB spells it."""

MARK = "Made by Sayan."
"""Starts the comment of each relation that Sayan makes. No other is replaced unless taken over."""


@runtime_checkable
class SparkSession(Protocol):
    """Tells one of PySpark's sessions from an address, without importing PySpark."""

    def createDataFrame(self, *arguments: Any, **options: Any) -> Any: ...  # noqa: N802


@dataclass(frozen=True)
class Target:
    address: str
    schema_prefix: str | None = None
    memory_limit: str | None = None
    session: SparkSession | None = None
    """If there is one, the address only names it in messages."""

    def __post_init__(self) -> None:
        refuse_connection_details(self.address)


@dataclass(frozen=True)
class Relation:
    """A table or view in the target, under its real names."""

    schema: str
    name: str
    stored: bool
    ours: bool


class Engine(ABC):
    """Relations go by their model names (`core.patient`); the engine finds the real ones."""

    default_schema: str
    """Where a user's query finds a table that it names without a schema."""

    can_take_over = False
    """Whether replacing someone else's relation is undone if the run fails."""

    derives_quickly = False
    """Whether a model that may be a view is one."""

    scratch: Path
    """A private folder that lasts as long as the engine is open."""

    def __init__(self, target: Target, *, write: bool) -> None:
        self.target = target
        self.write = write
        self.made: set[str] = set()
        self.taken_over: list[str] = []
        """The real names of other tools' relations that this run replaces."""
        self._taking_over = False
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as resources:
            self._open(resources)
            self._resources = resources.pop_all()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._resources.close()

    def schema(self, name: str) -> str:
        prefix = self.target.schema_prefix
        return f"{prefix}_{name}" if prefix else name

    def real_name(self, name: str) -> tuple[str, str]:
        schema, _, relation = name.partition(".")
        return self.schema(schema), relation

    def find(self, name: str) -> Relation | None:
        return self.relations().get(_folded(*self.real_name(name)))

    def allow_take_over(self) -> None:
        """From here on, what is built replaces whatever has its name, instead of being refused."""
        if not self.can_take_over:
            raise TargetError(
                f"--take-over cannot be all or nothing on {self.label}. Drop or rename the other"
                " tables yourself, and build without it."
            )
        self._taking_over = True

    def refuse_foreign(self, names: Iterable[str], *, replaceable: bool = True) -> None:
        """Stop if building these would replace something that Sayan did not make, and may not."""
        foreign = {name: found for name in names if (found := self.find(name)) and not found.ours}
        replaceable = replaceable and self.can_take_over and not any(map(_is_protected, foreign))
        taken = [f"{found.schema}.{found.name}" for found in foreign.values()]
        if replaceable and self._taking_over:
            for found in foreign.values():
                self.relations()[_folded(found.schema, found.name)] = replace(found, ours=True)
            self.taken_over += taken
        elif taken:
            more = f" and {len(taken) - 5} more" if len(taken) > 5 else ""
            later = " Once `sayan compare` satisfies you, `sayan build --take-over` replaces them."
            raise TargetError(
                f"{self.label} already has {', '.join(taken[:5])}{more}, which Sayan did not make"
                " and will not replace. Build into another --target, or beside them with"
                " --vars '{tuva_schema_prefix: sayan}'." + (later if replaceable else "")
            )

    def drop_stale(self, schemas: Collection[str]) -> None:
        """Drop what earlier runs made in these schemas and this run did not."""
        for name in self.own(schemas):
            if name not in self.made:
                self.drop(name)

    def own(self, schemas: Collection[str]) -> list[str]:
        """The relations that Sayan has made in these schemas."""
        by_real_name = {self.schema(schema).lower(): schema for schema in schemas}
        return [
            f"{by_real_name[schema]}.{found.name}"
            for (schema, _), found in self.relations().items()
            if found.ours and schema in by_real_name
        ]

    def keep(self, name: str) -> None:
        """Carry an earlier run's relation, if there is one, into this run."""
        if self.find(name):
            self.made.add(name)

    def stores(self, model: Model) -> bool:
        """Whether the model will be a table here."""
        return model.stored and not (model.may_be_view and self.derives_quickly)

    def create(self, model: Model) -> None:
        translate = self._translated_as_written if model.is_users else self._translated
        self._create(model.name, model.grain, translate(model.query), stored=self.stores(model))

    def load(self, name: str, query: str | UserQuery) -> None:
        """Store the rows of a DuckDB query over local files, or of a user's query."""
        if isinstance(query, UserQuery):
            self._load_as_written(name, query.sql)
        else:
            self._load(name, query)

    def columns(self, query: str | UserQuery) -> dict[str, str]:
        """The names and types of a query's columns."""
        if isinstance(query, UserQuery):
            return self._columns(query.sql, as_written=True)
        return self._columns(query)

    def numbered(self, name: str) -> str:
        """A query for a loaded table, with the `ROW` column."""
        return f"select * from {name}"

    def append(self, model: Model) -> None:
        """Add a model's rows to its table, making the table if need be."""
        self.refuse_foreign([model.name], replaceable=False)
        if self.find(model.name):
            self._insert(model)
            self.made.add(model.name)
        else:
            self.create(model)

    def read(self, table: RecordTable[Record], where: str = "true") -> list[Record]:
        """No records if the table has not been made."""
        found = self.find(table.name)
        return (
            list(map(table.parse, self.rows(table.select(where)))) if found and found.ours else []
        )

    def scalar(self, query: str) -> Any:
        return self.rows(query)[0][0]

    @property
    @abstractmethod
    def label(self) -> str:
        """The target, fit to print."""

    @abstractmethod
    def _open(self, resources: ExitStack) -> None:
        """Connect, leaving in `resources` whatever undoes an unpublished run."""

    @abstractmethod
    def relations(self) -> dict[tuple[str, str], Relation]:
        """The target's tables and views, by lower-cased schema and name."""

    @abstractmethod
    def _load(self, name: str, file_query: str) -> None:
        """Store the rows of a DuckDB query over local files."""

    @abstractmethod
    def lend(self, name: str, file_query: str) -> None:
        """Make a DuckDB query over local files readable, for this run, under a temporary name."""

    @abstractmethod
    def _translated(self, query: str) -> str:
        """One of Sayan's own queries, in the engine's dialect and under real names."""

    @abstractmethod
    def _translated_as_written(self, query: str) -> str: ...

    @abstractmethod
    def _create(self, name: str, grain: str, query: str, *, stored: bool) -> None: ...

    @abstractmethod
    def quoted(self, name: str) -> str:
        """A relation's real name, for a query that is run as written."""

    @abstractmethod
    def _load_as_written(self, name: str, query: str) -> None:
        """Like `load`, for a user's query."""

    @abstractmethod
    def _insert(self, model: Model) -> None: ...

    @abstractmethod
    def delete(self, name: str, condition: str) -> None:
        """The condition must never be null."""

    @abstractmethod
    def drop(self, name: str) -> None: ...

    @abstractmethod
    def rows(self, query: str) -> list[Row]:
        """The result of one of Sayan's own queries, which must be small."""

    @abstractmethod
    def _columns(self, query: str, *, as_written: bool = False) -> dict[str, str]:
        """The names and types of a query's columns."""

    @abstractmethod
    def publish(self) -> None:
        """Make all that this run built visible, at once."""

    @abstractmethod
    def ask(self, sql: str) -> tuple[list[str], Iterator[Row]]:
        """Run a user's query as it is written, giving its column names and rows."""

    @abstractmethod
    def export(self, relation: Relation, path: Path) -> None:
        """Write a relation as Parquet or CSV, by the suffix of `path`."""


def kind_of(stored: bool) -> str:
    return "table" if stored else "view"


def comment_for(grain: str) -> str:
    return f"{MARK} One row: {grain}"


def _is_protected(name: str) -> bool:
    """A user's own input table is read, and something unknown in the store is not Tuva's."""
    schema, _, relation = name.partition(".")
    is_input = schema == "input_layer" and not relation.startswith("input_layer__")
    return is_input or schema == "sayan_store"


def _folded(schema: str, name: str) -> tuple[str, str]:
    return schema.lower(), name.lower()
