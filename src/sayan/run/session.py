"""What every stage of a run is given: the project, the open target, and what it held before."""

import getpass
import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from sayan.contract import CORE_TABLES, Domain
from sayan.engines import Engine, open_engine
from sayan.errors import ConfigError, SayanError, ctrl_c_as_interrupt, writing_in
from sayan.interrupts import all_or_nothing, apart
from sayan.project import Project
from sayan.project.runner import ModelRunner
from sayan.steps import Progress, Steps
from sayan.store import history
from sayan.store.history import Command, RunStatus
from sayan.store.state import Store, read_store
from sayan.terminology import Terminology, find_terminology
from sayan.terminology.enterprise_drugs import with_enterprise_drugs
from sayan.trust.gate import Gate
from sayan.version import __version__


def _now() -> datetime:
    """For the history alone. No result depends on it."""
    return datetime.now(UTC).replace(tzinfo=None)


def actor() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"


@dataclass(frozen=True)
class Attempt:
    """A run, whether or not it will succeed."""

    project: Project
    command: Command
    run_id: int
    started_at: datetime

    @property
    def seconds(self) -> float:
        return round((_now() - self.started_at).total_seconds(), 2)

    def entry(
        self,
        *,
        domains: Collection[Domain] = (),
        terminology: Terminology | None = None,
        catalog_hash: str | None = None,
        error: str | None = None,
    ) -> history.Run:
        """Its row in the history."""
        versions = {
            name: each.version for name, each in (terminology or {}).items() if each.present
        }
        settings = self.project.recorded_settings() | {"domains": sorted(domains)}
        return history.Run(
            run_id=self.run_id,
            started_at=self.started_at,
            finished_at=_now(),
            status=RunStatus.FAILED if error else RunStatus.SUCCEEDED,
            as_of_date=self.project.timestamp.date(),
            sayan_version=__version__,
            catalog_hash=catalog_hash,
            terminology_versions=json.dumps(versions),
            settings=json.dumps(settings, default=str),
            label=self.project.options.label,
            command=self.command,
            error=error,
        )


@dataclass(frozen=True)
class Session(Attempt):
    engine: Engine
    before: Store
    terminology: Terminology
    steps: Steps
    models: ModelRunner


@contextmanager
def open_session(
    project: Project, command: Command, progress: Progress | None
) -> Iterator[Session]:
    """Holds the target for one run, and puts the run on record if it fails."""
    attempt, started_at = None, _now()
    try:
        with (
            all_or_nothing(),
            ctrl_c_as_interrupt(),
            open_engine(project.target, write=True) as engine,
            writing_in(engine.scratch.parent),
        ):
            before = read_store(engine)
            _claim_names(engine, project, command)
            attempt = Attempt(project, command, history.next_run_id(engine), started_at)
            _require_checks(project, command)
            terminology = terminology_of(project, engine)
            steps = Steps(
                engine, terminology, project.timestamp, progress, profile=project.options.profile
            )
            yield Session(
                **vars(attempt),
                engine=engine,
                before=before,
                terminology=terminology,
                steps=steps,
                models=ModelRunner(project, steps, terminology),
            )
    except BaseException as error:
        # A first run that fails leaves nothing behind, so it has nowhere to be recorded.
        if attempt and attempt.run_id > 1:
            _record_failure(attempt, history.cause_of(error))
        raise


def terminology_of(project: Project, engine: Engine) -> Terminology:
    found = find_terminology(
        project.terminology_folder,
        project.settings.partial_terminology,
        project.release,
        with_headings="ccsr" in project.marts,
        db=engine.files,
    )
    return (
        with_enterprise_drugs(engine, found) if project.variables.use_coderx_enterprise else found
    )


def _claim_names(engine: Engine, project: Project, command: Command) -> None:
    engine.refuse_foreign(history.TABLES, replaceable=False)
    if project.options.take_over:
        engine.allow_take_over()
    elif command is not Command.CHECK and not engine.own(["core"]):
        # Only to fail early. A take-over leaves the tables of domains that are off.
        engine.refuse_foreign(f"core.{name}" for name in CORE_TABLES)


def _require_checks(project: Project, command: Command) -> None:
    is_strict = command is Command.BUILD and project.gate is Gate.STRICT
    if not project.variables.data_quality_enabled and (command is Command.CHECK or is_strict):
        raise ConfigError(
            "data_quality_enabled is false, but `sayan check` and the strict gate need the checks."
            " Set it to true."
        )


def _record_failure(attempt: Attempt, error: str) -> None:
    """Unless the run was published after all, or another has taken its number."""
    with suppress(SayanError), apart(), open_engine(attempt.project.target, write=True) as engine:
        if history.next_run_id(engine) == attempt.run_id:
            engine.append(history.RUNS.model([attempt.entry(error=error)]))
            engine.publish()
