"""What the monitors are told of one source's files, before any mapping."""

from collections.abc import Sequence
from dataclasses import dataclass

from sayan.store.history import MappingTotal
from sayan.trust.control_totals import Checked


@dataclass(frozen=True, kw_only=True)
class SourceBooks:
    mapped_now: Sequence[MappingTotal] = ()
    mapped_before: Sequence[MappingTotal] = ()
    """Of its promoted input."""
    controls: Sequence[Checked] = ()
