"""A private copy of the project, so that dbt writes nothing among the user's files."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from sayan.dbt.copying import copy_project
from sayan.dbt.folder import TUVA, DbtFolder, mapping
from sayan.dbt.packages import PACKAGE_FILES, find_packages, install_folder, package_names
from sayan.dbt.reference_tables import REFERENCE_TABLES
from sayan.dbt.selectors import Node, mart_nodes, tuva_nodes
from sayan.dbt.stand_in import StandIn
from sayan.engines.duckdb import STORAGE_VERSION
from sayan.paths import user_path
from sayan.project import Project
from sayan.project.host import DBT_PROJECT_FILE
from sayan.transform.marts import BUILT_IN

PROFILE = "sayan"
OWN = ".sayan"
"""The folder, in the shadow project, of the profile, the packages and all that dbt writes."""
SELECTORS_FILE = "selectors.yml"
_NOT_COPIED = (DBT_PROJECT_FILE, *PACKAGE_FILES, "package-lock.yml", SELECTORS_FILE, OWN)
# The others install extensions or reach other machines.
_LOCAL_SETTINGS = ("schema", "threads", "settings", "config_options", "attach", "external_root")


class Shadow:
    def __init__(self, project: Project, dbt: DbtFolder, folder: Path) -> None:
        self.folder = folder
        self.database = user_path(project.target.address).absolute()
        marts = [mart for name, mart in BUILT_IN.items() if name in project.marts]
        packages = find_packages(dbt, [mart.package for mart in marts if mart.package])
        installed = folder / OWN / "packages"
        installed.mkdir(parents=True)
        left_out = {install_folder(dbt), *(dbt.path / name for name in _NOT_COPIED)}
        config = copy_project(dbt.path, folder, left_out)
        for place, package in enumerate(packages.values()):
            copy = installed / f"{place}_{package.resolve().name}"
            self.write(copy / DBT_PROJECT_FILE, copy_project(package, copy))
        self.quality_tables = _quality_tables(folder)

        self.stand_in = StandIn(installed, project.variables.tuva_schema_prefix)
        built = [node.name for node in tuva_nodes({}, self.quality_tables).values()]
        self.stand_in.declare(REFERENCE_TABLES | {name: _relation(name) for name in built})
        self.stand_in.define_older_names()
        self.mart_nodes: dict[str, Node] = {}
        for mart in marts:
            # A name in two packages would make `ref()` ambiguous. Before 1.0, Tuva had only one.
            home = mart.package if mart.package and mart.package in package_names(dbt) else TUVA
            self.stand_in.declare({table.dbt_name: table.name for table in mart.tables}, home)
            self.mart_nodes |= mart_nodes(mart, home)
        self.write(DBT_PROJECT_FILE, _project_file(dbt, config, self.stand_in))
        self.write(f"{OWN}/profiles.yml", self._profiles(project, dbt))

    def write(self, name: str | Path, content: Mapping[str, Any]) -> None:
        (self.folder / name).write_text(yaml.safe_dump(content, sort_keys=False), "utf-8")

    def _profiles(self, project: Project, dbt: DbtFolder) -> dict[str, Any]:
        self.output_name, users = dbt.output(project.named_target)
        output = {key: users[key] for key in _LOCAL_SETTINGS if key in users}
        options = {**output.get("config_options", {}), "autoinstall_known_extensions": False}
        if not self.database.exists():
            options["storage_compatibility_version"] = STORAGE_VERSION
        if project.options.memory_limit:
            options["memory_limit"] = project.options.memory_limit
        output |= {
            "type": "duckdb",
            # dbt would run braces in the path itself.
            "path": "{{ env_var('SAYAN_DBT_DATABASE') }}",
            "config_options": options,
        }
        return {PROFILE: {"target": self.output_name, "outputs": {self.output_name: output}}}


def _relation(model: str) -> str:
    schema, _, name = model.partition("__")
    return f"{schema}.{model if schema == 'input_layer' else name}"


def _quality_tables(copies: Path) -> set[str]:
    """Which of these exist depends on the run, so any that a project names is declared."""
    return {
        name.decode()
        for file in filter(Path.is_file, copies.rglob("*.[sy]*l"))
        for name in re.findall(rb"""['"]data_quality__(\w+)['"]""", file.read_bytes())
    }


def _project_file(dbt: DbtFolder, copied: Mapping[str, Any], stand_in: StandIn) -> dict[str, Any]:
    config = {k: v for k, v in copied.items() if k not in ("target-path", "log-path")}
    models = mapping(config.get("models"), f"{dbt.path / DBT_PROJECT_FILE}, under models")
    return config | {
        "profile": PROFILE,
        "packages-install-path": f"{OWN}/packages",
        "models": {**models, **stand_in.model_config()},
    }
