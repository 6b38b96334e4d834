"""The feeds and side tables that the project's connectors supply."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sayan.errors import ConfigError
from sayan.inputs.feed import Feed
from sayan.project.project import PROJECT_FILE
from sayan.run.session import Session
from sayan.sql.expressions import union_all
from sayan.sql.quoting import parquet_rows
from sayan.store.receipts import Receipts
from sayan.strict import validate

if TYPE_CHECKING:
    from sayan.run.feeds.connector_run import ConnectorRun


class ConnectorFeed(Feed):
    is_combined = True

    def __init__(self, run: "ConnectorRun", table: str) -> None:
        self._run, self._table = run, table
        self.key = run.key
        self.origin = run.origin_of(table)

    @property
    def digest(self) -> str | None:
        return self._run.digest

    @property
    def rows(self) -> Path:
        return self._run.output.tables[self._table]


def configured_connectors(session: Session, before: Receipts) -> list["ConnectorRun"]:
    if not session.project.settings.connectors:
        return []
    from sayan.connectors import find_connector
    from sayan.run.feeds.connector_run import ConnectorRun

    runs = []
    for number, entry in enumerate(session.project.settings.connectors, 1):
        where = f"{session.project.folder / PROJECT_FILE}, connector {number}"
        settings = dict(entry)
        if not isinstance(kind := settings.pop("kind", None), str):
            raise ConfigError(f"{where} has no kind. Add one, such as `kind: cclf`.")
        connector = validate(find_connector(kind, where), settings, where)
        runs.append(ConnectorRun(session, number, kind, connector, before))
    return runs


def load_side_tables(
    session: Session, runs: Sequence["ConnectorRun"], before: Receipts
) -> set[str]:
    """Gives their names. One whose connectors are all unchanged stays as it is."""
    relations = set()
    for name in {name for run in runs for name in run.receipt.side_tables}:
        relations.add(relation := f"input_layer.{name}")
        own = [run for run in runs if name in run.receipt.side_tables]
        earlier = {key for key, each in before.connectors.items() if name in each.side_tables}
        is_same = earlier == {run.key for run in own} and all(run.is_unchanged for run in own)
        if not (is_same and session.engine.find(relation)):
            scans = (parquet_rows(run.output.side_tables[name]) for run in own)
            query = union_all(f"select * from {scan}" for scan in scans)
            session.engine.load(relation, query)
    return relations
