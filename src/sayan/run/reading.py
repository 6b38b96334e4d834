"""Reads the input tables of one load, each only once unless a file of its own is left out."""

from collections.abc import Sequence
from dataclasses import dataclass

from sayan.contract import INPUT_TABLES
from sayan.inputs.deliveries.combining import Combiner
from sayan.inputs.destination import Destination
from sayan.inputs.feed import Feed
from sayan.inputs.rereading import TableReading, read_table
from sayan.run.feeds import Supply
from sayan.run.feeds.connectors import configured_connectors
from sayan.run.feeds.queries import ModelFeed
from sayan.run.session import Session
from sayan.store.history import digest
from sayan.store.mappings import RawTrace
from sayan.store.portions import batch_name, versions_name
from sayan.store.receipts import Receipts, read_receipts
from sayan.version import code_digest


@dataclass(frozen=True)
class ReadTable:
    reading: TableReading
    traces: dict[str, RawTrace] | None
    """By raw source, if a model supplies the table."""
    feeds_digest: str


class Reader:
    def __init__(self, session: Session) -> None:
        project, self._session = session.project, session
        prefix = project.variables.passthrough.prefix
        self.basis = digest(code_digest(), project.fill_missing, prefix)
        """What must be as it was for the last load's receipts to count."""
        is_afresh = project.options.full_refresh
        self.before = Receipts() if is_afresh else read_receipts(session.engine, self.basis)
        self.connectors = configured_connectors(session, self.before)
        self._done: dict[str, ReadTable] = {}

    def read(self, supply: Supply, name: str) -> ReadTable:
        self._session.steps.start(f"reading {name}", 0.03)
        feeds = supply.feeds.get(name, ())
        with supply.watch.reading(), self._session.models.watch.reading():
            known_by = digest([(feed.key, feed.files, feed.digest) for feed in feeds])
            done = self._done.get(name)
            if done is None or done.feeds_digest != known_by:
                reading = self._store(name, feeds)
                done = ReadTable(reading, self._traces(name, feeds, reading), known_by)
        self._done[name] = done
        return done

    def _store(self, name: str, feeds: Sequence[Feed]) -> TableReading:
        session, project = self._session, self._session.project
        combiner = None
        if feeds and (rules := project.delivery_rules.get(name)):
            combiner = Combiner(rules, project.folder, versions_name(name, session.run_id))
        into = Destination(
            engine=session.engine,
            contract=INPUT_TABLES[name],
            batch=batch_name(name, session.run_id),
            fill_missing=project.fill_missing,
            run_date=project.timestamp.date(),
            combiner=combiner,
        )
        is_whole = all(session.engine.find(p.batch) for p in session.before.latest_portions(name))
        reading = read_table(into, feeds, self.before.tables.get(name) if is_whole else None)
        if reading.stored is not None:
            session.steps.count(into.batch)
        return reading

    def _traces(
        self, name: str, feeds: Sequence[Feed], reading: TableReading
    ) -> dict[str, RawTrace] | None:
        """A model that was not read again keeps its figures."""
        model = next((feed for feed in feeds if isinstance(feed, ModelFeed)), None)
        if model is None:
            return None
        if reading.stored is None and name in self.before.mappings:
            return self.before.mappings[name]
        return model.traces(reading.receipt.feeds[model.key].arrivals)
