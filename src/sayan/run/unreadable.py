"""A file that cannot be read is left out of the load, and the sources that it feeds are held."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

from sayan.contract import INPUT_TABLES, Domain
from sayan.engines import local
from sayan.errors import InputError, QueryError, printable
from sayan.inputs.deliveries.order import DeliveryError
from sayan.inputs.files import find_table_files, read_files
from sayan.inputs.files.watch import ChangedFileError
from sayan.project import Project
from sayan.run.session import Session
from sayan.sql.quoting import identifier
from sayan.store.feed_sources import FEED_SOURCES, FeedSource, of_files
from sayan.store.receipts import Receipts
from sayan.store.state import Store

if TYPE_CHECKING:
    from sayan.run.feeds.connector_run import ConnectorRun

SourceName = str | None


@dataclass(frozen=True)
class Unreadable:
    error: InputError
    paths: frozenset[Path]
    """What is left out because of it: files, or the paths that a connector names."""
    tables: frozenset[str]
    """Those that it feeds. Empty for a connector, which may feed any."""
    named_sources: frozenset[SourceName] = frozenset()
    """Those that can be told from what is left of it."""
    peers: frozenset[Path] = frozenset()
    """The other files of its raw source."""


@dataclass(frozen=True)
class Blame:
    held: Mapping[SourceName, Sequence[Unreadable]]
    feed_sources: Sequence[FeedSource]


def diagnose(
    session: Session,
    connectors: Sequence["ConnectorRun"],
    error: InputError,
    earlier: Sequence[Unreadable],
) -> Unreadable | None:
    """What to leave out so that the load can go on. None if the fault is not one input's."""
    file, project, graph = error.file, session.project, session.models.graph
    if file is None or any(file in each.paths for each in earlier):
        return None
    named = {error.data_source} if isinstance(error, DeliveryError) else set()

    def left_out(files: Collection[Path]) -> frozenset[Path]:
        """After a second fault in a series, trying its files one by one would take too long."""
        series = frozenset(each for each in files if _pattern(each) == _pattern(file))
        return series if any(series & each.paths for each in earlier) else frozenset([file])

    def sources_in(files: Collection[Path]) -> set[str]:
        """What a file that is still being written says of its sources may be cut short."""
        settled = () if isinstance(error, ChangedFileError) else files
        return {source for each in settled for source in _sources_in(session, each)}

    raw = {name: files for name, files in session.models.source_files.items() if file in files}
    if raw:
        tables = frozenset(t for t in graph.inputs if raw.keys() & set(graph.sources_behind(t)))
        peers = frozenset(each for files in raw.values() for each in files)
        paths = left_out(peers)
        if direct := raw.keys() & session.models.direct_sources:
            named.update(sources_in(paths))
        return Unreadable(error, paths, tables | direct, frozenset(named), peers)
    for table, files in find_table_files(project.folder, INPUT_TABLES).tables.items():
        if file in files:
            paths = left_out(files)
            named.update(sources_in(paths))
            return Unreadable(error, paths, frozenset([table]), frozenset(named))
    for run in connectors:
        if paths := frozenset(p for p in run.named_paths if file.resolve().is_relative_to(p)):
            return Unreadable(error, paths, frozenset(), frozenset(run.named_sources))
    return None


def blame(
    session: Session, unreadable: Sequence[Unreadable], receipts: Receipts, store: Store
) -> Blame:
    """The sources to hold. Raises the first fault if it would hold none, or leave none free."""
    project = session.project
    left_out = {path for each in unreadable for path in each.paths}
    raw_files = {
        name: [project.relative(file) for file in files if file not in left_out]
        for name, files in session.models.source_files.items()
    }
    feed_sources = list(dict.fromkeys(of_files(receipts, raw_files)))
    if not unreadable:
        return Blame({}, feed_sources)

    known = [*session.engine.read(FEED_SOURCES), *feed_sources]
    held: dict[SourceName, list[Unreadable]] = {}
    for each in unreadable:
        told = {path: _fed_by(project, path, each, known) for path in each.paths}
        sources = each.named_sources.union(*told.values())
        if not all(told.values()) and not each.named_sources:
            sources |= set(_with_domain_of(each.tables, store))
        if not sources:
            raise each.error
        for source in sources:
            held.setdefault(source, []).append(each)
        feed_sources += (
            FeedSource(printable(project.relative(path)), source, is_readable=False)
            for path in each.paths
            for source in sources
        )
    if all(v.data_source in held for v in store.volumes if v.run_id == store.latest_load):
        raise unreadable[0].error
    return Blame(held, feed_sources)


def _pattern(path: Path | str) -> str:
    """The same for the files of one series, whose names differ only in their dates."""
    return re.sub(r"\d+", "#", str(path))


def _sources_in(session: Session, file: Path) -> set[str]:
    """A file with a bad date or amount can still be read as text."""
    scratch = session.engine.scratch
    try:
        relation = read_files([file], None, scratch)
    except InputError:
        return set()
    spelt = {name.lower(): name for name in relation.columns}
    if relation.columns.get(spelt.get("data_source", "")) != "VARCHAR":
        return set()
    query = f"select distinct trim({identifier(spelt['data_source'])}) from ({relation.query})"
    with (
        suppress(QueryError),
        local.connect(scratch / "spill") as db,
        local.translated_errors(private=True, spill=scratch),
    ):
        return {source for (source,) in db.execute(query).fetchall() if source}
    return set()


def _fed_by(
    project: Project, file: Path, fault: Unreadable, known: Sequence[FeedSource]
) -> set[SourceName]:
    """By the best evidence that there is: the file before, its series, its name, or its peers."""
    path = printable(project.relative(file))
    if fed_before := {each.data_source for each in known if _stands_for(path, each.path)}:
        return fed_before
    if fault.named_sources:
        return set()
    peers = {printable(project.relative(each)) for each in fault.peers}
    return (
        {each.data_source for each in known if _pattern(each.path) == _pattern(path)}
        or {each.data_source for each in known if _is_named_in(path, each.data_source)}
        or {each.data_source for each in known if each.path in peers}
    )


def _stands_for(path: str, file: str) -> bool:
    """A store that cannot be listed gives no files, but only the folder or pattern asked for."""
    patterns = (path, f"{path}/*", path.replace("**/", "")) if "://" in path else ()
    return path == file or any(fnmatchcase(file, pattern) for pattern in patterns)


def _is_named_in(path: str, source: SourceName) -> bool:
    def words(text: str) -> str:
        return f" {' '.join(re.findall(r'[a-z0-9]+', text.lower()))} "

    return bool(source) and words(source or "") in words(path)


def _with_domain_of(tables: Collection[str], store: Store) -> Iterator[SourceName]:
    """Every source that the tables could have rows of."""

    def is_clinical(table: str) -> bool:
        return Domain.CLINICAL in INPUT_TABLES[table].domains

    kinds = set(map(is_clinical, tables)) or {True, False}
    loads = store.snapshots.current
    for volume in store.volumes:
        is_in_force = volume.run_id in (store.latest_load, loads.get(volume.data_source))
        if is_in_force and is_clinical(volume.input_table_name) in kinds:
            yield volume.data_source
