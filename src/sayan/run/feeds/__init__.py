"""Finds what supplies each input table of a project."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sayan.contract import INPUT_TABLES
from sayan.copies import local_only
from sayan.errors import ConfigError, InputError, did_you_mean, printable
from sayan.inputs.feed import Feed, FileFeed
from sayan.inputs.files import find_table_files
from sayan.inputs.files.watch import Watch
from sayan.project.control_totals import control_totals_file
from sayan.project.project import PROJECT_FILE
from sayan.run.feeds.connectors import ConnectorFeed
from sayan.run.feeds.neighbours import unread_neighbours
from sayan.run.feeds.queries import ModelFeed, TableFeed
from sayan.run.feeds.sources import SourceFileFeed
from sayan.run.session import Session
from sayan.store.receipts import Receipts

if TYPE_CHECKING:
    from sayan.run.feeds.connector_run import ConnectorRun


@dataclass(frozen=True)
class Supply:
    feeds: Mapping[str, Sequence[Feed]]
    """For each table that has any, in the contract's order."""
    connectors: Sequence["ConnectorRun"]
    watch: Watch
    notices: Sequence[str]


def find_supply(
    session: Session,
    configured: Sequence["ConnectorRun"],
    before: Receipts,
    left_out: Collection[Path],
) -> Supply:
    """`left_out` has the files, and the connectors' paths, that could not be read."""
    project, graph = session.project, session.models.graph
    found = find_table_files(project.folder, () if project.host else INPUT_TABLES)
    sourced = {file.resolve() for files in session.models.source_files.values() for file in files}
    direct = {name: session.models.source_files[name] for name in session.models.direct_sources}
    mapped = {*graph.inputs, *direct}
    files = {name: own for name, own in found.tables.items() if name not in mapped}
    for name in found.tables.keys() - files.keys():
        if others := [file for file in found.tables[name] if file.resolve() not in sourced]:
            if name in direct:
                raise ConfigError(
                    f"Both {others[0]} and the source {name} in {PROJECT_FILE} supply {name}."
                    " Remove one, or list the file among that source's paths."
                )
            raise ConfigError(
                f"Both {others[0]} and {graph.models[name].file} supply {name}. Remove one, or"
                f" list the file under sources in {PROJECT_FILE} and read it in the model."
            )
    files = {
        name: tuple(file for file in own if file not in left_out)
        for name, own in {**files, **direct}.items()
    }
    if left_out:
        upstream = (table.upstream_columns for table in before.tables.values())
        session.models.leave_out(left_out, {raw: c for own in upstream for raw, c in own.items()})
    watch = Watch(file for own in files.values() for file in local_only(own))
    connectors = [run for run in configured if run.named_paths.isdisjoint(left_out)]

    feeds = {}
    for name in INPUT_TABLES:
        connected = [ConnectorFeed(run, name) for run in connectors if name in run.receipt.tables]
        if own := [*_own_feeds(session, name, files.get(name)), *connected]:
            feeds[name] = own
    if not feeds:
        near = (did_you_mean(file.name.split(".")[0], INPUT_TABLES) for file in found.unused)
        raise InputError(
            f"{project.folder} has no file, subfolder or model named for an Input Layer table,"
            f" such as medical_claim.csv.{next(filter(None, near), '')}"
        )

    read = sourced.union(*(run.named_paths for run in configured))
    if totals := control_totals_file(project, session.models.copies):
        read.add(totals.resolve())
    unused = () if project.host else (file for file in found.unused if file.resolve() not in read)
    known = read.union(
        file.resolve() for own in (found.unused, *found.tables.values()) for file in own
    )
    notices = [
        *map(_was_not_used, unused),
        *unread_neighbours(session.models.source_files, known, session.models.copies),
        *session.models.unused(),
        *(notice for run in connectors for notice in run.receipt.notices),
        *_passed_over_tables(session, files),
    ]
    return Supply(feeds, connectors, watch, notices)


def _own_feeds(session: Session, table: str, files: Sequence[Path] | None) -> Sequence[Feed]:
    """The first of these kinds that the table has. Connectors add their rows to any of them."""
    project = session.project
    if project.host:
        return project.host.feeds(session.engine, table)
    if table in session.models.graph.inputs:
        return [ModelFeed(session.models, table)] if session.models.can_run(table) else []
    if table in session.models.direct_sources:
        return [SourceFileFeed(session.models, file) for file in files or ()]
    if files is not None:
        return [FileFeed(file, project.folder) for file in files]
    return [TableFeed(session.engine, table)] if _is_in_target(session, table) else []


def _is_in_target(session: Session, table: str) -> bool:
    found = session.engine.find(f"input_layer.{table}")
    return found is not None and not found.ours


def _was_not_used(file: Path) -> str:
    return f"{printable(file)} was not used.{did_you_mean(file.name.split('.')[0], INPUT_TABLES)}"


def _passed_over_tables(session: Session, files: Mapping[str, Sequence[Path]]) -> Iterator[str]:
    schema = session.engine.schema("input_layer")
    for name, own in files.items():
        if own and _is_in_target(session, name):
            supplier = printable(own[0])
            yield f"The target's own {schema}.{name} was not used: {supplier} supplies {name}."
