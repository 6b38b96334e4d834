"""Runs data quality on the sources whose input has changed, and reads every source's results."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial

from sayan.contract import Domain
from sayan.contract.shortfall import Shortfall
from sayan.engines.base import Numbered
from sayan.inputs.table import InputTable
from sayan.project import Project
from sayan.project.own_tests import own_flag_tables, own_tests_are_repeatable
from sayan.run.load import Loaded
from sayan.run.session import Session
from sayan.sql.model import ROW, Model, is_temporary, wide_view
from sayan.sql.quoting import identifier
from sayan.store.history import MonthTotal, digest
from sayan.store.reuse import Plan, Subject, refresh
from sayan.transform import through_dates
from sayan.transform.claims.encounters import known_types
from sayan.transform.context import Context
from sayan.transform.quality import flags, metrics, outcomes, structural, suites
from sayan.transform.quality.catalog.summaries import SERVICE_DATE
from sayan.transform.quality.checked import checked, checked_values, supplied
from sayan.transform.quality.declare import FlagTable
from sayan.transform.quality.metrics.source import members_by_month
from sayan.transform.quality.metrics.totals import MEMBER_CHANGES, member_changes
from sayan.trust import counting, profile, shortfalls


@dataclass(frozen=True, kw_only=True)
class Findings:
    admission: counting.Admission
    absolute_paid: Mapping[tuple[str | None, str], Decimal]
    months: list[MonthTotal]
    shortfalls: Sequence[Shortfall]
    flag_tables: Sequence[FlagTable]
    """Empty if the logical tests did not run."""
    outcomes: list[outcomes.Outcome]
    metrics: list[metrics.Metric]
    catalog_hash: str | None
    relations: frozenset[str]


def run_tests(session: Session, loaded: Loaded, *, logical: bool) -> Findings:
    """The structural checks always run, since the gate needs them."""
    project, engine, variables = session.project, session.engine, session.project.variables
    context = project.context(loaded.domains, session.terminology, {})
    flag_tables = list(flag_tables_of(project, loaded.tables)) if logical else []
    passes = flags.passes(flag_tables)
    has_claims = Domain.CLAIMS in loaded.domains
    has_metrics = logical and variables.extended_checks_enabled and has_claims
    summaries = list(metrics.summaries(through_dates.OF_INPUT.name)) if has_metrics else []

    tables = [replace(t, stored=Numbered(supplied(t.name))) for t in loaded.tables]
    models = [counting.counts_table(tables), profile.months_table(tables), *summaries]
    if has_claims:
        models += [
            through_dates.through_dates(through_dates.OF_INPUT.name, checked, context.thresholds),
            shortfalls.supplied_table(),
            member_changes(),
        ]
    if logical:
        models += logical_models(context, loaded.tables, passes)
    may_reuse = not project.options.full_refresh and own_tests_are_repeatable(project)
    refreshed = refresh(session.steps, _plan(session, loaded, models), 0.2, may_reuse=may_reuse)

    session.steps.start("counting failures", 0.02)
    counts = counting.read_counts(engine.rows(f"select * from {counting.COUNTS}"))
    admission = counting.admit(tables, counts)
    results: list[Model] = []
    if variables.data_quality_enabled:
        results += structural.relations(list(map(counting.shape, tables)), admission.matrix)
    counted = _outcomes(session, passes)
    if logical:
        results += [outcomes.outcome_table(counted), *outcomes.result_views(flag_tables)]
    if logical and variables.enable_data_quality_failure_keys:
        results.append(outcomes.failure_keys(passes))
    dated = engine.read(through_dates.OF_INPUT) if has_claims else []
    through = {each.data_source: each for each in dated}
    last_months = {
        (each.data_source, table): each.last_month(table)
        for each in dated
        for table in SERVICE_DATE
    }
    totals = {
        model.name: engine.rows(f"select * from {model.name}")
        for model in summaries
        if not is_temporary(model.name)
    }
    measured = list(metrics.evaluate(context, totals, last_months)) if has_metrics else []
    if has_metrics:
        results.append(metrics.METRICS.model(measured))

    months = engine.rows(f"select * from {profile.INPUT_MONTHS}")
    return Findings(
        admission=admission,
        absolute_paid=counting.absolute_paid(counts),
        months=list(profile.month_totals(session.run_id, months, last_months, context.thresholds)),
        shortfalls=_shortfalls(session, through) if has_claims else [],
        flag_tables=flag_tables,
        outcomes=counted,
        metrics=metrics.in_order(measured),
        catalog_hash=_catalog_hash(session, flag_tables) if logical else None,
        relations=refreshed.relations | session.steps.build(results, 0.01),
    )


def flag_tables_of(project: Project, tables: Sequence[InputTable]) -> Iterator[FlagTable]:
    extended = project.variables.extended_checks_enabled
    yield from suites.built_in([table.name for table in tables], with_extended=extended)
    yield from own_flag_tables(project, tables)


def _shortfalls(
    session: Session, through: Mapping[str | None, through_dates.ThroughDates]
) -> list[Shortfall]:
    members = members_by_month(session.engine.rows(f"select * from {MEMBER_CHANGES}"))
    rows = session.engine.rows(f"select * from {shortfalls.SUPPLIED}")
    return list(shortfalls.find(rows, members, through, session.project.thresholds))


def logical_models(
    context: Context, tables: Sequence[InputTable], passes: Sequence[flags.Pass]
) -> Iterator[Model]:
    yield known_types(context)
    yield from flags.flag_models(context, passes, {t.name: t.missing for t in tables})
    yield from map(outcomes.count_table, passes)
    yield from outcomes.catalog([table for each in passes for table in each.flag_tables])


def _plan(session: Session, loaded: Loaded, models: Sequence[Model]) -> Plan:
    layouts = {table.name: table.columns for table in loaded.tables}
    return Plan(
        models=models,
        input_views=partial(_input_views, loaded),
        dated_rows=lambda table: checked(table) if table in layouts else None,
        subjects={
            source: Subject(
                digest(layouts, loaded.store.exact_content(source, session.run_id)),
                session.project.timestamp,
            )
            for source in dict.fromkeys(volume.data_source for volume in loaded.profile.volumes)
        },
        terminology=session.terminology,
        record="sayan_store.test_provenance",
    )


def _input_views(loaded: Loaded, sources: Collection[str | None]) -> Iterator[Model]:
    for whole in loaded.tables:
        table = loaded.batches.table(loaded.store.latest_portions(whole.name), only=sources)
        yield from tested_views(table)


def tested_views(table: InputTable) -> Iterator[Model]:
    """The views through which the tests read an input table."""
    contract, rows = table.contract, f"{table.stored.relation} as supplied"
    as_supplied = {name: identifier(name) for name in table.columns}
    as_checked = checked_values(contract, table.columns)
    for name, values in ((supplied(table.name), as_supplied), (checked(table.name), as_checked)):
        yield wide_view(name, contract.grain, [(values | {ROW: table.stored.row}, rows)])


def _outcomes(session: Session, passes: Sequence[flags.Pass]) -> list[outcomes.Outcome]:
    found = [
        outcome
        for each in passes
        for outcome in outcomes.read_outcomes(
            each, session.engine.rows(f"select * from {each.counted_in}")
        )
    ]
    return sorted(found, key=lambda outcome: (outcome.data_source or "", outcome.test_name))


def _catalog_hash(session: Session, flag_tables: Sequence[FlagTable]) -> str:
    catalog = [
        (table.test_name(test), test.severity, test.description)
        for table in flag_tables
        for test in table.tests
    ]
    project = session.project
    return digest(catalog, project.settings.tests, sorted(project.thresholds.items()))
