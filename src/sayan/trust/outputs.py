"""The input columns that each output reads, as `tracing` found them in the queries."""

import json
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files

from sayan.contract import INPUT_TABLES

Reads = Mapping[str, frozenset[str]]
"""Columns by input table."""

_INNER_SCHEMAS = ("normalized_layer", "intermediate", "claims_preprocessing", "sayan_store")


def built_in(*, computes_attribution: bool = False) -> dict[str, Reads]:
    """What each of Sayan's own outputs reads.

    Where attribution is computed from claims, those bear on the tables of member months too.
    """
    return {
        name: reads
        for name, reads in _traced(computes_attribution).items()
        if name.partition(".")[0] not in _INNER_SCHEMAS
    }


def behind(relations: Iterable[str], *, computes_attribution: bool = False) -> Reads:
    """What a user's mart reads through these relations of Sayan's."""
    traced = _traced(computes_attribution)
    found: dict[str, frozenset[str]] = {}
    for relation in relations:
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
