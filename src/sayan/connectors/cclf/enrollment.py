"""Who is enrolled when. Creates `roster`: `line`, `bene_mbi_id`, `first_day` and `last_day`."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from sayan.connectors.base import Workspace
from sayan.connectors.roster import MBI, needed_columns, read_roster

COLUMNS = needed_columns([MBI])


def roster_from_file(file: Path, workspace: Workspace) -> None:
    read_roster(file, workspace, [MBI])
    workspace.db.execute(
        """create table roster as
        select line, named as bene_mbi_id, first_day, last_day from roster_file"""
    )


def roster_from_cclf8(db: DuckDBPyConnection) -> None:
    """A delivery reports on the month before it. A run-out delivery says nothing of that month."""
    db.execute(
        """create table roster as
        select row_number() over () as line, *, last_day(first_day) as last_day
        from (
            select distinct bene_mbi_id,
                cast(date_trunc('month', file_date) - interval 1 month as date) as first_day
            from cclf8
            where bene_mbi_id is not null and not contains(split_part(delivery, ' ', 2), 'R'))"""
    )
