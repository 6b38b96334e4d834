"""The program that runs dbt's command line, in a process of its own. Sayan never imports it.

A build starts dbt twice, before and after Sayan's own work, and dbt has no setting that makes one
run of two. So the first half leaves out the end hooks and writes a hand-over file. A half that
finds the file leaves out the start hooks, and goes on as the same run.
"""

# mypy: disable-error-code="import-not-found"

import pickle
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from dbt import tracking
from dbt.cli.main import cli
from dbt.node_types import RunHookType
from dbt.task.run import RunTask
from dbt_common import invocation


def stop_before_the_end_hooks(handover: Path) -> None:
    def hand_over(task: Any, adapter: Any, results: list[Any]) -> None:
        # The rows of seeds stay behind, as do the models that stand in for Tuva's.
        kept = [
            replace(result, agate_table=None)
            for result in results
            if result.node.package_name != "the_tuva_project"
        ]
        run = invocation.get_invocation_id(), tracking.active_user.run_started_at, kept
        handover.write_bytes(pickle.dumps(run))

    RunTask.after_run = hand_over


def go_on_after_the_start_hooks(handover: Path) -> None:
    invocation_id, started_at, earlier_results = pickle.loads(handover.read_bytes())
    before_run, after_run, hooks = RunTask.before_run, RunTask.after_run, RunTask.get_hooks_by_type

    def resume(task: Any, *arguments: Any) -> Any:
        # An end hook may look for the row that a start hook wrote under these.
        invocation._INVOCATION_ID = invocation_id
        tracking.active_user.run_started_at = started_at
        return before_run(task, *arguments)

    def end_hooks_only(task: Any, kind: Any) -> Any:
        return hooks(task, kind) if kind == RunHookType.End else []

    def end(task: Any, adapter: Any, results: list[Any]) -> None:
        after_run(task, adapter, [*earlier_results, *results])

    RunTask.before_run = resume
    RunTask.get_hooks_by_type = end_hooks_only
    RunTask.after_run = end


if __name__ == "__main__":
    handover = Path(sys.argv.pop(1))
    if handover.exists():
        go_on_after_the_start_hooks(handover)
    else:
        stop_before_the_end_hooks(handover)
    cli()
