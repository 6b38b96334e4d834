"""`sayan explain sql`: the query behind a relation, for the input and settings of the last run."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, time

from sqlglot import transpile

from sayan.contract import INPUT_TABLES, Domain
from sayan.engines import Engine
from sayan.errors import ConfigError, did_you_mean
from sayan.inputs.table import input_layer_views
from sayan.project import Project
from sayan.project.graph import read_models
from sayan.project.recall import last_run
from sayan.run import testing
from sayan.run.build import core_context, core_models
from sayan.run.session import terminology_of
from sayan.sql.model import MARTS, Model, is_temporary, rename_relations
from sayan.sql.run_date import bind
from sayan.store.portions import Batches
from sayan.store.promoted import promoted_views
from sayan.store.state import latest_inputs, read_store
from sayan.transform.marts import MART_OF_TABLE
from sayan.transform.quality import flags, metrics, outcomes
from sayan.transform.through_dates import OF_INPUT
from sayan.trust import reconciliation


@dataclass(frozen=True)
class RelationSql:
    relation: str
    grain: str | None
    """What one row is. None for a user's model."""
    file: str | None
    """Where a user's model is written."""
    reads: list[str]
    sql: str
    """In DuckDB's dialect."""


def explain_sql(project: Project, engine: Engine, name: str) -> RelationSql:
    """`name` may lack the schema prefix or, if that leaves no doubt, the whole schema."""
    run = last_run(engine)
    timestamp = project.timestamp
    if project.variables.tuva_last_run is None:
        timestamp = datetime.combine(run.as_of_date, time())
    domains = frozenset(map(Domain, json.loads(run.settings)["domains"]))
    known: dict[str, Model | RelationSql] = {
        **{model.name: model for model in _sayans_models(project, engine, domains)},
        **dict(_users_models(project, engine)),
    }
    if name not in known and (mart := MART_OF_TABLE.get(name)) and mart.name not in project.marts:
        raise ConfigError(f"The last run has no relation {name}. {mart.is_off}")
    found = known[_meant(engine, name, list(known))]
    if isinstance(found, RelationSql):
        return found
    query = rename_relations(bind(found.query, timestamp), lambda read: _real(engine, read))
    return RelationSql(
        relation=_real(engine, found.name),
        grain=found.grain,
        file=None,
        reads=[_real(engine, read) for read in found.reads],
        sql=transpile(query, read="duckdb", pretty=True, normalize_functions="lower")[0],
    )


def _real(engine: Engine, name: str) -> str:
    return name if is_temporary(name) or "." not in name else ".".join(engine.real_name(name))


def _sayans_models(project: Project, engine: Engine, domains: frozenset[Domain]) -> Iterator[Model]:
    store = read_store(engine)
    batches = Batches(engine, store.portions)
    context = core_context(project, terminology_of(project, engine), store, batches, domains)
    yield from promoted_views(batches, store.promoted_portions(), context.extensions)
    yield from core_models(context)
    from_files = engine.read(reconciliation.FILE_ENTRIES)
    yield reconciliation.reconciliation(
        reconciliation.arrivals(from_files, store, context.extensions)
    )

    tables = latest_inputs(engine, store)
    for table in tables:
        yield from input_layer_views(engine, table)
        yield from testing.tested_views(table)
    if project.variables.data_quality_enabled:
        flag_tables = list(testing.flag_tables_of(project, tables))
        passes = flags.passes(flag_tables)
        yield from testing.logical_models(replace(context, extensions={}), tables, passes)
        yield from outcomes.result_views(flag_tables)
        if project.variables.enable_data_quality_failure_keys:
            yield outcomes.failure_keys(passes)
        if project.variables.extended_checks_enabled and Domain.CLAIMS in domains:
            yield from metrics.summaries(OF_INPUT.name)


def _users_models(project: Project, engine: Engine) -> Iterator[tuple[str, RelationSql]]:
    """Each as it is written. Only a mart has a schema."""
    for name, model in ({} if project.host else read_models(project.folder / "models")).items():
        is_mart = name not in INPUT_TABLES and engine.find(f"{MARTS}.{name}")
        relation = f"{MARTS}.{name}" if is_mart else name
        explained = RelationSql(
            relation=_real(engine, relation),
            grain=None,
            file=str(project.relative(model.file)),
            reads=list(dict.fromkeys(map(str, model.references))),
            sql=model.sql.strip(),
        )
        yield relation, explained


def _meant(engine: Engine, given: str, known: list[str]) -> str:
    name = given.strip().lower()
    spellings = {spelt: each for each in known for spelt in (_real(engine, each), each)}
    for spelling in (name, f"core.{name}", f"{MARTS}.{name}"):
        if exact := spellings.get(spelling):
            return exact
    namesakes = sorted(each for each in known if each.partition(".")[2] == name)
    if len(namesakes) == 1:
        return namesakes[0]
    if namesakes:
        raise ConfigError(f"{given} could be {' or '.join(namesakes)}. Give its schema.")
    schema, _, table = name.partition(".")
    if found := engine.find(name) or engine.relations().get((schema, table)):
        reason = "Sayan fills it from files or figures" if found.ours else "it is not Sayan's"
        raise ConfigError(f"{given} has no query to show: {reason}. `sayan query` reads it.")
    bare = {each.rpartition(".")[2] for each in known}
    raise ConfigError(
        f"The last run has no relation {given}."
        + (did_you_mean(name, known if table else bare) or " Name one such as core.encounter.")
    )
