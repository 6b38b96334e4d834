"""The commands of history and promotion."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from sayan.cli import options
from sayan.cli.building import NOT_ALL_WELL
from sayan.cli.pushing import print_push_after

if TYPE_CHECKING:
    from sayan.project import Project
    from sayan.results import BuildResult
    from sayan.steps import Progress

_Sources = Annotated[list[str] | None, Argument(metavar="[SOURCE]...", show_default=False)]
_Reason = Annotated[str | None, Option("--reason", metavar="TEXT", help="Why, for the history.")]


def runs(
    limit: Annotated[int, Option(min=1, help="How many of the latest runs to show.")] = 20,
    project: options.ProjectOption = None,
    target: options.Target = None,
    vars: options.Vars = None,
    json: options.Json = False,
) -> None:
    """List the runs on the target, and what each decided."""
    from sayan.cli import history, terminal
    from sayan.tools.explain.runs import list_runs

    with options.engine_for(project, target, vars) as engine:
        found = list_runs(engine)[-limit:]
    (terminal.print_json if json else history.print_runs)(found)


def diff(
    before: Annotated[int | None, Argument(help="Default: each source's promoted input.")] = None,
    after: Annotated[int | None, Argument(help="Default: the last run that loaded input.")] = None,
    project: options.ProjectOption = None,
    target: options.Target = None,
    vars: options.Vars = None,
    json: options.Json = False,
) -> None:
    """Show how failures, volumes and paid amounts moved between two runs."""
    from sayan.cli import history, terminal
    from sayan.tools.explain.diff import diff_runs

    with options.engine_for(project, target, vars) as engine:
        found = diff_runs(engine, before, after)
    (terminal.print_json if json else history.print_diffs)(found)


def accept(
    test: Annotated[str, Argument(help="A test, or <table>__table_populated for an empty table.")],
    source: Annotated[str, Option(metavar="NAME", help="The data_source.")],
    cause: Annotated[str, Option(metavar="CAUSE", help="mapping, source or rule.")],
    note: Annotated[str, Option(metavar="TEXT", help="What was found, and what it limits.")],
    max_rate: Annotated[
        float | None, Option(min=0, max=1, help="Such as 0.05. Default: the present rate.")
    ] = None,
    expires: Annotated[str | None, Option(metavar="YYYY-MM-DD", help="Its last day.")] = None,
    owner: Annotated[str | None, Option(metavar="NAME", help="Who follows it up.")] = None,
    project: options.ProjectOption = None,
    target: options.Target = None,
    vars: options.Vars = None,
    json: options.Json = False,
) -> None:
    """Accept a failure, so that it no longer holds a source or keeps it from being ready."""
    from sayan.cli import terminal
    from sayan.opening import recall_project
    from sayan.project import Options
    from sayan.tools.accept import accept as add

    terms = {"cause": cause, "note": note, "max_failure_rate": max_rate, "expires_on": expires}
    found = recall_project(project, Options(target=target, vars=vars))
    file, entry = add(found, test, source, terms | {"owner": owner})
    if json:
        terminal.print_json({"file": file, **entry})
    else:
        terminal.say(
            f"Accepted {entry['test']} for {source}, up to a rate of"
            f" {entry['max_failure_rate']:.2%}, in {file}. It counts from the next run."
        )


def promote(
    reason: Annotated[str, Option(metavar="TEXT", help="Why the gate is overridden.")],
    sources: _Sources = None,
    project: options.ProjectOption = None,
    target: options.Target = None,
    vars: options.Vars = None,
    memory_limit: options.MemoryLimit = None,
    no_push: options.NoPush = False,
    json: options.Json = False,
) -> None:
    """Put a held source's new input into Core all the same."""
    from sayan.run.overrides import run_promote

    _rebuild(
        run=lambda found, progress: run_promote(found, sources or (), reason, progress),
        project=project,
        target=target,
        vars=vars,
        memory_limit=memory_limit,
        no_push=no_push,
        json=json,
    )


def rollback(
    sources: _Sources = None,
    reason: _Reason = None,
    project: options.ProjectOption = None,
    target: options.Target = None,
    vars: options.Vars = None,
    memory_limit: options.MemoryLimit = None,
    no_push: options.NoPush = False,
    json: options.Json = False,
) -> None:
    """Return sources to their previous input. By default, those that changed last."""
    from sayan.run.overrides import run_rollback

    _rebuild(
        run=lambda found, progress: run_rollback(found, sources or (), reason, progress),
        project=project,
        target=target,
        vars=vars,
        memory_limit=memory_limit,
        no_push=no_push,
        json=json,
    )


def retire(
    source: Annotated[str, Argument(help="A data_source that has ended.")],
    reason: _Reason = None,
    purge: Annotated[bool, Option("--purge", help="Also delete its snapshots, for good.")] = False,
    project: options.ProjectOption = None,
    target: options.Target = None,
    vars: options.Vars = None,
    memory_limit: options.MemoryLimit = None,
    no_push: options.NoPush = False,
    json: options.Json = False,
) -> None:
    """Take a source out of Core, so that it is no longer missed."""
    from sayan.run.overrides import run_retire

    _rebuild(
        run=lambda found, progress: run_retire(found, source, reason, purge, progress),
        project=project,
        target=target,
        vars=vars,
        memory_limit=memory_limit,
        no_push=no_push,
        json=json,
    )


def _rebuild(
    run: Callable[["Project", "Progress | None"], "BuildResult"],
    project: Path | None,
    target: str | None,
    vars: str | None,
    memory_limit: str | None,
    no_push: bool,
    json: bool,
) -> None:
    from sayan.cli import summary, terminal
    from sayan.opening import recall_project
    from sayan.project import Options
    from sayan.pushing import push_after

    found = recall_project(project, Options(target=target, vars=vars, memory_limit=memory_limit))
    with terminal.progress_bar() as progress:
        result = run(found, progress)
        if not no_push:
            result = push_after(found, result, progress)
    (terminal.print_json if json else summary.print_build)(result)
    print_push_after(result, json=json)
    if result.push_error:
        raise Exit(NOT_ALL_WELL)
