"""Reads the user's own list of who is enrolled when, for deliveries that do not say."""

import datetime
from collections.abc import Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection

from sayan.connectors.base import Workspace
from sayan.contract.declare import date, string
from sayan.contract.table import Table
from sayan.errors import InputError
from sayan.inputs.files import FileRelation, read_files
from sayan.sql.quoting import literal

MBI = "current_bene_mbi_id"
START, END = "enrollment_start_date", "enrollment_end_date"
OPEN_END = "date '9999-12-31'"

_MONTHS = ("member_month", "bene_member_month")
_YEAR_FIRST = r"^((?:19|20)\d\d)[-/]?(0[1-9]|1[0-2])(?:-?(\d\d))?(?: .*)?$"
_MEDICARE_BEGAN, _LAST_YEAR = 1965, 2100


def bare_mbi(text: str) -> str:
    """Cards print an MBI with dashes, and people copy it from there."""
    return f"upper(replace({text}, '-', ''))"


def needed_columns(keys: Sequence[str]) -> str:
    month = "bene_member_month" if keys[0] == MBI else "member_month"
    return f"{' or '.join(keys)} with either {month}, or {START} and {END}"


def read_roster(file: Path, workspace: Workspace, keys: Sequence[str]) -> str:
    """Creates `roster_file`, with `line`, `named`, `first_day` and `last_day`.

    `keys` are the columns that may name a member, best first. Returns the one that is in `named`.
    """
    relation = _read(file, keys, workspace.scratch, workspace.run_date)
    key = next((name for name in keys if name in relation.columns), None)
    month_column = next((name for name in _MONTHS if name in relation.columns), None)
    has_spans = START in relation.columns and END in relation.columns
    if key is None or not (has_spans or month_column):
        raise InputError(
            f"a roster needs the columns {needed_columns(keys)}. Add or rename columns.", file
        )
    if has_spans:
        undated = f"select 1 from ({relation.query}) where {START} is null limit 1"
        # Months stand in only for missing spans. Beside whole ones, the column may be a count.
        month_column = month_column if workspace.db.execute(undated).fetchall() else None
    month = "cast(null as date)"
    if month_column:
        month = _year_first(month_column)
        [(has_other_forms,)] = workspace.db.execute(
            f"""select bool_or(trim(cast({month_column} as varchar)) <> '' and {month} is null)
            from ({relation.query})"""
        ).fetchall()
        if has_other_forms:
            relation = _read(file, keys, workspace.scratch, workspace.run_date, dated=month_column)
            month = f"try_cast({month_column} as date)"
    start, end = (f"cast({name if has_spans else 'null'} as date)" for name in (START, END))
    named = f"cast({key} as varchar)"
    if key == MBI:
        named = bare_mbi(rf"regexp_replace({named}, '^\s+|\pZ|\s+$', '', 'g')")
    workspace.db.execute(
        f"""create table roster_file as
        select row_number() over () as line, {month} as month, nullif({named}, '') as named,
            coalesce({start}, cast(date_trunc('month', {month}) as date)) as first_day,
            case when {start} is null then last_day({month}) else coalesce({end}, {OPEN_END}) end
                as last_day
        from ({relation.query})"""
    )
    _check_rows(file, workspace.db, key)
    _check_whole(file, workspace.db, month_column)
    return key


def lists_mbis(file: Path, scratch: Path) -> bool:
    """For recognising a roster among a folder's other files."""
    try:
        return MBI in _read(file, [MBI], scratch, run_date=None).columns
    except InputError:
        return False


def _read(
    file: Path,
    keys: Sequence[str],
    scratch: Path,
    run_date: datetime.date | None,
    dated: str | None = None,
) -> FileRelation:
    """Months are read as text, which may have no day, unless their column is `dated`."""
    columns = [string(name, "") for name in (*keys, *_MONTHS) if name != dated]
    columns += [date(name, "") for name in (START, END, dated) if name]
    contract = Table("roster", "span or month", key=(), domains=(), columns=tuple(columns))
    return read_files([file], contract, scratch, run_date=run_date)


def _year_first(column: str) -> str:
    """SQL for a month or a day that is written like 202401, 2024-01 or 2024-01-15, or null."""
    text = f"trim(cast({column} as varchar))"
    year, month, day = (f"regexp_extract({text}, {literal(_YEAR_FIRST)}, {n})" for n in (1, 2, 3))
    return f"try_cast({year} || '-' || {month} || '-' || coalesce(nullif({day}, ''), '01') as date)"


def _check_rows(file: Path, db: DuckDBPyConnection, key: str) -> None:
    faults = {
        "named is null": f"{key} is empty",
        "first_day is null": "it has neither a month nor a start date",
        "last_day < first_day": "it ends before it starts",
    }
    if key == MBI:
        faults |= {
            "not regexp_full_match(named, '[A-Z0-9]+')": f"{key} is not made of letters and digits",
            f"year(first_day) not between {_MEDICARE_BEGAN} and {_LAST_YEAR}": (
                f"it starts before {_MEDICARE_BEGAN} or after {_LAST_YEAR}"
            ),
        }
    cases = " ".join(f"when {test} then {literal(fault)}" for test, fault in faults.items())
    for line, fault in db.execute(
        f"select line, case {cases} end as fault from roster_file where fault is not null"
        " order by line limit 1"
    ).fetchall():
        raise InputError(f"{fault}. Correct the row, or remove it.", file, row=line, unit="record")


def _check_whole(file: Path, db: DuckDBPyConnection, month_column: str | None) -> None:
    [(rows, is_swapped)] = db.execute(
        "select count(*), max(month(month)) = 1 and max(day(month)) between 2 and 12"
        " from roster_file"
    ).fetchall()
    if not rows:
        raise InputError("has no rows, so nobody would be enrolled. Export it again.", file)
    if is_swapped:
        raise InputError(
            "every date reads as one of January's first days, so day and month seem swapped."
            " Write the months like 2025-03 or 2025-03-01.",
            file,
            column=month_column,
        )
