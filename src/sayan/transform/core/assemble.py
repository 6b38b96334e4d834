"""Turns rows into a Core table: the contract's columns and types, and the extension columns."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from sayan.contract import CORE_TABLES, INPUT_TABLES, Domain
from sayan.sql.expressions import union_all
from sayan.sql.model import Model
from sayan.sql.quoting import identifier
from sayan.sql.run_date import LAST_RUN
from sayan.transform.context import Context


@dataclass(frozen=True)
class Rows:
    """What one domain gives a Core table. Any column that it does not give is null."""

    source: str
    """What follows FROM. The main relation has the alias `main`."""
    copied: Iterable[str] = ()
    """Columns that `main` has under their Core names."""
    values: Mapping[str, str] = field(default_factory=dict)


def all_columns(table: str, *, but: Iterable[str] = ()) -> list[str]:
    left_out = {"tuva_last_run", *but}
    return [name for name in CORE_TABLES[table].types if name not in left_out]


def normalized_rows(table: str, *, but: Iterable[str] = ()) -> Rows:
    return Rows(f"normalized_layer.normalized__{table} as main", all_columns(table, but=but))


def core_table(
    context: Context, table: str, *, claims: Rows | None = None, clinical: Rows | None = None
) -> Iterator[Model]:
    """The table's model, unless no domain that feeds it is enabled."""
    selects = [
        _select(context, table, domain, rows)
        for domain, rows in ((Domain.CLAIMS, claims), (Domain.CLINICAL, clinical))
        if rows and domain in context.domains
    ]
    if selects:
        yield Model(f"core.{table}", CORE_TABLES[table].grain, union_all(selects))


def _select(context: Context, table: str, domain: Domain, rows: Rows) -> str:
    values = {name: f"main.{name}" for name in rows.copied}
    values |= {"tuva_last_run": LAST_RUN, **rows.values}
    types = CORE_TABLES[table].types
    columns = [f"cast({values.get(name, 'null')} as {types[name].sql}) as {name}" for name in types]

    # Extensions come only from the input table of the same name, and go before the metadata.
    extensions = context.extensions.get(table, ())
    if extensions:
        carries = domain in INPUT_TABLES[table].domains
        place = list(types).index("file_date" if "file_date" in types else "ingest_datetime")
        columns[place:place] = [
            f"{f'main.{identifier(each.name)}' if carries else f'cast(null as {each.type})'}"
            f" as {identifier(each.core_name)}"
            for each in extensions
        ]
    return f"select {', '.join(columns)}\nfrom {rows.source}"
