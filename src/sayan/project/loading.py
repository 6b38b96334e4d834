"""Finds what supplies each input table (files, a model or a table in the target) and loads it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sayan.contract import INPUT_TABLES, Domain
from sayan.errors import ConfigError, InputError, ModelError, QueryError, did_you_mean
from sayan.inputs.files import find_table_files, read_files
from sayan.inputs.files.names import printable
from sayan.inputs.files.watch import Watch
from sayan.inputs.layer import Destination
from sayan.inputs.store import InputTable
from sayan.project.connecting import run_connectors
from sayan.project.dbt_inputs import DbtInputs
from sayan.project.project import PROJECT_FILE, Project
from sayan.project.runner import ModelRunner
from sayan.sql.model import UserQuery


class Loader:
    def __init__(
        self, project: Project, models: ModelRunner, load: int, earlier: int | None
    ) -> None:
        self.project = project
        self.models = models
        self.graph = models.graph
        self.engine = models.engine
        self.load, self.earlier = load, earlier
        self._found = find_table_files(project.folder, () if project.dbt else INPUT_TABLES)
        self.from_dbt = DbtInputs(project.dbt, self.engine)
        self.files = self._direct_files()
        self._watch = Watch(file for files in self.files.values() for file in files)
        self.connected = run_connectors(project, models.steps)
        self.in_target = [
            name
            for name in INPUT_TABLES
            if (found := self.engine.find(f"input_layer.{name}"))
            and not found.ours
            # There it may be left over from a model that is now disabled.
            and not project.dbt
        ]
        self.domains = self._enabled_domains()

    def load_inputs(self) -> list[InputTable]:
        self.connected.load_side_tables(self.models.steps)
        tables = []
        for name in filter(self._is_enabled, INPUT_TABLES):
            self.models.steps.start(f"reading {name}", 0.03)
            with self._watch.reading(), self.models.watch.reading():
                tables.append(self._load(name))
            self.models.steps.count(f"({tables[-1].rows}) as loaded")
        return tables

    def disabled_columns(self) -> Iterator[tuple[str, dict[str, str]]]:
        """The columns of the tables that are supplied but turned off, where they can be read."""
        for name in self._supplied():
            if not self._is_enabled(name):
                with suppress(InputError, ModelError, QueryError):
                    yield name, self._columns_without_loading(name)

    def unused(self) -> Iterator[str]:
        sourced = self._sourced()
        for file in () if self.project.dbt else self._found.unused:
            if file.resolve() not in (*sourced, *self.connected.read_paths):
                near = did_you_mean(file.name.split(".")[0], INPUT_TABLES)
                yield f"{printable(file)} was not used.{near}"
        yield from self.models.unused()
        yield from self.connected.notices
        yield from self.from_dbt.notices
        for name in self._supplied():
            if not self._is_enabled(name):
                yield f"{name} was not used, because its domain is turned off."
            elif name in self.in_target and name in self.files:
                yield (
                    f"The target's own {self.engine.schema('input_layer')}.{name} was not used:"
                    f" {self.files[name][0]} supplies {name}."
                )

    def _supplied(self) -> list[str]:
        supplied = {*self.files, *self.connected.files, *self.graph.inputs, *self.in_target}
        supplied.update(self.from_dbt.suppliers)
        return [name for name in INPUT_TABLES if name in supplied]

    def _is_enabled(self, table: str) -> bool:
        return not self.domains.isdisjoint(INPUT_TABLES[table].domains)

    def _sourced(self) -> set[Path]:
        return {file.resolve() for files in self.models.source_files.values() for file in files}

    def _direct_files(self) -> dict[str, tuple[Path, ...]]:
        direct = dict(self._found.tables)
        for name in set(direct).intersection(self.graph.inputs):
            if others := [
                file for file in direct.pop(name) if file.resolve() not in self._sourced()
            ]:
                raise ConfigError(
                    f"Both {others[0]} and {self.graph.models[name].file} supply {name}. Remove"
                    f" one, or list the file under sources in {PROJECT_FILE} and read it in the"
                    " model."
                )
        return direct

    def _enabled_domains(self) -> frozenset[Domain]:
        if not self._supplied():
            near = (did_you_mean(f.name.split(".")[0], INPUT_TABLES) for f in self._found.unused)
            raise InputError(
                f"{self.project.folder} has no file, subfolder or model named for an Input Layer"
                f" table, such as medical_claim.csv.{next(filter(None, near), '')}"
            )
        domains = self.project.domains(self._supplied())
        if not domains:
            raise ConfigError(
                "Every domain is turned off, so there is nothing to build. Set claims_enabled or"
                " clinical_enabled to true."
            )
        return domains

    def _load(self, name: str) -> InputTable:
        into = Destination(
            self.engine,
            INPUT_TABLES[name],
            self.load,
            self.project.fill_missing,
            self.project.timestamp.date(),
            self.earlier,
        )
        connected = self.connected.files.get(name, [])
        if name in self.from_dbt.suppliers:
            return self.from_dbt.load(into, connected)
        if name in self.graph.inputs:
            query, origin = self.models.prepared(name), str(self.graph.models[name].file)
            self.models.steps.start(origin, 0.03)
            try:
                return into.load_query(query, origin, connected)
            except QueryError as error:
                raise self.graph.failure(name, error) from None
        if name in self.in_target and name not in self.files:
            relation = self.engine.quoted(f"input_layer.{name}")
            return into.load_query(f"select * from {relation}", relation, connected)
        if files := [*self.files.get(name, ()), *connected]:
            return into.load_files(files)
        return into.load_nothing()

    def _columns_without_loading(self, name: str) -> dict[str, str]:
        if files := self.files.get(name) or self.connected.files.get(name):
            return read_files(files, None, self.engine.scratch).columns
        if name in self.from_dbt.suppliers:
            return self.from_dbt.columns(name)
        if name in self.in_target:
            return self.engine.columns(f"select * from input_layer.{name}")
        needed = self.graph.needed_for([name])
        # A function such as read_csv may miss its file, and that error would end the whole run.
        if any(self.graph.models[model].has_table_function for model in needed):
            return {}
        return self.engine.columns(UserQuery(self.models.prepared(name, stored=False)))
