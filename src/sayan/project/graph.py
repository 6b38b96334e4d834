"""Orders users' models by what they read, and runs them before and after Core."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import TYPE_CHECKING

from sayan.contract import CORE_TABLES, INPUT_TABLES
from sayan.errors import ModelError, QueryError, did_you_mean
from sayan.project.raw import RAW, raw_relation
from sayan.sql.model import MARTS, PUBLISHED_SCHEMAS, REFERENCE_SCHEMAS
from sayan.store.references import References, reference_table
from sayan.terminology.reference import REFERENCE_TABLES
from sayan.transform.marts import MART_OF_TABLE

if TYPE_CHECKING:
    from sayan.project.models import Reference, UserModel

_SYSTEM_SCHEMAS = ("information_schema", "pg_catalog")
_LISTED_COLUMNS = re.compile(r"\s*(?:Candidate \w+:|Did you mean one of the following\?)")
_QUOTED_NAME = re.compile(r'["`]([^"`,\n]+)["`]')


class ModelGraph:
    def __init__(
        self,
        folder: Path | None,
        sources: Collection[str],
        references: References,
        marts: Collection[str],
    ) -> None:
        self._marts = marts
        self.references = references
        self.engine = engine = references.engine
        self.sources = sources
        self.models = read_models(folder) if folder else {}
        self._schemas = {
            spelling: schema
            for schema in PUBLISHED_SCHEMAS
            for spelling in (schema, engine.schema(schema))
        }
        self._reads = {
            name: {read for ref in model.references if (read := self._model_at(model, ref))}
            for name, model in self.models.items()
        }
        self.order = self._sorted()
        self.downstream: list[str] = []
        for name in self.order:
            self._place(self.models[name])

    @property
    def inputs(self) -> list[str]:
        return [name for name in self.order if name in INPUT_TABLES]

    def needed_for(self, names: Iterable[str], given: Collection[str] = ()) -> list[str]:
        """The models named and those that they read, in build order, bar those `given`."""
        needed = set(names)
        for name in reversed(self.order):
            if name in needed:
                needed |= self._reads[name].difference(given)
        return [name for name in self.order if name in needed]

    def sources_of(self, name: str) -> set[str]:
        references = self.models[name].references
        return {ref.name for ref in references if ref.schema == RAW and ref.name in self.sources}

    def sets_of(self, name: str) -> set[str]:
        """The code sets that a model reads from Sayan, the calendar among them."""
        return set(filter(None, map(self._set_at, self.models[name].references)))

    def sources_behind(self, name: str) -> list[str]:
        """The raw sources that a model reads, itself or through other models."""
        needed = self.needed_for([name])
        return sorted({source for each in needed for source in self.sources_of(each)})

    def sources_at(self, name: str, reference: "Reference") -> set[str]:
        """The raw sources behind one of the tables that a model names."""
        if read := self._model_at(self.models[name], reference):
            return set(self.sources_behind(read))
        return {reference.name}.intersection(self.sources) if reference.schema == RAW else set()

    def sayans_relations(self, name: str) -> Iterator[str]:
        """Those that a model reads, itself or through other models."""
        for needed in self.needed_for([name]):
            if needed in INPUT_TABLES:
                yield f"input_layer.{needed}"
            for reference in self.models[needed].references:
                schema = self._schemas.get(reference.schema)
                if schema and schema not in (MARTS, *REFERENCE_SCHEMAS):
                    yield f"{schema}.{reference.name}"

    def mart_reads(self) -> Iterator[tuple["UserModel", str]]:
        """Each model that names a table of a built-in mart, with that table."""
        for model in map(self.models.__getitem__, self.downstream):
            for table in map(self._built_by_sayan, model.references):
                if table and table in MART_OF_TABLE:
                    yield model, table

    def reads_target(self, name: str) -> bool:
        """Whether a model reads a table that is not a model, a source or one of Sayan's sets."""
        model = self.models[name]
        return any(
            not self._model_at(model, ref)
            and not self._set_at(ref)
            and not (ref.schema == RAW and ref.name in self.sources)
            for ref in model.references
        )

    def relation(self, name: str, built: Collection[str]) -> str:
        """Where a model's rows are, given the relations that Sayan has `built` so far."""
        if name in self.downstream:
            return f"{MARTS}.{name}"
        loaded = f"input_layer.input_layer__{name}"
        return loaded if loaded in built else f"work.model__{name}"

    def query(self, name: str, built: Collection[str]) -> str:
        """The model's SQL under the real names of its tables, which must exist by now."""
        model = self.models[name]
        return model.rewritten(lambda reference: self._real_name(model, reference, built))

    def query_without(self, name: str, emptied: Collection[str]) -> str:
        """An input model's SQL as if these raw sources had no rows."""
        model = self.models[name]

        def relation(reference: "Reference") -> str | None:
            real = self._real_name(model, reference, built=())
            if self.sources_at(name, reference).isdisjoint(emptied):
                return real
            if read := self._model_at(model, reference):
                return f"({self.query_without(read, emptied)}\n)"
            return f"(select * from {real} where false)"

        return model.rewritten(relation)

    def failure(self, name: str, error: QueryError) -> ModelError:
        message = re.sub(r"work__(raw|raw_files|model)__", "", str(error))
        return ModelError(f"{self.models[name].file}: {_without_other_columns(message)}")

    def _model_at(self, reader: "UserModel", reference: "Reference") -> str | None:
        if reference.name not in self.models:
            return None
        if reference.schema:
            ours = self._schemas.get(reference.schema) == MARTS
            return reference.name if ours else None
        # A model may share its name with the table in the target that it maps.
        maps_namesake = reference.name == reader.name and self._in_target(reference)
        return None if maps_namesake else reference.name

    def _set_at(self, reference: "Reference") -> str | None:
        """The set that a name stands for, unless the target has someone else's table so named."""
        relation = reference_table(self.engine, reference.schema, reference.name)
        if not relation or self._in_target(reference) or self._prefixed_in_target(reference):
            return None
        return REFERENCE_TABLES[relation]

    def _in_target(self, reference: "Reference") -> bool:
        schema = reference.schema or self.engine.default_schema
        found = self.engine.relations().get((schema, reference.name))
        return found is not None and not found.ours

    def _built_by_sayan(self, reference: "Reference") -> str | None:
        """The model name of a relation in one of Sayan's schemas, unless it is someone else's."""
        schema = self._schemas.get(reference.schema)
        if schema in REFERENCE_SCHEMAS:
            return None
        # Under a schema prefix, another tool's Core may stand beside Sayan's.
        if schema == "core" and reference.name in CORE_TABLES:
            return f"core.{reference.name}"
        mart = MART_OF_TABLE.get(f"{schema}.{reference.name}")
        if mart and mart.name in self._marts:
            return f"{schema}.{reference.name}"
        if schema and not self._in_target(reference) and not self._prefixed_in_target(reference):
            return f"{schema}.{reference.name}"
        return None

    def _prefixed_in_target(self, reference: "Reference") -> bool:
        found = self.engine.find(f"{self._schemas[reference.schema]}.{reference.name}")
        return found is not None and not found.ours

    def _sorted(self) -> list[str]:
        try:
            reads = {name: sorted(read) for name, read in self._reads.items()}
            return list(TopologicalSorter(reads).static_order())
        except CycleError as error:
            files = " reads ".join(str(self.models[name].file) for name in reversed(error.args[1]))
            raise ModelError(f"Models read each other in a cycle: {files}. Break it.") from None

    def _place(self, model: "UserModel") -> None:
        results = [
            str(ref)
            for ref in model.references
            if (read := self._model_at(model, ref)) in self.downstream
            or (not read and self._built_by_sayan(ref))
        ]
        if results and model.name in INPUT_TABLES:
            raise ModelError(
                f"{model.file} supplies the Input Layer table {model.name}, but reads {results[0]},"
                " which is built from the Input Layer: that is a cycle. Rename the model, or read"
                " a source instead."
            )
        if results:
            self.downstream.append(model.name)

    def _real_name(
        self, model: "UserModel", reference: "Reference", built: Collection[str]
    ) -> str | None:
        if read := self._model_at(model, reference):
            return self.engine.quoted(self.relation(read, built))
        if reference.schema == RAW and reference.name in self.sources:
            return self.engine.quoted(raw_relation(reference.name, with_file=model.wants_file))
        if code_set := self._set_at(reference):
            return self.engine.quoted(self.references.readable(code_set, str(model.file)))
        schema = self._schemas.get(reference.schema)
        name = f"{schema}.{reference.name}"
        if name in built and schema not in REFERENCE_SCHEMAS and model.name in self.downstream:
            return self.engine.quoted(name)
        if not self._built_by_sayan(reference):
            if self._in_target(reference) or reference.schema in _SYSTEM_SCHEMAS:
                return None
            if schema and self._prefixed_in_target(reference):
                return self.engine.quoted(name)
        elif schema == "core" and reference.name in CORE_TABLES:
            domains = " or ".join(CORE_TABLES[reference.name].domains)
            raise ModelError(
                f"{model.file} reads {reference}, which is built only from {domains} data. Supply"
                " and enable that domain, or remove the model."
            )
        known = [*self.models, *(f"{RAW}.{source}" for source in self.sources), *built]
        known += REFERENCE_TABLES
        known += [".".join(key) for key, found in self.engine.relations().items() if not found.ours]
        raise ModelError(
            f"{model.file} reads {reference}, which is not a model, a source in sayan.yml, a table"
            f" of this build or a table in the target.{did_you_mean(str(reference), known)}"
        )


def _without_other_columns(message: str) -> str:
    """An engine lists the columns that a table has. If its file has no header, they are values."""
    problem, *listed = _LISTED_COLUMNS.split(message, maxsplit=1)
    if not listed:
        return message
    candidates = _QUOTED_NAME.findall(listed[0])
    near = (did_you_mean(name, candidates) for name in reversed(_QUOTED_NAME.findall(problem)))
    advice = " Check the name, and that each source's file has a header row."
    return f"{problem.rstrip('.! ')}.{next(filter(None, near), advice)}"


def read_models(folder: Path) -> Mapping[str, "UserModel"]:
    files = sorted(
        file
        for file in folder.rglob("*")
        if file.suffix.lower() == ".sql"
        and not file.is_dir()
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    )
    if not files:
        return {}
    from sayan.project.models import read_model

    models: dict[str, UserModel] = {}
    for model in map(read_model, files):
        if (other := models.setdefault(model.name, model)) is not model:
            raise ModelError(f"{other.file} and {model.file} have the same name. Rename one.")
    return models
