"""What the values of the stages that write have in common."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import ClassVar

from sayan.store.ownership import Stage


@dataclass(frozen=True, kw_only=True)
class Written:
    stage: ClassVar[Stage]
    relations: frozenset[str]
    """All the published relations that the stage owns, be they new or kept."""


def owners_after(before: Mapping[str, Stage], stages: Iterable[Written]) -> dict[str, Stage]:
    owners = dict(before)
    for each in stages:
        owners = {name: stage for name, stage in owners.items() if stage is not each.stage}
        owners |= dict.fromkeys(each.relations, each.stage)
    return owners
