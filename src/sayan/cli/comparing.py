"""The command that compares two builds."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from sayan.cli import options

DIFFERENT = 1


def compare(
    other: Annotated[
        str,
        Argument(
            metavar="OTHER", help="A DuckDB file, a target's address or a folder of Parquet tables."
        ),
    ],
    other_prefix: Annotated[
        str | None,
        Option(metavar="PREFIX", help="With p, the other Core is in p_core. Default: core."),
    ] = None,
    samples: Annotated[
        int,
        Option(
            min=0, max=10_000, metavar="N", help="Show N differences a table, with identifiers."
        ),
    ] = 0,
    project: options.ProjectOption = None,
    target: options.Target = None,
    vars: options.Vars = None,
    memory_limit: options.MemoryLimit = None,
    json: options.Json = False,
) -> None:
    """Compare Core with another build's, Sayan's or Tuva's. Exits 1 if they differ."""
    from sayan.cli import terminal
    from sayan.cli.comparison import print_comparison
    from sayan.engines import Target
    from sayan.opening import open_project
    from sayan.project import Options
    from sayan.tools.compare import compare as compare_builds

    chosen = Options(target=target, vars=vars, memory_limit=memory_limit)
    build = open_project(project or Path(), chosen).target
    result = compare_builds(build, Target(other, other_prefix, memory_limit), samples=samples)
    if json:
        terminal.print_json(result)
    else:
        print_comparison(result, with_hint=not samples)
    if not result.agrees:
        raise Exit(DIFFERENT)
