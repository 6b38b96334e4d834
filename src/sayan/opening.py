"""Opens a project, together with the dbt project that its folder may be."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

from sayan.engines import open_engine
from sayan.paths import user_path
from sayan.project import Options, Project
from sayan.project.host import DBT_PROJECT_FILE, Host
from sayan.project.project import PROJECT_FILE, read_project
from sayan.project.recall import last_settings


def open_project(path: str | PathLike[str], options: Options) -> Project:
    return read_project(user_path(path), options, find_host=_dbt_project_in)


def _dbt_project_in(folder: Path) -> Host | None:
    if not (file := folder / DBT_PROJECT_FILE).exists():
        return None
    from sayan.dbt.folder import DbtFolder, read_yaml

    return DbtFolder(folder, read_yaml(file))


def recall_project(folder: Path | None, options: Options) -> Project:
    """The project that last built the target, with `options` laid over that run's."""
    located = open_project(folder or Path(), options)
    with open_engine(located.target) as engine:
        last = last_settings(engine)
    if folder is None and options.target and not Path(PROJECT_FILE).exists():
        folder = Path(last["project"]) if Path(last["project"]).is_dir() else None
    recalled = replace(
        options,
        target=located.target.session or located.target.address,
        terminology=options.terminology or last["terminology"],
        as_of=options.as_of or last["as_of"],
        marts=last.get("marts"),
        vars=last["vars"] | located.given_variables,
    )
    return open_project(folder or Path(), recalled)
