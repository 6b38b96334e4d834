"""Runs the project's connectors, leaving each one's tables as Parquet files to be loaded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from duckdb import DuckDBPyConnection

from sayan.connectors import Connector, Extract, Tally, Workspace, find_connector
from sayan.contract import INPUT_TABLES
from sayan.engines import local
from sayan.errors import ConfigError, InputError, QueryError
from sayan.project.project import PROJECT_FILE, Project
from sayan.sql.expressions import union_all
from sayan.sql.quoting import exact_path, identifier, literal
from sayan.steps import Steps
from sayan.strict import validate
from sayan.trust.reconciliation import Entry


@dataclass
class Connected:
    files: dict[str, list[Path]] = field(default_factory=dict)
    """By Input Layer table."""
    side_tables: dict[str, list[Path]] = field(default_factory=dict)
    tallies: list[Tally] = field(default_factory=list)
    handed_over: list[Tally] = field(default_factory=list)
    """Measured on the files above."""
    notices: list[str] = field(default_factory=list)
    read_paths: list[Path] = field(default_factory=list)

    def entries(self) -> Iterator[Entry]:
        """What the connectors' files add to the reconciliation, beyond the rows handed over."""
        for each in self.tallies:
            stage = "input_layer" if each.reason else "file"
            yield Entry(each.data_source, each.table, stage, each.reason, each.rows, each.paid)
        for each in self.handed_over:
            yield Entry(each.data_source, each.table, "file", None, -each.rows, -each.paid)

    def load_side_tables(self, steps: Steps) -> None:
        for name, files in self.side_tables.items():
            query = union_all(f"select * from read_parquet({exact_path(file)})" for file in files)
            steps.engine.load(f"input_layer.{name}", query)


def run_connectors(project: Project, steps: Steps) -> Connected:
    connected = Connected()
    for number, (kind, connector) in enumerate(list(_configured(project)), 1):
        steps.start(f"reading the {kind} files", 0.1)
        scratch = steps.engine.scratch / f"connector-{number}"
        scratch.mkdir()
        prefix = project.variables.passthrough.prefix
        try:
            with (
                local.connect(scratch / "spill", project.options.memory_limit) as db,
                local.translated_errors(private=True, spill=steps.engine.scratch),
            ):
                workspace = Workspace(db, scratch, project.folder, project.timestamp.date(), prefix)
                with workspace.watch.reading():
                    _collect(connected, db, connector.extract(workspace), scratch / kind)
        except QueryError as error:
            raise InputError(f"The {kind} files cannot be read: {error}") from None
        texts = (value for value in dict(connector).values() if isinstance(value, str))
        connected.read_paths += [project.path(text).resolve() for text in texts]
    return connected


def _configured(project: Project) -> Iterator[tuple[str, Connector]]:
    for number, entry in enumerate(project.settings.connectors, 1):
        where = f"{project.folder / PROJECT_FILE}, connector {number}"
        settings = dict(entry)
        if not isinstance(kind := settings.pop("kind", None), str):
            raise ConfigError(f"{where} has no kind. Add one, such as `kind: cclf`.")
        yield kind, validate(find_connector(kind, where), settings, where)


def _collect(connected: Connected, db: DuckDBPyConnection, extract: Extract, stem: Path) -> None:
    def written(name: str, query: str) -> Path:
        file = stem.with_name(f"{stem.name} {name}.parquet")
        db.execute(f"copy ({query}) to {literal(file)} (format parquet)")
        return file

    for table, query in extract.tables.items():
        file = written(table, in_contract(table, query, list(local.describe(db, query))))
        connected.files.setdefault(table, []).append(file)
        paid = "sum(paid_amount)" if "paid_amount" in INPUT_TABLES[table].types else "null"
        totals = (
            f"select data_source, count(*), {paid} from read_parquet({exact_path(file)}) group by 1"
        )
        for source, rows, amount in db.execute(totals).fetchall():
            connected.handed_over.append(Tally(source, table, rows, amount or Decimal()))
    for name, query in extract.side_tables.items():
        connected.side_tables.setdefault(name, []).append(written(name, query))
    connected.tallies += [each for each in extract.tallies if each.rows or each.paid]
    connected.notices += extract.notices


def in_contract(table: str, query: str, supplied: Sequence[str]) -> str:
    types = INPUT_TABLES[table].types
    columns = [
        f"cast({name if name in supplied else 'null'} as {kind.sql}) as {name}"
        for name, kind in types.items()
    ]
    columns += [identifier(name) for name in supplied if name not in types]
    return f"select {', '.join(columns)} from ({query})"
