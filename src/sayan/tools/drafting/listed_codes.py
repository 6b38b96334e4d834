"""Tests of whether a value is in one of the code sets that ship with Sayan."""

from duckdb import DuckDBPyConnection

from sayan.terminology import CODE_SETS
from sayan.terminology.bundled import bundled_set

# For each shape, its sets, and SQL that spells `value` as they do.
_LISTS = {
    "listed_place": (("place_of_service",), "if(length(value) = 1, '0' || value, value)"),
    "listed_bill": (("bill_type",), "regexp_replace(value, '^0', '')"),
    "listed_revenue": (("revenue_center",), "if(length(value) = 3, '0' || value, value)"),
    "listed_discharge": (("discharge_disposition",), "if(length(value) = 1, '0' || value, value)"),
    "listed_diagnosis": (("icd_10_cm", "icd_9_cm"), "replace(value, '.', '')"),
}
LISTED = {
    shape: f"{spelled} in (select code from _{shape})" for shape, (_, spelled) in _LISTS.items()
}


def load_listed_codes(connection: DuckDBPyConnection) -> None:
    for shape, (names, _) in _LISTS.items():
        codes = " union all ".join(
            f"select {found.code_set.key[0]} as code from ({found.query})"
            for name in names
            if (found := bundled_set(CODE_SETS[name]))
        )
        connection.execute(f"create temp table if not exists _{shape} as {codes}")
