import random

import pytest

from sayan.contract import INPUT_TABLES
from sayan.tools.drafting.words import read_name

CLAIM = "Claim ID,Member ID,DOS,CPT"
MONEY = "claim_id, claim_line_number, paid_amount"


@pytest.mark.parametrize(
    ("header", "words", "number"),
    [
        ("CLM_PMT_AMT", "claim paid amount", None),
        ("dateOfService", "date service", None),
        ("PATIENTID", "patient id", None),
        ("ICD10_DX2", "icd diagnosis", 2),
        ("HCPCS_1ST_MDFR_CD", "hcpcs first modifier code", None),
        ("Claim #", "claim number", None),
    ],
)
def test_headers_become_words(header, words, number):
    name = read_name(header)
    assert (name.words, name.number) == (set(words.split()), number)


def test_a_payers_layout(drafted):
    draft = drafted(
        medical="Claim #,Line #,Mbr ID,Svc From Date,Form Type,Proc Code,Primary Dx,Dx 1,Net Paid,"
        "Member Paid,COB Paid,Servicing Provider,Billing Provider\n"
        'C1,1,007,3/7/2024,HCFA,G0008,E11.9,I10,"$1,234.50",5,6,1234567893,1234567890\n'
        "C2,1,008,3/17/2024,UB,J1100,R07.9,,(20.00),5,6,1234567893,1234567890\n"
    )
    assert draft.rows(
        "medical_claim",
        "person_id, claim_start_date, claim_type, hcpcs_code, diagnosis_code_1, diagnosis_code_2,"
        " paid_amount, rendering_npi, billing_npi",
    ) == [
        ("007", "2024-03-07", "professional", "G0008", "E11.9", "I10", 1234.5, "1234567893", None),
        ("008", "2024-03-17", "institutional", "J1100", "R07.9", None, -20, "1234567893", None),
    ]
    assert len(draft.rows("medical_claim", "*")[0]) == len(INPUT_TABLES["medical_claim"].types)


@pytest.mark.parametrize("headers", ["Other Payer Paid,Patient Paid", "Plan Paid,Net Paid"])
def test_a_doubtful_amount_is_null(drafted, headers):
    draft = drafted(claims=f"{CLAIM},{headers}\nA,1,20240307,G0008,5,6\n")
    assert draft.rows("medical_claim", "paid_amount") == [(None,)]


def test_an_unreadable_amount_is_null_and_its_row_is_named(drafted):
    rows = "".join(f"C{n},1,20240307,G0008,{n or 'pending'}\n" for n in range(9))
    draft = drafted(claims=f"{CLAIM},Paid\n{rows}")
    assert set(draft.rows("medical_claim", "paid_amount")) == {(None,)}
    assert "row 2, column paid" in draft.warnings


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("is_total", [True, False])
def test_money_counts_once(drafted, seed, is_total):
    chance, rows, total = random.Random(seed), [], 0
    for claim in range(12):
        amounts = chance.sample(range(1, 500), chance.randint(1, 4))
        total += sum(amounts)
        rows += [
            f"C{claim},1,20240307,G000{n},{sum(amounts) if is_total else amount}\n"
            for n, amount in enumerate(amounts)
        ]
    chance.shuffle(rows)
    draft = drafted(claims=f"{CLAIM},Paid\n{''.join(rows)}")
    found = draft.rows(
        "medical_claim", "sum(paid_amount), count(distinct (claim_id, claim_line_number))"
    )
    assert found == [(total, len(rows))]


def test_a_claim_sent_twice_is_left_for_the_key_check(drafted):
    text = f"{CLAIM},Paid\nA,1,20240307,G0008,5\n"
    draft = drafted(claims_jan=text, claims_feb=text)
    assert [line for _, line, _ in draft.rows("medical_claim", MONEY)] == [1, 1]


def test_lines_side_by_side_become_rows(drafted):
    draft = drafted(
        claims="CLM_ID,BENE_ID,FROM_DT,HCPCS_1,HCPCS_2,HCPCS_3,PMT_1,PMT_2,PMT_3,DEDUCTIBLE\n"
        "A,1,20240307,G0008,,,5,7,0,2\nB,1,20240307,G0008,G0009,G0010,1,2,3,0\n"
    )
    assert draft.rows("medical_claim", MONEY + ", deductible_amount") == [
        *(("A", 1, 5, 2), ("A", 2, 7, None)),
        *(("B", 1, 1, 0), ("B", 2, 2, None), ("B", 3, 3, None)),
    ]


def test_headers_and_lines_are_joined_without_losing_either(drafted):
    draft = drafted(
        headers="ICN,RECIP_ID,FDOS,DIAG_CD_1,PD_AMT\n1,7,2024-01-02,J069,100\n2,8,2024-01-05,J069,50\n",
        details="CLAIM_NO,DTL_NBR,PROC_CD,PD_AMT\n1,1,G0008,60\n1,2,G0009,40\n",
    )
    assert draft.rows("medical_claim", MONEY + ", person_id") == [
        ("1", 1, 100, "7"),
        ("1", 2, None, "7"),
        ("2", 1, 50, "8"),
    ]


def test_member_months_take_demographics_and_agree_with_claims(drafted):
    draft = drafted(
        months="RECIP_ID,ELIG_MONTH,PLAN\n7,202402,Gold\n",
        people="RECIP_ID,BIRTH_DT,V1\n7,1980-01-02,F\n8,1990-01-01,M\n",
        fills="Rx Claim No,Recipient,Fill Date,NDC,Paid\nR,7,2/3/2024,00093104801,4\n",
    )
    assert draft.rows(
        "eligibility", "enrollment_start_date, enrollment_end_date, birth_date, sex"
    ) == [("2024-02-01", "2024-02-29", "1980-01-02", "female")]
    shared = "person_id, member_id, payer, plan, data_source"
    assert draft.rows("eligibility", shared) == draft.rows("pharmacy_claim", shared)


def test_clinical_files_of_one_layout_stay_apart_and_get_ids(drafted):
    header = "DATE,PATIENT,CODE\n"
    draft = drafted(
        problems=header + "2024-01-02,p,E11.9\n" * 2,
        vaccines=header + "2024-01-03,p,140\n",
        supplies=header + "2024-01-03,p,1\n",
    )
    assert list(draft.draft.models) == ["condition", "immunization"]
    assert draft.rows("condition", "count(distinct source_condition_id), min(code_system)") == [
        (2, "icd-10-cm")
    ]
    assert "raw.supplies" in draft.draft.left_out[0]


def test_awkward_headers_stay_text_and_no_value_is_written(drafted):
    draft = drafted(
        claims=f'{CLAIM},"Paid\r\nAmt","a""b -- {{{{x}}}}","note\n, 1 as oops --",Sex\n'
        "ZQ81,ZQ82,20240307,G0008,98765,ZQ83,ZQ84,ZQ85\n"
    )
    model = draft.folder / "models" / "medical_claim.sql"
    written = model.read_text() + (draft.folder / "sayan.yml").read_text()
    assert not any(value in written for value in ("ZQ8", "98765", "G0008", "20240307"))
    model.write_text(model.read_text().replace('    -- "', '    "'))
    assert draft.rows("medical_claim", "paid_amount, x_a_b_x, x_note_1_as_oops") == [
        (98765, "ZQ83", "ZQ84")
    ]


def test_one_service_on_several_days_keeps_each_price(drafted):
    rows = "".join(f"C{n},1,2024030{day},G0008,80\n" for n in range(9) for day in (1, 2))
    draft = drafted(claims=f"{CLAIM},Paid\n{rows}")
    assert draft.rows("medical_claim", "sum(paid_amount)") == [(18 * 80,)]


def test_the_input_layers_own_names_are_kept(drafted):
    draft = drafted(
        claims=f"{CLAIM},diagnosis_code_1,diagnosis_code_type,data_source\n"
        "A,1,20240307,G0008,V700,icd-9-cm,east\n"
    )
    assert draft.rows("medical_claim", "diagnosis_code_type, data_source") == [("icd-9-cm", "east")]
