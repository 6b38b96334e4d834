"""Finds the packages of a dbt project on disk. Nothing is ever installed."""

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from sayan.dbt.folder import TUVA, DbtFolder, read_yaml, rendered
from sayan.errors import ConfigError
from sayan.project.host import DBT_PROJECT_FILE

PACKAGE_FILES = ("packages.yml", "dependencies.yml")
_NAMES_OF_TUVA = (TUVA, "tuva", "tuva_core")


def install_folder(dbt: DbtFolder) -> Path:
    setting = dbt.config.get("packages-install-path", "dbt_packages")
    return dbt.path / str(rendered(setting, str(dbt.path / DBT_PROJECT_FILE)))


def package_names(dbt: DbtFolder) -> set[str]:
    """Those that are installed, or that the project asks for."""
    return {*_installed(dbt), *(_name(entry) for _, entry in _entries(dbt.path))}


def _installed(dbt: DbtFolder) -> dict[str, Path]:
    files = sorted(install_folder(dbt).glob(f"*/{DBT_PROJECT_FILE}"))
    return {_project_name(file.parent): file.parent for file in files}


def find_packages(dbt: DbtFolder, of_marts: Collection[str] = ()) -> dict[str, Path]:
    """The folder of each package, by its name, but Tuva's and those that Sayan's marts replace."""
    found = {name: folder for name, folder in _installed(dbt).items() if name not in of_marts}
    tuva = found.pop(TUVA, None)
    wanted: dict[str, Path] = {}
    unread = [dbt.path, *found.values()]
    for folder in unread:
        for file, entry in _entries(folder):
            name = _name(entry)
            if "local" in entry:
                place = folder / str(rendered(entry["local"], str(file)))
                if (place / DBT_PROJECT_FILE).exists():
                    name = _project_name(place)
                    if name not in (*found, *of_marts, TUVA):
                        found[name] = place
                        unread.append(place)
            if name not in (*_NAMES_OF_TUVA, *of_marts):
                wanted.setdefault(name, file)

    # A repository need not have its package's name, so a package that nobody names may be it.
    tuvas_own = {_name(entry) for _, entry in _entries(tuva)} if tuva else set()
    missing = [name for name in wanted if name not in found]
    if len(missing) > len(found.keys() - wanted.keys() - tuvas_own):
        raise ConfigError(
            f"{wanted[missing[0]]} names the package {missing[0]}, which is not in"
            f" {install_folder(dbt)}. Run `dbt deps` in {dbt.path} once, or copy the package there."
            " Sayan installs nothing, and stands in for Tuva's own package."
        )
    # Connectors use macros that Tuva brought along, but nobody asked for such a package's hooks.
    return {
        name: folder
        for name, folder in found.items()
        if name in wanted or name not in tuvas_own or not _has_hooks(folder)
    }


def _project_name(folder: Path) -> str:
    return str(read_yaml(folder / DBT_PROJECT_FILE).get("name", folder.name))


def _has_hooks(folder: Path) -> bool:
    return not {"on-run-start", "on-run-end"}.isdisjoint(read_yaml(folder / DBT_PROJECT_FILE))


def _entries(folder: Path) -> Iterator[tuple[Path, Mapping[str, Any]]]:
    for file in filter(Path.exists, (folder / name for name in PACKAGE_FILES)):
        entries = read_yaml(file).get("packages") or []
        if not isinstance(entries, list) or not all(isinstance(e, Mapping) for e in entries):
            raise ConfigError(f"{file}: packages must be a list of entries such as `- git: URL`.")
        yield from ((file, entry) for entry in entries)


def _name(entry: Mapping[str, Any]) -> str:
    """The last part of its address, which leaves out any token in that."""
    keys = ("name", "subdirectory", "package", "git", "private", "local", "tarball")
    address = next((str(entry[key]) for key in keys if entry.get(key)), "")
    last = re.split(r"[/:]", address.rstrip("/"))[-1]
    return last.removesuffix(".git").replace("-", "_").lower()
