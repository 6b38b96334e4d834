"""The counts behind the structural checks, and the sources that Core cannot be built from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from sayan.contract import CORE_TABLES, Type
from sayan.inputs.table import InputTable
from sayan.sql.expressions import listed, union_all
from sayan.sql.model import Model
from sayan.sql.quoting import inline_table
from sayan.transform.normalize.casting import can_fail, cast, may_become_null
from sayan.transform.quality import structural
from sayan.transform.quality.checked import checked_value, has_source

COUNTS = "sayan_store.input_count"
_UNCASTABLE, _ABSOLUTE_PAID = "uncastable ", "absolute paid"

Counts = Mapping[str, Mapping[str | None, Mapping[str, Decimal]]]
"""By table, source and measure."""


@dataclass(frozen=True)
class Admission:
    matrix: list[structural.Structure]
    unbuildable: dict[str | None, list[str]]
    """By source, why Core cannot be built from it, whatever the gate."""
    impersonal: dict[str, str]
    """Each of those problems, and of the matrix's, in words that the history may keep."""

    def matrix_of(self, source: str | None) -> list[structural.Structure]:
        return [row for row in self.matrix if row.data_source == source]


def shape(table: InputTable) -> structural.Shape:
    return structural.Shape(table.contract, table.columns, table.label, table.missing)


def counts_table(tables: Iterable[InputTable]) -> Model:
    query = union_all(select for table in tables for select in _counts_of(table))
    return Model(COUNTS, "a source, an input table and a measure", query)


def read_counts(rows: Iterable[Sequence[Any]]) -> Counts:
    counts: dict[str, dict[str | None, dict[str, Decimal]]] = {}
    for source, table, measure, amount in rows:
        counts.setdefault(table, {}).setdefault(source, {})[measure] = Decimal(amount or 0)
    return counts


def admit(tables: Sequence[InputTable], counts: Counts) -> Admission:
    matrix = _matrix(tables, counts)
    by_name = {table.name: table for table in tables}
    unbuildable: dict[str | None, list[str]] = {}
    for row in matrix:
        fatal = ["columns_exist"]
        if not has_source(by_name[row.table].columns):
            fatal.append("data_types_correct")
        for problem in filter(None, map(row.problems.get, fatal)):
            unbuildable.setdefault(row.data_source, []).append(problem)
    impersonal = _reworded(matrix, _matrix([table.impersonal() for table in tables], counts))
    for table in tables:
        for source, column, count in _uncastable_values(table, counts):
            problem = _say_uncastable(table, column, count)
            unbuildable.setdefault(source, []).append(problem)
            impersonal[problem] = _say_uncastable(table.impersonal(), column, count)
    return Admission(matrix, unbuildable, impersonal)


def _matrix(tables: Sequence[InputTable], counts: Counts) -> list[structural.Structure]:
    def rows(table: InputTable) -> list[tuple[Any, ...]]:
        measures = _structural_measures(table)
        by_source = counts.get(table.name, {})
        return [(source, *(own[name] for name in measures)) for source, own in by_source.items()]

    return structural.judge([(shape(table), rows(table)) for table in tables])


def _reworded(
    matrix: Sequence[structural.Structure], impersonal: Sequence[structural.Structure]
) -> dict[str, str]:
    """Only the words come from `impersonal`, whose shortened types may pass a check."""
    return {
        problem: twin.problems.get(check, f"{row.table} fails {check}.")
        for row, twin in zip(matrix, impersonal, strict=True)
        for check, problem in row.problems.items()
    }


def absolute_paid(counts: Counts) -> dict[tuple[str | None, str], Decimal]:
    """By source and table."""
    return {
        (source, table): own[_ABSOLUTE_PAID]
        for table, by_source in counts.items()
        for source, own in by_source.items()
        if _ABSOLUTE_PAID in own
    }


def _structural_measures(table: InputTable) -> list[str]:
    """Names for the columns of `Shape.counts`."""
    failures = shape(table).key_failures if shape(table).key_is_testable else ()
    return ["records", *map(" ".join, failures)]


def _wanted_types(table: InputTable) -> dict[str, Type]:
    # Where Core rounds a decimal to an integer, the value has to fit that too.
    in_core = CORE_TABLES[table.name].types if table.name in CORE_TABLES else {}
    return {
        name: Type.INTEGER if in_core.get(name) is Type.INTEGER else wanted
        for name, wanted in table.contract.types.items()
        if name in table.columns and not may_become_null(table.contract, name)
    }


def _counts_of(table: InputTable) -> Iterator[str]:
    yield _one_per_row(table, shape(table).counts(table.rows), _structural_measures(table))
    totals = {
        _UNCASTABLE + name: f"count({name}) - count({cast(name, table.columns[name], wanted)})"
        for name, wanted in _wanted_types(table).items()
        if can_fail(table.columns[name], wanted)
    }
    if "paid_amount" in table.contract.types:
        paid = checked_value(table.contract, table.columns, "paid_amount")
        totals[_ABSOLUTE_PAID] = f"sum(cast(abs({paid}) as decimal(28,6)))"
    if totals:
        query = f"""
            select {table.source}, {listed(totals.values())}
            from ({table.rows}) as supplied group by 1"""
        yield _one_per_row(table, query, list(totals))


def _one_per_row(table: InputTable, query: str, measures: Sequence[str]) -> str:
    """`query` gives a source, and then a column for each of `measures`."""
    columns = [f"amount_{place}" for place in range(len(measures))]
    amounts = " ".join(
        f"when {place} then cast({column} as decimal(28,6))" for place, column in enumerate(columns)
    )
    return f"""
        select data_source, '{table.name}' as input_table_name, measure,
            case place {amounts} end as amount
        from ({query}) as counted(data_source, {listed(columns)})
        cross join ({inline_table(("place", "measure"), enumerate(measures))}) as measures"""


def _uncastable_values(table: InputTable, counts: Counts) -> Iterator[tuple[str | None, str, int]]:
    """Each source and column that has any, with their number."""
    for source, own in counts.get(table.name, {}).items():
        for column in _wanted_types(table):
            if count := int(own.get(_UNCASTABLE + column, 0)):
                yield source, column, count


def _say_uncastable(table: InputTable, column: str, count: int) -> str:
    return (
        f"{table.name}.{column} is of type {table.columns[column]}, and {count:,} of its values"
        f" cannot be cast to {_wanted_types(table)[column]}. Correct them in {table.label}."
    )
