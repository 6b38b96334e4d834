"""A model is one named query. Its place in a run is read from the relations that it names."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from sayan.sql.expressions import listed, union_all
from sayan.sql.quoting import identifier
from sayan.sql.run_date import parameters_of

MARTS = "marts"
"""The schema of a project's own models on top of Sayan's tables."""
MART_SCHEMAS = (
    "cms_hcc",
    "hcc_recapture",
    "finance",
    "quality_measures",
    "chronic_conditions",
    "ed_classification",
    "ahrq_quality_indicators",
    "ccsr",
)
"""Those of the built-in marts. A test holds this to their declarations."""
RESULT_SCHEMAS = ("core", "data_quality", *MART_SCHEMAS, MARTS)
"""What is exported or pushed, unless the user names something else."""
REFERENCE_SCHEMAS = ("provider_data", "terminology", "reference_data")
"""Where users find code sets. Sayan's own queries read them from `code_sets`."""
PUBLISHED_SCHEMAS = (
    "input_layer",
    "normalized_layer",
    "intermediate",
    "claims_preprocessing",
    "core",
    "data_quality",
    *MART_SCHEMAS,
    MARTS,
    "sayan_store",
    *REFERENCE_SCHEMAS,
)
TEMPORARY_SCHEMAS = ("work", "code_sets")
"""These last for one run, so no published view may read them."""

ROW = "_sayan_row"
"""A number that tells an input table's rows apart within a run. No result may depend on it."""

# Literals and quoted names are matched first, so that users' text is never taken for a relation.
_RELATION = re.compile(
    r"""'[^']*'|"[^"]*"|--[^\n]*|(?<![\w.])((?:"""
    + "|".join(PUBLISHED_SCHEMAS + TEMPORARY_SCHEMAS)
    + r")\.\w+)"
)
_WORD = re.compile(r"\w+")


class Scope(Enum):
    """Whose rows a published table holds."""

    SOURCE = auto()
    """Each row has a `data_source`, and comes from that source's input alone."""
    SHARED = auto()
    """A look-up for all sources, whose entry for a code is the same whoever uses the code."""


@dataclass(frozen=True)
class UserQuery:
    """A user's SELECT in DuckDB's dialect, which names relations by their real names."""

    sql: str


@dataclass(frozen=True)
class Model:
    name: str
    """`schema.relation`, without any schema prefix."""
    grain: str
    """What one row is."""
    query: str
    """A SELECT in DuckDB's dialect, kept to the constructs that every engine reads alike."""
    stored: bool = True
    """A table if true, else a view."""
    may_be_view: bool = False
    """For a table that a columnar engine can derive about as fast as it could read it."""
    scope: Scope = Scope.SOURCE
    replaces: str | None = None
    """If set, the table is there already, and keeps the rows that do not meet this condition."""
    written_in: str | None = None
    """Where a user wrote part of the query, if one did."""
    is_users: bool = False
    """Whether the whole query is a user's, which names relations by their real names."""
    narrowed: Callable[[Collection[str]], str] | None = None
    """For a `wide_view`, its query with `ROW` and no other columns but those named."""

    @cached_property
    def reads(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, _RELATION.findall(self.query))))

    @cached_property
    def parameters(self) -> frozenset[str]:
        """How it reads the run date, if it does. See `sayan.sql.run_date`."""
        return parameters_of(self.query)


def view(name: str, grain: str, query: str) -> Model:
    return Model(name, grain, query, stored=False)


def wide_view(name: str, grain: str, parts: Sequence[tuple[Mapping[str, str], str]]) -> Model:
    """The union of some parts, each being its columns' values by name, and what follows FROM.

    An engine may give a table's query just the columns that it names, so that must not end in `*`.
    """
    columns = parts[0][0].keys()
    always = {ROW, *(column for column in columns if not _WORD.fullmatch(column))}

    def narrowed(wanted: Collection[str]) -> str:
        kept = [column for column in columns if column in wanted or column in always]
        return union_all(
            f"select {listed(f'{values[n]} as {identifier(n)}' for n in kept)} from {rows}"
            for values, rows in parts
        )

    return Model(name, grain, narrowed(columns), stored=False, narrowed=narrowed)


def words_in(query: str) -> set[str]:
    return set(_WORD.findall(query))


def shared(name: str, grain: str, query: str) -> Model:
    return Model(name, grain, query, scope=Scope.SHARED)


def is_temporary(name: str) -> bool:
    return name.partition(".")[0] in TEMPORARY_SCHEMAS


def rename_relations(query: str, rename: Callable[[str], str]) -> str:
    return _RELATION.sub(lambda match: rename(match[1]) if match[1] else match[0], query)


def in_build_order(models: Iterable[Model], wanted: Collection[str]) -> list[Model]:
    """The wanted models, each after all that it reads."""
    by_name = {model.name: model for model in models}
    ordered: dict[str, Model] = {}

    def visit(name: str) -> None:
        if name in by_name and name not in ordered:
            for read in by_name[name].reads:
                if read != name:
                    visit(read)
            ordered[name] = by_name[name]

    for name in wanted:
        visit(name)
    return list(ordered.values())


def temporary_readers(ordered: Iterable[Model]) -> dict[str, list[str]]:
    """For each temporary table, the models that read it, directly or through temporary views."""
    readers: dict[str, list[str]] = {}
    behind: dict[str, set[str]] = {}
    for model in ordered:
        tables = {table for read in model.reads for table in behind.get(read, ())}
        for table in tables:
            readers.setdefault(table, []).append(model.name)
        if is_temporary(model.name):
            behind[model.name] = {model.name} if model.stored else tables
    return readers
