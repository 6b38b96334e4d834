"""How one table's deliveries combine, and why a row may be set aside."""

from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from sayan.contract import CLAIM_TABLES, Table

_RECORD_KEYS = {
    **dict.fromkeys(CLAIM_TABLES, ("claim_id",)),
    "eligibility": ("person_id", "member_id"),
    "provider_attribution": ("person_id", "member_id", "year_month"),
}
_QUANTITIES = ("service_unit_quantity", "quantity", "days_supply")


class Combine(StrEnum):
    APPEND = "append"
    NEWEST = "newest"
    BY_KEY = "by_key"
    BY_MONTH = "by_month"


class Reason(StrEnum):
    OLDER_DELIVERY = "not in the newest delivery"
    MONTH_SENT_AGAIN = "its month is in a later delivery"
    SENT_AGAIN = "sent again in a later delivery"
    LOWER_VERSION = "replaced by a higher version"
    REPLACED = "replaced under another id"
    VOID = "void"
    NETTED = "summed into another row of its line"
    REVERSED = "its line nets to zero"


@dataclass(frozen=True, kw_only=True)
class Rule:
    """One entry under `deliveries`."""

    where: str
    """Names the entry in messages."""
    data_source: str | None = None
    """None for all the sources that have no rule of their own."""
    combine: Combine = Combine.APPEND
    month_of: str | None = None
    version: str | None = None
    replaces: str | None = None
    void: str | None = None
    net: bool = False

    @property
    def keeps_every_row(self) -> bool:
        settings = (self.version, self.replaces, self.void, self.net)
        return self.combine is Combine.APPEND and not any(settings)


@dataclass(frozen=True)
class SetAside:
    reason: Reason
    row_count: int
    paid_amount: Decimal
    """Nothing for a row that was summed into another, which now has its amount."""


def record_key(table: Table) -> tuple[str, ...]:
    """The columns that name what is delivered whole: a claim, a member's spans or a record."""
    return _RECORD_KEYS.get(table.name) or row_key(table)


def row_key(table: Table) -> tuple[str, ...]:
    return tuple(name for name in table.key if name != "data_source")


def amounts_of(table: Table) -> list[str]:
    return [name for name in table.types if name.endswith("_amount")]


def quantities_of(table: Table) -> list[str]:
    return [name for name in table.types if name in _QUANTITIES]
