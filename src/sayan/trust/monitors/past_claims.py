"""Monitors of what the new input does to the claims that were promoted."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial

from sayan.store.history import MonitorResult
from sayan.trust.monitors.chance import NEARLY_ALL, margin
from sayan.trust.monitors.declare import (
    Monitor,
    Reading,
    Succession,
    dollars,
    in_dollars,
    named_months,
    quiet,
)
from sayan.trust.turnover.cohorts import Calendar, Claims, Fate, TableTurnover

KEEP_EVERY_FILE = (
    "keep every file, and say how they combine under `deliveries` in sayan.yml."
    " Do not promote it: that would erase the past."
)
SETTLED_MONTHS = 6
"""After so many months, late claims and late enrollment are few."""

_ALL, _ALL_BUT_NEW = "all months", "nearly every earlier month"
_FEWEST_OF_A_MONTH = 3


def _is_beyond(succession: Succession, affected: int, *, among: float, persons: int) -> bool:
    """Whether so many claims are more than adjustments, or one family's leaving, explain."""
    room = succession.limit("history_share") + margin(min(int(among), persons))
    return affected >= succession.limit("min_judged_claims") and affected > room * among


def _is_widespread(succession: Succession, turnover: TableTurnover, affected: Claims) -> bool:
    """Thinly spread over years, a fault may still add up to a good part of a month."""
    among = max(turnover.before.usual_month, len(turnover.before) / 10)
    persons = turnover.persons.get(affected.cohorts[0].fate, 0) if affected else 0
    return _is_beyond(succession, len(affected), among=among, persons=persons)


def _months_struck(
    succession: Succession, turnover: TableTurnover, affected: Claims, calendar: Calendar
) -> list[int]:
    promoted, found = turnover.before.by_month(calendar), []
    for month, own in affected.by_month(calendar).items():
        among = len(promoted.get(month, ()))
        if 10 * among >= turnover.before.usual_month and among:
            persons = turnover.persons.get(own.cohorts[0].fate, 0)
            is_large = among >= _FEWEST_OF_A_MONTH and 4 * among >= turnover.before.usual_month
            is_whole = is_large and len(own) >= NEARLY_ALL * among
            if (is_whole and succession.limit("history_share") < 1) or _is_beyond(
                succession, len(own), among=among, persons=persons
            ):
                found.append(month)
    return found


def _where_struck(succession: Succession, turnover: TableTurnover, affected: Claims) -> str | None:
    """In words, by the calendar whose months hold more of the affected claims."""
    struck = {each: _months_struck(succession, turnover, affected, each) for each in Calendar}
    calendar = max(Calendar, key=lambda each: len(affected.within(each, struck[each])))
    if months := struck[calendar]:
        return f"{calendar} in {named_months(months)}"
    return f"of {_ALL}" if _is_widespread(succession, turnover, affected) else None


def _each_table(
    read: Callable[[Succession, str, TableTurnover], Reading | None], succession: Succession
) -> Iterator[Reading]:
    for table, turnover in succession.turnover.tables.items():
        if turnover.before and table not in succession.turned_off:
            yield read(succession, table, turnover) or quiet(table)


def _erased(succession: Succession, table: str, turnover: TableTurnover) -> Reading | None:
    before, erased = turnover.before, turnover.before.of(Fate.ERASED)
    if not (where := _where_struck(succession, turnover, erased)):
        return None
    if len(erased) >= 0.8 * len(before) and turnover.now.of(Fate.ADDED):
        where = f"of {_ALL_BUT_NEW}"
    return in_dollars(table, where, before.paid, before.paid - erased.paid)


def _say_erased(result: MonitorResult) -> str:
    lost = Decimal(result.previous_value or 0) - Decimal(result.current_value or 0)
    found = (
        f"{result.input_table_name} has lost claims {result.subject}: {dollars(lost)} of the"
        f" {dollars(result.previous_value)} that was promoted."
    )
    if result.subject == f"of {_ALL_BUT_NEW}":
        return f"{found} The file seems to hold only the new month. If so, {KEEP_EVERY_FILE}"
    return (
        f"{found} If a file is missing or short, restore it. If the payer sends a moving window,"
        f" {KEEP_EVERY_FILE}"
    )


def _resent(succession: Succession, table: str, turnover: TableTurnover) -> Reading | None:
    resent = turnover.now.of(Fate.RESENT)
    where = _where_struck(succession, turnover, resent)
    return in_dollars(table, where, turnover.before.paid, resent.paid) if where else None


def _say_resent(result: MonitorResult) -> str:
    return (
        f"{result.input_table_name} has claims {result.subject} again under new ids, with"
        f" {dollars(result.current_value)} paid. The payer may have renumbered them, or the mapping"
        " makes ids that do not last. If the old ones are still there, set them aside with"
        " `deliveries` in sayan.yml (`by_month` or `replaces`). If they are gone, and the new ids"
        " are to stay, run `sayan promote`."
    )


def _unenrolled(succession: Succession, table: str, turnover: TableTurnover) -> Reading | None:
    lost = turnover.before.of(Fate.UNENROLLED)
    where = _where_struck(succession, turnover, lost)
    return in_dollars(table, where, turnover.before.paid, lost.paid) if where else None


def _say_unenrolled(result: MonitorResult) -> str:
    return (
        f"In {result.input_table_name}, claims {result.subject} have lost their member months:"
        f" {dollars(result.current_value)} would leave cost. Check that ids are written alike in"
        " claims and eligibility, leading zeros included. If eligibility lists only present members"
        f" or recent months, {KEEP_EVERY_FILE}"
    )


def _rewritten(succession: Succession, table: str, turnover: TableTurnover) -> Reading | None:
    served, before, now = Calendar.SERVED, turnover.before, turnover.now
    limit = succession.thresholds["restated_paid"]

    def has_moved(months: list[int]) -> bool:
        previous, current = (side.within(served, months).paid for side in (before, now))
        return abs(current - previous) > limit * abs(previous)

    restated, full = before.of(Fate.RESTATED), before.full_months(served)
    months = set(_months_struck(succession, turnover, restated, served))
    promoted, added = before.by_month(served), now.of(Fate.ADDED).by_month(served)
    for month in full:
        # Claims that only take the place of others add nothing.
        grown = len(now.within(served, [month])) - len(promoted[month])
        if month <= full[-1] - SETTLED_MONTHS and month in added:
            among, persons = len(promoted[month]), turnover.persons.get(Fate.ADDED, 0)
            if _is_beyond(succession, grown, among=2 * among, persons=persons):
                months.add(month)
    if not (moved := [month for month in sorted(months) if has_moved([month])]):
        return None
    previous, current = (side.within(served, moved).paid for side in (before, now))
    return in_dollars(table, named_months(moved), previous, current)


def _say_rewritten(result: MonitorResult) -> str:
    return (
        f"{result.input_table_name} paid for {result.subject} moved from"
        f" {dollars(result.previous_value)} to {dollars(result.current_value)}, over far more"
        " claims than adjustments touch. Amounts or dates may have changed their meaning, or claims"
        " come twice. Ask the payer. If the past was restated on purpose, run `sayan promote`."
    )


def _holes(claims: Claims, calendar: Calendar) -> list[int]:
    """The months between full ones that have hardly any claims."""
    full, sizes = claims.full_months(calendar), claims.by_month(calendar)
    between = range(full[0], full[-1]) if full else ()
    return [month for month in between if 10 * len(sizes.get(month, ())) < claims.usual_month]


def _skipped(succession: Succession, table: str, turnover: TableTurnover) -> Reading | None:
    before, members = turnover.before, succession.turnover.members_now
    for calendar in Calendar:
        full = before.full_months(calendar)
        # A source that has skipped months before may pay by the quarter.
        if not full or (calendar is Calendar.PAID and (_holes(before, calendar) or not full[1:])):
            continue
        skipped = [
            month
            for month in _holes(turnover.now, calendar)
            if month > full[-1] and 2 * members.get(month, 0) > members.get(full[-1], 0)
        ]
        expected = len(skipped) * before.usual_month
        if before.usual_month >= succession.limit("min_expected_claims") and skipped:
            where = f"{calendar} in {named_months(skipped)}"
            paid = turnover.now.within(calendar, skipped).paid
            return in_dollars(table, where, before.paid * expected / len(before), paid)
    return None


def _say_skipped(result: MonitorResult) -> str:
    return (
        f"{result.input_table_name} has hardly any claims {result.subject}, though later months"
        f" have them: {dollars(result.current_value)} where about {dollars(result.previous_value)}"
        " is usual. A delivery is probably missing. Add it, and build again."
    )


MONITORS = {
    "history_erased": Monitor(
        partial(_each_table, _erased),
        "Over `history_share` of a month's promoted claims are gone, and nothing replaces them.",
        _say_erased,
        blocks=True,
    ),
    "history_resent": Monitor(
        partial(_each_table, _resent),
        "Over `history_share` of a month's promoted claims come again under new ids.",
        _say_resent,
        blocks=True,
    ),
    "history_unenrolled": Monitor(
        partial(_each_table, _unenrolled),
        "Over `history_share` of a month's promoted claims lose their member month.",
        _say_unenrolled,
        blocks=True,
    ),
    "history_rewritten": Monitor(
        partial(_each_table, _rewritten),
        "A month's paid amount moves by over `restated_paid`, because over `history_share` of its"
        " claims changed or, after six months, twice that share was added.",
        _say_rewritten,
        blocks=True,
    ),
    "months_skipped": Monitor(
        partial(_each_table, _skipped),
        "An enrolled month between the promoted claims and the new ones has under a tenth of the"
        " usual claims.",
        _say_skipped,
        blocks=True,
    ),
}
