"""Monitors compare a source's new input with the input that was last promoted."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal

from sayan.contract import INPUT_TABLES, Domain
from sayan.store.history import MonitorResult, Volume
from sayan.transform.quality.structural import Result
from sayan.trust.books import SourceBooks
from sayan.trust.comparison import TestChange
from sayan.trust.mapping_loss import losses
from sayan.trust.profile import Profile


@dataclass(frozen=True)
class Succession:
    """One source's input now and, if it has one, when it was last promoted."""

    source: str | None
    now: Profile
    before: Profile | None
    changes: Sequence[TestChange] | None
    """None unless the logical tests ran both times."""
    is_expected: bool
    is_first_run: bool
    run_date: date
    thresholds: Mapping[str, Decimal]
    turned_off: Collection[str]
    """Input tables that the user's variables leave out."""
    books: SourceBooks = field(default_factory=SourceBooks)

    def tables(self) -> Iterator[tuple[str, Volume, Volume | None]]:
        now = {volume.input_table_name: volume for volume in self.now.volumes}
        for volume in self.before.volumes if self.before else ():
            if volume.input_table_name not in self.turned_off:
                yield volume.input_table_name, volume, now.get(volume.input_table_name)


@dataclass(frozen=True)
class Reading:
    table: str | None
    subject: str | None
    previous: object
    current: object
    fires: bool


@dataclass(frozen=True)
class Monitor:
    read: Callable[[Succession], Iterator[Reading]]
    fires_when: str
    message: str
    """Formatted with the table, subject, previous and current values."""
    blocks: bool = False


def _roster(table: str) -> str:
    return Domain.CLINICAL if Domain.CLINICAL in INPUT_TABLES[table].domains else Domain.CLAIMS


def _vanished(succession: Succession) -> Iterator[Reading]:
    now = {_roster(volume.input_table_name) for volume in succession.now.volumes}
    before = sorted({_roster(table) for table, _, _ in succession.tables()})
    for domain in before:
        yield Reading(
            None, domain, "present", "present" if domain in now else "absent", domain not in now
        )
    if succession.is_expected and not succession.before:
        yield Reading(None, "input", "expected", "present" if now else "absent", not now)


def _appeared(succession: Succession) -> Iterator[Reading]:
    if not succession.is_first_run and succession.now.volumes:
        known = succession.before is not None or succession.is_expected
        yield Reading(None, None, "present" if known else "absent", "present", not known)


def _volume_drop(succession: Succession) -> Iterator[Reading]:
    still_there = {_roster(volume.input_table_name) for volume in succession.now.volumes}
    floor = 1 - succession.thresholds["volume_drop"]
    for table, before, now in succession.tables():
        if _roster(table) in still_there:
            for subject, count in (("records", "row_count"), ("persons", "person_count")):
                if (previous := getattr(before, count)) is not None:
                    current = getattr(now, count, 0)
                    yield Reading(table, subject, previous, current, current < previous * floor)


def _volume_jump(succession: Succession) -> Iterator[Reading]:
    ceiling = 1 + succession.thresholds["volume_jump"]
    for table, before, now in succession.tables():
        if now:
            jumped = now.row_count > before.row_count * ceiling
            yield Reading(table, "records", before.row_count, now.row_count, jumped)


def _stale(succession: Succession) -> Iterator[Reading]:
    for table, before, now in succession.tables():
        if now:
            same = now.content_hash == before.content_hash
            yield Reading(table, "content_hash", before.content_hash, now.content_hash, same)
        if now and now.max_file_date:
            old = (succession.run_date - now.max_file_date).days > succession.thresholds[
                "stale_days"
            ]
            yield Reading(table, "max_file_date", before.max_file_date, now.max_file_date, old)


def _restated(succession: Succession) -> Iterator[Reading]:
    now = {(m.input_table_name, m.year_month): m.paid_amount for m in succession.now.months}
    delivered = {volume.input_table_name for volume in succession.now.volumes}
    for month in succession.before.months if succession.before else ():
        if month.mature and month.input_table_name in delivered:
            before = month.paid_amount
            paid = now.get((month.input_table_name, month.year_month), Decimal())
            moved = abs(paid - before) > abs(before) * succession.thresholds["restatement"]
            yield Reading(
                month.input_table_name, month.year_month, f"{before:.2f}", f"{paid:.2f}", moved
            )


def _emptied(succession: Succession) -> Iterator[Reading]:
    def shares(profile: Profile | None, volume: Volume) -> dict[str, Decimal]:
        rows = (
            [n for n in profile.nulls if n.input_table_name == volume.input_table_name]
            if profile
            else []
        )
        counts = json.loads(rows[0].null_counts) if rows else {}
        return {name: Decimal(count) / volume.row_count for name, count in counts.items()}

    for table, before, now in succession.tables():
        if now:
            earlier, later = shares(succession.before, before), shares(succession.now, now)
            rise = succession.thresholds["null_share_rise"]
            emptied = [
                name for name in earlier if name in later and later[name] - earlier[name] >= rise
            ]
            for name in emptied:
                yield Reading(table, name, f"{earlier[name]:.1%}", f"{later[name]:.1%}", True)
            if not emptied:
                yield Reading(table, None, None, None, False)


def _schema_changed(succession: Succession) -> Iterator[Reading]:
    for table, before, now in succession.tables():
        if now:
            changed = before.schema_hash != now.schema_hash
            yield Reading(table, "schema_hash", before.schema_hash, now.schema_hash, changed)


def _regressed(succession: Succession) -> Iterator[Reading]:
    if succession.changes is None:
        return
    regressions = [c for c in succession.changes if c.is_regression and c.severity <= 2]
    for c in regressions:
        rates = f"{c.failed_before} of {c.tested_before}", f"{c.failed_after} of {c.tested_after}"
        yield Reading(c.test_name.partition("__")[0], c.test_name, *rates, True)
    if not regressions:
        yield Reading(None, None, None, None, False)


def _mapping_loss(succession: Succession) -> Iterator[Reading]:
    books, months = succession.books, succession.before.months if succession.before else ()
    limit = succession.thresholds["mapping_loss"]
    for loss in losses(books.mapped_now, books.mapped_before, months, limit):
        yield Reading(
            table=loss.table,
            subject="leaves out" if loss.left_out >= 0 else "adds",
            previous=f"{loss.share_before:.1%}",
            current=f"{abs(loss.left_out):,.2f} of {loss.paid:,.2f}",
            fires=loss.is_alarming,
        )


def _control_total(succession: Succession) -> Iterator[Reading]:
    for each in succession.books.controls:
        if each.was_compared:
            yield Reading(
                table=each.comparison.input_table_name,
                subject=str(each.comparison.control_number),
                previous=each.expected,
                current=each.found,
                fires=each.holds,
            )


MONITORS = {
    "source_vanished": Monitor(
        _vanished,
        "A source that was promoted, or is expected, is missing from a whole domain.",
        "The source has vanished from the {subject} tables. If it has ended, run `sayan retire`.",
        blocks=True,
    ),
    "source_appeared": Monitor(
        _appeared, "A name is new.", "The source is new. Check that it is not a misspelling."
    ),
    "volume_drop": Monitor(
        _volume_drop,
        "A table's records or persons fell by more than `volume_drop`.",
        "{table} fell from {previous} to {current} {subject}. Check for a short or missing file.",
        blocks=True,
    ),
    "mapping_loss": Monitor(
        _mapping_loss,
        "A model leaves out or adds more dollars than before, by `mapping_loss` of a month's.",
        "The mapping of {table} {subject} {current} paid in the new input; it left out {previous}"
        " before. A filter or a join may not fit the new files: see data_quality.file_total, and"
        " correct the model. If the change is meant, run `sayan promote`.",
        blocks=True,
    ),
    "control_total": Monitor(
        _control_total,
        "The files differ from one of the `control_totals`, or lack what it lists.",
        "Control total {subject} gives {previous} for {table}, but the files hold {current}. Ask"
        " the payer for the whole delivery, or correct the total.",
        blocks=True,
    ),
    "volume_jump": Monitor(
        _volume_jump,
        "A table's records rose by more than `volume_jump`.",
        "{table} rose from {previous} to {current} records.",
    ),
    "stale_refresh": Monitor(
        _stale,
        "A table's content is unchanged, or its latest `file_date` is over `stale_days` old.",
        "A table may be stale, by its {subject}.",
    ),
    "history_restated": Monitor(
        _restated,
        "The amount paid for a month that was mature moved by more than `restatement`.",
        "{table} paid for {subject} moved from {previous} to {current}.",
    ),
    "column_emptied": Monitor(
        _emptied,
        "A column's share of nulls rose by `null_share_rise` or more.",
        "{table}.{subject} went from {previous} to {current} null.",
    ),
    "schema_changed": Monitor(
        _schema_changed, "A table's columns or types differ.", "The columns of {table} changed."
    ),
    "test_regressed": Monitor(
        _regressed,
        "An S1 or S2 test is new or worse.",
        "{subject} went from {previous} failing to {current}.",
    ),
}


def watch(run_id: int, succession: Succession) -> Iterator[MonitorResult]:
    for name, monitor in MONITORS.items():
        blank = MonitorResult(
            run_id=run_id,
            data_source=succession.source,
            input_table_name=None,
            monitor=name,
            subject=None,
            previous_value=None,
            current_value=None,
            status=Result.NOT_EVALUATED,
        )
        results = [
            replace(
                blank,
                input_table_name=reading.table,
                subject=reading.subject,
                previous_value=None if reading.previous is None else str(reading.previous),
                current_value=None if reading.current is None else str(reading.current),
                status=Result.FAIL if reading.fires else Result.PASS,
            )
            for reading in monitor.read(succession)
        ]
        yield from results or [blank]


def message(result: MonitorResult) -> str:
    if (result.monitor, result.previous_value) == ("source_vanished", "expected"):
        return "The source has no records. Supply them, or take it out of expected_sources."
    return MONITORS[result.monitor].message.format(
        table=result.input_table_name,
        subject=result.subject,
        previous=result.previous_value,
        current=result.current_value,
    )
