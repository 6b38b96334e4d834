"""What payers and EHRs send beside the guides: old codes, their own, and missing elements."""

import json

import pytest

import sayan
from sayan.connectors.fhir import FhirConnector
from tests.connectors.fhir_exports import Read, amount, claim, concept, line, ndjson, resource, to


def test_the_higher_version_stays_and_then_the_later_export(tmp_path):
    def patient(name, gender, **meta):
        return resource("Patient", name, gender=gender, meta=meta)

    same = patient("respaced", "female")
    files = {
        "2024-03/a.ndjson": ndjson(
            patient("dated", "male"), patient("versioned", "female", versionId="10"), same
        ),
        "2024-03/b.json": json.dumps(same, indent=2, sort_keys=True),
        "Apr2024/a.ndjson": ndjson(
            patient("dated", "female"),
            patient("versioned", "male", versionId="9"),
            resource("Patient", "retracted", status="entered-in-error"),
            resource("Patient", "retracted"),
        ),
    }
    read = Read(tmp_path, files=files)
    assert read.rows("patient", "patient_id, sex") == [
        ("dated", "female"),
        ("respaced", "female"),
        ("versioned", "female"),
    ]
    assert read.dropped("patient") == {
        "a repeated copy": 3,
        "a copy that differs, with nothing to say which is later": 1,
        "entered in error": 1,
    }


def test_amounts_wherever_carin_has_put_them(tmp_path):
    denial = {"type": concept("denied")}
    read = Read(
        tmp_path,
        claim("own", adjudication=[amount("paidtoprovider", 8), amount("eligible", 9)]),
        claim("both", adjudication=[amount("benefit", 3)], total=[amount("benefit", 3)]),
        claim("draft", total=[amount("paymentamount", 4), amount("allowedamount", 5)]),
        claim("first paid", 7),
        claim("denied", payment=denial, related=[{"claim": to("ExplanationOfBenefit/first paid")}]),
    )
    assert read.rows("medical_claim", "claim_id, paid_amount, allowed_amount") == [
        ("both", 3, None),
        ("draft", 4, 5),
        ("own", 8, 9),
    ]
    assert read.dropped("medical_claim") == {"a denied claim": 1, "replaced by a later claim": 1}
    assert not read.extract.shortfalls


def test_coverage_that_ended_or_names_no_payor_counts(tmp_path):
    def coverage(year, status, **elements):
        period = {"start": f"{year}-01-01", "end": f"{year}-12-31"}
        who = {"beneficiary": to("Patient/p"), "status": status, "period": period}
        return resource("Coverage", str(year), **who, **elements)

    def visit(year, paid, **elements):
        insurance = [{"coverage": to(f"Coverage/{year}")}]
        period = {"start": f"{year}-03-05"}
        return claim(str(year), paid, insurance=insurance, billablePeriod=period, **elements)

    read = Read(
        tmp_path,
        resource("Patient", "p"),
        coverage(2020, "cancelled", payor=[{"display": "Acme"}]),
        coverage(2021, "cancelled", payor=[{"display": "Acme"}]),
        coverage(2022, "active"),
        coverage(2023, "active"),
        visit(2020, 80),
        visit(2021, 0),
        visit(2022, 80, insurer={"display": "Apex"}),
        visit(2023, 80),
    )
    assert read.rows("eligibility", "year(enrollment_start_date), payer") == [
        (2020, "Acme"),
        (2022, "Apex"),
        (2023, "unknown"),
    ]
    assert read.rows("medical_claim", "payer") == ["Acme", "Acme", "Apex", "unknown"]
    assert "1 Coverage(s) name no payor" in read.notices


def test_codes_are_read_or_named_without_identifiers(tmp_path):
    def service(system, code="X"):
        return line(1, productOrService=concept(system, code))

    diagnosis = {"diagnosisCodeableConcept": concept("http://hl7.org/fhir/ValueSet/icd-10", "E119")}
    labels = ["planshare", "paid-ZXQK", "forOkafor", "ssn-123-45-6789", "paid to Ada"]
    read = Read(
        tmp_path,
        resource("Patient", "p", name=[{"family": "Okafor", "given": ["Ada"]}]),
        resource("Condition", "c", code=concept("http://hl7.org/fhir/sid/icd-10", "I10")),
        claim("dental", item=[service("http://www.ada.org/cdt", "D0150")], diagnosis=[diagnosis]),
        claim("local", item=[service("https://acme.test/member/A12345/services")]),
        claim("ZXQK", total=[amount(label, 2) for label in labels] + [amount("discount", 1)]),
    )
    assert ("D0150", "E119") in read.rows("medical_claim", "hcpcs_code, diagnosis_code_1")
    assert read.rows("condition", "code_system") == ["icd-10-cm"]
    assert "for medical_claim: https://acme.test/member/*/services (1)." in read.notices
    assert "* (1), free text (1), paid-* (1), planshare (1), ssn-*-*-* (1)." in read.notices
    [shortfall] = read.extract.shortfalls
    assert shortfall.reason.startswith("1 of 3 claims in medical_claim have 10.00 under")


@pytest.mark.slow
def test_unread_money_is_a_fault_even_when_files_are_not_parsed_again(tmp_path, monkeypatch):
    (tmp_path / "export.ndjson").write_text(ndjson(claim("c", 80, total=[amount("bonus", 5)])))
    (tmp_path / "sayan.yml").write_text(
        "connectors: [{kind: fhir, path: export.ndjson}]\nvars: {clinical_enabled: false}"
    )
    sayan.build(tmp_path, as_of="2025-01-15")
    monkeypatch.delattr(FhirConnector, "_map")
    result = sayan.build(tmp_path, as_of="2025-01-16")
    assert "accept medical_claim__amounts_read" in str(result.verdicts)
    assert "bonus (1)" in " ".join(result.notices)
