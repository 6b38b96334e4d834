"""Monitors of which sources there are. No message names another source: reports are sent out."""

from collections.abc import Iterator

from sayan.store.history import MonitorResult
from sayan.trust.monitors.declare import (
    Monitor,
    Reading,
    Succession,
    dollars,
    domain_of,
    domains_of,
    in_dollars,
    quiet,
)

# Two payers that are loaded together may share numbering and a few fixed fees.
_TELLING_AMOUNTS = 10
_RENAMING = "To rename a source on purpose, run `sayan retire` on its old name and build again."


def _vanished(succession: Succession) -> Iterator[Reading]:
    now = domains_of(succession.now)
    before = sorted({domain_of(table) for table, _, _ in succession.tables()})
    for domain in before:
        yield Reading(
            None, domain, "present", "present" if domain in now else "absent", domain not in now
        )
    if succession.is_expected and not succession.before:
        yield Reading(None, "input", "expected", "present" if now else "absent", not now)


def _say_vanished(result: MonitorResult) -> str:
    if result.previous_value == "expected":
        return "The source has no records. Supply them, or take it out of expected_sources."
    return (
        f"The source has vanished from the {result.subject} tables. Check for a missing file or a"
        " changed data_source. If it has ended or has a new name, run `sayan retire`."
    )


def _appeared(succession: Succession) -> Iterator[Reading]:
    if not succession.is_first_run and succession.now.volumes:
        known = succession.before is not None or succession.is_expected
        yield Reading(None, None, "present" if known else "absent", "present", not known)


def _renamed(succession: Succession) -> Iterator[Reading]:
    if succession.before is None and not succession.is_first_run:
        paid = sum(volume.paid_amount or 0 for volume in succession.now.volumes)
        replaces = not domains_of(succession.now).isdisjoint(succession.vacated)
        yield Reading(None, None, None, f"{paid:.2f}", replaces)


def _say_renamed(result: MonitorResult) -> str:
    paid = dollars(result.current_value)
    at_stake = "its records" if paid == dollars(None) else f"up to {paid}"
    return (
        "The source is new, and another has vanished. If they are one, Core would count"
        f" {at_stake} twice: correct data_source. {_RENAMING} If they are two, run `sayan promote`."
    )


def _repeated(succession: Succession) -> Iterator[Reading]:
    name = (succession.source or "").strip().casefold()
    has_namesake = any(other.strip().casefold() == name for other in succession.others)
    for overlap in succession.overlaps:
        least = max(
            succession.limit("min_judged_claims"),
            succession.limit("history_share") * overlap.lines,
        )
        is_telling = (
            overlap.is_in_core or has_namesake or overlap.repeated_amounts >= _TELLING_AMOUNTS
        )
        if overlap.repeated_lines >= least and is_telling:
            yield in_dollars(overlap.table, None, overlap.paid, overlap.repeated_paid)
        else:
            yield quiet(overlap.table)


def _say_repeated(result: MonitorResult) -> str:
    return (
        f"{dollars(result.current_value)} of the {dollars(result.previous_value)} in"
        f" {result.input_table_name} repeats another source's claims, and would be counted twice."
        f" A file may be there under two names: remove one, or correct data_source. {_RENAMING}"
    )


MONITORS = {
    "source_vanished": Monitor(
        _vanished,
        "A source that was promoted, or is expected, is missing from a whole domain.",
        _say_vanished,
        blocks=True,
    ),
    "source_renamed": Monitor(
        _renamed,
        "A name is new, while a promoted source is missing from the same domain.",
        _say_renamed,
        blocks=True,
    ),
    "source_repeated": Monitor(
        _repeated,
        "Of a new source's lines, `history_share` or more have the day, the paid amount and the"
        " claim or person of another source's.",
        _say_repeated,
        blocks=True,
    ),
    "source_appeared": Monitor(
        _appeared, "A name is new.", "The source is new. Check that it is not a misspelling."
    ),
}
