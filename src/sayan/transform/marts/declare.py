"""What a mart is made of. Its selectors, reference page, impact, export and `ref()`s follow."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sayan.contract import Column, Domain
from sayan.sql.model import Model, Scope
from sayan.sql.quoting import identifier
from sayan.transform.context import Context

Rows = Callable[[str], Sequence[Sequence[Any]]]
"""Gives the result of a small query on the finished tables."""


@dataclass(frozen=True, kw_only=True)
class MartTable:
    """A relation that a mart publishes for analysts."""

    name: str
    """`schema.table`, in one of `MART_SCHEMAS`."""
    grain: str
    columns: Sequence[Column]
    scope: Scope = Scope.SOURCE

    @property
    def dbt_name(self) -> str:
        """For `ref()` and `--select`."""
        schema, _, table = self.name.partition(".")
        return f"{schema}__{table.removeprefix(f'{schema}__')}"

    def model(self, query: str, *, stored: bool = True, may_be_view: bool = False) -> Model:
        """The table with the declared columns of `query`, in their declared order and types."""
        columns = ", ".join(
            f"cast({identifier(each.name)} as {each.type.sql}) as {identifier(each.name)}"
            for each in self.columns
        )
        return Model(
            self.name,
            self.grain,
            f"select {columns} from ({query}) as mart_rows",
            stored=stored,
            may_be_view=may_be_view,
            scope=self.scope,
        )


def _no_notices(context: Context, rows: Rows) -> Iterable[str]:
    return ()


@dataclass(frozen=True, kw_only=True)
class Mart:
    name: str
    summary: str
    """One sentence on the question that it answers."""
    tables: Sequence[MartTable]
    models: Callable[[Context], Iterable[Model]]
    """Those of `tables`, and of the work behind them."""
    domains: Sequence[Domain] = ()
    """All that must be enabled."""
    code_sets: Sequence[str] = ()
    """All that must be present."""
    notices: Callable[[Context, Rows], Iterable[str]] = _no_notices
    """For the summary, so with counts and never an identifier."""
    package: str | None = None
    """The dbt package in which Tuva 1.0 has this mart, if it does."""
    tags: Sequence[str] = ()
    """Tuva's tags for it, besides its name."""

    @property
    def is_off(self) -> str:
        """What to tell someone who needs it and has not asked for it."""
        return (
            f"The mart {self.name} is off. Name it under `marts` in sayan.yml, or with"
            f" `--marts {self.name}`."
        )

    @property
    def schemas(self) -> list[str]:
        return list(dict.fromkeys(table.name.partition(".")[0] for table in self.tables))

    def lacks_only_code_sets(self, context: Context) -> bool:
        return context.domains.issuperset(self.domains) and bool(self.why_skipped(context))

    def why_skipped(self, context: Context) -> str | None:
        """The reason and the remedy, if it cannot be built. It then publishes nothing."""
        if off := [domain for domain in self.domains if domain not in context.domains]:
            return f"It needs {' and '.join(off)} data. Supply and enable that domain."
        if absent := [name for name in self.code_sets if not context.terminology[name].present]:
            return (
                f"It needs the code sets {', '.join(absent)}. Run `sayan terminology download`, or"
                " put them in the terminology folder."
            )
        return None


def by_name(*marts: Mart) -> Mapping[str, Mart]:
    return {mart.name: mart for mart in marts}
