"""Builds a set of models for just the sources and tables that can have changed.

Sources never share rows, so the models can run on some sources alone, whose rows then take the
old ones' places. A source's rows depend on its *basis* (its input, the queries and the code sets)
and on its date. With a new basis, all its tables are built again. With only a new date, those
are whose parameters, or whose upstream models', say that the date can matter.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from sayan.engines import Engine
from sayan.sql.expressions import among
from sayan.sql.model import Model, Scope, in_build_order, is_temporary, rename_relations, view
from sayan.sql.records import RecordTable
from sayan.steps import Steps
from sayan.store.history import digest
from sayan.store.passing_dates import changed_parameters
from sayan.terminology import Origin, Terminology
from sayan.version import code_digest

SourceName = str | None


@dataclass(frozen=True)
class Provenance:
    """What a source's rows in a set of tables were built from."""

    data_source: SourceName
    basis: str
    as_of_date: date
    seal: str
    """Core's sizes and totals as they were left, which shows most changes made by hand."""


@dataclass(frozen=True)
class Subject:
    """A source that the tables are to hold."""

    content: str
    """A digest of its input."""
    timestamp: datetime
    """The time as of which it is built."""


@dataclass(frozen=True)
class Plan:
    models: Sequence[Model]
    input_views: Callable[[Collection[SourceName]], Iterable[Model]]
    """The views through which the models read input, showing only the given sources."""
    dated_rows: Callable[[str], str | None]
    """For an input table, the view among those in which its dates can be looked up."""
    subjects: Mapping[SourceName, Subject]
    terminology: Terminology
    record: str
    """The table that keeps each source's `Provenance`."""


@dataclass(frozen=True)
class Refreshed:
    relations: frozenset[str]
    reused: list[SourceName]
    """The sources whose rows were kept, but for any that the date bears on."""


@dataclass(frozen=True)
class _Round:
    """Sources that need the same tables built, as of the same time."""

    timestamp: datetime
    tables: frozenset[str]
    sources: tuple[SourceName, ...]


def refresh(steps: Steps, plan: Plan, share: float, *, may_reuse: bool) -> Refreshed:
    """Leave the plan's published relations as a build from nothing would."""
    engine = steps.engine
    models = list({model.name: model for model in plan.models}.values())
    inputs = list(plan.input_views(plan.subjects))
    published = [model for model in models if not is_temporary(model.name)]
    tables = frozenset(model.name for model in published if _is_by_source(engine, model))
    record = RecordTable(plan.record, "a source, and what its rows were built from", Provenance)

    bases = _bases(plan, models)
    before = engine.read(record) if may_reuse and _is_versioned(plan.terminology) else []
    kept = {p.data_source: p for p in before if bases.get(p.data_source) == p.basis}
    if kept and not _is_intact(engine, published, before[0].seal):
        kept = {}

    steps.build(inputs, 0.01, keep=[model.name for model in inputs])
    stale = dict.fromkeys(plan.subjects, tables) | _stale_by_date(engine, plan, models, kept)
    rounds = _rounds(plan, {source: found & tables for source, found in stale.items()})
    if len(rounds) < 2 and not kept:
        timestamp = rounds[0].timestamp if rounds else steps.timestamp
        steps.build(models, share, timestamp=timestamp)
    else:
        gone = {p.data_source for p in before} - plan.subjects.keys()
        _build_in_rounds(steps, plan, models, tables, rounds, gone, share, from_nothing=not kept)

    steps.start(record.name, 0.01)
    seal = _seal(engine, published)
    engine.create(
        record.model(
            Provenance(source, bases[source], subject.timestamp.date(), seal)
            for source, subject in plan.subjects.items()
        )
    )
    made = (model.name for model in (*inputs, *published) if not is_temporary(model.name))
    return Refreshed(frozenset((*made, record.name)), sorted(kept, key=str))


def _is_by_source(engine: Engine, model: Model) -> bool:
    return engine.stores(model) and model.scope is Scope.SOURCE


def _is_versioned(terminology: Terminology) -> bool:
    """A code set that lies in the target has no version by which to tell that it changed."""
    return all(found.origin is not Origin.TARGET for found in terminology.values())


def _bases(plan: Plan, models: Sequence[Model]) -> dict[SourceName, str]:
    sets = plan.terminology.values()
    common = digest(
        code_digest(),
        [model.query for model in models],
        [(s.code_set.name, s.origin, s.version, s.closed, s.horizon) for s in sets],
    )
    return {
        # All that `UNDATED` can tell is which horizons have passed.
        source: digest(
            common,
            subject.content,
            [s.horizon < subject.timestamp.date() for s in sets if s.horizon],
        )
        for source, subject in plan.subjects.items()
    }


def _stale_by_date(
    engine: Engine, plan: Plan, models: Sequence[Model], kept: Mapping[SourceName, Provenance]
) -> dict[SourceName, frozenset[str]]:
    """For each kept source, the models whose rows its new date can change."""
    if not kept:
        return {}
    parameters: dict[str, frozenset[str]] = {}
    for model in in_build_order(models, [model.name for model in models]):
        inherited = (parameters.get(name, frozenset()) for name in model.reads)
        parameters[model.name] = model.parameters.union(*inherited)
    moves = {s: (kept[s].as_of_date, plan.subjects[s].timestamp.date()) for s in kept}
    changed = changed_parameters(
        engine, frozenset().union(*parameters.values()), moves, plan.dated_rows
    )
    return {
        source: frozenset(name for name, read in parameters.items() if read & changed[source])
        for source in kept
    }


def _rounds(plan: Plan, stale: Mapping[SourceName, frozenset[str]]) -> list[_Round]:
    """The largest first, so that a round that builds every table leads."""
    alike: dict[tuple[datetime, frozenset[str]], list[SourceName]] = {}
    for source, tables in stale.items():
        if tables:
            alike.setdefault((plan.subjects[source].timestamp, tables), []).append(source)
    rounds = [_Round(*key, tuple(sources)) for key, sources in alike.items()]
    return sorted(rounds, key=lambda each: -len(each.tables))


def _build_in_rounds(
    steps: Steps,
    plan: Plan,
    models: Sequence[Model],
    tables: frozenset[str],
    rounds: Sequence[_Round],
    gone: Collection[SourceName],
    share: float,
    *,
    from_nothing: bool,
) -> None:
    if gone and not from_nothing:
        for name in sorted(tables):
            steps.engine.delete(name, among("data_source", gone))
    for number, each in enumerate(rounds):
        starts_anew = (from_nothing and number == 0) or len(each.sources) == len(plan.subjects)
        narrowed = _narrowed(plan, models, tables, each, starts_anew=starts_anew)
        steps.build(narrowed, share / len(rounds), timestamp=each.timestamp)
    # Views name the stored input, which may have moved. Look-ups lose the codes of gone sources.
    steps.build(
        (
            model
            for model in models
            if model.name not in tables and (gone or not _is_look_up(steps.engine, model))
        ),
        0.1,
    )


def _is_look_up(engine: Engine, model: Model) -> bool:
    return model.scope is Scope.SHARED and engine.stores(model)


def _narrowed(
    plan: Plan, models: Sequence[Model], tables: frozenset[str], one: _Round, *, starts_anew: bool
) -> Iterator[Model]:
    """The models of one round, each reading only the rows of the round's sources."""
    inputs = list(plan.input_views(one.sources))
    of_sources = {m.name for m in models if m.scope is Scope.SOURCE and not is_temporary(m.name)}
    has_twin = of_sources | {model.name for model in inputs}
    in_round = among("data_source", one.sources)

    def twin(name: str) -> str:
        return f"work.part__{name.replace('.', '__')}" if name in has_twin else name

    for model in inputs:
        yield replace(model, name=twin(model.name))
    for model in models:
        query = rename_relations(model.query, twin)
        if model.scope is Scope.SHARED:
            if one.tables == tables:
                yield model
        elif model.name in tables:
            if model.name in one.tables:
                yield replace(model, query=query, replaces=None if starts_anew else in_round)
            rows = f"select * from {model.name} where {in_round}"
            yield view(twin(model.name), model.grain, rows)
        elif is_temporary(model.name):
            yield replace(model, query=query)
        else:
            yield view(twin(model.name), model.grain, query)


def _is_intact(engine: Engine, published: Sequence[Model], seal: str) -> bool:
    is_whole = all((found := engine.find(model.name)) and found.ours for model in published)
    return is_whole and seal == _seal(engine, published)


def _seal(engine: Engine, published: Iterable[Model]) -> str:
    totals = {}
    for model in published:
        if model.name.startswith("core.") and engine.stores(model):
            columns = engine.columns(f"select * from {model.name}")
            paid = ", sum(paid_amount)" if "paid_amount" in columns else ""
            counted = engine.rows(f"select count(*){paid} from {model.name}")
            totals[model.name] = sorted(columns.items()), counted
    return digest(totals)
