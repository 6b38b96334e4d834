"""Deliveries and exports that another program has written anew."""

import gzip
from decimal import Decimal

import pytest

from sayan.errors import InputError
from tests.connectors.cclf_files import deliver, extract, header, write_tables
from tests.connectors.fhir_exports import Read, amount, bundle, claim, line, resource


def test_cclf_tables_take_any_usual_dates_and_amounts(tmp_path):
    claims = [
        header("1", "1.200,50", clm_from_dt="1/17/2025", clm_mdcr_instnl_tot_chrg_amt="2.000"),
        header("2", "5", clm_from_dt="01/01/1000", clm_thru_dt="~"),
    ]
    write_tables(tmp_path / "in", {"250212": claims})
    got = extract(tmp_path / "in").rows(
        "medical_claim", "paid_amount, charge_amount, claim_start_date, claim_end_date"
    )
    assert got == [(5, None, None, None), (Decimal("1200.5"), 2000, "2025-01-17", "2025-01-06")]


def test_a_gzipped_cclf_delivery_may_have_empty_files(tmp_path):
    for file in list(deliver(tmp_path, "250212", header("1", 300)).iterdir()):
        file.with_name(f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes()))
        file.unlink()
    assert extract(tmp_path).paid() == {"1": 300}


PAID = amount("benefit", 80)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (bundle() | {"entry": {"resource": claim("c", 80)}}, "entry that is not a JSON array"),
        (claim("c", item=line(1, PAID)), "item that is not a JSON array"),
        (claim("c", item=[{"adjudication": PAID}]), "adjudication that is not a JSON array"),
        (claim("c", total=PAID), "total that is not a JSON array"),
        (claim("c", payment=[{"amount": {"value": 80}}]), "payment that is not a JSON object"),
        (claim("c", payment={"amount": 80}), "amount that is not a number"),
        (claim("c", paid=[80]), "amount that is not a number"),
    ],
)
def test_fhir_of_another_shape_is_refused_rather_than_read_as_nothing(tmp_path, written, message):
    with pytest.raises(InputError, match=message):
        Read(tmp_path, resource("Patient", "p"), written)


def test_an_entry_without_its_resource_is_counted(tmp_path):
    entries = [{"Resource": resource("Patient", "q")}, {"response": {"status": "200"}}]
    got = Read(tmp_path, bundle(resource("Patient", "p"), *entries))
    assert got.dropped("(none)") == {"not a FHIR resource": 1}


def test_the_name_of_the_projects_folder_is_not_data(tmp_path):
    (folder := tmp_path / "type=claims").mkdir()
    assert Read(folder, resource("Patient", "p")).rows("patient", "patient_id") == ["p"]
