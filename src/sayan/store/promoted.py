"""The views through which Core reads each source's promoted input."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial

from sayan.contract import INPUT_TABLES, Table
from sayan.contract.extensions import Extension
from sayan.inputs.files import FILE_COLUMN
from sayan.inputs.table import has_row
from sayan.sql.expressions import union_all
from sayan.sql.model import ROW, Model, view
from sayan.sql.quoting import identifier
from sayan.sql.widening import Side, common_type_or_text, widened
from sayan.store.portions import Batches, Portion, Selection, row_apart
from sayan.transform.normalize.casting import cast
from sayan.transform.normalize.rows import promoted


def merged_columns(batches: Batches, portions: Iterable[Portion]) -> dict[str, str]:
    """The columns of all of one table's portions, spelt as in the newest that has them.

    Contract columns are cast batch by batch, and need no common type. For the others, text is the
    last resort: to refuse would let one source stop the rest.
    """
    spelling: dict[str, str] = {}
    sides: dict[str, list[Side]] = {}
    standard: set[str] = set()
    for each in batches.select(portions):
        standard.update(each.batch.contract.types)
        rows = f"select * from ({each.batch.rows}) as batch where {each.condition}"
        for name, kind in each.batch.columns.items():
            side = Side(identifier(name), kind, partial(has_row, batches.engine, rows))
            sides.setdefault(spelling.setdefault(name.lower(), name), []).append(side)
    return {
        name: found[0].type if name in standard else common_type_or_text(found)
        for name, found in sides.items()
    }


def promoted_views(
    batches: Batches, portions: Collection[Portion], extensions: Mapping[str, Collection[Extension]]
) -> Iterator[Model]:
    """A view for each table in `extensions`."""
    for name, carried in extensions.items():
        contract = INPUT_TABLES[name]
        own = (each for each in portions if each.input_table_name == name and each.has_rows)
        selects = [_select(each, place, carried) for place, each in enumerate(batches.select(own))]
        query = union_all(selects or [_nothing(contract, carried)])
        yield view(promoted(name), contract.grain, query)


def _select(selection: Selection, place: int, extensions: Collection[Extension]) -> str:
    supplied = selection.batch.columns
    # A snapshot lacks any column that the contract has gained since it was stored.
    columns = [
        f"{cast(name, supplied[name], wanted)} as {name}"
        if name in supplied
        else f"cast(null as {wanted.sql}) as {name}"
        for name, wanted in selection.batch.contract.types.items()
    ]
    spelt = {name.lower(): name for name in supplied}
    for extension in extensions:
        value = f"cast(null as {extension.type})"
        if own := spelt.get(extension.name.lower()):
            value = widened(identifier(own), supplied[own], extension.type)
        columns.append(f"{value} as {identifier(extension.name)}")
    return f"""
        select {", ".join(columns)}, {FILE_COLUMN}, {row_apart(place)}
        from ({selection.batch.rows}) as supplied where {selection.condition}"""


def _nothing(contract: Table, extensions: Collection[Extension]) -> str:
    types = {**{n: t.sql for n, t in contract.types.items()}, FILE_COLUMN: "varchar", ROW: "bigint"}
    types |= {extension.name: extension.type for extension in extensions}
    nulls = ", ".join(f"cast(null as {kind}) as {identifier(name)}" for name, kind in types.items())
    return f"select {nulls} where false"
