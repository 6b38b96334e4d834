"""The settings of the last load, so that a later command need not repeat its options."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from sayan.engines import Engine, Target, open_engine
from sayan.errors import ConfigError
from sayan.store import history
from sayan.store.format import require_build
from sayan.store.history import Command

_NO_BEARING_ON_INPUT = (
    "data_quality_enabled",
    "enable_data_quality_failure_keys",
    "extended_checks_enabled",
    "tuva_schema_prefix",
)


def last_run(engine: Engine) -> history.Run:
    """The last run that built Core or, if none has, the last check."""
    require_build(engine, history.RUNS.name)
    runs = history.succeeded(engine)
    return max(runs, key=lambda run: (run.command is not Command.CHECK, run.run_id))


def last_settings(engine: Engine) -> dict[str, Any]:
    settings: dict[str, Any] = json.loads(last_run(engine).settings)
    return settings


def refuse_input_of_another_check(engine: Engine) -> None:
    """A check's options shape the input that it stores, so only a build's may reach Core."""
    loads = history.loads(engine)
    builds = [json.loads(run.settings) for run in loads if run.command is Command.BUILD]
    checked, built = json.loads(loads[-1].settings), builds[-1] if builds else {}
    differences = [
        *(f"had {option}" for option, _ in _told(checked).items() - _told(built).items()),
        *(
            f"left out {name}"
            for name in built.get("domains", ())
            if name not in checked["domains"]
        ),
    ]
    if differences:
        raise ConfigError(
            f"The newest input was loaded by a check, run {loads[-1].run_id}, which"
            f" {' and '.join(sorted(differences))}, unlike the last build. Run `sayan build` with"
            " the options that Core should have, and promote what it holds."
        )


def _told(settings: dict[str, Any]) -> dict[str, str]:
    options = {
        f"--{name.replace('_', '-')}": str(settings[name])
        for name in ("as_of", "fill_missing", "terminology")
        if settings.get(name)
    }
    return options | {
        f"--vars {name}": json.dumps(value, sort_keys=True)
        for name, value in settings.get("vars", {}).items()
        if name not in _NO_BEARING_ON_INPUT
    }


def built_from(target: Target) -> set[Path]:
    """The folders that a target's runs have read, under any schema prefix."""
    schema, table = history.RUNS.name.split(".")
    with open_engine(target) as engine:
        prefixes = [
            found.schema.removesuffix(schema).removesuffix("_")
            for found in engine.relations().values()
            if found.ours and found.name == table and found.schema.endswith(schema)
        ]
    folders: set[Path] = set()
    for prefix in prefixes:
        with open_engine(replace(target, schema_prefix=prefix)) as engine:
            runs = history.succeeded(engine)
        folders.update(Path(json.loads(run.settings)["project"]) for run in runs)
    return folders
