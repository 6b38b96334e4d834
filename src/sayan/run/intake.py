"""The first half of a run: load the new input, and find out all that can be known about it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sayan.contract import INPUT_TABLES
from sayan.errors import ConfigError
from sayan.inputs.layer import input_layer_views
from sayan.inputs.store import InputTable
from sayan.project import columns
from sayan.project.acceptances import read_acceptances
from sayan.project.loading import Loader
from sayan.project.own_tests import own_flag_tables
from sayan.results import Finding, Quality, Verdict
from sayan.run import checking, judging
from sayan.run.session import Session, actor
from sayan.store import history
from sayan.transform.context import Context
from sayan.transform.quality import suites
from sayan.transform.quality.structural import Result
from sayan.trust import admission, gate, issues, monitors, profile
from sayan.trust.comparison import compare_tests
from sayan.trust.reconciliation import FILE_ENTRIES, entry_for
from sayan.version import __version__


@dataclass(frozen=True)
class Intake:
    session: Session
    inputs: list[InputTable]
    findings: checking.Findings
    evidence: list[gate.Evidence]
    acceptances: issues.Acceptances
    notices: list[str]

    @property
    def filled_columns(self) -> dict[str, list[str]]:
        return {table.name: list(table.filled) for table in self.inputs if table.filled}

    def held_because(self, evidence: gate.Evidence) -> list[str]:
        project = self.session.project
        return gate.held_because(evidence, project.gate, project.thresholds["max_s2_rate"])

    def has_vanished(self, evidence: gate.Evidence) -> bool:
        return evidence.source in self.session.snapshots.current and any(
            result.monitor == "source_vanished" and result.status == Result.FAIL
            for result in evidence.monitors
        )

    def quality(self) -> Quality:
        reasons = {
            each.source: gate.not_ready_because(each)
            for each in self.evidence
            if each.matrix or self.has_vanished(each) or self.held_because(each)
        }
        return Quality(
            self.findings.matrix,
            sorted(
                self._findings(),
                key=lambda f: (
                    f.severity,
                    -(f.failure_rate or 0),
                    f.test_name,
                    f.data_source or "",
                ),
            ),
            [metric for metric in self.findings.metrics if metric.status == Result.FAIL],
            [r for each in self.evidence for r in each.monitors if r.status == Result.FAIL],
            [Verdict(source, not found, found) for source, found in reasons.items()],
            logic_was_tested=bool(self.findings.flag_tables),
        )

    def _findings(self) -> Iterator[Finding]:
        tests = {t.test_name(test): test for t in self.findings.flag_tables for test in t.tests}
        for o in self.findings.outcomes:
            if o.failed_count or o.unverified_count:
                yield Finding(
                    *(o.data_source, o.test_name, o.severity, o.status),
                    *(o.failed_count, o.tested_count, o.unverified_count, o.failure_rate),
                    *(o.persons_affected, o.paid_amount_affected),
                    bool(o.failed_count and self.acceptances.of(o)),
                    *(tests[o.test_name].description, tests[o.test_name].code_sets),
                )


def take_in(session: Session, *, logical: bool) -> Intake:
    project, engine, steps = session.project, session.engine, session.steps
    checks_are_on = project.variables.data_quality_enabled
    if not checks_are_on and (session.command == "check" or project.gate is gate.Gate.STRICT):
        raise ConfigError(
            "data_quality_enabled is false, but `sayan check` and the strict gate need the checks."
            " Set it to true."
        )
    acceptances = issues.Acceptances(read_acceptances(project.folder), project.timestamp.date())

    earlier = _load_of_same_date(session)
    session.load = session.run_id
    loader = Loader(project, session.models, session.load, earlier)
    inputs = loader.load_inputs()
    session.domains = loader.domains
    context = project.context(loader.domains, session.terminology, {})
    routes = list(columns.routes(project.variables.passthrough, loader, inputs))
    loader.from_dbt.drop_copies()
    views = [view for table in inputs for view in input_layer_views(engine, table)]
    for_checks = list(checking.checked_views(inputs))
    steps.build(
        [*views, *for_checks, columns.ROUTES.model(routes)], 0.01, keep=[v.name for v in for_checks]
    )

    steps.start("measuring the input", 0.04)
    prefix = project.variables.passthrough.prefix
    measured = profile.measure(engine, context, session.run_id, inputs, prefix)
    findings = _check(session, context, inputs, measured, logical=logical)
    steps.start("comparing with the last promoted input", 0.01)
    evidence = list(_evidence(session, inputs, findings, measured, acceptances))

    measured.record(engine)
    baselines = session.snapshots.current.items()
    engine.append(history.BASELINES.model(history.Baseline(session.run_id, *b) for b in baselines))
    from_files = {table.name for table in inputs if table.from_files}
    read = (v for v in measured.volumes if v.input_table_name in from_files)
    engine.create(
        FILE_ENTRIES.model([*(entry_for(v, "file") for v in read), *loader.connected.entries()])
    )
    history.copy_results(engine, session.run_id)
    engine.append(history.MONITORS.model(r for each in evidence for r in each.monitors))
    blank = history.IssueEvent(None, "", session.started_at, actor(), session.run_id, "")
    events = issues.new_events(
        engine.read(history.ISSUE_EVENTS), findings.outcomes, acceptances, blank
    )
    engine.append(history.ISSUE_EVENTS.model(events))

    notices = [*columns.stranded(routes), *loader.unused()]
    intake = Intake(session, inputs, findings, evidence, acceptances, notices)
    judging.record(intake)
    return intake


def _load_of_same_date(session: Session) -> int | None:
    """Looking for unchanged rows costs a pass over the files. On a later date it seldom pays."""
    if session.project.options.full_refresh:
        return None
    now = session.project.timestamp.date(), __version__
    runs = session.engine.read(history.RUNS, f"run_id = {session.load}")
    return next((run.run_id for run in runs if (run.as_of_date, run.sayan_version) == now), None)


def _check(
    session: Session,
    context: Context,
    inputs: Sequence[InputTable],
    measured: profile.Profile,
    *,
    logical: bool,
) -> checking.Findings:
    variables = session.project.variables
    matrix = checking.check_structure(session.steps, inputs, publish=variables.data_quality_enabled)
    if not logical:
        return checking.Findings(matrix)
    extended = variables.extended_checks_enabled
    flag_tables = [
        *suites.built_in([table.name for table in inputs], with_extended=extended),
        *own_flag_tables(session.project, inputs),
    ]
    catalog = [
        (t.test_name(test), test.severity, test.description)
        for t in flag_tables
        for test in t.tests
    ]
    limits = sorted(context.thresholds.items())
    session.catalog_hash = history.digest(catalog, session.project.settings.tests, limits)
    outcomes, metrics = checking.check_logic(
        *(session.steps, context, inputs, flag_tables, measured.volumes),
        with_metrics=extended,
        with_failure_keys=variables.enable_data_quality_failure_keys,
        may_reuse=not session.project.options.full_refresh,
    )
    return checking.Findings(matrix, flag_tables, outcomes, metrics)


def _evidence(
    session: Session,
    inputs: Sequence[InputTable],
    findings: checking.Findings,
    measured: profile.Profile,
    acceptances: issues.Acceptances,
) -> Iterator[gate.Evidence]:
    project, engine = session.project, session.engine
    baselines = session.snapshots.current
    profiles = profile.recorded(engine, baselines.values())
    earlier = history.outcomes_of(engine, baselines.values())
    unbuildable = admission.unbuildable(engine, inputs, findings.matrix)
    expected = set(project.settings.expected_sources) - session.snapshots.retired
    turned_off = [n for n, table in INPUT_TABLES.items() if project.is_turned_off(table.domains[0])]
    sources = {*(row.data_source for row in findings.matrix), *baselines, *expected}
    for source in sorted(sources, key=lambda name: (name is None, name or "")):
        baseline = baselines.get(source)
        outcomes = [outcome for outcome in findings.outcomes if outcome.data_source == source]
        changes = None
        if findings.flag_tables and baseline in earlier:
            before = [outcome for outcome in earlier[baseline] if outcome.data_source == source]
            changes = list(compare_tests(before, outcomes))
        delivery = monitors.Delivery(
            source,
            measured.of(session.run_id, source),
            profiles.of(baseline, source) if baseline else None,
            changes,
            is_expected=source in expected,
            is_first_run=not baselines,
            run_date=project.timestamp.date(),
            thresholds=project.thresholds,
            turned_off=turned_off,
        )
        yield gate.Evidence(
            source,
            [row for row in findings.matrix if row.data_source == source],
            outcomes,
            changes or [],
            list(monitors.watch(session.run_id, delivery)),
            unbuildable.get(source, []),
            acceptances,
        )
