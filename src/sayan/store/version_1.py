"""The migration from format 1, which had no `portion`, `rejection` or `owner`.

Its batches, snapshots and history are those of today's format. A load's rows lay in the load's own
batch, unless `sayan_store.loan` named another. Relations were told apart by their names.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from sayan.contract import INPUT_TABLES
from sayan.engines import Engine
from sayan.sql.model import MARTS, PUBLISHED_SCHEMAS
from sayan.sql.records import RecordTable
from sayan.store import history
from sayan.store.history import Ruling
from sayan.store.ownership import Ownership, Stage
from sayan.store.portions import Portion, batch_name
from sayan.store.snapshots import Rejection


@dataclass(frozen=True)
class _Loan:
    run_id: int
    input_table_name: str
    data_source: str | None
    lender: int


_LOANS = RecordTable("sayan_store.loan", "a source's rows in an earlier load's batch", _Loan)

# The first prefix that fits decides. What none fits was made with Core.
_OWNERS = {
    Stage.RECORD: (*history.TABLES, "sayan_store.input__", _LOANS.name),
    Stage.RECONCILE: ("data_quality.reconciliation",),
    Stage.LOAD: ("input_layer.", "sayan_store.column_route", "sayan_store.file_entry"),
    Stage.ASSESS: ("data_quality.", "sayan_store.flags__"),
    Stage.EXTEND: (f"{MARTS}.",),
}


def portions(engine: Engine, loads: Iterable[history.Run]) -> list[Portion]:
    """They include rows that a batch may have lost by now, and that nothing reads."""
    lenders = {(n.run_id, n.input_table_name, n.data_source): n.lender for n in engine.read(_LOANS)}
    supplied: dict[tuple[int, str], list[str | None]] = {}
    for volume in engine.read(history.VOLUMES):
        supplied.setdefault((volume.run_id, volume.input_table_name), []).append(volume.data_source)

    def of(load: int, table: str) -> Iterator[Portion]:
        holders = {s: lenders.get((load, table, s), load) for s in supplied.get((load, table), ())}
        for source, stored_by in holders.items():
            yield Portion(load, table, source, stored_by)
        # The load's views read its own batch even if all its rows were borrowed, so that must stay.
        if load not in holders.values():
            yield Portion(load, table, None, load, has_rows=False)

    return [
        portion
        for run in loads
        for table in INPUT_TABLES
        for portion in of(run.run_id, table)
        if engine.find(batch_name(table, portion.stored_by))
    ]


def rejections(engine: Engine, loads: Sequence[history.Run]) -> list[Rejection]:
    """For each source whose last decision was to undo a promotion."""
    by_source: dict[str | None, list[history.Promotion]] = {}
    for each in sorted(engine.read(history.PROMOTIONS), key=lambda each: each.run_id):
        if each.decision is not Ruling.HELD:
            by_source.setdefault(each.data_source, []).append(each)
    found = []
    for source, (*earlier, last) in by_source.items():
        was_promoted = earlier and earlier[-1].decision in (Ruling.PROMOTED, Ruling.OVERRIDDEN)
        if was_promoted and last.decision is Ruling.ROLLED_BACK:
            load = max(run.run_id for run in loads if run.run_id <= earlier[-1].run_id)
            found.append(Rejection(source, load, last.run_id))
    return found


def owners(engine: Engine) -> list[Ownership]:
    def owner(name: str) -> Stage:
        return next((s for s, starts in _OWNERS.items() if name.startswith(starts)), Stage.BUILD)

    return [Ownership(name, owner(name)) for name in engine.own(PUBLISHED_SCHEMAS)]
