"""A payer's own figures are compared with all that a connector's files hold."""

from decimal import Decimal

import pytest

from sayan.store.receipts import ConnectorReceipt, Receipts
from sayan.trust.control_totals import ControlTotal, check_totals
from tests.connectors import cclf_files as cclf
from tests.connectors import fhir_exports as fhir


@pytest.fixture(scope="module")
def receipts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cclf")
    denied = cclf.physician("3", 20, clm_prcsg_ind_cd="N")
    cclf.deliver(folder, "250212", cclf.header("1", 300), cclf.revenue("1", 1, 300), denied)
    export = fhir.Read(
        tmp_path_factory.mktemp("fhir"),
        fhir.claim("a", 50, item=[fhir.line(1), fhir.line(2)]),
        fhir.claim("b", 7, status="cancelled"),
    )
    extracts = {"1": cclf.extract(folder, data_source="cclf").extract, "2": export.extract}
    return Receipts(
        connectors={
            key: ConnectorReceipt(None, list(each.tables), [], list(each.tallies), [], [])
            for key, each in extracts.items()
        }
    )


@pytest.mark.parametrize(
    ("source", "file", "rows", "paid", "status", "sources"),
    [
        ("cclf", None, 3, "320", "agrees", {"cclf"}),
        ("cclf", None, 3, "320.01", "differs", {"cclf"}),
        ("fhir", None, 2, "57", "agrees", {"fhir"}),
        ("fhir", None, 3, "57", "differs", {"fhir"}),
        (None, None, 5, "377", "agrees", {"cclf", "fhir"}),
        ("fhir", "all.ndjson", 2, "57", "missing", {"fhir"}),
    ],
)
def test_a_total_counts_what_was_dropped_too(receipts, source, file, rows, paid, status, sources):
    total = ControlTotal(1, "medical_claim", source, file, rows, Decimal(paid))
    [checked] = check_totals([total], receipts, [])
    assert (checked.comparison.status, checked.sources) == (status, sources)
    assert ("Leave file_name out" in checked.advice) == bool(file)
