"""One run's hold on its target, and its entry in the history, whether it succeeds or fails."""

import getpass
import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from sayan.contract import CORE_TABLES, Domain
from sayan.engines import Engine, open_engine
from sayan.errors import SayanError, ctrl_c_as_interrupt, writing_in
from sayan.interrupts import all_or_nothing, apart
from sayan.project import Project
from sayan.project.runner import ModelRunner
from sayan.sql.model import PUBLISHED_SCHEMAS
from sayan.steps import Progress, Steps
from sayan.store import format as store
from sayan.store import history
from sayan.store.snapshots import Snapshots
from sayan.terminology import Terminology, find_terminology
from sayan.terminology.enterprise_drugs import with_enterprise_drugs
from sayan.trust.reconciliation import RECONCILIATION
from sayan.version import __version__

_QUALITY_STORE = ("flags__", "column_route", "file_entry")


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def actor() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"


class Session:
    def __init__(
        self, project: Project, command: str, engine: Engine, progress: Progress | None
    ) -> None:
        self.project = project
        self.command = command
        self.engine = engine
        self.started_at = _now()
        self.run_id = history.next_run_id(engine)
        self.load = history.latest_load(engine)
        """The run whose input the Input Layer shows."""
        self.snapshots = Snapshots(engine)
        self.promotions: list[history.Promotion] = []
        self.stored_reasons: dict[str | None, str | None] = {}
        """By source, why the gate holds it, in words that the history may keep."""
        self.domains: frozenset[Domain] = frozenset()
        self.catalog_hash: str | None = None
        self.reused: list[str | None] = []
        self.published = False
        self._progress = progress
        self._clock = time.perf_counter()

    @cached_property
    def terminology(self) -> Terminology:
        project = self.project
        partial = project.settings.partial_terminology
        found = find_terminology(project.terminology_folder, partial, project.release)
        enterprise = project.variables.use_coderx_enterprise
        return with_enterprise_drugs(self.engine, found) if enterprise else found

    @cached_property
    def steps(self) -> Steps:
        profile = self.project.options.profile
        return Steps(self.engine, self.terminology, self._progress, profile=profile)

    @cached_property
    def models(self) -> ModelRunner:
        return ModelRunner(self.project, self.steps)

    def decide(self, source: str | None, decision: str, reasons: Sequence[str] = ()) -> None:
        text = "\n".join(reasons) or None
        self.promotions.append(
            history.Promotion(self.run_id, source, decision, text, actor(), _now())
        )

    def promote(self, source: str | None, reason: str | None = None) -> None:
        self.snapshots.promote(
            source, self.load, self.run_id, keep=self.project.settings.keep_snapshots
        )
        self.decide(source, "overridden" if reason else "promoted", [reason] if reason else ())

    def retire(self, source: str | None, reason: str | None, *, purge: bool = False) -> None:
        self.snapshots.retire(source, self.run_id, purge=purge)
        self.decide(source, "retired", [reason] if reason else ())

    def keep_core(self) -> None:
        """Leave Core, and all that stands behind it, as the last build made it."""
        self._keep(of_new_input=False)

    def keep_input(self) -> None:
        """Leave the Input Layer and its data quality results as the last load made them."""
        self._keep(of_new_input=True)

    def _keep(self, *, of_new_input: bool) -> None:
        for name in self.engine.own(PUBLISHED_SCHEMAS):
            schema, _, relation = name.partition(".")
            describes_input = (
                schema in ("input_layer", "data_quality") and name != RECONCILIATION.name
            ) or (schema == "sayan_store" and relation.startswith(_QUALITY_STORE))
            if describes_input == of_new_input:
                self.engine.keep(name)

    def publish(self) -> None:
        self.steps.start("publishing", 1)
        self.snapshots.save(self.load)
        self.engine.create(store.format_table())
        promotions = (
            replace(p, reasons=self.stored_reasons[p.data_source]) if p.decision == "held" else p
            for p in self.promotions
        )
        self.engine.append(history.PROMOTIONS.model(promotions))
        self.engine.append(history.RUNS.model([self.record(None)]))
        for name in history.TABLES:
            self.engine.keep(name)
        self.engine.drop_stale(PUBLISHED_SCHEMAS)
        self.engine.publish()
        self.published = True

    def record(self, error: str | None) -> history.Run:
        sets = self.__dict__.get("terminology", {})
        versions = {name: found.version for name, found in sets.items() if found.present}
        settings = self.project.recorded_settings() | {"domains": sorted(self.domains)}
        return history.Run(
            *(self.run_id, self.started_at, _now(), "failed" if error else "succeeded"),
            *(self.project.timestamp.date(), __version__, self.catalog_hash, json.dumps(versions)),
            *(json.dumps(settings, default=str), self.project.options.label, self.command, error),
        )

    def summary(self) -> dict[str, Any]:
        return {
            "target": self.engine.label,
            "stored_in": self.engine.target,
            "run_id": self.run_id,
            "run_date": self.project.timestamp.date(),
            "seconds": round(time.perf_counter() - self._clock, 2),
            "profile": self.steps.timings(),
        }


@contextmanager
def open_session(project: Project, command: str, progress: Progress | None) -> Iterator[Session]:
    session = None
    try:
        with (
            all_or_nothing(),
            ctrl_c_as_interrupt(),
            open_engine(project.target, write=True) as engine,
            writing_in(engine.scratch.parent),
        ):
            store.refuse_newer_format(engine)
            engine.refuse_foreign(history.TABLES, replaceable=False)
            if project.options.take_over:
                engine.allow_take_over()
            elif command != "check" and not engine.own(["core"]):
                # Only to fail early. A take-over leaves the tables of domains that are off.
                engine.refuse_foreign(f"core.{name}" for name in CORE_TABLES)
            session = Session(project, command, engine, progress)
            yield session
    except BaseException as error:
        # A first run that fails leaves nothing behind, so it has nowhere to be recorded.
        if session and session.run_id > 1 and not session.published:
            _record_failure(session, history.cause_of(error))
        raise


def _record_failure(session: Session, error: str) -> None:
    with suppress(SayanError), apart(), open_engine(session.project.target, write=True) as engine:
        if history.next_run_id(engine) == session.run_id:
            engine.append(history.RUNS.model([session.record(error)]))
            engine.publish()
