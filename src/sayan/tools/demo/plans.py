"""The two plans, their benefits, and the period that their files cover."""

from datetime import date
from typing import NamedTuple

from sayan.sql.quoting import inline_table, literal

FIRST_SERVICE_DAY = literal(date(2023, 1, 1))
LAST_SERVICE_DAY = literal(date(2025, 12, 31))
LAST_PAID_DAY = literal(date(2026, 3, 31))

DELIVERED_AT = f"{LAST_PAID_DAY} + interval 23 hours"
DELIVERY_COLUMNS = f"{LAST_PAID_DAY} as file_date, {DELIVERED_AT} as ingest_datetime"


class Plan(NamedTuple):
    data_source: str
    payer_type: str
    payer: str
    plan: str
    facility_price_percent: int
    """Of the care patterns' prices, which are near Medicare's."""
    professional_price_percent: int
    deductible: int
    coinsurance_percent: int
    coinsurance_limit: int
    """Dollars a year."""
    copay_percent: int
    """Of the care patterns' copayments."""


# fmt: off
_PLANS = (
    Plan("demo_commercial", "commercial", "Demo Health", "Demo Choice PPO",
         250, 150, 200, 20, 3000, 100),
    Plan("demo_medicare_advantage", "medicare", "Demo Senior Health", "Demo Advantage HMO",
         100, 100, 0, 10, 2500, 50),
)
# fmt: on

TABLES = {"plans": inline_table(Plan._fields, _PLANS)}
