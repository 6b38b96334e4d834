"""Columns that several of the mart's tables have."""

from sayan.contract.common import DATA_SOURCE, PAYER, PLAN
from sayan.contract.declare import string

PLAN_COLUMNS = (DATA_SOURCE, PAYER, PLAN)
CLAIM_KIND = string("claim_kind", "`medical` or `pharmacy`.")
YEAR_MONTH = string("year_month", "Month in which the claims were incurred, as YYYYMM.")
CATEGORY_COLUMNS = (
    CLAIM_KIND,
    string("service_category_1", "First level of the service category, or `pharmacy`."),
    string("service_category_2", "Second level of the service category, or `pharmacy`."),
)

PLAN_KEY = tuple(column.name for column in PLAN_COLUMNS)
CATEGORY_KEY = tuple(column.name for column in CATEGORY_COLUMNS)


def month_number(year_month: str) -> str:
    """YYYYMM as a `month_of` number."""
    digits = f"cast({year_month} as integer)"
    return f"{digits} // 100 * 12 + {digits} % 100 - 1"
