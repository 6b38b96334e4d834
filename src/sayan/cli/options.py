"""Arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from sayan.engines import Engine

ProjectPath = Annotated[
    Path, Argument(metavar="[PATH]", help="A project, or a folder of Input Layer files.")
]
ProjectOption = Annotated[
    Path | None, Option("--project", metavar="DIR", help="The project. Default: this folder.")
]
Target = Annotated[
    str | None,
    Option("--target", metavar="TARGET", help="The database. Default: the project's sayan.duckdb."),
]
Terminology = Annotated[
    Path | None,
    Option("--terminology", metavar="DIR", help="A folder of code sets, looked in first."),
]
AsOf = Annotated[
    str | None, Option("--as-of", metavar="YYYY-MM-DD", help="The run date. Default: today, UTC.")
]
Vars = Annotated[
    str | None,
    Option("--vars", metavar="YAML", help="Variables, such as '{passthrough: {strip: true}}'."),
]
FillMissing = Annotated[
    bool, Option("--fill-missing", help="Supply nulls for absent contract columns.")
]
MemoryLimit = Annotated[
    str | None,
    Option("--memory-limit", metavar="SIZE", help="Spill to disk beyond this, such as 4GB."),
]
Marts = Annotated[
    str | None, Option("--marts", metavar="NAMES", help="all, none, or names such as a,b.")
]
Gate = Annotated[
    str | None,
    Option("--gate", metavar="GATE", help="Which sources to hold: default, strict or off."),
]
Label = Annotated[
    str | None, Option("--label", metavar="TEXT", help="A name for the run, in its history.")
]
Select = Annotated[
    list[str] | None,
    Option("--select", "-s", metavar="SELECTOR", help="As in dbt, such as tag:dq_logical."),
]
Only = Annotated[
    list[str] | None,
    Option(
        "--only",
        metavar="NAME",
        help="A schema or schema.table; repeatable. Default: core, data_quality and marts.",
    ),
]
NoPush = Annotated[bool, Option("--no-push", help="Leave out the push that sayan.yml asks for.")]
SourceName = Annotated[str | None, Option("--source", metavar="NAME", help="One data_source.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]


def engine_for(project: Path | None, target: str | None, vars: str | None) -> "Engine":
    """A read-only engine on a project's target."""
    from sayan.engines import open_engine
    from sayan.opening import open_project
    from sayan.project import Options

    return open_engine(open_project(project or Path(), Options(target=target, vars=vars)).target)
