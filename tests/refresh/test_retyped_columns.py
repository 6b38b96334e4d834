"""A held source's extension columns keep their values, whatever types the new load has."""

from datetime import datetime
from decimal import Decimal

import pytest

from tests.refresh.deliveries import payer, with_claim

pytestmark = pytest.mark.slow_on("duckdb")

# For each column, the held source's value and type, and then the new load's.
NUMBERS = {
    "x_scale": (("0.4321", "decimal(38,4)"), ("7", "decimal(38,0)")),
    "x_float": (("1234567.89", "decimal(18,2)"), ("1234.56", "float")),
    "x_big": (("9007199254740993", "bigint"), ("0.1", "double")),
    "x_no_room": (("7" * 37, "decimal(38,0)"), ("0.25", "decimal(38,2)")),
}
COLUMNS = NUMBERS | {
    "x_when": (("2024-03-07 18:30:00", "timestamp"), ("9999-12-31", "date")),
    "x_emptied": (("5", "integer"), (None, "date")),
}


def test_no_value_changes(new_project):
    project = new_project("vars: {data_quality_enabled: false}\n")
    old, new = ({name: pair[n][0] for name, pair in COLUMNS.items()} for n in (0, 1))
    old_types, new_types = ({name: pair[n][1] for name, pair in COLUMNS.items()} for n in (0, 1))
    project.deliver(payer("held", 1, **old), types={"medical_claim": old_types}).build()

    sources = payer("new", 1, **new), with_claim(payer("held", 1, **new))
    assert project.deliver(*sources, types={"medical_claim": new_types}).build().held == ["held"]

    rows = project.query(
        f"select {', '.join(NUMBERS)} from core.medical_claim order by data_source"
    )
    assert [[Decimal(str(value)) for value in row] for row in rows] == [
        [Decimal(given[name]) for name in NUMBERS] for given in (old, new)
    ]
    assert project.query(
        "select x_when, x_emptied from core.medical_claim order by data_source"
    ) == [(datetime(2024, 3, 7, 18, 30), 5), (datetime(9999, 12, 31), None)]
