"""The input columns that each output reads, as `tracing` found them in the queries."""

import json
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from importlib.resources import files

from sayan.contract import INPUT_TABLES
from sayan.transform.marts import MART_OF_TABLE

Reads = Mapping[str, frozenset[str]]
"""Columns by input table."""

_CORE = ("core", "")  # A part, such as `encounters`, has no schema.


def built_in(
    *, computes_attribution: bool = False, mart_tables: Collection[str] = MART_OF_TABLE
) -> dict[str, Reads]:
    """What each of Sayan's own outputs reads: Core's tables and parts, and these of the marts.

    Where attribution is computed from claims, those bear on the tables of member months too.
    """
    of_core = [name for name in _traced(computes_attribution) if name.rpartition(".")[0] in _CORE]
    return {
        name: behind([name], computes_attribution=computes_attribution)
        for name in (*of_core, *sorted(mart_tables))
    }


def behind(relations: Iterable[str], *, computes_attribution: bool = False) -> Reads:
    """What a user's mart reads through these relations of Sayan's."""
    traced = _traced(computes_attribution)
    found: dict[str, frozenset[str]] = {}
    for relation in relations:
        if relation not in traced and (mart := MART_OF_TABLE.get(relation)):
            # It is off by default, so it was not traced. Its mart's other tables stand in.
            others = [table.name for table in mart.tables if table.name in traced]
            reads = behind(others, computes_attribution=computes_attribution)
        else:
            reads = traced[relation] if relation in traced else _table_named_by(relation)
        for table, columns in reads.items():
            found[table] = columns.union(found.get(table, ()))
    return found


def _table_named_by(relation: str) -> Reads:
    """All of the input table that a relation shows, as `input_layer.eligibility` does."""
    stem = relation.partition(".")[2].split("__")[-1]
    return {
        name: frozenset(table.types)
        for name, table in INPUT_TABLES.items()
        if f"{stem}_".startswith(f"{name}_")
    }


@cache
def _traced(computes_attribution: bool) -> dict[str, Reads]:
    content = json.loads(files("sayan.trust").joinpath("outputs.json").read_bytes())
    relations = content["usual"] | (content["with_attribution"] if computes_attribution else {})
    return {
        name: {table: frozenset(columns.split()) for table, columns in reads.items()}
        for name, reads in relations.items()
    }
