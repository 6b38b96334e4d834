"""Drafts a table's entry under `deliveries`, from how its dated files overlap."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any

from sayan.contract import CLAIM_TABLES
from sayan.inputs.deliveries.dates import Period, dates_of_paths
from sayan.sql.quoting import inline_table
from sayan.tools.drafting.adjustments import REPLACES, VERSION, VOID
from sayan.tools.drafting.paths import periods_of
from sayan.tools.drafting.selection import Selection

_MOST = 0.6
_NAMED_FULL = r"(?i)(?<![a-z])(full|cumulative)(?![a-z])"
_NAMED_WINDOW = r"(?i)(?<![a-z])(ytd|rolling|window)(?![a-z])"
_MEANINGS = {
    "append": "every file adds its rows",
    "newest": "the newest file is taken to hold everything, and the others are set aside",
    "by_month": "a file is taken to hold whole months, which replace those of earlier files",
    "by_key": "each {record} is taken whole from the newest file that has it, and one that later"
    " files omit stays; if each file holds everything, write newest",
}


def draft_delivery(selections: Sequence[Selection], folder: Path) -> dict[str, Any] | None:
    """For the selections of one table. None if every row stands."""
    first = selections[0]
    table = first.proposal.table
    rule: dict[str, Any] = {}
    is_netted = any(each.is_netted for each in selections)
    dated = [each for each in selections if each.is_dated]
    if dated and (table != "eligibility" or len(dated) == len(selections)):
        # The files of one layout must not take the place of another's.
        rule = _combine(first, folder) if len(selections) == 1 else {"combine": "by_key"}
        if table in (*CLAIM_TABLES, "eligibility"):
            record = "member" if table == "eligibility" else "claim"
            meaning = _MEANINGS[rule["combine"]].format(record=record)
            if is_netted and rule["combine"] == "by_key":
                meaning = "all files are summed, and a row that is sent again counts once"
            dated[0].warnings.append(f"combine: {rule['combine']}: {meaning}")
    for key, column in (("version", VERSION), ("replaces", REPLACES), ("void", VOID)):
        if any(column in each.sql for each in selections):
            rule[key] = column
    if is_netted:
        rule["net"] = True
        for each in selections:
            if VERSION in each.sql and not each.is_netted:
                each.warnings.append("net: another source needs it, so this one's versions add up")
    return {"table": table, **rule} if rule else None


def _combine(selection: Selection, folder: Path) -> dict[str, str]:
    table = selection.proposal.table
    if table == "eligibility":
        return _for_enrollment(selection, folder)
    if table not in CLAIM_TABLES or not selection.proposal.has("claim_id"):
        return {"combine": "by_key"}
    found = selection.proposal.columns
    service = next(
        (
            name
            for name in ("dispensing_date", "claim_start_date", "claim_line_start_date")
            if name in found and name in selection.sql
        ),
        None,
    )
    months = [name for name in (service, "paid_date") if name and name in selection.sql]
    overlaps = {name: _Overlap(selection, selection.sql["claim_id"], name) for name in months}
    if not _is_named(selection, _NAMED_WINDOW) and (
        _is_named(selection, _NAMED_FULL)
        or (overlaps and all(each.repeats_everything for each in overlaps.values()))
    ):
        return {"combine": "newest"}
    # A claim that is paid again moves to another paid month, so only service months can be whole.
    if service and overlaps[service].repeats_months and not selection.is_netted:
        return {"combine": "by_month", "month_of": service}
    return {"combine": "by_key"}


def _for_enrollment(selection: Selection, folder: Path) -> dict[str, str]:
    source, sql = selection.proposal.source, selection.sql
    if not (start := sql.get("enrollment_start_date")):
        return {"combine": "by_key"}
    end = sql.get("enrollment_end_date", "cast(null as date)")
    overlap = _Overlap(selection, sql["person_id"], "enrollment_start_date")
    periods = (periods_of(source.files, folder) or {}).values()
    unit = "year" if all(each.is_year for each in periods) else "month"
    is_slice = f"date_trunc('{unit}', {start}) is not distinct from date_trunc('{unit}', {end})"
    [are_slices] = source.ask(f"select bool_and({is_slice}) from {source.table}")
    if not selection.proposal.has("enrollment_start_date") or are_slices:
        # Rows for a few members in a month that was sent before add to it.
        if overlap.pairs and overlap.in_shared_months and not overlap.repeats_months:
            return {"combine": "append"}
        return {"combine": "by_month", "month_of": "enrollment_start_date"}
    if _is_named(selection, _NAMED_FULL):
        return {"combine": "newest"}
    if overlap.repeats_everything and _keeps_ended_spans(selection, end):
        return {"combine": "newest"}
    if overlap.pairs and not overlap.in_shared_months and overlap.again > _MOST * overlap.earlier:
        # The same members with only new spans, whose old ones by_key would drop.
        return {"combine": "append"}
    return {"combine": "by_key"}


def _keeps_ended_spans(selection: Selection, end: str) -> bool:
    """A roster of current members drops those who left, whose past coverage must stay."""
    source, periods = selection.proposal.source, _periods(selection)
    name, period = max(periods.items(), key=lambda each: each[1])
    [ended] = source.connection.execute(
        f"select count(*) from {source.table}"
        f" where {selection.file} = ? and {end} < cast(? as date) - interval 1 month",
        [name, period.first],
    ).fetchall()[0]
    return bool(ended)


def _is_named(selection: Selection, pattern: str) -> bool:
    return all(re.search(pattern, file.name) for file in selection.proposal.source.files)


def _periods(selection: Selection) -> dict[str, Period]:
    """By the name that rows have for their file."""
    source = selection.proposal.source
    [names] = source.ask(f"select list(distinct {selection.file}) from {source.table}")
    dates = dates_of_paths([PurePath(name) for name in names or ()])
    return {name: period for name in names or () if (period := dates[PurePath(name)])}


class _Overlap:
    """How many records of each delivery are in the next one."""

    def __init__(self, selection: Selection, key: str, dated_by: str) -> None:
        source, periods = selection.proposal.source, _periods(selection)
        order = sorted(set(periods.values()))
        self.pairs = max(len(order) - 1, 0)
        counts: Sequence[int] = [0] * 6
        if self.pairs:
            places = inline_table(
                ("_name", "_place"), [(name, order.index(each)) for name, each in periods.items()]
            )
            counts = source.ask(f"""
                with records as (
                    select distinct _place as place, {key} as id,
                        date_trunc('month', {selection.sql[dated_by]}) as month
                    from {source.table} join ({places}) as places on _name = {selection.file}
                ), judged as (
                    select (place + 1, id) in (select (place, id) from records) as again,
                        (place + 1, month) in (select (place, month) from records) as is_shared,
                        month = min(month) over (partition by place) as is_first
                    from records where place < {self.pairs}
                )
                select count(*), count(*) filter (again),
                    count(*) filter (is_shared), count(*) filter (is_shared and again),
                    count(*) filter (is_first), count(*) filter (is_first and is_shared and again)
                from judged""")
        self.earlier, self.again, self.in_shared_months, shared_again, first, first_again = counts
        self.repeats_months = shared_again > _MOST * self.in_shared_months > 1
        self.repeats_everything = (
            self.again > _MOST * self.earlier > 1 and first_again >= first / 2 > 0
        )
