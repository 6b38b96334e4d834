"""The third stage: which sources' new input goes into Core. It writes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from sayan.contract import Domain
from sayan.run.assess import Assessed
from sayan.run.load import Loaded
from sayan.run.session import Session
from sayan.store.history import Ruling
from sayan.store.snapshots import Snapshots
from sayan.store.state import Store


@dataclass(frozen=True)
class Resolution:
    data_source: str | None
    ruling: Ruling
    reasons: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Decided:
    store: Store
    """With the snapshots that Core is to be built from."""
    domains: frozenset[Domain]
    """Those of the latest load."""
    decisions: Sequence[Resolution]

    @property
    def held(self) -> list[Resolution]:
        return [each for each in self.decisions if each.ruling is Ruling.HELD]

    def then(self, decision: Resolution, snapshots: Snapshots | None = None) -> Self:
        store = replace(self.store, snapshots=snapshots or self.store.snapshots)
        return replace(self, store=store, decisions=[*self.decisions, decision])

    def promoting(self, session: Session, decision: Resolution) -> Self:
        """With a source's part of the latest load promoted."""
        store, source = self.store, decision.data_source
        last = store.snapshots.current.get(source)
        content = store.content(source, store.latest_load)
        snapshots = store.snapshots.forgiving(store.rejections_of(source)).promoted(
            source,
            store.latest_load,
            session.run_id,
            is_unchanged=last is not None and store.content(source, last) == content,
            keep=session.project.settings.keep_snapshots,
        )
        return self.then(decision, snapshots)


def decide(session: Session, loaded: Loaded, assessed: Assessed) -> Decided:
    decided = Decided(store=loaded.store, domains=loaded.domains, decisions=[])
    for evidence in assessed.evidence:
        source, snapshots = evidence.source, decided.store.snapshots
        if reasons := assessed.judgements[source].held_because:
            decided = decided.then(Resolution(source, Ruling.HELD, reasons))
        elif any(row.row_count for row in evidence.matrix):
            decided = decided.promoting(session, Resolution(source, Ruling.PROMOTED))
        elif evidence.has_vanished and source in snapshots.current:
            reason = "The source has vanished, and the gate is off."
            retired = snapshots.without(source, session.run_id)
            decided = decided.then(Resolution(source, Ruling.RETIRED, [reason]), retired)
    return decided
