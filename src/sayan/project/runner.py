"""Runs users' models, reading each source only when a model needs it."""

from collections.abc import Collection, Iterator
from contextlib import nullcontext
from functools import cached_property
from glob import glob
from os.path import expanduser
from pathlib import Path

from sayan.contract import INPUT_TABLES
from sayan.errors import QueryError, did_you_mean
from sayan.inputs.files import FILE_COLUMN
from sayan.inputs.files.watch import Watch
from sayan.project.graph import RAW, SOURCE_FILE_COLUMN, ModelGraph, raw_relation
from sayan.project.project import Project
from sayan.project.sources import find_sources, read_source
from sayan.sql.model import Model, UserQuery
from sayan.sql.quoting import identifier
from sayan.steps import Steps


class ModelRunner:
    def __init__(self, project: Project, steps: Steps) -> None:
        self.project = project
        self.steps = steps
        self.engine = steps.engine
        models = None if project.dbt else project.folder / "models"
        self.graph = ModelGraph(models, project.source_names, self.engine)
        self.seen: dict[str, dict[str, str]] = {}
        """The columns of each source and staging model that was read."""
        self.watch = Watch()
        """The files that models have read."""
        self._built: set[str] = set()

    @cached_property
    def source_files(self) -> dict[str, list[Path]]:
        return find_sources(self.project)

    def build_downstream(self) -> None:
        graph = self.graph
        loaded = [n for n in graph.inputs if f"input_layer.input_layer__{n}" in self.engine.made]
        self.build(graph.needed_for(graph.downstream, given=loaded))

    def prepared(self, name: str, *, stored: bool = True) -> str:
        """A model's query, once all that it reads is built."""
        self.build(self.graph.needed_for([name])[:-1], stored=stored)
        return self._query(name)

    def unused(self) -> Iterator[str]:
        used = self.graph.needed_for([*self.graph.inputs, *self.graph.downstream])
        for name, model in self.graph.models.items():
            if name not in used:
                yield (
                    f"{model.file} was not run: it supplies no Input Layer table and reads no Core"
                    f" table.{did_you_mean(name, INPUT_TABLES)}"
                )
        read = {source for name in used for source in self.graph.sources_of(name)}
        for source in sorted(self.source_files.keys() - read):
            yield f"The source {source} was not used: no model reads {RAW}.{source}."

    def _query(self, name: str) -> str:
        for pattern in self.graph.models[name].paths:
            # Not the project's folder: the engine starts from the working directory.
            matches = glob(expanduser(pattern), recursive=True)  # noqa: PTH111, PTH207
            self.watch.add(filter(Path.is_file, map(Path, matches)))
        for source in self.graph.sources_of(name):
            if f"{RAW}.{source}" not in self.seen:
                self._lend(source)
        return self.graph.query(name)

    def _lend(self, source: str) -> None:
        self.steps.start(f"reading {RAW}.{source}", 0.02)
        self.watch.add(self.source_files[source])
        relation = read_source(self.project, source, self.source_files[source], self.engine.scratch)
        readers = (m for m in self.graph.models.values() if source in self.graph.sources_of(m.name))
        for with_file in {model.wants_file for model in readers}:
            columns = list(map(identifier, relation.columns))
            if with_file and SOURCE_FILE_COLUMN not in map(str.lower, relation.columns):
                columns.append(f"{FILE_COLUMN} as {SOURCE_FILE_COLUMN}")
            query = f"select {', '.join(columns)} from ({relation.query})"
            self.engine.lend(raw_relation(source, with_file=with_file), query)
        self.seen[f"{RAW}.{source}"] = relation.columns

    def build(self, names: Collection[str], *, stored: bool = True) -> None:
        for name in names:
            if name in self._built:
                continue
            file = self.graph.models[name].file
            self.steps.start(str(file), 0.02)
            reads_files = self.graph.sources_of(name) or self.graph.models[name].paths
            try:
                with self.watch.reading() if reads_files else nullcontext():
                    query = self._query(name)
                    columns = self.engine.columns(UserQuery(query))
                    self.engine.create(
                        Model(
                            self.graph.relation(name),
                            "as the project's model defines",
                            query,
                            stored=stored,
                            is_users=True,
                        )
                    )
            except QueryError as error:
                raise self.graph.failure(name, error) from None
            self._built.add(name)
            if name not in (*self.graph.downstream, *INPUT_TABLES):
                self.seen[str(file)] = columns
