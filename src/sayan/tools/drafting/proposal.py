"""What is proposed for one source: a table, a header for each column, and the doubts."""

import re
from dataclasses import dataclass, field

from sayan.tools.drafting.profile import Field, RawTable

_MOVES_TOTALS = re.compile(
    r".*_amount|(person|member|subscriber|claim)_id|claim_(line_)?(number|start_date|end_date)"
    r"|dispensing_date|enrollment_.*|(bill_type|revenue_center|place_of_service|hcpcs)_code"
)


@dataclass
class Proposal:
    source: RawTable
    table: str
    is_named: bool
    columns: dict[str, Field] = field(default_factory=dict)
    slots: dict[str, dict[int, Field]] = field(default_factory=dict)
    """For a row that holds several lines side by side, each line's header."""
    runners_up: dict[str, Field] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    """Why a column stays null, or what is weak about its guess."""
    unsure: set[str] = field(default_factory=set)
    """The columns that move totals and whose guess is weak, for the reason in `doubts`."""
    in_cents: set[str] = field(default_factory=set)
    """The amounts whose headers are to be divided by 100."""

    def doubt(self, column: str, why: str) -> None:
        self.doubts[column] = f"{self.doubts[column]}; {why}" if column in self.unsure else why
        if _MOVES_TOTALS.fullmatch(column):
            self.unsure.add(column)

    def has(self, columns: str) -> bool:
        return any(name in self.columns or name in self.slots for name in columns.split())

    def fields_of(self, column: str) -> list[Field]:
        if column in self.slots:
            return list(self.slots[column].values())
        return [self.columns[column]] if column in self.columns else []
