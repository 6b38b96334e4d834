"""What the report says, read from the target.

Free text that people wrote (labels, notes, reasons for overrides, a project's own rules) is left
out: it may name a patient or another source.
"""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

from sayan.engines import Engine
from sayan.errors import ConfigError, did_you_mean
from sayan.store import history
from sayan.store.format import require_build
from sayan.store.state import read_store
from sayan.tools.report import trends
from sayan.transform.quality import metrics
from sayan.transform.quality.declare import Suite
from sayan.transform.quality.outcomes import TESTS, Outcome
from sayan.transform.quality.structural import Result
from sayan.trust import mapping, monitors, reconciliation

_RUNS_CHARTED = 24


@dataclass(frozen=True)
class Failure:
    outcome: Outcome
    title: str
    description: str
    accepted: bool
    paid_share: Decimal | None
    outputs: list[str]


@dataclass(frozen=True)
class SourceSection:
    name: str | None
    verdict: history.RunVerdict | None
    decision: history.Promotion | None
    """The latest decision since the input was loaded."""
    core_run_id: int | None
    """The run that loaded the input that Core has for this source."""
    core_is_current: bool
    volumes: list[history.Volume]
    outcomes: list[Outcome]
    statuses: list[history.OutputStatus]
    flows: dict[str, list[reconciliation.Entry]]
    fired: dict[str, list[str]]
    """Each monitor that fired, with its messages."""
    metrics: dict[str, list[metrics.Metric]]
    trends: list[trends.Trend]

    def failing(self, severity: int) -> int:
        return sum(bool(o.failed_count) and o.severity == severity for o in self.outcomes)

    def outputs_by_cause(self, status: str) -> dict[str | None, list[str]]:
        found = defaultdict(list)
        for each in self.statuses:
            if each.status == status:
                found[each.test_name].append(each.output)
        return found

    @property
    def unverified(self) -> int:
        return sum(bool(outcome.unverified_count) for outcome in self.outcomes)

    @property
    def paid(self) -> Decimal | None:
        amounts = [v.paid_amount for v in self.volumes if v.paid_amount is not None]
        return sum(amounts, Decimal()) if amounts else None


@dataclass(frozen=True)
class Report:
    run: history.Run
    """The latest run that loaded input."""
    core_run: history.Run | None
    """The latest run that built Core."""
    failed_run: history.Run | None
    """A later attempt to load input, if it failed."""
    sources: list[SourceSection]
    failures: list[Failure]
    caveats: dict[str | None, list[str]]
    """By source, what its reconciliation does not show."""


def gather(engine: Engine, only: str | None) -> Report:
    require_build(engine, history.RUNS.name)
    runs = {run.run_id: run for run in sorted(engine.read(history.RUNS), key=lambda r: r.run_id)}
    load = history.latest_load(engine)
    builds = [r for r in runs.values() if r.status == "succeeded" and r.command != "check"]
    failed = [r for r in runs.values() if r.run_id > load and r.command in history.LOADING]
    core_run = builds[-1] if builds and engine.find(reconciliation.RECONCILIATION.name) else None
    tested = [r.run_id for r in runs.values() if r.status == "succeeded" and r.catalog_hash]
    sources = _sources(engine, runs[load], tested[-_RUNS_CHARTED:], only)
    failures = _failures(engine, load, [o for source in sources for o in source.outcomes])
    return Report(
        run=runs[load],
        core_run=core_run,
        failed_run=failed[-1] if failed else None,
        sources=sources,
        failures=failures,
        caveats=_caveats(engine, sources),
    )


def _caveats(engine: Engine, sources: list[SourceSection]) -> dict[str | None, list[str]]:
    found = engine.read(mapping.CAVEATS)
    notes = {s.name: sorted(c.note for c in found if c.data_source == s.name) for s in sources}
    return {name: own for name, own in notes.items() if own}


def _sources(
    engine: Engine, run: history.Run, tested: list[int], only: str | None
) -> list[SourceSection]:
    this_run = history.of_runs([run.run_id])
    in_core = read_store(engine).snapshots.current
    verdicts = {each.data_source: each for each in engine.read(history.VERDICTS, this_run)}
    volumes = engine.read(history.VOLUMES, history.of_runs([run.run_id, *in_core.values()]))
    names = {*verdicts, *in_core, *(v.data_source for v in volumes if v.run_id == run.run_id)}
    if only is not None:
        if only not in names:
            known = sorted(filter(None, names))
            raise ConfigError(
                f"Run {run.run_id} has no source {only!r}.{did_you_mean(only, known)} Its sources"
                f" are: {', '.join(map(repr, known)) or 'none'}."
            )
        names = {only}

    def content(name: str | None, run_id: int | None) -> set[tuple[str, str]]:
        own = (v for v in volumes if (v.data_source, v.run_id) == (name, run_id))
        return {(v.input_table_name, v.content_hash) for v in own}

    since = engine.read(history.PROMOTIONS, f"run_id >= {run.run_id}")
    decisions = {each.data_source: each for each in sorted(since, key=lambda each: each.run_id)}
    outcomes = history.outcomes_of(engine, tested)
    statuses = engine.read(history.OUTPUT_STATUSES, this_run)
    entries = reconciliation.read_entries(engine)
    fired = engine.read(history.MONITORS, f"{this_run} and status = '{Result.FAIL}'")
    failed_metrics = engine.read(metrics.METRICS, f"status = '{Result.FAIL}'")
    by_month = trends.by_month(engine, run.run_id)
    sources = []
    for name in sorted(names, key=lambda name: (name is None, name or "")):
        own = {n: [o for o in found if o.data_source == name] for n, found in outcomes.items()}
        flows = groupby((e for e in entries if e.data_source == name), lambda e: e.input_table_name)
        sources.append(
            SourceSection(
                name,
                verdicts.get(name),
                decisions.get(name),
                in_core.get(name),
                content(name, in_core.get(name)) == content(name, run.run_id),
                [v for v in volumes if (v.data_source, v.run_id) == (name, run.run_id)],
                own.get(run.run_id, []),
                sorted((s for s in statuses if s.data_source == name), key=lambda s: s.output),
                {table: list(group) for table, group in flows},
                _messages([each for each in fired if each.data_source == name]),
                _by_check([each for each in failed_metrics if each.data_source == name]),
                [*by_month.get(name, ()), *trends.failure_rates(own)],
            )
        )
    return sources


def _messages(fired: list[history.MonitorResult]) -> dict[str, list[str]]:
    return {
        name: messages
        for name in monitors.MONITORS
        if (messages := sorted({monitors.message(each) for each in fired if each.monitor == name}))
    }


def _by_check(failed: list[metrics.Metric]) -> dict[str, list[metrics.Metric]]:
    failed.sort(
        key=lambda m: (
            m.severity,
            m.check_name,
            m.input_table_name,
            m.category or "",
            m.period or "",
        )
    )
    return {name: list(group) for name, group in groupby(failed, lambda m: m.check_name)}


def _failures(engine: Engine, run_id: int, outcomes: list[Outcome]) -> list[Failure]:
    """Ranked by paid amount. Those with none follow, by severity and then by records."""
    failing = [outcome for outcome in outcomes if outcome.failed_count]
    if not failing:
        return []
    catalog = {
        name: (title, "One of this project's own tests." if suite == Suite.PROJECT else text)
        for name, title, text, suite in engine.rows(
            f"select test_name, display_name, description, suite from {TESTS}"
        )
    }
    events = sorted(engine.read(history.ISSUE_EVENTS), key=lambda event: event.run_id)
    standing = {(event.data_source, event.test_name): event.status for event in events}
    impacts = defaultdict(list)
    for impact in engine.read(history.IMPACT, history.of_runs([run_id])):
        impacts[impact.data_source, impact.test_name].append(impact)
    failing.sort(
        key=lambda o: (-(o.paid_amount_affected or 0), o.severity, -o.failed_count, o.test_name)
    )
    failures = []
    for outcome in failing:
        key = (outcome.data_source, outcome.test_name)
        failures.append(
            Failure(
                outcome,
                *catalog[outcome.test_name],
                standing.get(key) == "accepted",
                next((impact.paid_share for impact in impacts[key]), None),
                sorted(impact.output for impact in impacts[key]),
            )
        )
    return failures
