"""Builds models, each after those it reads, telling whoever is watching how far the run has got."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from sayan.engines import Engine
from sayan.errors import ModelError, QueryError
from sayan.schedule import Task, run_tasks
from sayan.sql.model import Model, in_build_order, is_temporary, temporary_readers, view
from sayan.sql.run_date import bind
from sayan.terminology import Origin, SetInForce, Terminology

Progress = Callable[[str, float], None]
"""Called with the step that is starting, and the share of the run that is done."""


@dataclass
class Timing:
    step: str
    seconds: float = 0
    rows: int | None = None
    """None unless the step stored rows. A view's cost falls on the steps that read it."""


class Steps:
    def __init__(
        self,
        engine: Engine,
        terminology: Terminology,
        timestamp: datetime,
        progress: Progress | None,
        *,
        profile: bool,
    ) -> None:
        self.engine = engine
        self.timestamp = timestamp
        self._profile = profile
        self._timings = [Timing("starting")]
        self._clock = time.perf_counter()
        self._unread_sets = {f"code_sets.{name}": found for name, found in terminology.items()}
        self._progress = progress
        self._done = 0.0

    def start(self, step: str, share: float) -> None:
        """Announce a step that takes about `share` of what is left of the run."""
        self._lap()
        self._timings.append(Timing(step))
        if self._progress:
            self._progress(step, self._done)
        self._done += (1 - self._done) * share

    def count(self, relation: str) -> None:
        """Give the current step this relation's rows. The counting is not part of its time."""
        if self._profile:
            self._lap()
            self._timings[-1].rows = self.engine.scalar(f"select count(*) from {relation}")
            self._clock = time.perf_counter()

    def timings(self) -> list[Timing]:
        self._lap()
        return self._timings if self._profile else []

    def _lap(self) -> None:
        started, self._clock = self._clock, time.perf_counter()
        self._timings[-1].seconds = round(self._timings[-1].seconds + self._clock - started, 3)

    def build(
        self,
        models: Iterable[Model],
        share: float,
        keep: Collection[str] = (),
        *,
        timestamp: datetime | None = None,
    ) -> frozenset[str]:
        """Build the published models, whose names it gives, and the temporary ones in `keep`."""
        models = list(models)
        wanted = [m.name for m in models if m.name in keep or not is_temporary(m.name)]
        ordered = in_build_order(models, wanted)
        self.engine.refuse_foreign(wanted)
        self.engine.make_way(model for model in ordered if not model.replaces)
        waiting = {model.name for model in ordered}

        def announce(task: str) -> None:
            if task in waiting:
                self.start(task, share / (len(ordered) - (len(ordered) - len(waiting)) * share))
                waiting.remove(task)

        run_tasks(
            dict(self._tasks(ordered, keep, timestamp or self.timestamp)),
            self.engine.workers,
            on_start=announce,
            # Steps that overlap would have times that do not add up.
            one_at_a_time=self._profile,
        )
        return frozenset(name for name in wanted if not is_temporary(name))

    def _tasks(
        self, ordered: Sequence[Model], keep: Collection[str], timestamp: datetime
    ) -> Iterator[tuple[str, Task]]:
        """A code set is lent before its first reader, and a work table dropped after its last."""
        readers = {t: names for t, names in temporary_readers(ordered).items() if t not in keep}
        for model in ordered:
            for name in model.reads:
                if found := self._unread_sets.pop(name, None):
                    yield name, Task(partial(self._lend, name, found))
            dated = replace(model, query=bind(model.query, timestamp))
            yield model.name, Task(partial(self._create, dated), {*model.reads} - {model.name})
            for table, names in readers.items():
                if names[-1] == model.name:
                    yield f"dropping {table}", Task(partial(self.engine.drop, table), names)

    def _lend(self, name: str, code_set: SetInForce) -> None:
        if code_set.origin is Origin.TARGET:
            self.engine.create(view(name, "a code", code_set.query))
        else:
            self.engine.lend(name, code_set.query)

    def _create(self, model: Model) -> None:
        try:
            if model.replaces:
                self.engine.delete(model.name, model.replaces)
                self.engine.append(model)
            else:
                self.engine.create(model)
        except QueryError as error:
            if model.written_in:
                raise ModelError(f"{model.written_in}: {error}") from None
            raise QueryError(f"Building {model.name} failed: {error}") from error
        if self.engine.stores(model):
            self.count(model.name)
