"""The runs, each from top to bottom."""

from sayan.project import Project
from sayan.results import BuildResult, CheckResult
from sayan.run.intake import Intake, take_in
from sayan.run.judging import for_history
from sayan.run.publishing import rebuild_and_publish
from sayan.run.session import open_session
from sayan.steps import Progress


def run_build(project: Project, progress: Progress | None = None) -> BuildResult:
    """Load, check, gate, build, reconcile, publish."""
    with open_session(project, "build", progress) as session:
        intake = take_in(session, logical=project.variables.data_quality_enabled)
        _apply_gate(intake)
        return rebuild_and_publish(session, intake)


def run_check(project: Project, *, logical: bool, progress: Progress | None = None) -> CheckResult:
    """Load and check. Only the Input Layer and the data quality tables change."""
    with open_session(project, "check", progress) as session:
        intake = take_in(session, logical=logical)
        session.keep_core()
        session.publish()
        return CheckResult(
            **session.summary(),
            filled_columns=intake.filled_columns,
            notices=intake.notices,
            quality=intake.quality(),
        )


def _apply_gate(intake: Intake) -> None:
    session = intake.session
    for evidence in intake.evidence:
        if reasons := intake.held_because(evidence):
            session.decide(evidence.source, "held", reasons)
            session.stored_reasons[evidence.source] = for_history(reasons, intake.inputs)
        elif any(row.row_count for row in evidence.matrix):
            session.promote(evidence.source)
        elif intake.has_vanished(evidence):
            session.retire(evidence.source, "The source has vanished, and the gate is off.")
