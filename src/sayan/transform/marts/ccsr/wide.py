"""A column for each category. These are views: hundreds of columns of zeros are slow to store."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sayan.contract.declare import integer
from sayan.sql.expressions import flag, listed
from sayan.sql.model import Model
from sayan.sql.quoting import identifier, literal
from sayan.transform.context import Context
from sayan.transform.marts.ccsr import tables
from sayan.transform.marts.declare import MartTable

_IS_FIRST = flag("diagnosis_rank = 1")
_POSITION = f"case when min({_IS_FIRST}) = 1 then 1 when max({_IS_FIRST}) = 1 then 2 else 3 end"


def models(context: Context) -> Iterator[Model]:
    if context.variables.wide_condition_enabled:
        categories = context.terminology["ccsr__dxccsr_categories"].headings
        yield _pivot(tables.WIDE_CONDITION, tables.LONG_CONDITION, "dxccsr", categories, _POSITION)
    if context.variables.wide_procedure_enabled:
        categories = context.terminology["ccsr__prccsr_categories"].headings
        yield _pivot(tables.WIDE_PROCEDURE, tables.LONG_PROCEDURE, "prccsr", categories, "1")


def _pivot(
    wide: MartTable, long: MartTable, prefix: str, categories: Sequence[str], value: str
) -> Model:
    *keys, version, run_time = wide.columns
    by_column = {f"{prefix}_{category.lower()}": category for category in categories}
    grouping = listed(column.name for column in (*keys, version))
    cells = (
        f"max(case when ccsr_category = {literal(category)} then cell else 0 end)"
        f" as {identifier(name)}"
        for name, category in by_column.items()
    )
    stamp = f"max({run_time.name}) as {run_time.name}"
    of_categories = (integer(name, category) for name, category in by_column.items())
    return replace(wide, columns=(*keys, *of_categories, version, run_time)).model(
        f"""
        select {listed((grouping, stamp, *cells))}
        from (
            select {grouping}, ccsr_category, {stamp}, {value} as cell
            from {long.name} group by {grouping}, ccsr_category
        ) as cells
        group by {grouping}""",
        stored=False,
    )
