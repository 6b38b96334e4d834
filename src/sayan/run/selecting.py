"""A build that goes only as far as `--select` reaches."""

from dataclasses import replace

from sayan.project import Project
from sayan.project.selectors import Stage
from sayan.results import BuildResult
from sayan.run import run_build, run_check
from sayan.steps import Progress


def build_to(project: Project, stage: Stage, progress: Progress | None) -> BuildResult:
    if stage is Stage.CORE:
        return run_build(project, progress)
    target, checked = project.target, None
    if stage is Stage.INPUT_LAYER:
        # Loading is a check's first step, and it must work with data quality turned off.
        variables = project.variables.model_copy(update={"data_quality_enabled": True})
        project = replace(project, variables=variables)
    if stage is not Stage.NONE:
        checked = run_check(project, logical=stage is Stage.LOGICAL, progress=progress)
    return BuildResult(
        target=checked.target if checked else target.address,
        run_id=checked.run_id if checked else 0,
        run_date=project.timestamp.date(),
        seconds=checked.seconds if checked else 0,
        filled_columns=checked.filled_columns if checked else {},
        notices=checked.notices if checked else [],
        profile=checked.profile if checked else [],
        stored_in=target,
        quality=checked.quality if checked else None,
        decisions=[],
        tables={},
        reconciliation=[],
        reused=[],
        reached_core=False,
    )
