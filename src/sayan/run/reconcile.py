"""The fifth stage: account for every row and dollar, or stop the run."""

from collections.abc import Sequence
from dataclasses import dataclass

from sayan.run.build import Built
from sayan.run.decide import Decided
from sayan.run.session import Session
from sayan.run.stage import Written
from sayan.store.ownership import Stage
from sayan.transform import flows
from sayan.trust import reconciliation


@dataclass(frozen=True, kw_only=True)
class Reconciled(Written):
    stage = Stage.RECONCILE
    entries: Sequence[reconciliation.Entry]


def reconcile(session: Session, decided: Decided, built: Built) -> Reconciled:
    if built.context is None:
        return Reconciled(relations=frozenset(), entries=[])
    engine = session.engine
    from_files = engine.read(reconciliation.FILE_ENTRIES)
    arrivals = reconciliation.arrivals(from_files, decided.store, built.context.extensions)
    relations = session.steps.build([reconciliation.reconciliation(arrivals)], 0.1)
    entries = reconciliation.read_entries(engine)
    reconciliation.verify(entries, reach_pmpm=flows.reach_pmpm(built.context))
    return Reconciled(relations=relations, entries=entries)
