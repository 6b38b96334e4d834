"""Finds the NPIs of providers whom claims name by an id of the payer's own."""

from collections.abc import Sequence
from dataclasses import dataclass

from sayan.sql.quoting import identifier
from sayan.tools.drafting.profile import Field, RawTable
from sayan.tools.drafting.selection import Selection
from sayan.tools.drafting.values import as_text

_ROLES = {"billing_npi": "bill", "facility_npi": "facility", "rendering_npi": "rendering"}
_NAMES_A_PROVIDER = frozenset({"provider", "id", "number", "code"})


@dataclass(frozen=True)
class Directory:
    source: RawTable
    key: Field
    npi: Field


def directories_among(sources: Sequence[RawTable]) -> list[Directory]:
    """Sources without claims, in which an id has one NPI."""
    found = []
    for source in sources:
        npis = [f for f in source.fields if "npi" in f.name.words and f.looks_like("npi")]
        if len(npis) != 1 or any(f.name.words & {"claim", "member"} for f in source.fields):
            continue
        found += [
            Directory(source, key, npis[0])
            for key in source.fields
            if key is not npis[0]
            and key.name.words & _NAMES_A_PROVIDER
            and source.count_distinct(key.sql, npis[0].sql) == source.count_distinct(key.sql)
        ]
    return found


def look_up_npis(selection: Selection, directories: Sequence[Directory]) -> None:
    source = selection.proposal.source
    for column, role in _ROLES.items():
        ids = [
            field
            for field in source.fields
            if field.header not in selection.used
            and role in field.name.words
            and field.name.words.isdisjoint({"type", "amount", "date", "tin", "zip"})
        ]
        pairs = ((f, each) for f in ids for each in directories if _lists_most(each, source, f))
        if column in selection.sql or not (pair := next(pairs, None)):
            continue
        field, directory = pair
        name = column.removesuffix("_npi")
        # Grouped, so that a provider who is listed twice cannot double a claim.
        selection.lookups.append(
            f"left join (\n    select {as_text(directory.key)} as _{name}_id,"
            f" min({as_text(directory.npi)}) as _{column}\n"
            f"    from raw.{identifier(directory.source.name)} group by 1\n"
            f") as {name}_providers on _{name}_id = {as_text(field)}"
        )
        selection.looked_up.add(directory.source.name)
        selection.used.add(field.header)
        selection.put(column, f"_{column}", f"by {field.sql}, in raw.{directory.source.name}")


def _lists_most(directory: Directory, source: RawTable, field: Field) -> bool:
    keys = f"select {as_text(directory.key)} from {directory.source.table}"
    [known] = source.ask(f"select count(*) from {source.table} where {as_text(field)} in ({keys})")
    return bool(known > field.filled / 2)
