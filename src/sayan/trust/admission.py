"""Finds the sources that Core cannot be built from, whatever the gate."""

from collections.abc import Iterable, Iterator

from sayan.contract import CORE_TABLES, Type
from sayan.engines import Engine
from sayan.inputs.store import InputTable
from sayan.transform.normalize.casting import can_fail, cast, may_become_null
from sayan.transform.quality.checked import checked_value, has_source
from sayan.transform.quality.structural import Structure


def unbuildable(
    engine: Engine, inputs: Iterable[InputTable], matrix: Iterable[Structure]
) -> dict[str | None, list[str]]:
    """The reasons, by source."""
    tables = {table.name: table for table in inputs}
    found: dict[str | None, list[str]] = {}
    for row in matrix:
        fatal = ["columns_exist"]
        if not has_source(tables[row.table].columns):
            fatal.append("data_types_correct")
        for problem in filter(None, map(row.problems.get, fatal)):
            found.setdefault(row.data_source, []).append(problem)
    for table in tables.values():
        for source, problem in _uncastable_values(engine, table):
            found.setdefault(source, []).append(problem)
    return found


def _uncastable_values(engine: Engine, table: InputTable) -> Iterator[tuple[str | None, str]]:
    # Where Core rounds a decimal to an integer, the value has to fit that too.
    in_core = CORE_TABLES[table.name].types if table.name in CORE_TABLES else {}
    wanted_types = {
        name: Type.INTEGER if in_core.get(name) is Type.INTEGER else wanted
        for name, wanted in table.contract.types.items()
        if name in table.columns and not may_become_null(table.contract, name)
    }
    at_risk = {
        n: wanted for n, wanted in wanted_types.items() if can_fail(table.columns[n], wanted)
    }
    if not at_risk:
        return
    lost = ", ".join(
        f"count({name}) - count({cast(name, table.columns[name], wanted)})"
        for name, wanted in at_risk.items()
    )
    source = checked_value(table.contract, table.columns, "data_source")
    query = f"select {source}, {lost} from ({table.rows}) as supplied group by 1"
    for data_source, *counts in engine.rows(query):
        for (name, wanted), count in zip(at_risk.items(), counts, strict=True):
            if count:
                problem = (
                    f"{table.name}.{name} is of type {table.columns[name]}, and {count:,} of its"
                    f" values cannot be cast to {wanted}. Correct them in {table.label}."
                )
                yield data_source, problem
