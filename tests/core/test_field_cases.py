"""Faults that users of Tuva met on real data, each reduced to a few rows."""

import csv

import pytest

import sayan
from sayan.engines import Target
from tests.support.builds import RUN_DATE, Built, given_rows
from tests.support.rows import HOSPITAL_X, day, inpatient, institutional, professional, span


@given_rows(
    eligibility=[span("1/1", "2/10"), span("2/18", "3/31")],
    medical_claim=[professional("C1", "2/20", paid_amount=80)],
)
def test_two_spans_in_one_month_do_not_double_its_cost(built):
    assert len(built.rows("eligibility", "eligibility_id")) == 2
    assert built.rows("medical_claim", "enrollment_flag") == [1]
    assert built.rows("cost", "year_month, total_paid") == [
        ("202401", 0),
        ("202402", 80),
        ("202403", 0),
    ]


@given_rows(
    eligibility=[span("3/1", "3/31"), span("3/1", "3/31", member_id="M2", plan="dental")],
    medical_claim=[professional("C1", "3/5", paid_amount=80)],
)
def test_a_person_with_two_memberships_is_one_patient(built):
    assert built.rows("patient", "person_id") == ["P1"]
    assert built.rows("person_id_crosswalk", "member_id") == ["M1", "M2"]
    assert len(set(built.rows("member_month", "member_month_id"))) == 2
    assert built.rows("cost", "plan, total_paid") == [("dental", 0), ("gold", 80)]
    assert built.rows("utilization", "plan, total_encounter_count") == [("dental", 0), ("gold", 1)]


@given_rows(
    eligibility=[span()],
    medical_claim=[
        professional("C1", "4/2", paid_amount=80),
        professional("C2", "4/2", plan="Gold PPO", paid_amount=120),
    ],
)
def test_money_under_a_plan_that_the_roster_lacks_is_reported(built):
    assert built.rows("medical_claim", "enrollment_flag, paid_amount") == [(0, 120), (1, 80)]
    assert sum(built.rows("cost", "total_paid")) == 80
    (lost,) = [e for e in built.result.reconciliation if e.data_source == built.source and e.reason]
    assert (lost.stage, lost.row_count, lost.paid_amount) == ("cost", 1, 120)
    assert "another plan" in lost.reason


@given_rows(
    eligibility=[span("2/1", "2/29")],
    medical_claim=[
        professional("C1", "1/30", "2/2", claim_line_start_date=day("2/2"), paid_amount=60)
    ],
)
def test_a_line_flagged_as_enrolled_is_in_cost(built):
    ((flag, month),) = built.rows("medical_claim", "enrollment_flag, member_month_id")
    assert flag == 1
    assert built.rows("cost", "member_month_id, year_month, total_paid") == [(month, "202402", 60)]


@pytest.mark.slow_on("duckdb")
def test_a_persons_rows_depend_on_no_other_source_person_or_row_order(build):
    spans = [span(person_id="P5")]
    lines = [
        inpatient("1001", "5/1", "5/4", person_id="P5", paid_amount=7000, diagnosis_code_1="J189"),
        professional("1002", "6/3", person_id="P5", paid_amount=80, diagnosis_code_1="I10"),
    ]
    elsewhere = {"person_id": "P5", "data_source": "s2"}
    alone = build(eligibility=spans, medical_claim=lines)
    together = build(
        eligibility=[span(), span(**elsewhere), *spans],
        medical_claim=[
            professional("0001", "1/9", diagnosis_code_1="I10"),
            professional("1001", "5/2", paid_amount=90, **elsewhere),
            institutional("1002", "1/1", bill="111", **elsewhere),
            *reversed(lines),
        ],
    )

    first_claim = "claim_id = '1001'"
    assert together.rows("medical_claim", "encounter_type, paid_amount", where=first_claim) == [
        ("acute inpatient", 7000),
        ("office visit", 90),
    ]
    own = "person_id = 'P5' and data_source = 's1'"
    for table in ("medical_claim", "encounter", "condition", "procedure", "cost", "utilization"):
        assert together.rows(table, "*", where=own) == alone.rows(table, "*") != [], table


@given_rows(
    medical_claim=[
        inpatient(claim, "7/1", "7/5", n=n, person_id=person, facility_npi=npi, paid_amount=paid)
        for claim, person in [("C1", "P1"), ("C2", "P2")]
        for n, npi, paid in [(1, None, 5000), (2, HOSPITAL_X, 0)]
    ]
)
def test_a_facility_on_one_line_does_not_split_the_claim(built):
    assert built.rows("encounter", "facility_npi, paid_amount") == [(HOSPITAL_X, 5000)] * 2
    first, second = built.rows("encounter", "encounter_id", where="encounter_id is not null")
    assert first != second
    assert built.rows("medical_claim", "encounter_id, facility_npi") == [
        (encounter, HOSPITAL_X) for encounter in (first, first, second, second)
    ]


@given_rows(medical_claim=[inpatient("C1", "8/1", "8/5"), inpatient("C2", "8/5", "8/9")])
def test_a_readmission_on_the_day_of_discharge_is_a_second_stay(built):
    assert built.rows("encounter", "encounter_type, length_of_stay") == [("acute inpatient", 4)] * 2


@given_rows(medical_claim=[inpatient("C1", "8/1", "8/5"), inpatient("C2", "8/4", "8/9")])
def test_overlapping_claims_are_one_stay(built):
    assert built.rows("encounter", "encounter_type, length_of_stay") == [("acute inpatient", 8)]


@given_rows(
    medical_claim=[
        institutional("C1", "9/12", rev="0450", hcpcs="99284", paid_amount=600),
        professional("C2", "9/12", pos="23", hcpcs="99284", paid_amount=150),
        professional("C3", "9/12", pos="23", hcpcs="93010", paid_amount=20),
    ]
)
def test_the_emergency_physicians_claims_join_the_hospitals(built):
    columns = "encounter_type, paid_amount, claim_count, inst_claim_count, prof_claim_count"
    assert built.rows("encounter", columns) == [("emergency department", 770, 3, 1, 2)]


@given_rows(
    medical_claim=[inpatient("C1", "10/7", "10/7"), inpatient("C2", "10/7", "10/8", person_id="P2")]
)
def test_a_same_day_stay_is_as_long_as_an_overnight_one(built):
    assert built.rows("encounter", "length_of_stay") == [1, 1]


@given_rows(
    medical_claim=[
        professional(
            "C1",
            "3/5",
            diagnosis_code_type="icd-10-cm",
            diagnosis_code_1="I10",
            diagnosis_code_2="E11.99",
        )
    ]
)
def test_a_diagnosis_that_the_code_set_lacks_is_still_a_condition(built):
    assert built.rows("condition", "condition_rank, source_code, normalized_code") == [
        (1, "I10", "I10"),
        (2, "E1199", None),
    ]


@given_rows(
    medical_claim=[
        professional("C1", "11/4", n=1, diagnosis_code_1="J189", diagnosis_code_type="icd-10-cm"),
        professional("C1", "11/4", n=2, diagnosis_code_1="J189"),
    ]
)
def test_a_code_type_on_one_line_does_not_repeat_the_condition(built):
    assert built.rows("condition", "code_system, source_code, condition_rank") == [
        ("icd-10-cm", "J189", 1)
    ]


def test_codes_from_a_text_file_are_brought_to_their_width(engine, tmp_path):
    row = inpatient(
        "C1", "3/5", "3/8", bill="0111", disp="1", rev="120", drg="64", data_source="s1"
    )
    with (tmp_path / "medical_claim.csv").open("w", newline="") as file:
        csv.writer(file).writerows([row.keys(), row.values()])
    target = engine.new_target()
    result = sayan.build(tmp_path, target=target, as_of=RUN_DATE, fill_missing=True)
    built = Built(Target(target), result)

    codes = "bill_type_code, discharge_disposition_code, revenue_center_code, drg_code"
    assert built.rows("input_layer.medical_claim", codes) == [("0111", "1", "120", "64")]
    assert built.rows("medical_claim", codes) == [("111", "01", "0120", "064")]
    assert all(built.rows("medical_claim", codes.replace("_code", "_description"))[0])
    assert built.rows("encounter", "encounter_type") == ["acute inpatient"]
