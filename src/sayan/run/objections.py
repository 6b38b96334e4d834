"""What holds a source or keeps it out whatever the gate: a person's decision, or a broken file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sayan.run.load import Loaded
from sayan.run.unreadable import Unreadable
from sayan.trust.evidence import Evidence, Objection
from sayan.trust.issues import Acceptances


def with_objections(
    evidence: Sequence[Evidence], loaded: Loaded, acceptances: Acceptances
) -> Iterator[Evidence]:
    """Retired sources are left out, and those known only by a broken file are added."""
    store = loaded.store
    only_broken = (
        Evidence(
            source=source,
            matrix=[],
            outcomes=[],
            changes=[],
            monitors=[],
            unbuildable=[],
            acceptances=acceptances,
        )
        for source in sorted(loaded.unreadable.keys() - {e.source for e in evidence}, key=str)
    )
    for each in (*evidence, *only_broken):
        if each.source in store.kept_out:
            continue
        if faults := loaded.unreadable.get(each.source):
            # The monitors would only report the rows that the file did not give.
            yield replace(each, objections=list(map(_of_file, faults)), monitors=[])
        elif rejections := store.rejections_of(each.source):
            reason = (
                f"Run {rejections[-1].rolled_back_by} rolled this input back. Replace its files,"
                " or run `sayan promote` if it is right after all."
            )
            yield replace(each, objections=[Objection(reason, reason)])
        else:
            yield each


def _of_file(fault: Unreadable) -> Objection:
    tables = " and ".join(sorted(fault.tables)) or "a connector"
    return Objection(
        reason=str(fault.error),
        impersonal_reason=f"A file of {tables} could not be read. `sayan check` names it.",
        is_fault=True,
    )
