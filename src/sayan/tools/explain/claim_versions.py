"""The versions of a claim that were delivered, and which of them stands."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import date
from decimal import Decimal

from sayan.engines import Engine
from sayan.sql.expressions import among, listed, same_or_null
from sayan.sql.quoting import literal
from sayan.store.portions import Portion
from sayan.tools.explain.lookup import select


@dataclass(frozen=True)
class Version:
    """The rows of a claim that one file has, and that fared alike."""

    claim_id: str
    version: str | None
    replaces: str | None
    file: str
    delivered: date | None
    """For a file that is dated only by its month, the last day of that."""
    row_count: int
    paid_amount: Decimal
    set_aside_because: str | None


def claim_versions(
    engine: Engine, claim_id: str, portions: Sequence[Portion]
) -> dict[str | None, list[Version]]:
    """By source, oldest first, with every claim that leads back to the same original."""
    found: dict[str | None, list[Version]] = {}
    for table in filter(engine.find, dict.fromkeys(each.versions for each in portions)):
        sources = [each.data_source for each in portions if each.versions == table]
        query = f"""
            select own.data_source, {listed((each.name for each in fields(Version)), "own")}
            from {table} as own join (
                select distinct data_source, family from {table}
                where claim_id = {literal(claim_id)} and {among("data_source", sources)}
            ) as wanted on {same_or_null("own", "wanted", ["data_source", "family"])}
            order by own.delivery, own.version_text nulls first, own.version_number nulls first,
                own.set_aside_because nulls last, own.claim_id, own.file"""
        for row in select(engine, query):
            source = row.pop("data_source")
            found.setdefault(source, []).append(Version(**row))
    return found
