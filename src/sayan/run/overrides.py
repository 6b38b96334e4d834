"""A person's decisions about a source. Each rebuilds Core from stored input, reading no files."""

from collections.abc import Collection, Sequence

from sayan.contract import Domain
from sayan.errors import ConfigError, InputError, did_you_mean
from sayan.project import Project
from sayan.project.recall import last_settings, refuse_input_of_another_check
from sayan.results import BuildResult
from sayan.run import finish
from sayan.run.decide import Decided, Resolution
from sayan.run.session import Session, open_session
from sayan.steps import Progress
from sayan.store.feed_sources import FEED_SOURCES
from sayan.store.history import Command, Ruling
from sayan.store.state import latest_inputs
from sayan.trust import counting

NULL_SOURCE = "(null)"
"""Names the rows without a data_source, which reach Core only when the gate is off."""


def run_promote(
    project: Project, sources: Sequence[str], reason: str, progress: Progress | None = None
) -> BuildResult:
    """Promote the input that the Input Layer shows, although the gate held it."""
    if not reason.strip():
        raise ConfigError("An override needs a reason. Give one with --reason.")
    with open_session(project, Command.PROMOTE, progress) as session:
        decided, store = _as_it_stands(session), session.before
        refuse_input_of_another_check(session.engine)
        loaded = {each.data_source for each in store.volumes if each.run_id == store.latest_load}
        unread = {s.data_source for s in session.engine.read(FEED_SOURCES) if not s.is_readable}
        current = store.snapshots.current
        waiting = [
            s for s in loaded | unread if s is not None and current.get(s) != store.latest_load
        ]
        if not sources:
            waiting = [source for source in waiting if source not in store.kept_out] or waiting
        chosen = _chosen(sources, waiting, "has input waiting to be promoted")
        _refuse_unbuildable(session, chosen, unread)
        for source in chosen:
            decided = decided.promoting(session, Resolution(source, Ruling.OVERRIDDEN, [reason]))
        return finish(session, decided)


def run_rollback(
    project: Project, sources: Sequence[str], reason: str | None, progress: Progress | None = None
) -> BuildResult:
    """Return to the input promoted before. With no source named, undo the latest change."""
    with open_session(project, Command.ROLLBACK, progress) as session:
        decided, stacks = _as_it_stands(session), session.before.snapshots.stacks
        changed = {source: own[-1].since for source, own in stacks.items() if source is not None}
        able = [source for source in changed if stacks[source][1:]]
        sources = sources or [s for s in able if changed[s] == max(changed.values())]
        if able and not sources:
            raise ConfigError(
                "The latest change has no earlier input to go back to. To take a new source out,"
                f" run `sayan retire`. Or name one of: {', '.join(map(repr, sorted(able)))}."
            )
        for source in _chosen(sources, able, "has an earlier input to go back to"):
            decision = Resolution(source, Ruling.ROLLED_BACK, [reason] if reason else [])
            decided = decided.then(
                decision, decided.store.snapshots.rolled_back(source, session.run_id)
            )
        return finish(session, decided)


def run_retire(
    project: Project, source: str, reason: str | None, purge: bool, progress: Progress | None = None
) -> BuildResult:
    """Take a source out of Core, so that its absence holds nothing up."""
    with open_session(project, Command.RETIRE, progress) as session:
        decided, snapshots = _as_it_stands(session), session.before.snapshots
        known = snapshots.stacks if purge else snapshots.current
        by_name = {NULL_SOURCE if name is None else name: name for name in known}
        _chosen([source], by_name, "has been promoted" if purge else "is in Core")
        decision = Resolution(by_name[source], Ruling.RETIRED, [reason] if reason else [])
        retired = snapshots.without(by_name[source], session.run_id, purge=purge)
        return finish(session, decided.then(decision, retired))


def _as_it_stands(session: Session) -> Decided:
    domains = frozenset(map(Domain, last_settings(session.engine)["domains"]))
    return Decided(store=session.before, domains=domains, decisions=[])


def _refuse_unbuildable(
    session: Session, sources: Sequence[str], unread: Collection[str | None]
) -> None:
    engine = session.engine
    tables = latest_inputs(engine, session.before)
    counts = counting.read_counts(engine.rows(counting.counts_table(tables).query))
    unbuildable = counting.admit(tables, counts).unbuildable
    for source in sources:
        if source in unread:
            raise InputError(
                f"A file of source {source!r} could not be read, so its input is not whole."
                " Correct or remove the file that `sayan check` names, and build again."
            )
        if reasons := unbuildable.get(source):
            raise InputError(f"Core cannot be built from source {source!r}: {reasons[0]}")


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
