"""The built-in flag tables that a run evaluates."""

from collections.abc import Collection

from sayan.transform.quality.catalog import claims, clinical, extended
from sayan.transform.quality.declare import FlagTable

TUVA = (*claims.FLAG_TABLES, *clinical.FLAG_TABLES)
EXTENDED = extended.FLAG_TABLES


def built_in(tables: Collection[str], *, with_extended: bool) -> list[FlagTable]:
    every = (*TUVA, *EXTENDED) if with_extended else TUVA
    return [flag_table for flag_table in every if flag_table.table in tables]
