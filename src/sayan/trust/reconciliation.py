"""Follows each source's rows and paid amount from its files to `core.cost` and `finance.pmpm`.

Totals are measured on the finished tables, and reasons on the rows that fell out. If the two
do not agree, Sayan has a fault, and the run stops before anything is published.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby, pairwise

from sayan.contract import INPUT_TABLES
from sayan.contract.sources import source_order
from sayan.engines import Engine
from sayan.errors import SayanError
from sayan.sql.model import Model
from sayan.sql.records import RecordTable
from sayan.store.history import Volume
from sayan.store.receipts import Receipts
from sayan.store.state import Store
from sayan.transform import flows
from sayan.trust import mapping


@dataclass(frozen=True)
class Entry:
    """What reached a stage or, with a reason, what was left out on the way to it."""

    data_source: str | None
    input_table_name: str
    stage: str
    reason: str | None
    row_count: int
    paid_amount: Decimal

    @property
    def is_earlier_input(self) -> bool:
        """Whether it is no loss, but the earlier input that stays in Core, with its sign turned."""
        return self.stage == "promoted" and self.row_count < 0


RECONCILIATION = RecordTable("data_quality.reconciliation", flows.GRAIN, Entry)
FILE_ENTRIES = RecordTable("sayan_store.file_entry", flows.GRAIN, Entry)
"""What the last load's files held, and what was dropped before the Input Layer."""

STAGES = ("file", "input_layer", "promoted", "core", "encounter", "cost", "pmpm")
_LAST_STAGES = {"medical_claim": STAGES[3:], "pharmacy_claim": ("core", "cost", "pmpm")}


def file_entries(receipts: Receipts) -> Iterator[Entry]:
    """A connector counts its own files. A query's rows count as a file's if the source has one."""
    accounts = [each for each in mapping.accounts(receipts) if each.has_paid]
    from_files = {place for account in accounts for place in account.mapped}
    from_files |= {(account.table, account.source) for account in accounts}
    set_aside = list(_set_aside(receipts))
    from_files |= {(each.input_table_name, each.data_source) for each in set_aside}
    for connector in receipts.connectors.values():
        from_files |= {(tally.table, tally.data_source) for tally in connector.tallies}
    for table, receipt in receipts.tables.items():
        files = [key for key, feed in receipt.feeds.items() if feed.is_file]
        from_files |= {(table, source) for source in receipt.sources_of(files)}
        for key, feed in receipt.feeds.items():
            for each in () if key in receipts.connectors else feed.arrivals:
                if (table, each.data_source) in from_files:
                    yield Entry(
                        each.data_source, table, "file", None, each.row_count, each.paid_amount
                    )
    yield from _lost_in_mapping(accounts)
    yield from set_aside
    for connector in receipts.connectors.values():
        for tally in connector.tallies:
            stage = "input_layer" if tally.reason else "file"
            yield Entry(tally.data_source, tally.table, stage, tally.reason, tally.rows, tally.paid)


def _lost_in_mapping(accounts: Iterable[mapping.Account]) -> Iterator[Entry]:
    """The files held what arrived, and this too."""
    for account in accounts:
        lost = account.left_out
        if lost.rows or lost.paid:
            for stage, reason in (("file", None), ("input_layer", mapping.reason_for(account))):
                yield Entry(
                    data_source=account.source,
                    input_table_name=account.table,
                    stage=stage,
                    reason=reason,
                    row_count=lost.rows,
                    paid_amount=lost.paid,
                )


def _set_aside(receipts: Receipts) -> Iterator[Entry]:
    """What the rules under `deliveries` kept out of the Input Layer."""
    for table, receipt in receipts.tables.items():
        for arrival in (each for feed in receipt.feeds.values() for each in feed.arrivals):
            for each in arrival.set_aside:
                yield Entry(
                    data_source=arrival.data_source,
                    input_table_name=table,
                    stage="input_layer",
                    reason=each.reason.value,
                    row_count=each.row_count,
                    paid_amount=each.paid_amount,
                )


def arrivals(from_files: Iterable[Entry], store: Store, tables: Collection[str]) -> list[Entry]:
    """The entries up to the gate. An earlier input that stays in Core is a negative loss."""
    entries, current = list(from_files), store.snapshots.current
    for volume in store.volumes:
        is_promoted = current.get(volume.data_source) == volume.run_id
        if volume.run_id == store.latest_load:
            entries.append(_entry_for(volume, "input_layer"))
            if not is_promoted:
                is_retired = volume.data_source in store.kept_out
                reason = "the source is retired" if is_retired else "the new input is not promoted"
                entries.append(_entry_for(volume, "promoted", reason))
        elif is_promoted:
            reason = f"the input of run {volume.run_id} stays in its place"
            entries.append(_entry_for(volume, "promoted", reason, sign=-1))
    turned_off = INPUT_TABLES.keys() - tables
    return [entry for entry in entries if entry.input_table_name not in turned_off]


def _entry_for(volume: Volume, stage: str, reason: str | None = None, sign: int = 1) -> Entry:
    return Entry(
        data_source=volume.data_source,
        input_table_name=volume.input_table_name,
        stage=stage,
        reason=reason,
        row_count=sign * volume.row_count,
        paid_amount=sign * (volume.paid_amount or Decimal()),
    )


def reconciliation(arrived: Iterable[Entry]) -> Model:
    counted = (f"select * from {name}" for name in flows.TABLES)
    query = flows.summed([RECONCILIATION.model(arrived).query, *counted])
    return Model(RECONCILIATION.name, flows.GRAIN, query)


def read_entries(engine: Engine) -> list[Entry]:
    tables = {name: place for place, name in enumerate(INPUT_TABLES)}
    return sorted(
        engine.read(RECONCILIATION),
        key=lambda entry: (
            source_order(entry.data_source),
            tables.get(entry.input_table_name, len(tables)),
            STAGES.index(entry.stage),
            entry.reason or "",
        ),
    )


def verify(entries: Iterable[Entry], *, reach_pmpm: bool) -> None:
    for (source, table), group in groupby(entries, lambda e: (e.data_source, e.input_table_name)):
        own = list(group)
        first = 0 if any(entry.stage == "file" for entry in own) else 1
        stages = (*STAGES[first:3], *_LAST_STAGES.get(table, ("core",)))
        for before, after in pairwise(each for each in stages if reach_pmpm or each != "pmpm"):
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
