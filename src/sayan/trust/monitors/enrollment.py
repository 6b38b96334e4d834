"""Monitors of eligibility, which is the divisor of every amount per member month."""

from collections.abc import Iterator

from sayan.store.history import MonitorResult
from sayan.trust.monitors.chance import NEARLY_ALL, margin
from sayan.trust.monitors.declare import Monitor, Reading, Succession, named_months, quiet
from sayan.trust.monitors.past_claims import KEEP_EVERY_FILE
from sayan.trust.turnover.cohorts import Calendar
from sayan.trust.turnover.queries import watched_columns

_TABLE = "eligibility"
_LATE_ENROLLMENT_MONTHS = 3


def _known_months(succession: Succession) -> list[int]:
    """Those that the promoted input knew of. An open span's later months were only a guess."""
    turnover, day = succession.turnover, succession.promoted_on or succession.run_date
    served = (each.before.full_months(Calendar.SERVED) for each in turnover.tables.values())
    last = day.year * 12 + day.month - 2
    last = min(last, max((month for months in served for month in months), default=last))
    # A mistyped start date gives one member decades of months, and may be corrected.
    most = max(turnover.members_before.values(), default=0)
    members = sorted(turnover.members_before.items())
    return [month for month, count in members if month <= last and 4 * count >= most]


def _restated(succession: Succession) -> Iterator[Reading]:
    before, now = succession.turnover.members_before, succession.turnover.members_now
    if not (known := _known_months(succession)):
        return
    limit = succession.limit("history_share")
    fallen, risen = [], []
    for month in known:
        room = (limit + margin(before[month])) * before[month]
        change = now.get(month, 0) - before[month]
        if -change > room or (month not in now and limit < 1 and before[month] > 1):
            fallen.append(month)
        elif change > room and month <= known[-1] - _LATE_ENROLLMENT_MONTHS:
            risen.append(month)
    for months in filter(None, (fallen, risen)):
        previous, current = (sum(side.get(month, 0) for month in months) for side in (before, now))
        yield Reading(_TABLE, named_months(months), previous, current, fires=True)
    if not fallen and not risen:
        yield quiet(_TABLE)


def _say_restated(result: MonitorResult) -> str:
    previous, current = int(result.previous_value or 0), int(result.current_value or 0)
    found = (
        f"The member months of {result.subject} went from {previous:,} to {current:,}, which moves"
        " every amount per member month."
    )
    if current < previous:
        return (
            f"{found} If an eligibility file is missing or short, restore it. If each holds only"
            f" the new month or a moving window, {KEEP_EVERY_FILE}"
        )
    return (
        f"{found} Members may be there twice, under new ids or plans, or have lost their end dates."
        " Correct that or, if the members are real, run `sayan promote`."
    )


def _emptied(succession: Succession) -> Iterator[Reading]:
    least = succession.limit("min_judged_claims")
    for table, before, now in succession.tables():
        if table != _TABLE or not now or not succession.before:
            continue
        earlier, later = succession.before.nulls_of(table), succession.now.nulls_of(table)
        added, found = now.row_count - before.row_count, []
        for name in (name for name in watched_columns(table) if name in earlier and name in later):
            filled, emptied = before.row_count - earlier[name], later[name] - earlier[name]
            is_gone = later[name] == now.row_count and filled >= least
            # A few new members may rightly lack what the others have, such as an end date.
            is_gone_from_new = (
                filled >= NEARLY_ALL * before.row_count
                and emptied >= max(NEARLY_ALL * added, least)
                and 2 * emptied >= (now.person_count or 0)
            )
            if is_gone or is_gone_from_new:
                found.append(Reading(table, name, earlier[name], later[name], fires=True))
        yield from found or [quiet(table)]


MONITORS = {
    "enrollment_restated": Monitor(
        _restated,
        "A past month loses over `history_share` of its members or, once settled, gains them.",
        _say_restated,
        blocks=True,
    ),
    "enrollment_emptied": Monitor(
        _emptied,
        "A date or id of eligibility is gone from every row, or from a new roster's rows.",
        "{table}.{subject} is empty on {current} rows, up from {previous}. The column was probably"
        " dropped, renamed or moved. Get a corrected file, or correct the mapping, and build"
        " again.",
        blocks=True,
    ),
}
