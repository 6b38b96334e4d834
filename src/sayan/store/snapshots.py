"""Each source's promoted inputs. Core is always built from the newest of each.

A snapshot is one source's rows in one load, so promoting, holding and rolling back move no rows.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from sayan.sql.records import RecordTable


@dataclass(frozen=True)
class Snapshot:
    data_source: str | None
    run_id: int
    """The run that loaded it, or that retired the source."""
    since: int
    """The run that first promoted this content."""
    retired: bool = False


SNAPSHOTS = RecordTable("sayan_store.snapshot", "a promoted input of a source", Snapshot)


@dataclass(frozen=True)
class Rejection:
    data_source: str | None
    run_id: int
    """The run that loaded the input."""
    rolled_back_by: int


REJECTIONS = RecordTable("sayan_store.rejection", "an input that was rolled back", Rejection)


@dataclass(frozen=True)
class Snapshots:
    """A stack for each source, oldest first. Each change gives a new value."""

    stacks: Mapping[str | None, tuple[Snapshot, ...]] = field(default_factory=dict)
    rejections: tuple[Rejection, ...] = ()

    @classmethod
    def from_records(cls, records: Iterable[Snapshot], rejections: Iterable[Rejection]) -> Self:
        stacks: dict[str | None, tuple[Snapshot, ...]] = {}
        for each in sorted(records, key=lambda snapshot: snapshot.since):
            stacks[each.data_source] = (*stacks.get(each.data_source, ()), each)
        return cls(stacks, tuple(rejections))

    @property
    def records(self) -> list[Snapshot]:
        return [snapshot for stack in self.stacks.values() for snapshot in stack]

    @property
    def current(self) -> dict[str | None, int]:
        """The run that loaded each source's promoted input."""
        tops = (stack[-1] for stack in self.stacks.values())
        return {top.data_source: top.run_id for top in tops if not top.retired}

    @property
    def retired(self) -> set[str | None]:
        return {source for source, stack in self.stacks.items() if stack[-1].retired}

    def promoted(
        self, source: str | None, load: int, run_id: int, *, is_unchanged: bool, keep: int
    ) -> Self:
        """Input that has not changed takes its predecessor's place, and is no step to undo."""
        stack = self.stacks.get(source, ())
        if is_unchanged:
            return self._with(
                source, (*stack[:-1], Snapshot(source, load, stack[-1].since))[-keep:]
            )
        return self._with(source, (*stack, Snapshot(source, load, run_id))[-keep:])

    def without(self, source: str | None, run_id: int, *, purge: bool = False) -> Self:
        """With the source retired. Unless it is purged, a rollback brings it back."""
        earlier = () if purge else self.stacks[source]
        return self._with(source, (*earlier, Snapshot(source, run_id, run_id, retired=True)))

    def rolled_back(self, source: str | None, run_id: int) -> Self:
        *earlier, last = self.stacks[source]
        rejected = () if last.retired else (Rejection(source, last.run_id, run_id),)
        return replace(self._with(source, tuple(earlier)), rejections=self.rejections + rejected)

    def forgiving(self, rejections: Collection[Rejection]) -> Self:
        return replace(self, rejections=tuple(r for r in self.rejections if r not in rejections))

    def _with(self, source: str | None, stack: tuple[Snapshot, ...]) -> Self:
        return replace(self, stacks={**self.stacks, source: stack})
