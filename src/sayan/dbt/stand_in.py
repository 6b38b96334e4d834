"""The package that answers to `the_tuva_project`: Tuva's macros, and its models' names."""

import json
from importlib.resources import files
from pathlib import Path

from sayan.dbt.folder import DBT_PROJECT_FILE, TUVA
from sayan.engines.base import MARK
from sayan.sql.quoting import literal

MODEL_CONFIG = {
    "+enabled": True,
    "+materialized": "table",
    "core__member_months": {"+materialized": "ephemeral"},
}
"""For the project's own file, whose settings for all models would otherwise win."""


class StandIn:
    def __init__(self, folder: Path, schema_prefix: str | None) -> None:
        self._folder = folder
        self._prefix = f"{schema_prefix}_" if schema_prefix else ""
        self.places: dict[str, tuple[str, str]] = {}
        """The schema and name of each model's relation."""
        (folder / "models").mkdir(parents=True)
        (folder / "macros").mkdir()
        self._write(DBT_PROJECT_FILE, f"name: {TUVA}\nconfig-version: 2\n")
        self._write("macros/tuva.sql", (files(__package__) / "macros.sql").read_text("utf-8"))

    def declare(self, relations: dict[str, str]) -> None:
        """Make `ref()` find these relations, given by model. dbt builds only those defined."""
        for model, name in relations.items():
            schema, _, relation = name.partition(".")
            self.places[model] = self._prefix + schema, relation
            self._write(f"models/{model}.sql", "select 1")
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

    def _write(self, name: str, text: str) -> None:
        (self._folder / name).write_text(text, "utf-8")


def _text(value: str) -> str:
    """A Jinja string, so that braces in a path are not run."""
    return json.dumps(value, ensure_ascii=False)
