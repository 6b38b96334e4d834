"""Copies what a run published to a warehouse, or to Delta tables. Drivers load on first use."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from sayan.errors import ConfigError, SayanError, ctrl_c_as_interrupt
from sayan.interrupts import interruptible
from sayan.project import Project
from sayan.project.destinations import parse_address
from sayan.pushing.memory import within_memory
from sayan.results import BuildResult, PushResult
from sayan.steps import Progress

__all__ = ["push_after", "push_to"]

_NOT_PUSHED = (
    "This run was not pushed, because it is not in the project's own target. To push it all the"
    " same, run `sayan push` with the same --target."
)


def push_to(
    project: Project,
    destination: str | None,
    only: Sequence[str],
    *,
    full_refresh: bool,
    progress: Progress | None,
) -> PushResult:
    """With no `destination`, to the one that `sayan.yml` names."""
    if destination is not None:
        address = parse_address(destination, Path())
    elif setting := project.settings.push:
        address = parse_address(setting.destination, project.folder)
        only = only or setting.only
    else:
        raise ConfigError("Name a destination, such as delta:///folder, or set push in sayan.yml.")
    from sayan.pushing.sending import send

    announce = progress or (lambda step, done: None)
    work = partial(
        send, project.target, address, only, full_refresh=full_refresh, progress=announce
    )
    with ctrl_c_as_interrupt():
        return within_memory(work, project.target.memory_limit)


def push_after(project: Project, result: BuildResult, progress: Progress | None) -> BuildResult:
    """Does the push that `sayan.yml` asks for. Its failure does not undo the run."""
    if not (project.settings.push and result.run_id and result.reached_core):
        return result
    if project.builds_aside:
        return replace(result, notices=[*result.notices, _NOT_PUSHED], stored_in=project.target)
    try:
        with interruptible():
            pushed = push_to(project, None, (), full_refresh=False, progress=progress)
    except SayanError as error:
        return replace(result, push_error=str(error), stored_in=project.target)
    except KeyboardInterrupt:
        return replace(result, push_error="Ctrl-C stopped it.", stored_in=project.target)
    return replace(result, pushed=pushed, stored_in=project.target)
