"""The second stage: test the new input, and compare each source's with what was last promoted."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from sayan.contract.sources import source_order
from sayan.project.acceptances import read_acceptances
from sayan.run.load import Loaded
from sayan.run.objections import with_objections
from sayan.run.session import Session
from sayan.run.stage import Written
from sayan.run.testing import Findings, run_tests
from sayan.sql.model import MARTS
from sayan.store import history
from sayan.store.ownership import Stage
from sayan.transform import marts
from sayan.transform.claims import attribution
from sayan.trust import gate, impact, monitors, outputs, profile, relapses
from sayan.trust.comparison import compare_tests
from sayan.trust.evidence import Evidence
from sayan.trust.issues import Acceptances
from sayan.trust.monitors.declare import domain_of
from sayan.trust.turnover import measuring, overlap
from sayan.trust.turnover.cohorts import Turnover


@dataclass(frozen=True, kw_only=True)
class Assessed(Written):
    stage = Stage.ASSESS
    findings: Findings
    profile: profile.Profile
    acceptances: Acceptances
    evidence: Sequence[Evidence]
    judgements: Mapping[str | None, gate.Judgement]
    impacts: impact.Impacts

    @property
    def impersonal_judgements(self) -> dict[str | None, gate.Judgement]:
        """In words that the history may keep."""
        return {source: each.impersonal() for source, each in self.judgements.items()}


def assess(session: Session, loaded: Loaded, *, logical: bool) -> Assessed:
    project = session.project
    acceptances = Acceptances(read_acceptances(project.folder), project.timestamp.date())
    findings = run_tests(session, loaded, logical=logical)

    session.steps.start("comparing with the last promoted input", 0.01)
    measured = replace(loaded.profile, months=findings.months)
    compared = list(_evidence(session, loaded, findings, measured, acceptances))
    evidence = list(with_objections(compared, loaded, acceptances))
    max_s2_rate = project.thresholds["max_s2_rate"]
    judgements = {each.source: gate.judge(each, project.gate, max_s2_rate) for each in evidence}
    concerned = [each for each in evidence if judgements[each.source].concerns_anyone]
    return Assessed(
        relations=findings.relations,
        findings=findings,
        profile=measured,
        acceptances=acceptances,
        evidence=evidence,
        judgements=judgements,
        impacts=_impacts(session, loaded, findings, concerned),
    )


def _evidence(
    session: Session,
    loaded: Loaded,
    findings: Findings,
    measured: profile.Profile,
    acceptances: Acceptances,
) -> Iterator[Evidence]:
    project, engine, snapshots = session.project, session.engine, session.before.snapshots
    baselines = snapshots.current
    shortfalls = [*loaded.shortfalls, *findings.shortfalls]
    profiles = profile.recorded(engine, baselines.values())
    earlier = history.outcomes_of(engine, baselines.values())
    expected = set(project.settings.expected_sources) - snapshots.retired
    turned_off = project.turned_off_tables
    sources = {*(row.data_source for row in findings.admission.matrix), *baselines, *expected}
    books = loaded.books
    supplied = history.tables_supplied(engine)
    sources |= books.sources_with_failing_totals - snapshots.retired
    mapped = engine.read(history.MAPPINGS, history.of_runs(baselines.values()))
    store, batches, thresholds = loaded.store, loaded.batches, project.thresholds
    turnovers = measuring.measure(session.steps, store, batches, thresholds["restatement"])
    overlaps = overlap.measure(session.steps, store, batches)
    standings = relapses.read_standings(engine, session.before, findings.outcomes)
    first_seen = profile.first_seen(engine, measured.volumes)
    vacated = _vacated(loaded, turned_off)
    for source in sorted(sources, key=source_order):
        baseline = baselines.get(source)
        outcomes = [outcome for outcome in findings.outcomes if outcome.data_source == source]
        changes = None
        if findings.flag_tables and baseline in earlier:
            before = [outcome for outcome in earlier[baseline] if outcome.data_source == source]
            changes = list(compare_tests(before, outcomes))
        now = measured.of(session.run_id, source)
        paid = {table: total for (s, table), total in findings.absolute_paid.items() if s == source}
        succession = monitors.Succession(
            source=source,
            now=now,
            before=profiles.of(baseline, source) if baseline else None,
            changes=changes,
            is_expected=source in expected,
            is_first_run=not baselines,
            run_date=project.timestamp.date(),
            thresholds=thresholds,
            turned_off=turned_off,
            books=books.of(source, baseline, mapped),
            is_check=session.command is history.Command.CHECK,
            promoted_on=store.load_dates.get(baseline or 0),
            first_seen={
                volume.input_table_name: store.load_dates[first_seen[volume]]
                for volume in now.volumes
                if volume in first_seen
            },
            turnover=turnovers.get(source, Turnover()),
            overlaps=overlaps.get(source, ()),
            others=[other for other in sources if other is not None and other != source],
            vacated=vacated,
        )
        yield Evidence(
            source=source,
            matrix=findings.admission.matrix_of(source),
            outcomes=outcomes,
            changes=list(relapses.relapses(outcomes, standings.get(source, {}), paid, thresholds)),
            monitors=list(monitors.watch(session.run_id, succession)),
            unbuildable=findings.admission.unbuildable.get(source, []),
            acceptances=acceptances,
            shortfalls=[each for each in shortfalls if each.data_source == source],
            supplied_before=[table for name, table in supplied if name == source],
            impersonal=findings.admission.impersonal,
        )


def _vacated(loaded: Loaded, turned_off: Collection[str]) -> set[str]:
    """The domains from which a promoted source has vanished, other than by a broken file."""
    store = loaded.store

    def domains(source: str | None, load: int) -> set[str]:
        return {domain_of(name) for name in store.content(source, load) if name not in turned_off}

    return {
        domain
        for source, load in store.snapshots.current.items()
        if source not in loaded.unreadable
        for domain in domains(source, load) - domains(source, store.latest_load)
    }


def _impacts(
    session: Session, loaded: Loaded, findings: Findings, evidence: Sequence[Evidence]
) -> impact.Impacts:
    graph = session.models.graph
    context = session.project.context(loaded.domains, session.terminology, {})
    computed = attribution.is_computed(context)
    own = {
        f"{MARTS}.{m}": outputs.behind(graph.sayans_relations(m), computes_attribution=computed)
        for m in graph.downstream
    }
    return impact.trace(
        session.run_id,
        evidence,
        findings.flag_tables,
        outputs.built_in(computes_attribution=computed, mart_tables=marts.tables(context)) | own,
        findings.absolute_paid,
    )
