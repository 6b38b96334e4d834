"""Counts and names the amounts and codes that a mapping did not understand."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from duckdb import DuckDBPyConnection

from sayan.connectors.fhir.labels import without_identifiers
from sayan.connectors.fhir.mapping import KEPT, ResourceMapping
from sayan.contract.shortfall import Shortfall

# The staged columns that hold what `chosen` gave, each as a list of that.
_CODINGS = {
    "coded": "[coded]",
    "diagnoses": "list_transform(diagnoses, lambda one: one.coded)",
    "procedures": "list_transform(procedures, lambda one: one.coded)",
}
_STANDS_FOR_NO_CODE = re.compile("(?i)data-absent-reason|NullFlavor|C4BBCompoundLiteral")
_MOST_NAMED = 8


def notices(db: DuckDBPyConnection, mapping: ResourceMapping) -> Iterator[str]:
    if systems := _unknown_systems(db, mapping):
        yield (
            f"FHIR: {sum(n for _, n in systems):,} code(s) from {mapping.resource} are under a"
            f" system that Sayan does not read for {mapping.table}: {_listed(db, systems)}."
        )
    if categories := _unknown_categories(db, mapping):
        yield (
            f"FHIR: {sum(n for _, n in categories):,} amount(s) for {mapping.table} were not read,"
            f" because their category is unknown: {_listed(db, categories)}."
        )


def shortfalls(
    db: DuckDBPyConnection, mapping: ResourceMapping, data_source: str
) -> Iterator[Shortfall]:
    if "unread_amounts" not in mapping.columns:
        return
    [(claims, affected, money)] = db.execute(f"""
        select count(*), count(*) filter (len(unread_amounts) > 0),
            sum(list_sum(list_transform(unread_amounts, lambda one: abs(one.amount))))
        from {mapping.staged} as main where {KEPT} and _place = 1""").fetchall()
    if affected:
        yield Shortfall(
            data_source=data_source,
            table=mapping.table,
            check="amounts_read",
            columns=("paid_amount", "allowed_amount", "charge_amount"),
            failed_count=affected,
            tested_count=claims,
            reason=f"{affected:,} of {claims:,} claims in {mapping.table} have {money:,.2f}"
            " under categories that Sayan does not know, so cost may be understated. The build's"
            " notices name them. Ask the sender for CARIN's categories.",
        )


def _unknown_systems(db: DuckDBPyConnection, mapping: ResourceMapping) -> list[tuple[str, int]]:
    found: Counter[str] = Counter()
    for column, codings in _CODINGS.items():
        if column in mapping.columns:
            counts = db.execute(f"""
                select coalesce(coding.system, ''), count(*)
                from (select unnest({codings}) as coding from {mapping.staged} as main where {KEPT})
                where coding.rank = 99 group by all""").fetchall()
            found.update({name: n for name, n in counts if not _STANDS_FOR_NO_CODE.search(name)})
    return list(found.items())


def _unknown_categories(db: DuckDBPyConnection, mapping: ResourceMapping) -> list[tuple[str, int]]:
    if "unread_amounts" not in mapping.columns:
        return []
    return db.execute(f"""
        select coalesce(entry.code, ''), count(*)
        from (select unnest(unread_amounts) as entry from {mapping.staged} as main where {KEPT})
        group by all""").fetchall()


def _listed(db: DuckDBPyConnection, counts: Sequence[tuple[str, int]]) -> str:
    commonest = sorted(counts, key=lambda each: (-each[1], each[0]))[:_MOST_NAMED]
    shown: Counter[str] = Counter()
    for name, count in commonest:
        shown[without_identifiers(db, name)] += count
    others = len(counts) - len(commonest)
    named = ", ".join(f"{name} ({count:,})" for name, count in shown.items())
    return f"{named} and {others:,} more" if others else named
