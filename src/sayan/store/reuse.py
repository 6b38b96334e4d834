"""Leaves a source's results as they are when nothing that they depend on has changed.

Sources never share rows, so the same models can run on the changed sources alone, and their
rows take the old ones' places. A source's results depend on its input, on the SQL (which holds
the settings, the run date and Sayan's rules) and on the code sets.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from sayan.engines import Engine
from sayan.sql.expressions import among
from sayan.sql.model import Model, is_temporary, rename_relations, view
from sayan.sql.records import RecordTable
from sayan.steps import Steps
from sayan.store.history import Volume, digest
from sayan.terminology import Origin, Terminology
from sayan.version import __version__

# With more of the rows changed, replacing them costs more than writing the tables anew.
_LEAST_SHARE_KEPT = 0.5


@dataclass(frozen=True)
class Recipe:
    data_source: str | None
    digest: str
    seal: str
    """The tables' sizes and totals as they were left, which shows most changes made by hand."""


def _changed(name: str) -> str:
    return f"work.changed__{name.partition('.')[2]}"


class Stage:
    """Models that read `inputs`, with the record of what their tables were last built from."""

    def __init__(
        self,
        steps: Steps,
        record: str,
        models: Iterable[Model],
        inputs: Collection[str],
        *,
        volumes: Sequence[Volume],
        terminology: Terminology,
        also: object,
        may_reuse: bool,
    ) -> None:
        self.steps, self.engine, self.inputs = steps, steps.engine, inputs
        self.models = {model.name: model for model in models}
        self._record = RecordTable(record, "a source, and what its rows were built from", Recipe)
        self._published = [name for name in self.models if not is_temporary(name)]
        sets = [(name, f.origin, f.version, f.closed, f.horizon) for name, f in terminology.items()]
        common = digest(__version__, [m.query for m in self.models.values()], sets, also)
        contents: dict[str | None, list[tuple[str, str, str]]] = {}
        for v in volumes:
            contents.setdefault(v.data_source, []).append(
                (v.input_table_name, v.schema_hash, v.exact_hash)
            )
        self._digests = {source: digest(common, sorted(own)) for source, own in contents.items()}
        # A set that lies in the target has no version by which to tell that it changed.
        has_versions = all(found.origin is not Origin.TARGET for found in terminology.values())
        self.kept = self._reusable(volumes) if may_reuse and has_versions else []
        """The sources whose rows stay."""

    def _reusable(self, volumes: Sequence[Volume]) -> list[str | None]:
        same = [
            r
            for r in self.engine.read(self._record)
            if self._digests.get(r.data_source) == r.digest
        ]
        kept = [recipe.data_source for recipe in same]
        rows = sum(volume.row_count for volume in volumes if volume.data_source in kept)
        if not kept or rows < _LEAST_SHARE_KEPT * sum(volume.row_count for volume in volumes):
            return []
        is_whole = all((found := self.engine.find(name)) and found.ours for name in self._published)
        return kept if is_whole and same[0].seal == _seal(self.engine, self._published) else []

    def build(self, share: float, keep: Collection[str] = ()) -> None:
        """`keep` names the relations that later queries read, through `on_built_rows`."""
        if self.kept:
            self._build_changed(share, keep)
        else:
            self.steps.build(self.models.values(), share, keep)
        self.steps.start(self._record.name, 0.01)
        seal = _seal(self.engine, self._published)
        self.engine.create(
            self._record.model(Recipe(*each, seal) for each in self._digests.items())
        )

    def on_built_rows(self, query: str) -> str:
        """A query on this stage's relations, narrowed to the sources that it built."""
        narrowed = {*self.inputs, *self._published} if self.kept else ()
        return rename_relations(query, lambda name: _changed(name) if name in narrowed else name)

    def for_built_sources(self, model: Model) -> Model:
        """A table's model whose rows take the place of all but the kept sources'."""
        replaces = f"not {among('data_source', self.kept)}" if self.kept else None
        return replace(model, replaces=replaces)

    def _build_changed(self, share: float, keep: Collection[str]) -> None:
        is_changed = among("data_source", self._digests.keys() - self.kept)

        def narrowed(name: str) -> Model:
            return view(_changed(name), "a changed row", f"select * from {name} where {is_changed}")

        models = list(map(narrowed, self.inputs))
        for name, whole in self.models.items():
            model = replace(whole, query=self.on_built_rows(whole.query))
            if is_temporary(name):
                models.append(model)
            elif not _is_table(self.engine, name):
                models += [whole, replace(model, name=_changed(name))]
            elif "data_source" in self.engine.columns(f"select * from {name}"):
                models += [self.for_built_sources(model), narrowed(name)]
            else:
                # A table of the codes in use is for every source, so it only gains rows.
                new = f"select * from {_changed(name)} except select * from {name}"
                models.append(replace(model, name=_changed(name)))
                models.append(replace(whole, query=new, replaces="false"))
        self.steps.build(models, share, list(map(self.on_built_rows, keep)))


def _is_table(engine: Engine, name: str) -> bool:
    found = engine.find(name)
    return found is not None and found.stored


def _seal(engine: Engine, names: Iterable[str]) -> str:
    totals: dict[str, object] = {}
    for name in names:
        if name.startswith("core.") and _is_table(engine, name):
            columns: Mapping[str, str] = engine.columns(f"select * from {name}")
            paid = ", sum(paid_amount)" if "paid_amount" in columns else ""
            totals[name] = (
                sorted(columns.items()),
                engine.rows(f"select count(*){paid} from {name}"),
            )
    return digest(totals)
