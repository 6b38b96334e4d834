import random
from decimal import Decimal

import pytest

from sayan.errors import ConfigError, InputError
from tests.connectors.fhir_exports import (
    CLAIM_TYPE,
    CMS,
    ICD10,
    NPI,
    VARIABLE,
    Read,
    amount,
    bundle,
    claim,
    concept,
    line,
    ndjson,
    resource,
    to,
)


def flag(variable, code):
    return {"url": VARIABLE + variable, "valueCoding": {"code": code}}


def test_a_header_amount_is_placed_once(tmp_path):
    lines = [line(7, amount("benefit", 4)), line(3, amount("benefit", 6))]
    export = bundle(
        claim("adds up", 10, item=lines),
        claim("differs", 25, item=lines),
        claim("no header", item=lines),
        claim("no lines", 0.125),
        claim("same number", item=[lines[0], lines[0]]),
        claim("total", total=[amount("paidtoprovider", 8), amount("paidtopatient", 1)]),
    )
    text = ndjson(export).replace("0.125", "123456789012345.678901")
    read = Read(tmp_path, files={"a.json": text})
    assert read.rows("medical_claim", "claim_id, claim_line_number, paid_amount") == [
        *(("adds up", 3, 6), ("adds up", 7, 4), ("differs", 3, 25), ("differs", 7, 0)),
        *(("no header", 3, 6), ("no header", 7, 4)),
        ("no lines", 1, Decimal("123456789012345.678901")),
        *(("same number", 1, 4), ("same number", 2, 4), ("total", 1, 9)),
    ]


def test_each_claim_is_paid_its_header_whatever_its_lines_say(tmp_path):
    draw = random.Random(1)
    headers = {f"c{n:03}": draw.randint(-3, 9) for n in range(200)}
    claims = [
        claim(
            name,
            paid,
            item=[
                line(
                    draw.randint(1, 5),
                    *[amount("benefit", draw.randint(-1, 4))] * draw.randint(0, 1),
                )
                for _ in range(draw.randint(0, 4))
            ],
        )
        for name, paid in headers.items()
    ]
    read = Read(tmp_path, *claims, *draw.sample(claims, 50))
    rows = read.rows("medical_claim", "claim_id, claim_line_number, paid_amount")
    assert {name: sum(r[2] for r in rows if r[0] == name) for name in headers} == headers
    assert len({row[:2] for row in rows}) == len(rows)


def test_only_the_final_version_of_a_claim_stays(tmp_path):
    def related(relationship, **other):
        return [{"relationship": concept(relationship), **other}]

    number = {"system": "urn:claims", "value": "9"}
    versioned = {"identifier": [number], "related": related("prior", reference=number)}
    read = Read(
        tmp_path,
        claim("old", 1, identifier=[{"system": "urn:claims", "value": "1"}]),
        claim("new", 2, related=related("prior", reference={"value": "1"})),
        claim("beside", 4, related=related("associated", claim=to("ExplanationOfBenefit/new"))),
        claim("void", 8, status="cancelled"),
        claim("estimate", 16, use="predetermination"),
        claim("v2", 32, created="2024-01-01", **versioned),
        claim("v1 again", 64, created="2024-02-01", **versioned),
        claim("stranger", 128, identifier=[number], patient=to("Patient/q")),
        claim("beside", 4, related=related("associated", claim=to("ExplanationOfBenefit/new"))),
    )
    assert read.rows("medical_claim", "claim_id") == ["beside", "new", "stranger", "v1 again"]
    assert read.dropped("medical_claim", "paid") == {
        "replaced by a later claim": 33,
        "cancelled": 8,
        "a request or estimate, not a claim": 16,
        "a repeated copy": 4,
    }


def test_claims_as_cms_fills_them(tmp_path):
    def cms_type(own, standard):
        return concept(CLAIM_TYPE, standard, f"{CMS}codesystem/eob-type", own)

    def info(category, variable, code):
        return {"category": concept(category), "code": concept(VARIABLE + variable, code)}

    def diagnosis(sequence, code, kind, *flags):
        coded = concept("http://hl7.org/fhir/sid/icd-10", code, ICD10, code)
        typed = {"type": [concept(kind)], "extension": list(flags)}
        return {"sequence": sequence, "diagnosisCodeableConcept": coded, **typed}

    numbers = [{"type": concept("PRN"), "value": "777"}, {"system": NPI, "value": "1234567893"}]
    stay = claim(
        "stay",
        900,
        type=cms_type("INPATIENT", "institutional"),
        contained=[resource("Organization", "org", identifier=numbers)],
        provider=to("#org"),
        billablePeriod={"start": "2024-03-01", "end": "2024-03-04"},
        facility={"extension": [flag("clm_fac_type_cd", "1")]},
        extension=[flag("clm_srvc_clsfctn_type_cd", "2")],
        supportingInfo=[
            info("typeofbill", "clm_freq_cd", "7"),
            info("info", "clm_drg_cd", "65"),
            info("discharge-status", "ptnt_dschrg_stus_cd", "1"),
        ],
        diagnosis=[
            diagnosis(1, "R079", "admitting"),
            diagnosis(2, "E119", "other"),
            diagnosis(3, "I214", "principal", flag("clm_poa_ind_sw1", "Y")),
            diagnosis(4, "I214", "other"),
        ],
    )
    submitted = [
        amount("submitted", 5, "rev_cntr_rate_amt"),
        amount("submitted", 50, "rev_cntr_tot_chrg_amt"),
        amount("submitted", 30, "rev_cntr_pmt_amt_amt"),
    ]
    home = claim("home", type=cms_type("HHA", "professional"), item=[line(1, *submitted)])
    drug = claim(
        "pde--1",
        type=cms_type("PDE", "pharmacy"),
        supportingInfo=[{"category": concept("dayssupply"), "valueQuantity": {"value": 30}}],
        item=[
            line(
                1,
                amount("benefit", 12, "cvrd_d_plan_pd_amt"),
                amount("coinsurance", 99, "gdc_blw_oopt_amt"),
                extension=[flag("own", "on the line")],
            )
        ],
    )
    read = Read(
        tmp_path, stay, home, drug, extensions={"pharmacy_claim": {"own": VARIABLE + "own"}}
    )
    assert read.rows("medical_claim", "claim_type, paid_amount, charge_amount, plan") == [
        ("institutional", 30, 50, "medicare"),
        ("institutional", 900, None, "medicare"),
    ]
    columns = "bill_type_code, drg_code, discharge_disposition_code, facility_npi"
    assert read.rows("medical_claim", columns)[0] == ("127", "065", "01", "1234567893")
    columns = "diagnosis_code_1, diagnosis_poa_1, diagnosis_code_2, diagnosis_code_3"
    assert read.rows("medical_claim", columns)[0] == ("I214", "Y", "E119", None)
    assert read.rows("pharmacy_claim", "paid_amount, coinsurance_amount, days_supply, x_own") == [
        (12, None, 30, "on the line")
    ]
    columns = "claim_line_start_date, claim_line_end_date"
    assert read.rows("medical_claim", columns)[0] == ("2024-03-01", "2024-03-04")
    assert "location" not in read.extract.tables


def test_claims_take_their_terms_from_coverage(tmp_path):
    def coverage(name, **period):
        plan = {"class": [{"type": concept("plan"), "value": "G1", "name": "Gold"}]}
        who = {"beneficiary": to("Patient/p"), "payor": [to("Organization/o")]}
        return resource("Coverage", name, subscriberId="S1", period=period, **plan, **who)

    def team(sequence, npi):
        provider = {"identifier": {"system": NPI, "value": npi}}
        return {"sequence": sequence, "role": concept("rendering"), "provider": provider}

    export = [
        resource("Patient", "p", gender="female"),
        resource("Organization", "o", name="Acme"),
        resource("Condition", "c", code=concept(ICD10, "J45.909")),
        coverage("short", start="2024-01-01", end="2024-01-31"),
        coverage("long", start="2024", end="2024-02"),
        coverage("undated"),
        claim(
            "c",
            insurer={"display": "ACME INC"},
            insurance=[{"focal": True, "coverage": to("Coverage/long")}],
            careTeam=[team(1, "111"), team(2, "222")],
            diagnosis=[{"sequence": 1, "diagnosisReference": to("Condition/c")}],
            item=[line(1, careTeamSequence=[2])],
        ),
    ]
    read, terms = Read(tmp_path, *export), "person_id, member_id, payer, plan"
    assert read.rows("eligibility", f"{terms}, enrollment_end_date, sex") == [
        ("p", "S1", "Acme", "Gold", "2024-02-29", "female")
    ]
    assert read.rows("medical_claim", f"{terms}, rendering_npi, diagnosis_code_1") == [
        ("p", "S1", "Acme", "Gold", "222", "J45.909")
    ]
    assert read.dropped("eligibility") == {
        "another Coverage has the same start and plan": 1,
        "the coverage has no start date": 1,
    }
    renamed = Read(tmp_path, *export, payer="A", plan="B")
    assert renamed.rows("eligibility", terms) == [("p", "S1", "A", "B")]
    assert renamed.rows("medical_claim", terms) == [("p", "S1", "A", "B")]


BENEFICIARY = [
    resource(
        "Patient",
        "p",
        deceasedDateTime="2024-05-10",
        identifier=[
            {"system": f"{VARIABLE}bene_id", "value": "p"},
            *({"system": "http://hl7.org/fhir/sid/us-mbi", "value": mbi} for mbi in ("OLD", "NEW")),
        ],
    ),
    *(
        resource(
            "Coverage",
            f"part-{part}",
            beneficiary=to("Patient/p"),
            period={"start": "1983-03-24"},
            extension=[flag("ms_cd", "10")],
        )
        for part in "abcd"
    ),
]


def test_medicare_entitlement_is_not_taken_for_enrollment(tmp_path):
    read = Read(tmp_path, *BENEFICIARY)
    assert read.rows("eligibility", "person_id") == []
    assert "Set the connector's roster" in read.notices


def test_a_roster_gives_enrollment(tmp_path):
    months = "OLD,202401\nNEW,2024-02\nNEW,2024-02-01\nNEW,202405\nNEW,202406\nABSENT,202401\n"
    (tmp_path / "roster.csv").write_text("current_bene_mbi_id,bene_member_month\n" + months)
    read = Read(tmp_path, *BENEFICIARY, roster="roster.csv")
    assert read.rows(
        "eligibility", "member_id, enrollment_start_date, enrollment_end_date, plan"
    ) == [
        ("ABSENT", "2024-01-01", "2024-01-31", "medicare"),
        ("p", "2024-01-01", "2024-02-29", "medicare"),
        ("p", "2024-05-01", "2024-05-31", "medicare"),
    ]
    assert read.dropped("eligibility")["the roster supplies enrollment"] == 4
    assert "1 member(s) on the roster have no Patient" in read.notices


def test_a_roster_of_spans_needs_a_payer_and_its_columns(tmp_path):
    export, roster = [resource("Patient", "p"), claim("c")], tmp_path / "roster.csv"
    roster.write_text("patient_id,enrollment_start_date,enrollment_end_date\np,1/15/2024,\n")
    read = Read(tmp_path, *export, roster="roster.csv", payer="Acme")
    terms = "person_id, member_id, payer, plan"
    assert read.rows("eligibility", terms) == read.rows("medical_claim", terms)
    assert read.rows("eligibility", "enrollment_start_date, enrollment_end_date") == [
        ("2024-01-15", None)
    ]
    with pytest.raises(ConfigError, match="Set payer"):
        Read(tmp_path, export[0], roster="roster.csv")
    roster.write_text("patient_id,from\np,2024-01-01\n")
    with pytest.raises(InputError, match="a roster needs the column"):
        Read(tmp_path, export[0], roster="roster.csv")
