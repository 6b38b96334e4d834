"""A person's decisions about a source. Each rebuilds Core from stored input, reading no files."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from sayan.contract import INPUT_TABLES, Domain
from sayan.errors import ConfigError, InputError, did_you_mean
from sayan.inputs.store import stored_input, stored_name
from sayan.project import Project
from sayan.project.recall import last_settings, refuse_input_of_another_check
from sayan.results import BuildResult
from sayan.run import checking
from sayan.run.publishing import rebuild_and_publish
from sayan.run.session import Session, open_session
from sayan.steps import Progress
from sayan.store import history
from sayan.trust import admission

NULL_SOURCE = "(null)"
"""Names the rows without a data_source, which reach Core only when the gate is off."""


def run_promote(
    project: Project, sources: Sequence[str], reason: str, progress: Progress | None = None
) -> BuildResult:
    """Promote the input that the Input Layer shows, although the gate held it."""
    if not reason.strip():
        raise ConfigError("An override needs a reason. Give one with --reason.")
    with _deciding(project, "promote", progress) as session:
        engine, current = session.engine, session.snapshots.current
        refuse_input_of_another_check(engine)
        loaded = {v.data_source for v in engine.read(history.VOLUMES, f"run_id = {session.load}")}
        waiting = [s for s in loaded if s is not None and current.get(s) != session.load]
        chosen = _chosen(sources, waiting, "has input waiting to be promoted")
        inputs = [
            stored_input(engine, contract, session.load)
            for name, contract in INPUT_TABLES.items()
            if engine.find(stored_name(name, session.load))
        ]
        matrix = checking.check_structure(session.steps, inputs, publish=False)
        unbuildable = admission.unbuildable(engine, inputs, matrix)
        for source in chosen:
            if reasons := unbuildable.get(source):
                raise InputError(f"Core cannot be built from source {source!r}: {reasons[0]}")
            session.promote(source, reason)
        return rebuild_and_publish(session)


def run_rollback(
    project: Project, sources: Sequence[str], reason: str | None, progress: Progress | None = None
) -> BuildResult:
    """Return to the input promoted before. With no source named, undo the latest change."""
    with _deciding(project, "rollback", progress) as session:
        snapshots = session.snapshots
        changed = {s: snapshots.of(s)[-1].since for s in snapshots.sources if s is not None}
        able = [source for source in changed if snapshots.of(source)[1:]]
        sources = sources or [s for s in able if changed[s] == max(changed.values())]
        if able and not sources:
            raise ConfigError(
                "The latest change has no earlier input to go back to. To take a new source out,"
                f" run `sayan retire`. Or name one of: {', '.join(map(repr, sorted(able)))}."
            )
        for source in _chosen(sources, able, "has an earlier input to go back to"):
            snapshots.roll_back(source)
            session.decide(source, "rolled_back", [reason] if reason else ())
        return rebuild_and_publish(session)


def run_retire(
    project: Project, source: str, reason: str | None, purge: bool, progress: Progress | None = None
) -> BuildResult:
    """Take a source out of Core, so that its absence holds nothing up."""
    with _deciding(project, "retire", progress) as session:
        known = session.snapshots.sources if purge else session.snapshots.current
        by_name = {NULL_SOURCE if name is None else name: name for name in known}
        _chosen([source], by_name, "has been promoted" if purge else "is in Core")
        session.retire(by_name[source], reason, purge=purge)
        return rebuild_and_publish(session)


@contextmanager
def _deciding(project: Project, command: str, progress: Progress | None) -> Iterator[Session]:
    with open_session(project, command, progress) as session:
        session.domains = frozenset(map(Domain, last_settings(session.engine)["domains"]))
        session.keep_input()
        yield session


def _chosen(named: Sequence[str], able: Collection[str], quality: str) -> list[str]:
    choices = ", ".join(map(repr, sorted(able)))
    if not able:
        raise ConfigError(f"No source {quality}. `sayan runs` shows what was decided.")
    for source in named:
        if source not in able:
            raise ConfigError(
                f"No source {source!r} {quality}.{did_you_mean(source, able)} These do: {choices}."
            )
    if not named and len(able) > 1:
        raise ConfigError(f"More than one source {quality}. Name one or more of: {choices}.")
    return sorted(set(named or able))
