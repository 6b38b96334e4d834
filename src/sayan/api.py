"""The Python interface. The command line is a thin layer over it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from sayan.engines import SparkSession, Target, open_engine
from sayan.errors import ConfigError, TargetError, writing_in
from sayan.inputs.frames import write_frames
from sayan.interrupts import all_or_nothing
from sayan.opening import open_project
from sayan.paths import user_path
from sayan.project import Options, Project
from sayan.project.options import require_type
from sayan.project.project import bare_target
from sayan.project.recall import built_from
from sayan.pushing import push_after, push_to
from sayan.results import BuildResult, CheckResult, PushResult
from sayan.run import build_to, run_check
from sayan.run.reach import Reach
from sayan.run.reopening import last_result
from sayan.steps import Progress
from sayan.transform.quality.keys import decode_key_values

__all__ = [
    "BuildResult",
    "CheckResult",
    "PushResult",
    "build",
    "check",
    "decode_key_values",
    "open",
    "push",
]

_Result = TypeVar("_Result", BuildResult, CheckResult)

_FRAMES_FOLDER = "sayan-frames-"
_FRAMES_TARGET = "sayan.duckdb"


def build(
    path: str | PathLike[str] | Mapping[str, Any] = ".",
    *,
    target: str | PathLike[str] | SparkSession | None = None,
    terminology: str | PathLike[str] | None = None,
    as_of: date | str | None = None,
    vars: Mapping[str, Any] | str | None = None,
    fill_missing: bool = False,
    memory_limit: str | None = None,
    gate: str | None = None,
    marts: str | Sequence[str] | None = None,
    take_over: bool = False,
    select: str | Sequence[str] = (),
    full_refresh: bool = False,
    profile: bool = False,
    label: str | None = None,
    push: bool = True,
    progress: Progress | None = None,
) -> BuildResult:
    """Build the Core tables from the project or the files at `path`.

    `path` may instead map Input Layer table names to pandas, Polars or Arrow tables.
    The options are those of `sayan build`. Raises a `SayanError`, with the target unchanged,
    if the build cannot be finished. A source that the gate holds is no error: see `held`.
    Nor is a dbt model that fails after Core is published: see `downstream_errors`.
    Nor is a failure of the push that `sayan.yml` asks for: see `push_error`.
    """
    require_type("push", push, bool, "True or False")
    options = Options(
        target=target,
        terminology=terminology,
        as_of=as_of,
        vars=vars,
        fill_missing=fill_missing,
        memory_limit=memory_limit,
        gate=gate,
        label=label,
        marts=marts,
        take_over=take_over,
        full_refresh=full_refresh,
        profile=profile,
    )
    with all_or_nothing(), _opened(path, options, progress) as project:
        result = _run(project, select, partial(build_to, progress=progress), progress)
        return push_after(project, result, progress) if push else result


def check(
    path: str | PathLike[str] | Mapping[str, Any] = ".",
    *,
    target: str | PathLike[str] | SparkSession | None = None,
    terminology: str | PathLike[str] | None = None,
    as_of: date | str | None = None,
    vars: Mapping[str, Any] | str | None = None,
    fill_missing: bool = False,
    memory_limit: str | None = None,
    select: str | Sequence[str] = (),
    label: str | None = None,
    progress: Progress | None = None,
) -> CheckResult:
    """Load the input and run data quality on it, leaving Core as it is.

    The options are those of `sayan check`. Failing tests are no error: see `ready`.
    """
    options = Options(
        target=target,
        terminology=terminology,
        as_of=as_of,
        vars=vars,
        fill_missing=fill_missing,
        memory_limit=memory_limit,
        label=label,
    )

    def run(project: Project, reach: Reach) -> CheckResult:
        return run_check(project, logical=reach >= Reach.LOGICAL, progress=progress)

    with all_or_nothing(), _opened(path, options, progress) as project:
        return _run(project, select, run, progress, least=Reach.STRUCTURAL)


def open(
    project_or_target: str | PathLike[str] | SparkSession = ".",
    *,
    target: str | PathLike[str] | SparkSession | None = None,
    vars: Mapping[str, Any] | str | None = None,
) -> BuildResult | CheckResult:
    """The result and tables of the last run that succeeded. Nothing is built or written.

    A folder is a project, whose target `target` may override. Anything else is a target, for
    which `vars` gives the `tuva_schema_prefix`, if it has one.
    """
    wanted = "a project's folder, or a target"
    require_type("The first argument", project_or_target, str | PathLike | SparkSession, wanted)
    if not isinstance(project_or_target, SparkSession) and user_path(project_or_target).is_dir():
        located = open_project(project_or_target, Options(target=target, vars=vars)).target
    elif target is None:
        located = bare_target(Options(target=project_or_target, vars=vars))
    else:
        raise ConfigError("With target=, the first argument must be a project's folder.")
    with open_engine(located) as engine:
        return last_result(engine)


def push(
    destination: str | None = None,
    *,
    project: str | PathLike[str] = ".",
    target: str | PathLike[str] | SparkSession | None = None,
    vars: Mapping[str, Any] | str | None = None,
    only: str | Sequence[str] = (),
    full_refresh: bool = False,
    memory_limit: str | None = None,
    progress: Progress | None = None,
) -> PushResult:
    """Copy the target's last run to `destination`, or else to where `sayan.yml` says.

    The options are those of `sayan push`. Raises a `SayanError` if the push cannot be finished.
    """
    require_type("The destination", destination, str | None, "an address like 'delta:///folder'")
    require_type("project", project, str | PathLike, "a folder's path")
    require_type("progress", progress, Callable | None, "a function of a step and a fraction")
    options = Options(target, vars=vars, memory_limit=memory_limit, full_refresh=full_refresh)
    names = _texts("only", only)
    opened = open_project(project, options)
    return push_to(opened, destination, names, full_refresh=full_refresh, progress=progress)


def _texts(name: str, given: str | Sequence[str]) -> list[str]:
    texts: list[Any] = [*given] if isinstance(given, list | tuple) else [given]
    for text in texts:
        require_type(name, text, str, "text, or a list of texts")
    return texts


def _run(
    project: Project,
    select: str | Sequence[str],
    run: Callable[[Project, Reach], _Result],
    progress: Progress | None,
    least: Reach = Reach.NONE,
) -> _Result:
    selectors = _texts("select", select)
    if not (project.host or selectors):
        return run(project, Reach.CORE)
    from sayan.dbt.folder import DbtFolder
    from sayan.dbt.run import run_around
    from sayan.dbt.selectors import plain_reach

    if isinstance(project.host, DbtFolder):
        return run_around(project, project.host, selectors, least, run, progress)
    return run(project, plain_reach(project.folder, selectors, project.marts))


@contextmanager
def _opened(path: Any, options: Options, progress: Progress | None) -> Iterator[Project]:
    """A mapping's tables become the files of a private folder that has nothing else in it."""
    wanted = "a folder's path, or a mapping such as {'medical_claim': frame}"
    require_type("The first argument", path, str | PathLike | Mapping, wanted)
    require_type("progress", progress, Callable | None, "a function of a step and a fraction")
    if not isinstance(path, Mapping):
        yield open_project(path, options)
        return
    if options.target is None:
        _refuse_target_of_a_project(Path(_FRAMES_TARGET).absolute())
        options = replace(options, target=_FRAMES_TARGET)
    with TemporaryDirectory(prefix=_FRAMES_FOLDER) as folder:
        project = open_project(folder, options)
        with writing_in(Path(folder).parent):
            write_frames(path, Path(folder))
        yield project


def _refuse_target_of_a_project(file: Path) -> None:
    """Tables come with no models or settings, so their run would drop the project's marts."""
    for folder in sorted(built_from(Target(str(file)))) if file.is_file() else ():
        if not folder.name.startswith(_FRAMES_FOLDER):
            raise TargetError(
                f"{file} was built from {folder}, and these tables would replace its contents."
                ' Give them a database of their own, such as target="tables.duckdb".'
            )
