"""Where the input lies.

A run stores the rows that it reads of a table in one *batch*. A *portion* is one source's rows of
one table in one load. If a load does not read them again, they stay in an earlier run's batch.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from sayan.contract import INPUT_TABLES
from sayan.engines import Engine
from sayan.engines.base import Numbered
from sayan.inputs.files import FILE_COLUMN
from sayan.inputs.table import InputTable, stored_table
from sayan.sql.expressions import among, union_all
from sayan.sql.model import ROW
from sayan.sql.quoting import identifier
from sayan.sql.records import RecordTable

# Far above any row number, so that rows of different batches never share one.
_ROWS_PER_BATCH = 2**48


@dataclass(frozen=True)
class Portion:
    run_id: int
    """The load."""
    input_table_name: str
    data_source: str | None
    stored_by: int
    """The run whose batch has the rows."""
    has_rows: bool = True
    """False for the one portion of a batch that is empty, which gives only its columns."""

    @property
    def batch(self) -> str:
        return batch_name(self.input_table_name, self.stored_by)

    @property
    def versions(self) -> str:
        return versions_name(self.input_table_name, self.stored_by)


PORTIONS = RecordTable("sayan_store.portion", "a load, an input table and a source", Portion)


def batch_name(table: str, run_id: int) -> str:
    return f"sayan_store.input__{table}__{run_id}"


def versions_name(table: str, run_id: int) -> str:
    """Lies beside a batch of claims whose deliveries were combined, and goes when that does."""
    return f"sayan_store.versions__{table}__{run_id}"


@dataclass(frozen=True)
class Selection:
    """Some sources' rows in one batch."""

    batch: InputTable
    sources: Collection[str | None]
    is_whole: bool

    @property
    def from_where(self) -> str:
        """What follows FROM."""
        condition = "true" if self.is_whole else among(self.batch.source, self.sources)
        return f"{self.batch.stored.relation} as supplied where {condition}"

    def row(self, place: int) -> str:
        """`ROW`, if this is at `place` among several batches that are read together."""
        number = self.batch.stored.row
        return f"{number} + {place * _ROWS_PER_BATCH}" if place else number


class Batches:
    """Reads the stored input, given every portion that the target holds."""

    def __init__(self, engine: Engine, portions: Iterable[Portion]) -> None:
        self.engine = engine
        self._holders = _sources_by_batch(portions)
        self._described: dict[str, InputTable] = {}

    def select(self, portions: Iterable[Portion]) -> Iterator[Selection]:
        """One table's portions by batch, newest load first."""
        ordered = sorted(portions, key=lambda each: (-each.run_id, -each.stored_by))
        for batch, sources in _sources_by_batch(ordered).items():
            if batch not in self._described:
                contract = INPUT_TABLES[ordered[0].input_table_name]
                self._described[batch] = stored_table(self.engine, contract, batch)
            is_whole = bool(sources) and sources == self._holders[batch]
            yield Selection(self._described[batch], sources, is_whole)

    def table(
        self, portions: Sequence[Portion], only: Collection[str | None] | None = None
    ) -> InputTable:
        """A table as one load had it, or just some sources' rows. Its batches agree in columns."""
        wanted = [each for each in portions if only is None or each.data_source in only]
        selections = list(self.select(wanted or [replace(portions[0], has_rows=False)]))
        first = selections[0]
        if first.is_whole and len(selections) == 1:
            return first.batch
        columns = ", ".join([*map(identifier, first.batch.columns), FILE_COLUMN])
        rows = union_all(
            f"select {columns}, {each.row(place)} as {ROW} from {each.from_where}"
            for place, each in enumerate(selections)
        )
        return replace(first.batch, stored=Numbered(f"({rows})"))


def free_unused_rows(engine: Engine, before: Sequence[Portion], after: Sequence[Portion]) -> None:
    """From the batches that are still needed, delete the sources that are not."""
    had, needed = _sources_by_batch(before), _sources_by_batch(after)
    for batch, portion in {each.batch: each for each in after}.items():
        if unused := had[batch] - needed[batch]:
            source = stored_table(engine, INPUT_TABLES[portion.input_table_name], batch).source
            engine.delete(batch, among(source, unused))
            if engine.find(portion.versions):
                engine.delete(portion.versions, among("data_source", unused))


def _sources_by_batch(portions: Iterable[Portion]) -> dict[str, set[str | None]]:
    found: dict[str, set[str | None]] = {}
    for each in portions:
        found.setdefault(each.batch, set()).update([each.data_source] if each.has_rows else ())
    return found
