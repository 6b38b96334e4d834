"""Which stage of a run owns each published relation.

A stage that runs declares all that it owns, and whatever else it owned before is dropped. A stage
that does not run, as `build` in a check, keeps its relations as they are.
"""

from dataclasses import dataclass
from enum import StrEnum

from sayan.sql.records import RecordTable


class Stage(StrEnum):
    LOAD = "load"
    ASSESS = "assess"
    BUILD = "build"
    RECONCILE = "reconcile"
    RECORD = "record"
    EXTEND = "extend"
    FURNISH = "furnish"


@dataclass(frozen=True)
class Ownership:
    relation: str
    stage: Stage


OWNERS = RecordTable("sayan_store.owner", "a published relation", Ownership)
