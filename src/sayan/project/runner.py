"""Runs users' models, reading each source only when a model needs it."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import nullcontext
from functools import cached_property
from glob import glob
from pathlib import Path

from sayan.contract import INPUT_TABLES
from sayan.copies import local_only
from sayan.errors import ConfigError, QueryError, did_you_mean
from sayan.inputs.copies import Copies
from sayan.inputs.files import FILE_COLUMN, FileRelation
from sayan.inputs.files.watch import Watch
from sayan.paths import user_path
from sayan.project.graph import ModelGraph
from sayan.project.project import PROJECT_FILE, Project
from sayan.project.raw import RAW, SOURCE_FILE_COLUMN, raw_relation
from sayan.project.raw_totals import count_files
from sayan.project.remote_sources import is_remote
from sayan.project.sources import find_sources, read_source, write_empty_source
from sayan.sql.model import Model, UserQuery
from sayan.sql.quoting import identifier
from sayan.steps import Steps
from sayan.store.history import digest
from sayan.store.mappings import RawFile
from sayan.store.references import References
from sayan.terminology import Terminology
from sayan.terminology.reference import ReferenceSets


class ModelRunner:
    """Each source is read, and each staging model built, at most once in a run."""

    def __init__(self, project: Project, steps: Steps, terminology: Terminology) -> None:
        self.project = project
        self.steps = steps
        self.engine = steps.engine
        models = None if project.host else project.folder / "models"
        self.references = References(
            self.engine, ReferenceSets(terminology, project.terminology_folder)
        )
        self.graph = ModelGraph(models, project.source_names, self.references, project.marts)
        self.copies = Copies(self.engine.scratch)
        self._left_out: Collection[Path] = ()
        self._stand_ins: dict[str, Path] = {}
        self._forget()

    def _forget(self) -> None:
        self.watch = Watch()
        """The files that models have read."""
        self._source_digests: dict[str, str | None] = {}
        self._sources: dict[str, FileRelation] = {}
        self._totals: dict[str, list[RawFile]] = {}
        self._columns: dict[str, dict[str, str]] = {}

    @cached_property
    def source_files(self) -> dict[str, list[Path]]:
        return find_sources(self.project, self.copies)

    @cached_property
    def direct_sources(self) -> list[str]:
        """The remote sources that supply the input table of their name, with no model between."""
        read = {source for name in self.graph.models for source in self.graph.sources_of(name)}
        named = (INPUT_TABLES.keys() & self.source_files.keys()) - read - self.graph.models.keys()
        direct = [name for name in sorted(named) if is_remote(self.project.source(name))]
        for name in direct:
            given = self.project.source(name).model_fields_set
            if keys := sorted(given & {"types", "encoding", "paid"}):
                raise ConfigError(
                    f"{self.project.folder / PROJECT_FILE}, source {name}: {keys[0]} is for a"
                    f" source that a model reads, but this one is the table {name} as it stands."
                    f" Remove it, or add models/{name}.sql."
                )
        return [] if self.project.host else direct

    def leave_out(self, files: Collection[Path], columns: Mapping[str, dict[str, str]]) -> None:
        """Start again without these files. A source that has no others is empty.

        `columns` has those of `raw.<source>` when it was last read, where they are known.
        """
        self._forget()
        self._left_out = files
        for source in self.source_files:
            if not self._files_of(source) and (known := columns.get(f"{RAW}.{source}")):
                self._stand_ins[source] = write_empty_source(source, known, self.engine.scratch)

    def can_run(self, name: str) -> bool:
        return all(map(self._files_of, self.graph.sources_behind(name)))

    def _files_of(self, source: str) -> list[Path]:
        if source in self._stand_ins:
            return [self._stand_ins[source]]
        return [file for file in self.source_files[source] if file not in self._left_out]

    def digest(self, name: str) -> str | None:
        """Of all that a model's rows depend on. None unless that is SQL, sources and code sets."""
        graph = self.graph
        needed = graph.needed_for([name])
        if any(graph.reads_target(n) or not graph.models[n].is_repeatable for n in needed):
            return None
        sources = {
            source: self._digest_of_source(source) for source in self.graph.sources_behind(name)
        }
        queries = {each: graph.models[each].sql for each in needed}
        read = sorted({code_set for each in needed for code_set in graph.sets_of(each)})
        versions = {code_set: self.references.sets.version(code_set) for code_set in read}
        is_known = all(sources.values()) and all(versions.values())
        return digest(queries, sources, versions) if is_known else None

    def prepared(self, name: str, *, stored: bool = True) -> str:
        """An input model's query, once all that it reads is built."""
        self._build(self.graph.needed_for([name])[:-1], built=(), stored=stored)
        return self._query(name, built=())

    def files_behind(self, name: str) -> list[Path]:
        sources = self.graph.sources_behind(name)
        return list(dict.fromkeys(file for each in sources for file in self._files_of(each)))

    def upstream_columns(self, name: str) -> dict[str, dict[str, str]]:
        """Of the sources and staging models behind a prepared model."""
        staging = [each for each in self.graph.needed_for([name]) if each not in INPUT_TABLES]
        return {
            **{
                f"{RAW}.{each}": self._sources[each].columns
                for each in self.graph.sources_behind(name)
            },
            **{str(self.graph.models[each].file): self._columns[each] for each in staging},
        }

    def reads_date(self, name: str) -> bool:
        """Whether the run date bore on a source behind a prepared model."""
        relations = (self._sources[each] for each in self.graph.sources_behind(name))
        return any(shape.reads_date for relation in relations for shape in relation.shapes)

    def totals_of(self, source: str) -> list[RawFile]:
        """What each file holds, of a source behind a prepared model."""
        if source not in self._totals:
            self._totals[source] = count_files(self.project, source, self._sources[source])
        return self._totals[source]

    def line_ends(self, name: str) -> tuple[tuple[str, bool], ...]:
        """Of the text files behind a prepared model, as in `FileShape`."""
        relations = (self._sources[each] for each in self.graph.sources_behind(name))
        shapes = (shape for relation in relations for shape in relation.shapes)
        return tuple(line_end for shape in shapes for line_end in shape.line_ends)

    def build_downstream(self, built: Collection[str]) -> frozenset[str]:
        """Build the models on top of the relations that Sayan has `built`, and give theirs."""
        graph = self.graph
        loaded = [name for name in graph.inputs if graph.relation(name, built) in built]
        self._build(graph.needed_for(graph.downstream, given=loaded), built)
        return frozenset(graph.relation(name, built) for name in graph.downstream)

    def unused(self) -> Iterator[str]:
        used = self.graph.needed_for([*self.graph.inputs, *self.graph.downstream])
        for name, model in self.graph.models.items():
            if name not in used:
                yield (
                    f"{model.file} was not run: it supplies no Input Layer table and reads no Core"
                    f" table.{did_you_mean(name, INPUT_TABLES)}"
                )
        read = {source for name in used for source in self.graph.sources_of(name)}
        for source in sorted(self.source_files.keys() - read - {*self.direct_sources}):
            yield f"The source {source} was not used: no model reads {RAW}.{source}."

    def _digest_of_source(self, source: str) -> str | None:
        if source not in self._source_digests:
            files = self._files_of(source)
            self.watch.add(local_only(files))
            contents = self.copies.digest(files)
            names = [self.project.relative(file) for file in files]
            self._source_digests[source] = contents and digest(
                self.project.source(source), names, contents
            )
        return self._source_digests[source]

    def _query(self, name: str, built: Collection[str]) -> str:
        for pattern in self.graph.models[name].paths:
            # Not the project's folder: the engine starts from the working directory.
            matches = glob(str(user_path(pattern)), recursive=True)  # noqa: PTH207
            self.watch.add(filter(Path.is_file, map(Path, matches)))
        for source in sorted(self.graph.sources_of(name) - self._sources.keys()):
            self._lend(source)
        return self.graph.query(name, built)

    def _lend(self, source: str) -> None:
        self.steps.start(f"reading {RAW}.{source}", 0.02)
        self.watch.add(local_only(self._files_of(source)))
        self.copies.fetch(self._files_of(source))
        relation = read_source(
            self.project, source, self._files_of(source), self.engine.scratch, numbered=True
        )
        readers = (m for m in self.graph.models.values() if source in self.graph.sources_of(m.name))
        for with_file in {model.wants_file for model in readers}:
            columns = list(map(identifier, relation.columns))
            if with_file and SOURCE_FILE_COLUMN not in map(str.lower, relation.columns):
                columns.append(f"{FILE_COLUMN} as {SOURCE_FILE_COLUMN}")
            query = f"select {', '.join(columns)} from ({relation.query})"
            self.engine.lend(raw_relation(source, with_file=with_file), query)
        self._sources[source] = relation

    def _build(
        self, names: Collection[str], built: Collection[str], *, stored: bool = True
    ) -> None:
        for name in names:
            if name in self._columns:
                continue
            model = self.graph.models[name]
            self.steps.start(str(model.file), 0.02)
            reads_files = self.graph.sources_of(name) or model.paths
            try:
                with self.watch.reading() if reads_files else nullcontext():
                    query = self._query(name, built)
                    columns = self.engine.columns(UserQuery(query))
                    self.engine.create(
                        Model(
                            name=self.graph.relation(name, built),
                            grain="as the project's model defines",
                            query=query,
                            stored=stored,
                            is_users=True,
                        )
                    )
            except QueryError as error:
                raise self.graph.failure(name, error) from None
            self._columns[name] = columns
