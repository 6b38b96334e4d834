"""The packages that answer to Tuva's: its macros, and its models' names."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

from sayan.dbt.folder import TUVA
from sayan.engines.base import MARK
from sayan.project.host import DBT_PROJECT_FILE
from sayan.sql.quoting import literal

IDLE_MODEL = "sayan_idle"
"""Builds nothing. It is there because dbt runs no hooks unless something is selected."""
_MODEL_CONFIG = {"+enabled": True, "+materialized": "table"}


class StandIn:
    def __init__(self, installed: Path, schema_prefix: str | None) -> None:
        self._installed = installed
        self._prefix = f"{schema_prefix}_" if schema_prefix else ""
        self.places: dict[str, tuple[str, str]] = {}
        """The schema and name of each model's relation."""
        self.packages: list[str] = []
        """Tuva's own, and those of its marts."""
        self._add_package(TUVA)
        self._write("macros/tuva.sql", _resource("macros.sql"))
        self._write("macros/cross_database.sql", _resource("cross_database.sql"))
        self.declare({IDLE_MODEL: f"sayan_store.{IDLE_MODEL}"})

    def model_config(self) -> dict[str, Any]:
        """For the project's own file, whose settings for all models would otherwise win."""
        unbuilt = {
            model: {"+materialized": "ephemeral"} for model in ("core__member_months", IDLE_MODEL)
        }
        of_marts = {package: dict(_MODEL_CONFIG) for package in self.packages}
        return of_marts | {TUVA: _MODEL_CONFIG | unbuilt}

    def declare(self, relations: dict[str, str], package: str = TUVA) -> None:
        """Make `ref()` find these relations, given by model. dbt builds only those defined."""
        if package not in self.packages:
            self._add_package(package)
        for model, name in relations.items():
            schema, _, relation = name.partition(".")
            self.places[model] = self._prefix + schema, relation
            self._write(f"models/{model}.sql", "select 1", package)
        macro = f"{{% do return({json.dumps(self.places)}) %}}"
        self._write("macros/places.sql", f"{{% macro sayan_places() %}}{macro}{{% endmacro %}}")

    def define_older_names(self) -> None:
        months = f"{{{{ ref('{TUVA}', 'core__member_month') }}}}"
        query = f"select *, member_month_id as member_month_key from {months}"
        self._write("models/core__member_months.sql", query)

    def define_query(self, model: str, query: str) -> None:
        self._define(model, f"{{{{ {_text(query)} }}}}")

    def define_copy(self, model: str, package: str, name: str) -> None:
        self._define(model, f"select * from {{{{ ref({_text(package)}, {_text(name)}) }}}}")

    def _define(self, model: str, body: str) -> None:
        mark = f"comment on table {{{{ this }}}} is {literal(MARK)}"
        self._write(f"models/{model}.sql", f"{{{{ config(post_hook={_text(mark)}) }}}}\n{body}\n")

    def _add_package(self, package: str) -> None:
        self.packages.append(package)
        for folder in ("models", "macros"):
            (self._installed / package / folder).mkdir(parents=True)
        self._write(DBT_PROJECT_FILE, f"name: {package}\nconfig-version: 2\n", package)
        self._write("macros/naming.sql", _resource("naming.sql"), package)

    def _write(self, name: str, text: str, package: str = TUVA) -> None:
        (self._installed / package / name).write_text(text, "utf-8")


def _resource(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8")


def _text(value: str) -> str:
    """A Jinja string, so that braces in a path are not run."""
    return json.dumps(value, ensure_ascii=False)
