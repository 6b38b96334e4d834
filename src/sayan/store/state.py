"""All that a run needs to know of the runs before it, as one value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Self

from sayan.contract import INPUT_TABLES
from sayan.engines import Engine
from sayan.inputs.table import InputTable
from sayan.store import history, version_1
from sayan.store.format import stored_version
from sayan.store.ownership import OWNERS, Stage
from sayan.store.portions import PORTIONS, Batches, Portion
from sayan.store.snapshots import REJECTIONS, SNAPSHOTS, Rejection, Snapshots


@dataclass(frozen=True)
class Store:
    latest_load: int
    """The run whose input the Input Layer shows, or 0."""
    load_dates: Mapping[int, date]
    portions: tuple[Portion, ...]
    volumes: tuple[history.Volume, ...]
    """Of the loads that have portions, or were rolled back."""
    snapshots: Snapshots
    owners: Mapping[str, Stage]

    def latest_portions(self, table: str) -> list[Portion]:
        wanted = (self.latest_load, table)
        return [each for each in self.portions if (each.run_id, each.input_table_name) == wanted]

    def promoted_portions(self) -> list[Portion]:
        """The rows behind Core. Empty tables are among them, for their extension columns."""
        current = self.snapshots.current
        loads = {*current.values(), self.latest_load}
        return [
            each
            for each in self.portions
            if (current.get(each.data_source) == each.run_id and each.has_rows)
            or (each.run_id in loads and not each.has_rows)
        ]

    def volumes_of(self, source: str | None, load: int) -> list[history.Volume]:
        return [each for each in self.volumes if (each.data_source, each.run_id) == (source, load)]

    def content(self, source: str | None, load: int) -> dict[str, str]:
        """Equal for two loads of the same records, whenever those were ingested."""
        return {each.input_table_name: each.content_hash for each in self.volumes_of(source, load)}

    def exact_content(self, source: str | None, load: int) -> list[tuple[str, str, str]]:
        volumes = self.volumes_of(source, load)
        return sorted((v.input_table_name, v.schema_hash, v.exact_hash) for v in volumes)

    @property
    def kept_out(self) -> set[str | None]:
        """The sources that a person has retired. One that a build retired returns with its rows."""
        stacks = self.snapshots.stacks
        return {s for s in self.snapshots.retired if stacks[s][-1].run_id not in self.load_dates}

    def rejections_of(self, source: str | None) -> list[Rejection]:
        """The rollbacks that undid the very input which the latest load has for a source."""
        now = self.volumes_of(source, self.latest_load)
        return [
            each
            for each in self.snapshots.rejections
            if each.data_source == source and _is_same(now, self.volumes_of(source, each.run_id))
        ]

    def trimmed(self) -> Self:
        """Without the portions that neither a snapshot nor the Input Layer shows."""
        kept = {(s.run_id, s.data_source) for s in self.snapshots.records if not s.retired}
        loads = {load for load, _ in kept}
        portions = tuple(
            each
            for each in self.portions
            if each.run_id == self.latest_load
            or ((each.run_id, each.data_source) in kept if each.has_rows else each.run_id in loads)
        )
        return replace(self, portions=portions)


def _is_same(one: Sequence[history.Volume], other: Sequence[history.Volume]) -> bool:
    """A column that another source adds changes every hash, so then the totals decide."""
    by_table = {volume.input_table_name: volume for volume in other}

    def matches(volume: history.Volume) -> bool:
        twin = by_table[volume.input_table_name]
        if volume.schema_hash == twin.schema_hash:
            return volume.content_hash == twin.content_hash
        totals = ("row_count", "person_count", "paid_amount", "min_date", "max_date")
        return all(getattr(volume, name) == getattr(twin, name) for name in totals)

    return {volume.input_table_name for volume in one} == by_table.keys() and all(map(matches, one))


def read_store(engine: Engine) -> Store:
    """An older format is read as it stands, and the next run that publishes stores it anew."""
    is_version_1 = stored_version(engine) == 1
    loads = history.loads(engine)
    rejections = version_1.rejections(engine, loads) if is_version_1 else engine.read(REJECTIONS)
    snapshots = Snapshots.from_records(engine.read(SNAPSHOTS), rejections)
    portions = version_1.portions(engine, loads) if is_version_1 else engine.read(PORTIONS)
    owners = version_1.owners(engine) if is_version_1 else engine.read(OWNERS)
    stored_loads = history.of_runs(
        {each.run_id for each in portions} | {each.run_id for each in rejections}
    )
    return Store(
        latest_load=max((run.run_id for run in loads), default=0),
        load_dates={run.run_id: run.as_of_date for run in loads},
        portions=tuple(portions),
        volumes=tuple(engine.read(history.VOLUMES, stored_loads)),
        snapshots=snapshots,
        owners={each.relation: each.stage for each in owners},
    )


def latest_input(engine: Engine, store: Store, table: str) -> InputTable | None:
    """The table as the last load had it, unless its domain was off."""
    portions = store.latest_portions(table)
    return Batches(engine, store.portions).table(portions) if portions else None


def latest_inputs(engine: Engine, store: Store) -> list[InputTable]:
    """All the tables of the last load."""
    return [table for name in INPUT_TABLES if (table := latest_input(engine, store, name))]
