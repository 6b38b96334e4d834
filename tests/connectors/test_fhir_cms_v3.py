import random

import pytest

from sayan.errors import InputError
from tests.connectors.fhir_exports import (
    ADJUDICATION,
    VARIABLE,
    Read,
    claim,
    concept,
    line,
    resource,
    to,
)

CODES = "https://bluebutton.cms.gov/fhir/CodeSystem/"
NDC = "http://hl7.org/fhir/sid/ndc"


def numbered(number):
    return {"system": "https://bluebutton.cms.gov/identifiers/CLM-CNTL-NUM", "value": number}


def version(name, paid, number, *tags, kind="CARRIER", month=1, prior=None, **elements):
    return claim(
        name,
        paid,
        type=concept(f"{CODES}EOB-TYPE", kind),
        identifier=[numbered(number)],
        meta={"tag": [{"system": f"{CODES}Tag", "code": tag} for tag in tags]},
        created=f"2026-{month:02}-01",
        related=[{"relationship": concept("prior"), "reference": numbered(prior)}] if prior else [],
        **elements,
    )


def money(standard, own, value):
    category = concept(ADJUDICATION, standard, f"{CODES}Adjudication", own)
    return {"category": category, "amount": {"value": value}}


def info(name, code):
    return [{"category": concept(f"{CODES}Supporting-Information", name), "code": concept(code)}]


def test_one_version_of_a_claim_counts_in_any_order(tmp_path):
    void, refusal = info("CLM_ADJSTMT_TYPE_CD", "1"), info("CLM_MDCR_NPMT_RSN_CD", "N")
    claims = [
        version("a history", 120, "A", prior="A"),
        version("a shared", 100, "A", "SharedSystem", month=2),
        version("a pending", 100, "A", "SharedSystem", "NotFinalAction", month=3),
        version("a of another person", 1, "A", patient=to("Patient/q")),
        version("b original", 10, "B"),
        version("b adjusted", 20, "B2", month=2, prior="B"),
        version("b adjusted again", 30, "B3", month=3, prior="B"),
        version("c original", 5, "C"),
        version("c void", 5, "C", "NotFinalAction", month=2, supportingInfo=void),
        version("d void", 6, "D", "NotFinalAction", month=2, supportingInfo=void),
        version("d rebilled", 7, "D", month=2),
        version("e original", 8, "E"),
        version("e denied", 0, "E", month=2, supportingInfo=refusal),
        version("f paid anyway", 9, "F", supportingInfo=refusal),
    ]
    for seed in range(2):
        random.Random(seed).shuffle(claims)
        read = Read(tmp_path, *claims)
        assert read.rows("medical_claim", "claim_id, paid_amount") == [
            ("a history", 120),
            ("a of another person", 1),
            ("b adjusted again", 30),
            ("d rebilled", 7),
            ("f paid anyway", 9),
        ]
    assert read.dropped("medical_claim", "paid") == {
        "replaced by another version of the claim": 133,
        "replaced by a later claim": 10,
        "not the final action on the claim": 100,
        "cancelled": 11,
        "a denied claim": 0,
    }


def test_stays_and_fills_meet_their_roster(tmp_path):
    (tmp_path / "roster.csv").write_text("patient_id,member_month\np,202601\n")
    bill = concept("https://www.nubc.org/CodeSystem/TypeOfBill", "0110", f"{CODES}FREQ", "0")
    stay = version(
        "stay",
        900,
        "A",
        kind="INPATIENT",
        supportingInfo=[{"category": concept("typeofbill"), "code": bill}],
        total=[money("deductible", "CLM_MDCR_DDCTBL_AMT", 0)],
        adjudication=[money("other", "CLM_MDCR_IP_BENE_DDCTBL_AMT", 50)],
    )
    compound = {
        "productOrService": concept("compound"),
        "detail": [{"productOrService": concept(NDC, ndc)} for ndc in ("9-9", "1-1")],
    }
    fills = [
        version(
            day,
            None,
            "B",
            kind="PDE",
            item=[line(1, servicedDate=day, **compound)],
            total=[
                money("submitted", "TOT_RX_CST_AMT", 120),
                money("paidbypatient", "CLM_BENE_PMT_AMT", 15),
            ],
            adjudication=[money("benefit", "CLM_LINE_CVRD_PD_AMT", 105)],
        )
        for day in ("2026-01-02", "2026-01-30")
    ]
    read = Read(tmp_path, resource("Patient", "p"), stay, *fills, roster="roster.csv")
    assert read.rows("eligibility", "payer, payer_type") == [("medicare", "medicare")]
    assert read.rows("medical_claim", "payer, bill_type_code, deductible_amount") == [
        ("medicare", "0110", 50)
    ]
    columns = "payer, ndc_code, paid_amount, allowed_amount, copayment_amount, charge_amount"
    assert read.rows("pharmacy_claim", columns) == [("medicare", "9-9", 105, 120, 15, None)] * 2
    assert not read.extract.shortfalls


def test_coverage_is_entitlement_too(tmp_path):
    part_a = resource(
        "Coverage",
        "a",
        beneficiary=to("Patient/p"),
        period={"start": "2016-04-01"},
        extension=[{"url": "https://bluebutton.cms.gov/fhir/StructureDefinition/BENE-BUYIN-CD"}],
    )
    read = Read(tmp_path, part_a)
    assert read.dropped("eligibility") == {"CMS's Coverage is entitlement, not enrollment": 1}


def test_patients_of_version_2_never_get_claims_of_version_3(tmp_path):
    old = resource("Patient", "p", identifier=[{"system": f"{VARIABLE}bene_id", "value": "p"}])
    with pytest.raises(InputError, match=r"is from version 2 .* also has version 3"):
        Read(tmp_path, old, version("new", 1, "A"))


def test_states_of_version_2_go_beyond_wyoming(tmp_path):
    def resident(state, county):
        number = [{"system": f"{VARIABLE}bene_id", "value": state + county}]
        address = [{"state": state, "district": county}]
        return resource("Patient", state + county, identifier=number, address=address)

    places = [
        ("53", "010"),
        ("58", "010"),
        ("65", "010"),
        ("74", "010"),
        ("99", "000"),
        ("99", "999"),
    ]
    read = Read(tmp_path, *(resident(state, county) for state, county in places))
    states = [state for _, state in read.rows("patient", "patient_id, state")]
    assert states == ["WY", None, "GU", "TX", "AS", None]


def test_without_patients_the_claims_give_the_mbis(tmp_path):
    system = "http://hl7.org/fhir/sid/us-mbi"

    def mbi(value, currency):
        own = {"system": system, "value": value, "extension": [{"valueCoding": {"code": currency}}]}
        url = "http://hl7.org/fhir/StructureDefinition/elementdefinition-identifier"
        return {"url": url, "valueIdentifier": own}

    (tmp_path / "roster.csv").write_text("current_bene_mbi_id,member_month\n1OLD,202601\n")
    visit = version("a", 1, "A", extension=[mbi("1OLD", "historic"), mbi("2NEW", "current")])
    read = Read(tmp_path, visit, roster="roster.csv", person_identifier=system)
    for table in ("eligibility", "medical_claim"):
        assert read.rows(table, "person_id, member_id, payer") == [("2NEW", "p", "medicare")]
