"""What a dbt project's files say of its variables and its database. Reading them needs no dbt."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from sayan.contract import Domain
from sayan.dbt.feed import DbtFeed, Supplier
from sayan.engines import Engine
from sayan.errors import ConfigError, did_you_mean
from sayan.inputs.feed import Feed
from sayan.paths import user_path
from sayan.project.host import DBT_PROJECT_FILE, Host
from sayan.project.settings import Variables
from sayan.strict import parse_yaml, validate
from sayan.transform.marts import BUILT_IN

TUVA = "the_tuva_project"
_OLDER_VARIABLES = {"enable_data_quality": "data_quality_enabled"}
_WAREHOUSE_ROUTE = (
    "For data in a warehouse, let dbt build the connector there. Then, in a folder of its own, have"
    " Sayan read the Input Layer through `sources` and `sayan push` the results. See"
    " docs/warehouses.md#a-dbt-project-on-a-warehouse."
)


@dataclass(frozen=True)
class DbtFolder(Host):
    name = "dbt"
    path: Path
    config: Mapping[str, Any]
    suppliers: Mapping[str, Supplier] = field(default_factory=dict)
    """Known once dbt has parsed the project."""

    def meant_for_sayan(self, given: Mapping[str, Any]) -> dict[str, Any]:
        return tuva_variables(given)

    def variables(self, chosen: Mapping[str, Any]) -> dict[str, Any]:
        return with_tuva_defaults({**self._declared_variables(), **chosen})

    def database(self, named: str | None) -> str | None:
        _, settings = self.output(named)
        return settings.get("path")

    def feeds(self, engine: Engine, table: str) -> Sequence[Feed]:
        # A table in the target may be left over from a model that is now disabled.
        return [DbtFeed(engine, self.suppliers, table)] if table in self.suppliers else []

    def _declared_variables(self) -> dict[str, Any]:
        """Tuva's, from the project file. Those scoped to Tuva's packages win, as in dbt."""
        where = f"{self.path / DBT_PROJECT_FILE}, under vars"
        everyones = mapping(self.config.get("vars"), where)
        found = tuva_variables(everyones)
        for package in (TUVA, *(mart.package for mart in BUILT_IN.values() if mart.package)):
            found |= tuva_variables(mapping(everyones.get(package), where))
        # Both default to the time of the run.
        for name in ("tuva_last_run", "cms_hcc_payment_year"):
            if "run_started_at" in str(found.get(name)):
                del found[name]
        variables: dict[str, Any] = rendered(found, where)
        validate(Variables, variables, where)
        return variables

    def output(self, target: str | None) -> tuple[str, dict[str, Any]]:
        """The name and settings of the DuckDB output to use. Its `path` is absent if unknown.

        `target` is the name of one of the profile's outputs, or a file to use instead of its own.
        """
        file, profile = self._profile()
        outputs = mapping(profile.get("outputs"), f"{file}, under outputs")
        is_file = target is not None and target not in outputs
        if target and is_file and re.fullmatch(r"[\w-]+", target) and not Path(target).exists():
            raise ConfigError(
                f"--target {target} is not an output of the project's dbt profile."
                f"{did_you_mean(target, outputs)} To name a new file, write {target}.duckdb."
            )
        name = (None if is_file else target) or _environment().get("DBT_TARGET")
        name = name or str(rendered(profile.get("target", "default"), str(file)))
        if outputs and name not in outputs and not is_file:
            raise ConfigError(f"{file} has no output {name}. Use one of: {', '.join(outputs)}.")
        where = f"{file}, output {name}"
        output = mapping(outputs.get(name), where)
        if is_file:
            own = {key: value for key, value in output.items() if key not in ("path", "database")}
            return name, rendered(own, where) if output.get("type") == "duckdb" else {}
        if not output:
            if asked := _environment().get("DBT_PROFILE"):
                raise ConfigError(
                    f"DBT_ENGINE_PROFILE or DBT_PROFILE names the profile {asked}, which is not in"
                    f" {file}. Correct the variable, or name the database with --target."
                )
            return name, {}
        kind = rendered(output.get("type"), where)
        output = rendered(output, where) if kind == "duckdb" else {}
        path = str(output.get("path", ":memory:"))
        if re.match(r":memory:|\w{2,}:", path):
            found = "is not a local file" if output else f"is of type {kind}"
            raise ConfigError(
                f"{where} {found}, and Sayan runs dbt projects in a DuckDB file only. Name such an"
                f" output, or the file that has the raw tables, with --target. {_WAREHOUSE_ROUTE}"
            )
        return name, output | {"path": str(self.path / user_path(path))}

    def _profile(self) -> tuple[Path, Mapping[str, Any]]:
        """From the first profiles.yml in dbt's order of places. There may be none."""
        named = _environment().get("DBT_PROFILES_DIR")
        places = [Path(named)] if named else [self.path, user_path("~/.dbt")]
        files = [place / "profiles.yml" for place in places]
        file = next((file for file in files if os.access(file, os.F_OK)), None)
        if file is None:
            return files[0], {}
        name = _environment().get("DBT_PROFILE") or self.config.get("profile")
        name = str(rendered(name, str(self.path / DBT_PROJECT_FILE)))
        return file, mapping(read_yaml(file).get(name), f"{file}, under {name}")


def _environment() -> dict[str, str]:
    """As dbt sees it: an option's variable has two names, and the newer wins unless it is empty.

    The options that Sayan sets go on dbt's command line, which wins over both.
    """
    variables = dict(os.environ)
    for option in ("TARGET", "PROFILE", "PROFILES_DIR"):
        names = f"DBT_ENGINE_{option}", f"DBT_{option}"
        if value := next(filter(None, map(variables.get, names)), None):
            variables |= dict.fromkeys(names, value)
    return variables


def tuva_variables(variables: Mapping[str, Any]) -> dict[str, Any]:
    """Under their 1.0 names. The rest belong to the project's own models."""
    older = {new: variables[old] for old, new in _OLDER_VARIABLES.items() if old in variables}
    return older | {k: value for k, value in variables.items() if k in Variables.model_fields}


def with_tuva_defaults(variables: Mapping[str, Any]) -> dict[str, Any]:
    """Connectors keep empty models for the domains that they leave off, so presence says little."""
    switches = [f"{domain}_enabled" for domain in Domain]
    any_on = any(variables.get(switch) is True for switch in switches)
    return dict.fromkeys(switches if any_on else (), False) | dict(variables)


def read_yaml(file: Path) -> Mapping[str, Any]:
    try:
        text = file.read_bytes()
    except OSError as error:
        raise ConfigError(f"{file} cannot be read: {error.strerror}.") from None
    try:
        # Unlike Sayan's own files, dbt's may repeat a key.
        return mapping(yaml.safe_load(text), str(file))
    except (yaml.YAMLError, ValueError):
        return mapping(parse_yaml(text, str(file)), str(file))


def mapping(value: Any, where: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping | None):
        raise ConfigError(f"{where} must be a mapping, such as {{key: value}}.")
    return value or {}


def rendered(value: Any, where: str) -> Any:
    """With each `env_var` looked up."""
    if isinstance(value, Mapping):
        return {key: rendered(item, f"{where}, {key}") for key, item in value.items()}
    if isinstance(value, list):
        return [rendered(item, where) for item in value]
    if not isinstance(value, str) or not re.search(r"\{[{%]", value):
        return value
    from jinja2 import StrictUndefined, TemplateError
    from jinja2.sandbox import SandboxedEnvironment

    def env_var(name: str, default: Any = None) -> Any:
        if (found := _environment().get(name, default)) is None:
            raise ConfigError(f"{where} needs the environment variable {name}. Set it.")
        return found

    jinja = SandboxedEnvironment(undefined=StrictUndefined)
    jinja.filters |= dict.fromkeys(("as_bool", "as_number", "as_native", "as_text"), str)
    try:
        text = jinja.from_string(value).render(env_var=env_var)
    except TemplateError as error:
        raise ConfigError(
            f"{where}: {error}. Sayan reads this value too, and knows only env_var() in it."
        ) from None
    is_typed = re.search(r"\| *(as_bool|as_number|as_native|int)\b", value)
    return parse_yaml(text, where) if is_typed else text
