"""Which of a resource's copies stays. Makes the view `outermost` from `stored`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection

from sayan.connectors.base import Workspace
from sayan.copies import lasting_path
from sayan.inputs.deliveries.dates import dates_of_paths
from sayan.sql.quoting import literal, literals

_REPEATED = "a repeated copy"
_TIED = "a copy that differs, with nothing to say which is later"
# A result is retracted or corrected after it is first given, never before.
_PROGRESS = """case when status in ('entered-in-error', 'cancelled') then 3
    when status in ('corrected', 'amended') then 2 when status = 'final' then 1 else 0 end"""


def is_current(reason: str) -> str:
    """SQL for whether a row is of the copy that was chosen."""
    return f"coalesce({reason}, '') not in {literals([_REPEATED, _TIED])}"


def date_files(workspace: Workspace, export: Path, found: Sequence[Path]) -> None:
    """Makes `file_date`, with the days that each file's export may be of."""
    root = workspace.project if export.is_relative_to(workspace.project) else export.parent
    paths = [lasting_path(file) or file.relative_to(root) for file in found]
    dates = dates_of_paths(paths)
    periods = [dates[path] for path in paths]
    workspace.db.execute(
        """create table file_date as
        select unnest($1) as path,
            unnest($2::date[]) as first_day, unnest($3::date[]) as last_day""",
        [
            [str(file) for file in found],
            [period.first if period else None for period in periods],
            [period.last if period else None for period in periods],
        ],
    )


def choose(db: DuckDBPyConnection) -> None:
    db.execute(f"""
        create table repeated as
        select number, kept.number as kept_number, digest <> kept.digest
            and updated is not distinct from kept.updated
            and version is not distinct from kept.version
            and not coalesce(last_day < kept.first_day, false) as is_tied
        from (
            select number, digest, updated, version, last_day,
                first_value(struct_pack(number, digest, updated, version, first_day)) over (
                    partition by type, id
                    order by updated desc nulls last, version desc nulls last,
                        first_day desc nulls last, {_PROGRESS} desc, digest, stored.file, number
                ) as kept
            from stored join file on plain = stored.file join file_date using (path)
        )
        where number <> kept.number""")
    if _count_tied(db):
        # Spacing and the order of keys are no difference. Types without a table have no body.
        db.execute("""
            update repeated set is_tied = false where number in (
                select tied.number from repeated as tied
                join stored as own on own.number = tied.number
                join stored as kept on kept.number = tied.kept_number
                where tied.is_tied and coalesce(
                    json_contains(own.body, kept.body) and json_contains(kept.body, own.body), true
                )
            )""")
    db.execute(f"""
        create table deleted as
        select kept.number from stored as kept
        join (select url, deleted from stored where type = '(deletion)') as deletion
            on kept.type || '/' || kept.id = relative_address(deletion.url)
        where not coalesce(kept.updated > deletion.deleted, false);

        create view outermost as
        select *, type || '/' || id as scope, true as counted, case
            when number in (select number from repeated where is_tied) then {literal(_TIED)}
            when number in (select number from repeated) then {literal(_REPEATED)}
            when number in (select number from deleted) then 'deleted'
            when status = 'entered-in-error' then 'entered in error' end as reason
        from stored where type not in ('Bundle', '(list)')""")


def notices(db: DuckDBPyConnection) -> Iterator[str]:
    if count := _count_tied(db):
        yield (
            f"FHIR: {count:,} resource(s) differ from the copy that was kept, and nothing says"
            " which is later. Put each export in a folder named for its date, such as 2025-04-15."
        )


def _count_tied(db: DuckDBPyConnection) -> int:
    [(count,)] = db.execute("select count(*) from repeated where is_tied").fetchall()
    return int(count)
