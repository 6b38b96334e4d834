import pytest

from sayan.tools.drafting.words import read_name

CLAIM = "Claim ID,Member ID,DOS,CPT"
LINE = "A,1,20240307,G0008"


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("NCVRD_PLAN_PD", "non covered plan paid"),
        ("MC137_UniqueMembe", "unique member"),
        ("National Provider Identifier", "npi"),
        ("ENROLID", "coverage id"),
    ],
)
def test_unlisted_spellings_are_worked_out(header, words):
    assert read_name(header).words == set(words.split())


def test_unknown_words_are_passed_over_and_values_choose(drafted):
    draft = drafted(
        medical="member_id,src_clm_id,srv_start_dt,plc_srv_cd,hcfa_plc_srv_cd,hcfa_bill_type_cd,zz_paid\n"
        "7,E100,2024-03-05,F,11,U,120.00\n7,E200,2024-04-02,E,23,131,400.00\n"
    )
    assert draft.rows(
        "medical_claim", "claim_id, place_of_service_code, bill_type_code, paid_amount"
    ) == [("E100", "11", None, 120), ("E200", "23", "131", 400)]
    assert "passing over zz" in draft.warnings


@pytest.mark.parametrize("header", ["COB Paid", "Member Paid", "Paid Flag", "Prior Paid Amt"])
def test_a_word_that_changes_the_meaning_rules_a_header_out(drafted, header):
    draft = drafted(claims=f"{CLAIM},{header}\n{LINE},1\n")
    assert draft.rows("medical_claim", "paid_amount") == [(None,)]


def test_the_npi_whose_check_digit_fits_wins(drafted):
    draft = drafted(claims=f"{CLAIM},Bill NPI,Bill NPI Std\n{LINE},1234567890,1234567893\n")
    assert draft.rows("medical_claim", "billing_npi") == [("1234567893",)]


def test_an_id_that_spans_people_is_no_claim_id(drafted):
    draft = drafted(
        claims="aa_claim_id,bb_claim_id,Member ID,DOS,CPT\n"
        "B100,C100,1,20240307,G0008\nB100,C200,2,20240307,G0008\n"
    )
    assert draft.rows("medical_claim", "claim_id") == [("C100",), ("C200",)]


def test_the_only_unexplained_id_is_the_person_and_is_flagged(drafted):
    draft = drafted(
        carrier="desy_sort_key,claim_no,clm_thru_dt,hcpcs_cd\n700100,1,20240205,G0439\n"
    )
    assert draft.rows("medical_claim", "person_id, claim_start_date") == [("700100", "2024-02-05")]
    assert "desy_sort_key" in draft.warnings


def test_the_column_that_holds_the_member_files_ids_is_the_person(drafted):
    draft = drafted(
        members="Member ID,Eff Date,Term Date\nM100,20240101,20241231\n",
        claims=f"{CLAIM},xref\nA,Z900,20240307,G0008,M100\n",
    )
    assert draft.rows("medical_claim", "person_id, member_id") == [("M100", "M100")]


def test_an_id_that_a_family_shares_is_flagged(drafted):
    draft = drafted(claims=f"{CLAIM},DOB\n{LINE},19800101\nB,1,20240307,G0008,20100101\n")
    assert "different birth dates" in draft.warnings


def test_split_dates_and_bill_types_are_put_together(drafted):
    draft = drafted(
        claims="CLM_ID,BENE_ID,SVC_YR,SVC_MM,SVC_DD,FAC_TYPE_CD,SRVC_CLSFCTN_CD,FREQ_CD\n"
        "A,1,2024,3,07,1,3,1\n"
    )
    assert draft.rows("medical_claim", "claim_start_date, bill_type_code") == [
        ("2024-03-07", "131")
    ]


def test_a_split_date_that_does_not_exist_is_not_used(drafted):
    draft = drafted(claims=f"{CLAIM},Paid Year,Paid Month,Paid Day\n{LINE},2024,2,31\n")
    assert draft.rows("medical_claim", "paid_date, paid_amount") == [(None, None)]


@pytest.mark.parametrize(("patients", "paid"), [("1.00", 23.5), ("3.00", 20.5)])
def test_a_drug_plans_two_payments_are_added_unless_one_is_the_patients(drafted, patients, paid):
    draft = drafted(
        pde="PDE_ID,BENE_ID,SRVC_DT,NDC,PTNT_PAY_AMT,CVRD_D_PLAN_PD_AMT,NCVRD_PLAN_PD_AMT\n"
        f"R,1,20240307,00093104801,{patients},20.50,3.00\n"
    )
    assert draft.rows("pharmacy_claim", "paid_amount") == [(paid,)]


@pytest.mark.parametrize(
    ("amount", "is_flagged"),
    [("12050", True), ("0000950", True), ("12050.00", False), ("80", False)],
)
def test_amounts_that_may_be_cents_are_flagged_and_kept(drafted, amount, is_flagged):
    draft = drafted(claims=f"{CLAIM},Paid\n{LINE},{amount}\n")
    assert ("cents" in draft.warnings) == is_flagged
    assert draft.rows("medical_claim", "paid_amount") == [(float(amount),)]
