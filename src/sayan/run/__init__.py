"""The runs, each from top to bottom. A stage takes what earlier ones returned, and gives a value.

Until `publish`, all that the stages write is invisible to readers, and a failure undoes it.
"""

from dataclasses import replace

from sayan.project import Project
from sayan.results import BuildResult, CheckResult
from sayan.run import reporting
from sayan.run.assess import assess
from sayan.run.build import build
from sayan.run.decide import Decided, decide
from sayan.run.extend import extend
from sayan.run.furnish import furnish
from sayan.run.load import Loaded, load
from sayan.run.publish import publish
from sayan.run.reach import Reach
from sayan.run.reconcile import reconcile
from sayan.run.record import Examined, record
from sayan.run.session import Session, open_session
from sayan.steps import Progress
from sayan.store.history import Command
from sayan.transform.through_dates import OF_CORE, OF_INPUT


def run_build(project: Project, progress: Progress | None = None) -> BuildResult:
    with open_session(project, Command.BUILD, progress) as session:
        loaded = load(session)
        assessed = assess(session, loaded, logical=project.variables.data_quality_enabled)
        decided = decide(session, loaded, assessed)
        return finish(session, decided, Examined(loaded, assessed))


def finish(session: Session, decided: Decided, examined: Examined | None = None) -> BuildResult:
    """The stages that follow a decision, be it the gate's or a person's."""
    built = build(session, decided)
    reconciled = reconcile(session, decided, built)
    recorded = record(session, decided, examined)
    stages = [*(examined or ()), built, reconciled, recorded]
    extended = extend(session, built, stages)
    tables = reporting.row_counts(session.engine, built.relations | extended.relations)
    dates = reporting.through_dates(session.engine, OF_CORE, built)
    furnished = furnish(session)
    publish(session, decided, [*stages, extended, furnished])
    return reporting.build_result(session, examined, decided, built, reconciled, tables, dates)


def run_check(project: Project, *, logical: bool, progress: Progress | None = None) -> CheckResult:
    """Only the Input Layer and the data quality tables change."""
    with open_session(project, Command.CHECK, progress) as session:
        loaded = load(session)
        examined = Examined(loaded, assess(session, loaded, logical=logical))
        undecided = _nothing_decided(loaded)
        recorded = record(session, undecided, examined)
        dates = reporting.through_dates(session.engine, OF_INPUT, examined.assessed)
        publish(session, undecided, [*examined, recorded])
        return reporting.check_result(session, examined, dates)


def _nothing_decided(loaded: Loaded) -> Decided:
    return Decided(store=loaded.store, domains=loaded.domains, decisions=[])


def build_to(project: Project, reach: Reach, progress: Progress | None) -> BuildResult:
    """A build that goes only as far as `--select` reaches."""
    if reach is Reach.CORE:
        return run_build(project, progress)
    if reach is Reach.NONE:
        return reporting.short_of_core(project, None)
    if reach is Reach.INPUT_LAYER:
        # Loading is a check's first step, and it must work with data quality turned off.
        variables = project.variables.model_copy(update={"data_quality_enabled": True})
        project = replace(project, variables=variables)
    checked = run_check(project, logical=reach is Reach.LOGICAL, progress=progress)
    return reporting.short_of_core(project, checked)
