"""Runs dbt in a subprocess, and reads what it reports."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from sayan.dbt.folder import TUVA
from sayan.dbt.shadow import OWN, PROFILE, SELECTORS_FILE, Shadow
from sayan.dbt.stand_in import IDLE_MODEL
from sayan.errors import ModelError
from sayan.privacy import without_values
from sayan.project import Project
from sayan.project.project import parse_variables

DbtNode = Mapping[str, Any]
"""An entry of dbt's manifest."""

HOOK = "operation"
"""The resource type of an `on-run-start` or `on-run-end` hook."""

_ERRORS_SHOWN = 5
_ABOUT_ROWS = re.compile(
    r"(?:Conversion|Invalid Input|Constraint|Out of Range) Error: .*?(?=\n\s*LINE \d+:|\Z)",
    re.DOTALL,
)
_UNDEFINED_PACKAGE = re.compile(r"'(dbt_\w+)' is undefined")


@dataclass
class Outcome:
    built: int = 0
    passed: int = 0
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


class Dbt:
    def __init__(self, project: Project, shadow: Shadow) -> None:
        self._project = project
        self._shadow = shadow
        self._artifacts = shadow.folder / OWN / "target"
        self._handover = shadow.folder / OWN / "handover.pickle"
        self._hook_kinds: set[str] = set()

    def parse(self) -> dict[str, DbtNode]:
        if error := self._run("parse"):
            raise ModelError(f"dbt cannot read {self._project.folder}:\n{shown([error])}")
        manifest = json.loads((self._artifacts / "manifest.json").read_bytes())
        hooks = (n for n in manifest["nodes"].values() if n["resource_type"] == HOOK)
        self._hook_kinds = {tag for hook in hooks for tag in hook["tags"]}
        return {**manifest["nodes"], **manifest["unit_tests"]}

    def begin(self, nodes: Mapping[str, DbtNode]) -> Outcome:
        """Run the start hooks, and build exactly these models, seeds, snapshots and tests."""
        return self._build(nodes) if nodes or self._hook_kinds else Outcome()

    def finish(self, nodes: Mapping[str, DbtNode]) -> Outcome:
        """Build exactly these, and run the end hooks, unless dbt itself stopped short of them."""
        owes_hooks = "on-run-end" in self._hook_kinds and self._handover.exists()
        return self._build(nodes) if nodes or owes_hooks else Outcome()

    def _build(self, nodes: Mapping[str, DbtNode]) -> Outcome:
        outcome = Outcome()
        chosen = nodes.values() or [stand_in_node(IDLE_MODEL)]
        selector = {"name": "chosen", "definition": {"union": list(map(_only, chosen))}}
        self._shadow.write(SELECTORS_FILE, {"selectors": [selector]})
        results_file = self._artifacts / "run_results.json"
        results_file.unlink(missing_ok=True)
        refresh = ["--full-refresh"] if self._project.options.full_refresh else []
        error = self._run(
            "build", "--selector", "chosen", "--indirect-selection", "empty", *refresh
        )
        results = json.loads(results_file.read_bytes())["results"] if results_file.exists() else []
        for result in results:
            key, status = result["unique_id"], result["status"]
            label = _label(nodes[key]) if key in nodes else key
            if status in ("error", "fail", "warn"):
                messages = outcome.warnings if status == "warn" else outcome.errors
                messages.append(f"{label}: {self._readable(result['message'] or status)}")
            outcome.built += status == "success" and key in nodes
            outcome.passed += status == "pass"
        if error and not outcome.errors:
            outcome.errors.append(error)
        unrun = nodes.keys() - {r["unique_id"] for r in results if r["status"] != "skipped"}
        if unrun and not outcome.errors:
            outcome.errors.append(f"dbt did not run {_label(nodes[min(unrun)])}.")
        return outcome

    def _run(self, *arguments: str) -> str | None:
        """What went wrong, if dbt failed."""
        project, shadow = self._project, self._shadow
        variables = (project.settings.vars or {}) | parse_variables(project.options)
        if project.options.as_of:
            variables["tuva_last_run"] = str(project.timestamp)
        options = {
            "project-dir": shadow.folder,
            "profiles-dir": shadow.folder / OWN,
            "profile": PROFILE,
            "target": shadow.output_name,
            "target-path": self._artifacts,
            "log-path": shadow.folder / OWN / "logs",
            "log-level-file": "none",
            "log-level": "error",
            "log-format": "json",
            "vars": yaml.safe_dump(json.loads(json.dumps(variables, default=str))),
        }
        done = subprocess.run(
            [
                sys.executable,
                "-P",
                Path(__file__).with_name("half.py"),
                self._handover,
                *arguments,
                *(f"--{name}={value}" for name, value in options.items()),
                "--no-send-anonymous-usage-stats",
                "--no-version-check",
                "--write-json",
                "--no-use-colors",
                "--no-defer",
            ],
            # Models name files relative to the project.
            cwd=project.folder,
            env=os.environ | {"DO_NOT_TRACK": "1", "SAYAN_DBT_DATABASE": str(shadow.database)},
            umask=0o077,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        if done.returncode == 0:
            return None
        said = "\n".join(_logged_errors(done.stdout)) or done.stderr.strip().rpartition("\n")[2]
        return self._readable(said) or f"dbt stopped with status {done.returncode}."

    def _readable(self, message: str) -> str:
        text = _ABOUT_ROWS.sub(lambda found: without_values(found[0]), message.strip())
        return text.replace(str(self._shadow.folder), str(self._project.folder))


def stand_in_node(model: str) -> DbtNode:
    return {
        "resource_type": "model",
        "package_name": TUVA,
        "name": model,
        "original_file_path": f"models/{model}.sql",
    }


def shown(errors: list[str]) -> str:
    more = len(errors) - _ERRORS_SHOWN
    text = "\n".join([*errors[:_ERRORS_SHOWN], *([f"And {more} more."] if more > 0 else [])])
    if missing := _UNDEFINED_PACKAGE.search(text):
        text += (
            f"\nThe package {missing[1]} is not installed; Tuva used to bring it along. Add it to"
            " packages.yml and run `dbt deps`, or copy it into dbt_packages."
        )
    return text


def _logged_errors(output: str) -> Iterable[str]:
    for line in output.splitlines():
        with suppress(ValueError, KeyError, TypeError):
            event = json.loads(line)["info"]
            if event["level"] == "error" and event["name"] != "MainStackTrace":
                yield event["msg"]


def _label(node: DbtNode) -> str:
    return f"{node['resource_type']} {node['name']} ({node['original_file_path']})"


def _only(node: DbtNode) -> dict[str, Any]:
    """dbt cannot select by id, and a name alone also selects a folder of that name."""
    criteria = {
        "package": node["package_name"],
        "resource_type": node["resource_type"],
        "fqn": node["name"],
        "file": re.split(r"[/\\]", node["original_file_path"])[-1],
    }
    return {
        "intersection": [
            {"method": method, "value": value, "indirect_selection": "empty"}
            for method, value in criteria.items()
        ]
    }
