"""Worked examples of the logical tests. Those of the structural checks are in their own file."""

import pytest

from sayan.engines import open_engine
from sayan.tools.explain.failures import find_failures
from tests.quality.cases_claims import FOREVER, MEDICAL_CLAIM
from tests.quality.flags import Flags, input_table
from tests.quality.records import (
    CODE_SETS,
    INSTITUTIONAL,
    OWN_MEMBER,
    Stage,
    beside,
    each,
    lines,
    spanning,
)
from tests.support.rows import HOSPITAL_X

pytestmark = pytest.mark.batched

SPAN, PERSON = "eligibility_span_flags", "eligibility_person_flags"
LINE, CLAIM = "medical_claim_line_flags", "medical_claim_claim_flags"
OVERLAP, UNCOVERED = "overlapping_enrollment_spans", "no_matching_eligibility_span"
MARCH, APRIL = spanning("2023-03-01", "2023-03-31"), spanning("2023-03-31", "2023-04-30")
A, B = spanning("2023-01-01", None), spanning("2023-07-01", FOREVER)
C = spanning("2023-09-01", "2023-09-30")
TWO_DAYS = [spanning("2024-03-28", "2024-03-29")]
START = "claim_line_start_date"
EARLY_MARCH = {START: "2024-03-02"}
_ = None


def observed(*ids):
    names = ("person_id", "patient_id", "encounter_id")
    return [
        {"observation_id": f"R#-{n}", **dict(zip(names, found, strict=True))}
        for n, found in enumerate(ids)
    ]


def numbered(column, changes):
    return [{column: f"R#-{n}", **change} for n, change in enumerate(changes)]


EXAMPLES = {
    "spans that share a day": (SPAN, [MARCH, APRIL], {OVERLAP: [1, 1]}),
    "spans that touch": (SPAN, [MARCH, spanning("2023-04-01", "2023-04-30")], {OVERLAP: [0, 0]}),
    "spans of two plans": (SPAN, [MARCH, {**APRIL, "plan": "other"}], {OVERLAP: [0, 0]}),
    "spans of two sources": (SPAN, [MARCH, {**APRIL, "data_source": "south"}], {OVERLAP: [0, 0]}),
    "two open spans": (
        SPAN,
        [A, B, C],
        {
            OVERLAP: [_, _, 1],
            "multiple_open_enrollment_spans": [1, 1, _],
            "enrollment_start_after_end": [_, _, 0],
            "enrollment_end_date_outside_supported_date_range": [_, _, 0],
        },
    ),
    "one open span": (SPAN, [A, C], {"multiple_open_enrollment_spans": [0, _]}),
    "a reversed span": (
        SPAN,
        [spanning("2023-05-10", "2023-05-01"), spanning("2023-04-01", "2023-06-30")],
        {"enrollment_start_after_end": [1, 0], OVERLAP: [_, 0]},
    ),
    "a year ahead": (
        SPAN,
        numbered("plan", each("enrollment_end_date", "2026-06-15", "2026-06-16")),
        {"enrollment_end_date_outside_supported_date_range": [0, 1]},
    ),
    "the bounds of a claim's dates": (
        LINE,
        lines(
            *each("claim_start_date", "1999-12-31", "2000-01-01", None),
            on={"ingest_datetime": "2025-06-15 23:59:59"},
        ),
        {
            "claim_start_date_out_of_reasonable_range": [1, 0, _],
            "ingest_datetime_out_of_reasonable_range": [0, 0, 0],
        },
    ),
    "whole months are covered": (
        LINE,
        beside(
            lines(
                EARLY_MARCH,
                {START: "2024-04-01"},
                {**EARLY_MARCH, "plan": "other"},
                {**EARLY_MARCH, "data_source": "south"},
                {**EARLY_MARCH, "member_id": None},
                on=OWN_MEMBER,
            ),
            eligibility=TWO_DAYS,
        ),
        {UNCOVERED: [0, 1, 1, 1, _]},
    ),
    "a fill is covered by its paid date": (
        "pharmacy_claim_line_flags",
        beside(
            lines(
                {"dispensing_date": "2024-03-28", "paid_date": "2024-04-02"},
                {"dispensing_date": "2024-02-20", "paid_date": "2024-03-01"},
                on=OWN_MEMBER,
            ),
            eligibility=TWO_DAYS,
        ),
        {UNCOVERED: [1, 0]},
    ),
    "an open span covers up to today": (
        LINE,
        beside(
            lines(
                *each(START, "2025-06-15", "2025-06-16", "1999-05-05", None),
                on={**OWN_MEMBER, "claim_start_date": "2025-02-03"},
            ),
            eligibility=[spanning("2025-01-01", None)],
        ),
        {UNCOVERED: [0, _, _, 0], f"{START}_out_of_reasonable_range": [0, 1, 1, _]},
    ),
    "claim types are exact": (
        LINE,
        lines(*each("claim_type", "institutional", "professional", "Institutional", None)),
        {
            "bill_type_code_null_for_institutional_claim": [1, _, _, _],
            "claim_type_invalid": [0, 0, 1, _],
        },
    ),
    "bill types are not cleaned": (
        LINE,
        lines(*each("bill_type_code", "111", "131", "0111", ""), on=INSTITUTIONAL),
        {
            "admission_date_null_for_inpatient_claim": [1, _, _, _],
            "bill_type_code_invalid": [0, 0, 1, 1],
            "bill_type_code_null_for_institutional_claim": [0, 0, 0, 0],
        },
    ),
    "diagnoses and their types": (
        LINE,
        lines(
            *each("diagnosis_code_1", "J44.9", "J449", "j449"),
            *each("diagnosis_code_type", "ICD-10-CM", None),
        ),
        {
            "diagnosis_code_1_invalid": [0, 0, 1, _, _],
            "diagnosis_code_type_invalid": [0, 0, 0, 1, _],
            "diagnosis_code_type_null_when_diagnosis_code_present": [0, 0, 0, 0, 1],
        },
    ),
    "strict and lenient constancy": (
        CLAIM,
        lines(
            {"facility_npi": HOSPITAL_X, "diagnosis_code_1": "J44.9"},
            {"billing_npi": None},
            on={**INSTITUTIONAL, "payer": None},
        ),
        {
            "billing_npi_has_multiple_values_per_claim": [1, 1],
            "facility_npi_has_multiple_values_per_claim": [0, 0],
            "payer_has_multiple_values_per_claim": [_, _],
            "diagnosis_code_count_gt_one_per_position_for_institutional_claim": [0, 0],
        },
    ),
    "one line in each of two sources": (
        CLAIM,
        each("data_source", "north", "south", on=INSTITUTIONAL),
        {flag: [_, _] for flag in MEDICAL_CLAIM},
    ),
    "a person with two spans": (
        PERSON,
        [{**MARCH, "race": "Asian"}, {**C, "sex": "Female", "birth_date": None}],
        {
            "multiple_sexes_per_person": [1, 1],
            "multiple_races_per_person": [0, 0],
            "multiple_birth_dates_per_person": [0, 0],
        },
    ),
    "a person with one span": (
        PERSON,
        [MARCH],
        {f"multiple_{what}_per_person": [_] for what in ("sexes", "races", "birth_dates")},
    ),
    "references cascade": (
        "observation_flags",
        beside(
            observed(("X#", "A#", "E#"), ("X#", "C#", "E#"), ("Z#", "A#", _), ("Y#", "C#", "E#")),
            patient=[
                *each("patient_id", "A#", "B#", on={"person_id": "X#"}),
                {"person_id": "Y#", "patient_id": "C#"},
            ],
            encounter=[{"encounter_id": "E#", "person_id": "Y#", "patient_id": "C#"}],
        ),
        {
            "person_id_not_in_patient": [0, 0, 1, 0],
            "patient_id_not_in_patient": [0, 0, 0, 0],
            "person_patient_pair_not_in_patient": [0, 1, _, 0],
            "encounter_id_not_in_encounter": [0, 0, _, 0],
            "encounter_person_patient_pair_not_in_encounter": [1, _, _, 0],
        },
    ),
    "a condition's system is exact": (
        "condition_flags",
        numbered("source_condition_id", each("code_system", "SNOMED-CT", "unknown")),
        {"code_system_invalid": [1, 0], "source_code_invalid": [_, _]},
    ),
    "a procedure's system is in any case": (
        "procedure_flags",
        numbered("source_procedure_id", each("code_system", "HCPCS", "unknown")),
        {"code_system_invalid": [0, 1], "source_code_invalid": [_, _]},
    ),
    "death flags": (
        "patient_flags",
        numbered("patient_id", each("death_flag", 1, 0, None, 2, on={"death_date": "2024-01-01"})),
        {"death_date_without_death_flag": [0, 1, 1, _], "death_flag_invalid": [0, 0, _, 1]},
    ),
    "ZIP codes": (
        "patient_flags",
        numbered(
            "patient_id",
            each("zip_code", " 80203 ", "80203-1234", "802031234", "8020", "8020-31234"),
        ),
        {"zip_code_invalid_format": [0, 0, 0, 1, 1]},
    ),
    "months": (
        "provider_attribution_flags",
        each("year_month", "202412", "202413", "202412 "),
        {"year_month_invalid_format": [0, 1, 1]},
    ),
}
STAGE = Stage()
RECORDS = {
    name: STAGE.add(input_table(table), scene) for name, (table, scene, _) in EXAMPLES.items()
}


@pytest.fixture(scope="module")
def flags(check):
    return Flags(
        check(**STAGE.tables, code_sets=CODE_SETS, vars={"extended_checks_enabled": False})
    )


@pytest.mark.parametrize("name", EXAMPLES)
def test_worked_example(flags, name):
    flag_table, _, expected = EXAMPLES[name]
    rows = [flags.row(flag_table, record) for record in RECORDS[name]]
    assert {flag: [row[flag] for row in rows] for flag in expected} == expected


def test_failures_shows_as_many_records_as_the_test_counts(flags):
    test = "eligibility__overlapping_enrollment_spans"
    counts = flags.checked.rows(
        "data_quality.test_outcome", "failed_count", where=f"test_name = '{test}'"
    )
    with open_engine(flags.checked.target) as engine:
        records, _ = find_failures(engine, test, None, limit=1000).sections
    assert len(records.rows) == sum(counts) > 0
