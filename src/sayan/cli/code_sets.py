"""`sayan terminology`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sayan.cli import options

if TYPE_CHECKING:
    from sayan.terminology.transfer import Transferred

app = typer.Typer(
    help="See which code sets are in force, and get the large ones.", no_args_is_help=True
)


@app.command("list")
def list_sets(
    path: options.ProjectPath = Path(),
    terminology: options.Terminology = None,
    vars: options.Vars = None,
    json: options.Json = False,
) -> None:
    """Show where each code set comes from, and how far it reaches."""
    from sayan.cli import terminal
    from sayan.opening import open_project
    from sayan.project import Options
    from sayan.terminology import find_terminology

    project = open_project(path, Options(terminology=terminology, vars=vars))
    found = find_terminology(
        project.terminology_folder, project.settings.partial_terminology, project.release
    )
    sets = [
        {
            "name": name,
            "origin": in_force.origin,
            "version": in_force.version,
            "closed": in_force.closed,
            "horizon": in_force.horizon,
            "purpose": in_force.code_set.purpose,
        }
        for name, in_force in found.items()
    ]
    if json:
        terminal.print_json(sets)
    else:
        shown = ("name", "origin", "version", "closed", "horizon")
        terminal.print_table(shown, ([entry[key] for key in shown] for entry in sets), null="")


@app.command()
def download(
    sets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SET...]", help="Sets or marts. Default: all that Sayan does not ship."
        ),
    ] = None,
    source: Annotated[
        str | None,
        typer.Option("--from", metavar="URL|FOLDER", help="A mirror of Tuva's public assets."),
    ] = None,
    accept_licenses: Annotated[
        bool, typer.Option("--accept-licenses", help="You hold the licenses that the sets need.")
    ] = False,
    project: options.ProjectOption = None,
    vars: options.Vars = None,
    json: options.Json = False,
) -> None:
    """Download code sets into the cache, where every build finds them.

    Exit status: 0 all were downloaded; 1 only some; 2 none.
    """
    from sayan.cli import terminal
    from sayan.opening import open_project
    from sayan.project import Options
    from sayan.terminology.download import Outcome, Status, chosen_sets, download_set
    from sayan.terminology.mirrors import open_mirror
    from sayan.terminology.network import UnreachableError

    release = open_project(project or Path(), Options(vars=vars)).release
    names = chosen_sets(sets or [])
    mirror = open_mirror(source, release)
    refused = [] if accept_licenses else _without_consent(names)
    outcomes = []
    unreachable = False
    for name in names:
        if name in refused:
            outcome = Outcome(name, Status.NOT_ACCEPTED)
        elif unreachable:
            outcome = Outcome(name, Status.FAILED)
        else:
            try:
                with _transfer_bar(name) as transferred:
                    outcome = download_set(name, mirror, release, transferred)
            except UnreachableError as error:
                outcome, unreachable = Outcome(name, Status.FAILED, note=str(error)), True
        outcomes.append(outcome)
        if outcome.note:
            terminal.say(f"{name}: {outcome.note}", "yellow", stderr=True)

    done = sum(outcome.status is Status.DOWNLOADED for outcome in outcomes)
    if json:
        terminal.print_json(outcomes)
    else:
        rows = ((o.name, o.status, o.rows and terminal.count(o.rows), o.horizon) for o in outcomes)
        terminal.print_table(("name", "status", "rows", "horizon"), rows, null="")
        terminal.say(f"{done} of {len(names)} downloaded to {release.folder.parent}.")
    if done < len(names):
        raise typer.Exit(1 if done else 2)


def _without_consent(names: list[str]) -> list[str]:
    from sayan.cli import terminal
    from sayan.terminology.assets import LICENSED

    licensed = [name for name in names if name in LICENSED]
    if not licensed:
        return []
    listed = "".join(f"\n  {name}: {LICENSED[name]}" for name in licensed)
    terminal.say(
        f"These sets hold licensed content. A public download grants no license to it:{listed}",
        stderr=True,
    )
    question = "Do you hold the licenses that your use needs?"
    if sys.stdin and sys.stdin.isatty() and typer.confirm(question, err=True):
        return []
    terminal.say("They are left out. To get them, add --accept-licenses.", "yellow", stderr=True)
    return licensed


@contextmanager
def _transfer_bar(name: str) -> Iterator["Transferred"]:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, SpinnerColumn, TimeElapsedColumn

    columns = (SpinnerColumn(finished_text="checking"), BarColumn(), DownloadColumn())
    console = Console(stderr=True)
    with Progress(
        name,
        *columns,
        TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task(name, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
