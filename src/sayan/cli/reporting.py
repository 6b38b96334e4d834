"""The command that writes the HTML report."""

from pathlib import Path
from typing import Annotated

from typer import Option

from sayan.cli import options
from sayan.paths import user_path


def report(
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The HTML file to write.")
    ] = Path("sayan-report.html"),
    source: Annotated[
        str | None, Option("--source", metavar="NAME", help="Leave every other data_source out.")
    ] = None,
    project: options.ProjectOption = None,
    target: options.Target = None,
    vars: options.Vars = None,
) -> None:
    """Write one HTML file on the latest input's quality, and on the population."""
    from sayan.cli.terminal import say
    from sayan.tools.report import write_report

    with options.engine_for(project, target, vars) as engine:
        write_report(engine, user_path(output), source)
    say(f"Wrote {output}")
