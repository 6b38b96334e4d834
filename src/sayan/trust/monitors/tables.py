"""Monitors of each table as a whole, from its profile."""

from collections.abc import Iterator
from decimal import Decimal

from sayan.store.history import MonitorResult, Volume
from sayan.trust.monitors.declare import (
    Monitor,
    Reading,
    Succession,
    domain_of,
    domains_of,
    quiet,
)
from sayan.trust.profile import Profile


def _volume_drop(succession: Succession) -> Iterator[Reading]:
    still_there = domains_of(succession.now)
    for table, before, now in succession.tables():
        if domain_of(table) in still_there:
            for subject, field in (("records", "row_count"), ("persons", "person_count")):
                if (previous := getattr(before, field)) is not None:
                    current = getattr(now, field, 0)
                    is_merged = subject == "records" and _are_spans_merged(succession, table)
                    fell = _has_fallen(succession, previous, current) and not is_merged
                    yield Reading(table, subject, previous, current, fell)


def _has_fallen(succession: Succession, previous: int, current: int) -> bool:
    """In a small plan one family is past any share, so a few records must be a quarter of all."""
    lost = previous - current
    is_many = lost > succession.thresholds["stray_records"] or 4 * lost >= previous
    return is_many and lost > previous * succession.thresholds["volume_drop"]


def _are_spans_merged(succession: Succession, table: str) -> bool:
    """Whether fewer rows of eligibility give as many member months."""
    before, now = succession.turnover.members_before, succession.turnover.members_now
    kept = sum(min(count, now.get(month, 0)) for month, count in before.items())
    floor = sum(before.values()) * (1 - succession.thresholds["volume_drop"])
    return table == "eligibility" and bool(before) and kept >= floor


def _volume_jump(succession: Succession) -> Iterator[Reading]:
    ceiling = 1 + succession.thresholds["volume_jump"]
    for table, before, now in succession.tables():
        if now:
            jumped = now.row_count > before.row_count * ceiling
            yield Reading(table, "records", before.row_count, now.row_count, jumped)


def _stale(succession: Succession) -> Iterator[Reading]:
    today, limits = succession.run_date, succession.thresholds
    for table, before, now in succession.tables():
        if not now:
            continue
        is_same = now.content_hash == before.content_hash
        since_build = (today - (succession.promoted_on or today)).days
        if is_same and succession.is_check and since_build <= limits["unchanged_days"]:
            yield quiet(table)
            continue
        since = succession.first_seen.get(table, today) if is_same else today
        is_old = (today - since).days > limits["unchanged_days"]
        yield Reading(table, "unchanged_since", None, since, is_old)
        if now.max_file_date:
            is_old = (today - now.max_file_date).days > limits["stale_days"]
            yield Reading(table, "max_file_date", before.max_file_date, now.max_file_date, is_old)


def _say_stale(result: MonitorResult) -> str:
    table, day = result.input_table_name, result.current_value
    found = {
        "unchanged_since": f"{table} has not changed since {day}.",
        "max_file_date": f"The latest file_date of {table} is {day}.",
    }
    # The history also holds readings that give a hash, and no date.
    return found.get(result.subject or "", f"{table} has not changed.") + " A delivery may be late."


def _cut_short(succession: Succession) -> Iterator[Reading]:
    for table, before, now in succession.tables():
        ends = succession.now.line_ends_of(table)
        if not now or not ends or not succession.before:
            continue
        if earlier := succession.before.line_ends_of(table):
            lacked, is_usual = earlier.lacking, earlier.complete > earlier.lacking
        else:
            # With nothing on record, the table's other files show what is usual.
            lacked, is_usual = 0, ends.complete > ends.lacking == 1
        is_cut = is_usual and ends.lacking > lacked and now.content_hash != before.content_hash
        yield Reading(table, "files without a last line end", lacked, ends.lacking, is_cut)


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
        counts = profile.nulls_of(volume.input_table_name) if profile else {}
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
                yield quiet(table)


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
        yield quiet(None)


MONITORS = {
    "file_cut_short": Monitor(
        _cut_short,
        "A text file lacks its last line end, where the source's earlier files had theirs.",
        "A file of {table} ends without a line end, unlike the earlier ones, so its last rows may"
        " be missing. It was probably only half copied: copy it again, and build. If it is whole,"
        " run `sayan promote`.",
        blocks=True,
    ),
    "volume_drop": Monitor(
        _volume_drop,
        "A table's records or persons fell by more than `volume_drop`, and by more than"
        " `stray_records` or by a quarter. Spans that were only merged do not count.",
        "{table} fell from {previous} to {current} {subject}. Check for a short or missing file."
        " If a file holds only what is new, keep every file and set `deliveries` in sayan.yml.",
        blocks=True,
    ),
    "volume_jump": Monitor(
        _volume_jump,
        "A table's records rose by more than `volume_jump`.",
        "{table} rose from {previous} to {current} records.",
    ),
    "stale_refresh": Monitor(
        _stale,
        "A table has not changed for over `unchanged_days`, or its latest `file_date` is over"
        " `stale_days` old. A check of what a recent build promoted does not fire it.",
        _say_stale,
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
