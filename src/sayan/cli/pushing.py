"""The command that copies the results to a warehouse, or to Delta tables."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import sayan
from sayan.cli import options

if TYPE_CHECKING:
    from sayan.results import BuildResult, PushResult


def push(
    destination: Annotated[
        str | None,
        Argument(
            metavar="[DESTINATION]",
            help="snowflake://, bigquery://, databricks://, redshift://, fabric://, mssql://,"
            " postgresql://, delta:///folder or delta+s3://. Default: push in sayan.yml.",
        ),
    ] = None,
    only: options.Only = None,
    full_refresh: Annotated[
        bool, Option("--full-refresh", help="Send unchanged tables too.")
    ] = False,
    project: options.ProjectOption = None,
    target: options.Target = None,
    vars: options.Vars = None,
    memory_limit: options.MemoryLimit = None,
    json: options.Json = False,
) -> None:
    """Copy Core, the marts and the data-quality results to a warehouse, or to Delta tables."""
    from sayan.cli import terminal

    with terminal.progress_bar() as progress:
        result = sayan.push(
            destination,
            project=project or Path(),
            target=target,
            vars=vars,
            only=only or (),
            full_refresh=full_refresh,
            memory_limit=memory_limit,
            progress=progress,
        )
    (terminal.print_json if json else _print_push)(result)


def print_push_after(result: "BuildResult", *, json: bool) -> None:
    from sayan.cli.terminal import say

    if result.pushed and not json:
        say()
        _print_push(result.pushed)
    if result.push_error:
        say(f"Run {result.run_id} is published, but its push failed:", "red", stderr=True)
        say(
            f"{result.push_error}\n`sayan push` finishes it, with no new build.", "red", stderr=True
        )


def _print_push(result: "PushResult") -> None:
    from sayan.cli.terminal import say

    say(f"Pushed run {result.run_id} to {result.destination} in {result.seconds:.1f} s.")
    say(
        f"Tables sent: {len(result.sent)}, with {sum(result.sent.values()):,} rows."
        f" Unchanged: {len(result.unchanged)}."
    )
    if result.dropped:
        say(f"No longer built, so dropped there: {', '.join(result.dropped)}.")
    if result.behind:
        say(
            f"Tables there that are still of an earlier run: {len(result.behind)}."
            " A push without --only brings them up to date.",
            "yellow",
        )
