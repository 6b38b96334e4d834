"""`sayan runs`: each run, and what it decided."""

from dataclasses import dataclass

from sayan.engines import Engine
from sayan.store import history
from sayan.store.format import require_build


@dataclass(frozen=True)
class RunSummary:
    run: history.Run
    decisions: list[history.Promotion]


def list_runs(engine: Engine) -> list[RunSummary]:
    require_build(engine, history.RUNS.name)
    decisions = sorted(engine.read(history.PROMOTIONS), key=lambda each: each.data_source or "")
    return [
        RunSummary(run, [each for each in decisions if each.run_id == run.run_id])
        for run in sorted(engine.read(history.RUNS), key=lambda run: run.run_id)
    ]
