"""Builds models in order, telling whoever is watching how far the run has got."""

import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from sayan.engines import Engine
from sayan.errors import ModelError, QueryError
from sayan.sql.model import Model, in_build_order, is_temporary, last_readers, view
from sayan.sql.run_date import bind
from sayan.terminology import Origin, Terminology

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
        finished = last_readers(ordered)
        for done, model in enumerate(ordered):
            self.start(model.name, share / (len(ordered) - done * share))
            self._create(replace(model, query=bind(model.query, timestamp or self.timestamp)))
            if self.engine.stores(model):
                self.count(model.name)
            for name in finished.get(model.name, ()):
                if name not in keep:
                    self.engine.drop(name)
        return frozenset(name for name in wanted if not is_temporary(name))

    def _create(self, model: Model) -> None:
        for name in model.reads:
            if (found := self._unread_sets.pop(name, None)) is None:
                continue
            if found.origin is Origin.TARGET:
                self.engine.create(view(name, "a code", found.query))
            else:
                self.engine.lend(name, found.query)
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
