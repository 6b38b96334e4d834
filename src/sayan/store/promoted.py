"""The views through which Core reads each source's promoted input."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial

from sayan.contract import INPUT_TABLES, Table
from sayan.contract.extensions import Extension
from sayan.inputs.files import FILE_COLUMN
from sayan.inputs.table import has_row
from sayan.sql.model import ROW, Model, wide_view
from sayan.sql.quoting import identifier
from sayan.sql.widening import Side, common_type_or_text, widened
from sayan.store.portions import Batches, Portion, Selection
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
        rows = f"select * from {each.from_where}"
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
        parts = [_part(each, place, carried) for place, each in enumerate(batches.select(own))]
        yield wide_view(promoted(name), contract.grain, parts or [_nothing(contract, carried)])


def _part(
    selection: Selection, place: int, extensions: Collection[Extension]
) -> tuple[dict[str, str], str]:
    supplied = selection.batch.columns
    # A snapshot lacks any column that the contract has gained since it was stored.
    values = {
        name: cast(name, supplied[name], wanted) if name in supplied else _null(wanted.sql)
        for name, wanted in selection.batch.contract.types.items()
    }
    spelt = {name.lower(): name for name in supplied}
    for extension in extensions:
        values[extension.name] = _null(extension.type)
        if own := spelt.get(extension.name.lower()):
            values[extension.name] = widened(identifier(own), supplied[own], extension.type)
    values |= {FILE_COLUMN: FILE_COLUMN, ROW: selection.row(place)}
    return values, selection.from_where


def _nothing(contract: Table, extensions: Collection[Extension]) -> tuple[dict[str, str], str]:
    types = {name: kind.sql for name, kind in contract.types.items()}
    types |= {extension.name: extension.type for extension in extensions}
    types |= {FILE_COLUMN: "varchar", ROW: "bigint"}
    return {name: _null(kind) for name, kind in types.items()}, "(select 1) as nothing where false"


def _null(kind: str) -> str:
    return f"cast(null as {kind})"
