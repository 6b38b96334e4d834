"""Runs data quality on the new input."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sayan.contract import Domain
from sayan.engines import Engine
from sayan.inputs.store import InputTable
from sayan.sql.expressions import among, listed
from sayan.sql.model import ROW, Model, view
from sayan.sql.quoting import column_types
from sayan.steps import Steps
from sayan.store.history import Volume
from sayan.store.reuse import Stage
from sayan.transform.claims.encounters import known_types
from sayan.transform.context import Context
from sayan.transform.quality import flags, metrics, outcomes, structural
from sayan.transform.quality.checked import checked, checked_columns
from sayan.transform.quality.declare import FlagTable
from sayan.transform.quality.metrics import Metric
from sayan.transform.quality.outcomes import Outcome


@dataclass(frozen=True)
class Findings:
    matrix: list[structural.Structure]
    flag_tables: Sequence[FlagTable] = ()
    """Empty if the logical tests did not run."""
    outcomes: list[Outcome] = field(default_factory=list)
    metrics: list[Metric] = field(default_factory=list)


def check_structure(
    steps: Steps, inputs: Sequence[InputTable], *, publish: bool
) -> list[structural.Structure]:
    """The gate needs these results even when data quality is off."""
    steps.start("structural checks", 0.01)
    shapes = [structural.Shape(table.contract, table.columns, table.label) for table in inputs]
    counts = [steps.engine.rows(s.counts(t.rows)) for s, t in zip(shapes, inputs, strict=True)]
    matrix = structural.judge(list(zip(shapes, counts, strict=True)))
    if publish:
        steps.build(structural.relations(shapes, matrix), 0.01)
    return matrix


def checked_views(inputs: Sequence[InputTable]) -> Iterator[Model]:
    for table in inputs:
        columns = checked_columns(table.contract, table.columns)
        query = f"select {columns}, {ROW} from ({table.rows}) as supplied"
        yield view(checked(table.name), table.contract.grain, query)


def check_logic(
    steps: Steps,
    context: Context,
    inputs: Sequence[InputTable],
    flag_tables: Sequence[FlagTable],
    volumes: Sequence[Volume],
    *,
    with_metrics: bool,
    with_failure_keys: bool,
    may_reuse: bool,
) -> tuple[list[Outcome], list[Metric]]:
    engine = steps.engine
    passes = flags.passes(flag_tables)
    with_metrics = with_metrics and Domain.CLAIMS in context.domains
    summaries = list(metrics.summaries(context)) if with_metrics else []
    absent = {table.name: table.missing for table in inputs}
    stage = Stage(
        steps,
        "sayan_store.flags__recipe",
        [known_types(context), *flags.flag_models(context, passes, absent), *summaries],
        [checked(table.name) for table in inputs],
        volumes=volumes,
        terminology=context.terminology,
        also=sorted(context.thresholds.items()),
        may_reuse=may_reuse and _has_results(engine, with_metrics),
    )
    is_kept = among("data_source", stage.kept)
    kept = _stored_outcomes(engine, is_kept) if stage.kept else []
    measured = engine.read(metrics.METRICS, is_kept) if stage.kept else []
    stage.build(
        0.2, keep=[*stage.inputs, *(p.stored_as for p in passes), *(s.name for s in summaries)]
    )

    steps.start("counting failures", 0.02)
    counted: list[Outcome] = []
    for one_pass in passes:
        rows = engine.rows(stage.on_built_rows(outcomes.count_query(one_pass)))
        counted += outcomes.read_outcomes(one_pass, rows)
    results = [
        stage.for_built_sources(outcomes.outcome_table(sorted(counted, key=_by_source_and_test))),
        *outcomes.relations(flag_tables),
    ]
    if with_metrics:
        totals = {model.name: engine.rows(f"select * from {model.name}") for model in summaries}
        new = list(metrics.evaluate(context, totals))
        measured = sorted([*measured, *new], key=lambda m: [*map(str, vars(m).values())])
        results.append(stage.for_built_sources(metrics.METRICS.model(new)))
    if with_failure_keys:
        results.append(outcomes.failure_keys(passes))
    steps.build(results, 0.01)
    return sorted([*kept, *counted], key=_by_source_and_test), measured


def _by_source_and_test(outcome: Outcome) -> tuple[str, str]:
    return outcome.data_source or "", outcome.test_name


def _has_results(engine: Engine, with_metrics: bool) -> bool:
    return bool(
        engine.find(outcomes.OUTCOMES) and (engine.find(metrics.METRICS.name) or not with_metrics)
    )


def _stored_outcomes(engine: Engine, where: str) -> list[Outcome]:
    columns = listed(column_types(outcomes.OUTCOME_COLUMNS))
    return [
        Outcome(*row)
        for row in engine.rows(f"select {columns} from {outcomes.OUTCOMES} where {where}")
    ]
