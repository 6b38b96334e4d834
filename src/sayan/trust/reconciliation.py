"""Follows each source's rows and paid amount from its files to `core.cost`.

Totals are measured on the finished tables, and reasons on the rows that fell out. If the two
do not agree, Sayan has a fault, and the run stops before anything is published.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby, pairwise

from sayan.contract import INPUT_TABLES
from sayan.engines import Engine
from sayan.errors import SayanError
from sayan.sql.expressions import union_all
from sayan.sql.model import Model
from sayan.sql.records import RecordTable
from sayan.store import history
from sayan.transform import flows
from sayan.transform.context import Context


@dataclass(frozen=True)
class Entry:
    """What reached a stage or, with a reason, what was left out on the way to it."""

    data_source: str | None
    input_table_name: str
    stage: str
    reason: str | None
    row_count: int
    paid_amount: Decimal


_GRAIN = "a source, table and stage, in total (reason is null) or for one reason of loss"
RECONCILIATION = RecordTable("data_quality.reconciliation", _GRAIN, Entry)
FILE_ENTRIES = RecordTable("sayan_store.file_entry", _GRAIN, Entry)
"""What the last load's files held, and what was dropped before the Input Layer."""
_FLOWS = "sayan_store.flow_entry"

STAGES = ("file", "input_layer", "promoted", "core", "encounter", "cost")
_LAST_STAGES = {"medical_claim": STAGES[3:], "pharmacy_claim": ("core", "cost")}


def entry_for(
    volume: history.Volume, stage: str, reason: str | None = None, sign: int = 1
) -> Entry:
    paid = volume.paid_amount or Decimal()
    return Entry(
        volume.data_source,
        volume.input_table_name,
        stage,
        reason,
        sign * volume.row_count,
        sign * paid,
    )


def arrivals(
    engine: Engine, load: int, current: Mapping[str | None, int], tables: Collection[str]
) -> list[Entry]:
    """The entries up to the gate. An earlier input that stays in Core is a negative loss."""
    turned_off = INPUT_TABLES.keys() - tables
    entries = engine.read(FILE_ENTRIES)
    for volume in engine.read(history.VOLUMES, history.of_runs([load, *current.values()])):
        is_promoted = current.get(volume.data_source) == volume.run_id
        if volume.run_id == load:
            entries.append(entry_for(volume, "input_layer"))
            if not is_promoted:
                entries.append(entry_for(volume, "promoted", "the new input is not promoted"))
        elif is_promoted:
            reason = f"the input of run {volume.run_id} stays in its place"
            entries.append(entry_for(volume, "promoted", reason, sign=-1))
    return [entry for entry in entries if entry.input_table_name not in turned_off]


def flow_table(context: Context) -> Model:
    return _summed(_FLOWS, [RECONCILIATION.model([]).query, *flows.entries(context)])


def reconciliation(arrived: Iterable[Entry]) -> Model:
    return _summed(
        RECONCILIATION.name, [RECONCILIATION.model(arrived).query, f"select * from {_FLOWS}"]
    )


def _summed(name: str, entries: Iterable[str]) -> Model:
    return Model(
        name,
        _GRAIN,
        f"""
        select data_source, input_table_name, stage, reason,
            cast(sum(row_count) as bigint) as row_count,
            cast(coalesce(sum(paid_amount), 0) as decimal(28,6)) as paid_amount
        from ({union_all(entries)}) as entries
        group by data_source, input_table_name, stage, reason""",
    )


def read_entries(engine: Engine) -> list[Entry]:
    return sorted(
        engine.read(RECONCILIATION),
        key=lambda entry: (
            *(entry.data_source is None, entry.data_source or ""),
            *(
                [*INPUT_TABLES, entry.input_table_name].index(entry.input_table_name),
                STAGES.index(entry.stage),
            ),
            entry.reason or "",
        ),
    )


def verify(entries: Iterable[Entry]) -> None:
    for (source, table), group in groupby(entries, lambda e: (e.data_source, e.input_table_name)):
        own = list(group)
        first = 0 if any(entry.stage == "file" for entry in own) else 1
        for before, after in pairwise((*STAGES[first:3], *_LAST_STAGES.get(table, ("core",)))):
            came = _total(entry for entry in own if entry.stage == before and not entry.reason)
            went = _total(entry for entry in own if entry.stage == after)
            if came != went:
                raise SayanError(
                    f"{table} of source {source!r} does not reconcile: {came[0]:,} rows and"
                    f" {came[1]:,} paid in {before}, but {went[0]:,} and {went[1]:,} accounted for"
                    f" in {after}. This is a fault in Sayan: please report it. Nothing was"
                    " published."
                )


def _total(entries: Iterable[Entry]) -> tuple[int, Decimal]:
    listed = list(entries)
    return sum(e.row_count for e in listed), sum((e.paid_amount for e in listed), Decimal())
