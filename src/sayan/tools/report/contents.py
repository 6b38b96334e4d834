"""What the report says, read from the target.

Free text that people wrote (labels, notes, reasons for overrides, a project's own rules) is left
out: it may name a patient or another source.
"""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

from sayan.contract.sources import source_order
from sayan.engines import Engine
from sayan.errors import ConfigError, did_you_mean
from sayan.store import history
from sayan.store.format import require_build
from sayan.store.state import read_store
from sayan.tools.report import trends
from sayan.tools.report.chart_data import Trend
from sayan.tools.report.failures import Failure, read_failures
from sayan.tools.report.population import Population, read_population
from sayan.transform.quality import metrics
from sayan.transform.quality.outcomes import Outcome
from sayan.transform.quality.structural import Result
from sayan.transform.through_dates import OF_CORE, OF_INPUT, ThroughDates
from sayan.trust import mapping, reconciliation
from sayan.trust.alerts import Alert, alerts_of

_RUNS_CHARTED = 24


@dataclass(frozen=True, kw_only=True)
class SourceSection:
    name: str | None
    verdict: history.RunVerdict | None
    decision: history.Promotion | None
    """The latest decision since the input was loaded."""
    core_run_id: int | None
    """The run that loaded the input that Core has for this source."""
    core_is_current: bool
    input_through: ThroughDates | None
    core_through: ThroughDates | None
    volumes: list[history.Volume]
    outcomes: list[Outcome]
    statuses: list[history.OutputStatus]
    flows: dict[str, list[reconciliation.Entry]]
    alerts: list[Alert]
    metrics: dict[str, list[metrics.Metric]]
    trends: list[Trend]
    population: Population

    @property
    def is_held(self) -> bool:
        return self.decision is not None and self.decision.decision == history.Ruling.HELD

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

    def failures_of(self, source: SourceSection) -> dict[str, Failure]:
        """By the id of their row on the page."""
        numbered = enumerate(self.failures, 1)
        return {f"failure-{n}": each for n, each in numbered if each.data_source == source.name}

    def anchor_of(self, source: SourceSection, reason: str) -> str | None:
        """The id of the place on the page that says more about one of a verdict's reasons."""
        for anchor, failure in self.failures_of(source).items():
            if reason.startswith(failure.reason or f"{failure.test_name} "):
                return anchor
        return "monitors" if any(reason in alert.messages for alert in source.alerts) else None


def gather(engine: Engine, only: str | None) -> Report:
    require_build(engine, history.RUNS.name)
    runs = {run.run_id: run for run in sorted(engine.read(history.RUNS), key=lambda r: r.run_id)}
    load = history.latest_load(engine)
    builds = [r for r in runs.values() if r.status == "succeeded" and r.command != "check"]
    failed = [r for r in runs.values() if r.run_id > load and r.command in history.LOADING]
    core_run = builds[-1] if builds and engine.find(reconciliation.RECONCILIATION.name) else None
    tested = [r.run_id for r in runs.values() if r.status == "succeeded" and r.catalog_hash]
    sources = _sources(engine, runs[load], tested[-_RUNS_CHARTED:], only)
    outcomes = [outcome for source in sources for outcome in source.outcomes]
    failures = read_failures(engine, load, {source.name for source in sources}, outcomes)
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
    these_runs = history.of_runs([run.run_id, *in_core.values()])
    volumes = engine.read(history.VOLUMES, these_runs)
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

    def statuses_of(name: str | None, run_id: int | None) -> list[history.OutputStatus]:
        own = (s for s in statuses if (s.data_source, s.run_id) == (name, run_id))
        return sorted(own, key=lambda s: s.output)

    since = engine.read(history.PROMOTIONS, f"run_id >= {run.run_id}")
    decisions = {each.data_source: each for each in sorted(since, key=lambda each: each.run_id)}
    outcomes = history.outcomes_of(engine, tested)
    statuses = engine.read(history.OUTPUT_STATUSES, these_runs)
    entries = reconciliation.read_entries(engine)
    fired = engine.read(history.MONITORS, f"{this_run} and status = '{Result.FAIL}'")
    failed_metrics = engine.read(metrics.METRICS, f"status = '{Result.FAIL}'")
    input_through = {each.data_source: each for each in engine.read(OF_INPUT)}
    core_through = {each.data_source: each for each in engine.read(OF_CORE)}
    sources = []
    for name in sorted(names, key=source_order):
        own = {n: [o for o in found if o.data_source == name] for n, found in outcomes.items()}
        flows = groupby((e for e in entries if e.data_source == name), lambda e: e.input_table_name)
        is_current = content(name, in_core.get(name)) == content(name, run.run_id)
        core_statuses = statuses_of(name, run.run_id if is_current else in_core.get(name))
        population = read_population(engine, name, core_through.get(name), core_statuses)
        by_month = trends.by_month(engine, name, run.run_id, population.hidden_months)
        sources.append(
            SourceSection(
                name=name,
                verdict=verdicts.get(name),
                decision=decisions.get(name),
                core_run_id=in_core.get(name),
                core_is_current=is_current,
                input_through=input_through.get(name),
                core_through=core_through.get(name),
                volumes=[v for v in volumes if (v.data_source, v.run_id) == (name, run.run_id)],
                outcomes=own.get(run.run_id, []),
                statuses=statuses_of(name, run.run_id),
                flows={table: list(group) for table, group in flows},
                alerts=alerts_of(name, fired),
                metrics=_by_check([each for each in failed_metrics if each.data_source == name]),
                trends=[*by_month, *trends.failure_rates(own)],
                population=population,
            )
        )
    return sources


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
