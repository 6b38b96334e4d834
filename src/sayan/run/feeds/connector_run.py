"""Runs a connector when its files have changed, leaving its tables as Parquet."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from duckdb import DuckDBPyConnection

from sayan.connectors import Connector, Extract, Workspace, listed_files
from sayan.contract import INPUT_TABLES
from sayan.copies import is_address
from sayan.engines import local
from sayan.errors import InputError, QueryError
from sayan.inputs.feed import digest_of_files
from sayan.inputs.files.watch import Watch
from sayan.project.project import PROJECT_FILE
from sayan.run.session import Session
from sayan.sql.quoting import identifier, literal
from sayan.store.history import digest
from sayan.store.receipts import ConnectorReceipt, Receipts


@dataclass(frozen=True)
class _Output:
    tables: dict[str, Path]
    side_tables: dict[str, Path]
    receipt: ConnectorReceipt


class ConnectorRun:
    """One entry under `connectors`. It extracts only if its rows are asked for."""

    def __init__(
        self, session: Session, number: int, kind: str, connector: Connector, before: Receipts
    ) -> None:
        self.key = f"connector-{number}"
        self.kind = kind
        self._session, self._connector = session, connector
        self._before = before.connectors.get(self.key)
        self._watch = Watch()

    def origin_of(self, table: str) -> str:
        return _file_name(self.kind, table)

    @property
    def named_paths(self) -> set[Path]:
        texts = (value for value in dict(self._connector).values() if isinstance(value, str))
        project, copies = self._session.project, self._session.models.copies
        paths = (copies.path_of(t) if is_address(t) else project.path(t) for t in texts)
        return {path.resolve() for path in paths}

    @property
    def named_sources(self) -> list[str]:
        source = dict(self._connector).get("data_source")
        return [source] if isinstance(source, str) else []

    @cached_property
    def digest(self) -> str | None:
        project, connector = self._session.project, self._connector
        with self._workspace() as workspace:
            files = listed_files(connector, workspace)
        if files is None or (contents := digest_of_files(files)) is None:
            return None
        day = project.timestamp.date()
        date_read = {"never": None, "month": (day.year, day.month), "day": day}
        names = list(map(project.relative, files))
        return digest(self.kind, dict(connector), names, contents, date_read[connector.reads_date])

    @property
    def is_unchanged(self) -> bool:
        return bool(self._before and self.digest and self.digest == self._before.digest)

    @property
    def receipt(self) -> ConnectorReceipt:
        return self._before if self._before and self.is_unchanged else self.output.receipt

    @cached_property
    def output(self) -> _Output:
        known_by = self.digest
        self._session.steps.start(f"reading the {self.kind} files", 0.1)
        with self._workspace() as workspace:
            return _written(workspace, self.kind, self._connector.extract(workspace), known_by)

    @contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        project, spill = self._session.project, self._session.engine.scratch
        scratch = spill / self.key
        scratch.mkdir(exist_ok=True)
        where = f"{project.folder / PROJECT_FILE}, the {self.kind} connector"
        try:
            with (
                local.connect(scratch / "spill", project.options.memory_limit) as db,
                local.translated_errors(private=True, spill=spill),
                self._watch.reading(),
            ):
                yield Workspace(
                    db=db,
                    scratch=scratch,
                    project=project.folder,
                    run_date=project.timestamp.date(),
                    extension_prefix=project.variables.passthrough.prefix,
                    watch=self._watch,
                    fetch=partial(self._session.models.copies.fetch_whole, where=where),
                )
        except QueryError as error:
            raise InputError(f"The {self.kind} files cannot be read: {error}") from None


def _file_name(kind: str, table: str) -> str:
    return f"{kind} {table}.parquet"


def _written(workspace: Workspace, kind: str, extract: Extract, known_by: str | None) -> _Output:
    def write(name: str, query: str) -> Path:
        file = workspace.scratch / _file_name(kind, name)
        workspace.db.execute(f"copy ({query}) to {literal(file)} (format parquet)")
        return file

    return _Output(
        tables={
            table: write(table, in_contract(workspace.db, table, query))
            for table, query in extract.tables.items()
        },
        side_tables={name: write(name, query) for name, query in extract.side_tables.items()},
        receipt=ConnectorReceipt(
            digest=known_by,
            tables=list(extract.tables),
            side_tables=list(extract.side_tables),
            tallies=[each for each in extract.tallies if each.rows or each.paid],
            notices=list(extract.notices),
            shortfalls=list(extract.shortfalls),
        ),
    )


def in_contract(db: DuckDBPyConnection, table: str, query: str) -> str:
    types, supplied = INPUT_TABLES[table].types, local.describe(db, query)
    columns = [
        f"cast({name if name in supplied else 'null'} as {kind.sql}) as {name}"
        for name, kind in types.items()
    ]
    columns += [identifier(name) for name in supplied if name not in types]
    return f"select {', '.join(columns)} from ({query})"
