"""Follows each raw source through the model that supplies a table.

A model's rows do not say where they came from. So where it unions raw sources, it is run for each
with the others empty.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from sayan.contract import INPUT_TABLES, Type
from sayan.engines.base import UNTYPED
from sayan.inputs.destination import Arrival
from sayan.project.joins import Joins
from sayan.project.runner import ModelRunner
from sayan.sql.model import UserQuery
from sayan.sql.quoting import identifier
from sayan.store.mappings import Figures, Mapped, RawFile, RawTrace, total
from sayan.transform.normalize.casting import cast
from sayan.transform.quality.checked import checked_value

_TRACED_COLUMNS = ("data_source", "file_name", "paid_amount")
# Halfway between 1 and 100 on a scale of ratios.
_NEARER_TO_CENTS = 10
# A raw source with this many times a table's dollars is likely another table's.
_LOOK_UP_RATIO = 2


def trace(models: ModelRunner, table: str, arrivals: Sequence[Arrival]) -> dict[str, RawTrace]:
    """By raw source, for a prepared model whose rows were the `arrivals`."""
    behind = models.graph.sources_behind(table)
    if not behind:
        return {}
    joins = Joins(models.graph, table)
    paying = {source for source in behind if models.project.source(source).paid}
    if "paid_amount" not in INPUT_TABLES[table].types:
        paying = set()
    whole = [Mapped(a.data_source, None, Figures(a.row_count, a.paid_amount)) for a in arrivals]
    runs: dict[frozenset[str], list[Mapped]] = {}
    traces = {}
    for source in behind:
        mapped = whole
        if paying or len(arrivals) > 1:
            emptied = frozenset(behind) - {source} - joins.joined_to(source) - joins.pivoted
            if emptied not in runs:
                runs[emptied] = _run_without(models, table, emptied)
            mapped = runs[emptied]
        files = models.totals_of(source)
        traces[source] = RawTrace(
            files=files,
            mapped=_by_file(mapped, files),
            has_paid=source in paying,
            in_cents=source in paying and joins.divides_by_100 and _shrinks(files, mapped),
            gives_rows=False,
        )
    givers = _row_givers(traces, joins)
    return {name: replace(each, gives_rows=name in givers) for name, each in traces.items()}


def _run_without(models: ModelRunner, table: str, emptied: Collection[str]) -> list[Mapped]:
    engine, copy = models.engine, f"work.traced__{table}"
    query = models.graph.query_without(table, emptied)
    supplied = {
        name.lower(): identifier(name)
        for name, kind in engine.columns(UserQuery(query)).items()
        if kind != UNTYPED
    }
    selected = ", ".join(
        f"{supplied.get(name, 'cast(null as varchar)')} as {name}" for name in _TRACED_COLUMNS
    )
    engine.load(copy, UserQuery(f"select {selected} from ({query}\n) as mapped"))
    types = engine.columns(f"select {', '.join(_TRACED_COLUMNS)} from {copy}")
    found = engine.rows(f"""
        select data_source, file_name, count(*), sum(paid), count(nullif(paid, 0))
        from (
            select {checked_value(INPUT_TABLES[table], types, "data_source")} as data_source,
                {cast("file_name", types["file_name"], Type.STRING)} as file_name,
                {cast("paid_amount", types["paid_amount"], Type.DECIMAL)} as paid
            from {copy}
        ) as typed group by 1, 2""")
    engine.drop(copy)
    return [
        Mapped(source, name, Figures(rows, Decimal(paid or 0), paying_rows))
        for source, name, rows, paid, paying_rows in found
    ]


def _by_file(mapped: Sequence[Mapped], files: Sequence[RawFile]) -> list[Mapped]:
    names = {file.name for file in files}
    sums: dict[tuple[str | None, str | None], Figures] = {}
    for each in mapped:
        key = each.data_source, each.file_name if each.file_name in names else None
        sums[key] = sums.get(key, Figures()) + each.figures
    return [Mapped(source, name, sums[source, name]) for source, name in sorted(sums, key=str)]


def _shrinks(files: Sequence[RawFile], mapped: Sequence[Mapped]) -> bool:
    """Whether the mean amount falls as cents do, since a model may divide another column."""
    before, after = total(f.figures for f in files), total(m.figures for m in mapped)
    # Rows that the model adds, as a header's lines are, share an amount and do not shrink it.
    rows = min(before.paying_rows, after.paying_rows)
    return abs(before.paid) * rows > _NEARER_TO_CENTS * abs(after.paid) * before.paying_rows


def _row_givers(traces: Mapping[str, RawTrace], joins: Joins) -> set[str]:
    """One of the raw sources that are joined, so that no dollar counts twice.

    Of a header and its lines, it is the one with more dollars: the join has lost the difference.
    """

    def rank(name: str) -> tuple[bool, bool, Decimal, float]:
        each = traces[name]
        before, after = total(f.figures for f in each.files), total(m.figures for m in each.mapped)
        dollars = each.in_dollars(before).paid if each.has_paid else Decimal()
        is_only_looked_up = dollars > _LOOK_UP_RATIO * abs(after.paid)
        fewer, more = sorted([before.rows, after.rows])
        return not each.has_paid, is_only_looked_up, -dollars, (more + 1) / (fewer + 1)

    givers: set[str] = set()
    for name in sorted(traces, key=rank):
        if givers.isdisjoint(joins.joined_to(name)):
            givers.add(name)
    return givers
