"""Public sample exports, built to Core and held to the totals that come with them."""

from decimal import Decimal

import pytest
import yaml

import sayan
from tests.support.reference_data import SHARED, needs_reference_data

pytestmark = [needs_reference_data, pytest.mark.slow]
SETS = {
    "bulk": "fhir-bulk-uscore",
    "ndjson": "fhir-ndjson",
    "bundles": "fhir-bundles",
    "cms": "cms-eob-r4",
}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fhir")
    connectors = [
        {"kind": "fhir", "path": str(SHARED / "data" / "samples" / name), "data_source": source}
        for source, name in SETS.items()
    ]
    (folder / "sayan.yml").write_text(yaml.safe_dump({"connectors": connectors}))
    return sayan.build(folder, as_of="2025-01-15")


def reached(result, source, stage):
    return {
        entry.input_table_name: entry
        for entry in result.reconciliation
        if (entry.data_source, entry.stage, entry.reason) == (source, stage, None)
    }


def test_every_set_is_promoted(result):
    assert {each.data_source: each.decision for each in result.decisions} == dict.fromkeys(
        SETS, "promoted"
    )


TABLES = "patient encounter condition procedure medication immunization practitioner"


@pytest.mark.parametrize(
    ("source", "counts"),
    [
        ("bulk", (13, 1215, 555, 2056, 1745, 161, 43)),
        ("ndjson", (9, 217, 71, 139, 51, 102, 23, 984, 601, 529)),
        ("bundles", (20, 419, 137, 421, 94, 246, 102, 1587, 1205, 1223)),
    ],
)
def test_rows_reach_core(result, source, counts):
    tables = [*TABLES.split(), "lab_result", "observation", "medical_claim"][: len(counts)]
    core = reached(result, source, "core")
    assert tuple(core[table].row_count for table in tables) == counts


@pytest.mark.parametrize(
    ("source", "table", "claims", "paid"),
    [
        ("ndjson", "medical_claim", 217, "691797.18"),
        ("bundles", "medical_claim", 419, "1604260.76"),
        ("cms", "medical_claim", 7, "13021.98"),
        ("cms", "pharmacy_claim", 11, "266.99"),
    ],
)
def test_payments_reach_core(result, source, table, claims, paid):
    in_files, in_core = (reached(result, source, stage)[table] for stage in ("file", "core"))
    assert in_files.row_count == claims
    assert in_files.paid_amount == in_core.paid_amount
    assert round(in_core.paid_amount, 2) == Decimal(paid)


def test_every_reference_resolves_and_a_missing_page_is_noticed(result):
    notices = " ".join(result.notices)
    assert "lead to nothing" not in notices
    assert "1 bundle(s) name a next page" in notices
