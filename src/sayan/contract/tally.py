"""How a connector accounts for the records of its files."""

from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True)
class Tally:
    data_source: str
    table: str
    rows: int
    paid: Decimal = Decimal()
    reason: str | None = None
    """None for all that the files hold for this table; otherwise why these were dropped.

    What the files hold, less what was dropped, must equal what is handed over, or the run stops.
    Rows that the mapping adds, as when one record gives several, are a negative drop.
    """
