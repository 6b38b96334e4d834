"""Failure counts against those that Tuva 0.18 gave for the same input."""

import shutil

import duckdb
import pytest

import sayan
from sayan.engines import Target
from tests.support.builds import Built
from tests.support.code_sets import write_code_sets
from tests.support.reference_data import SHARED, needs_reference_data

pytestmark = [needs_reference_data, pytest.mark.slow_on("duckdb")]
TERMINOLOGY = SHARED / "data" / "terminology"
RENAMED = {
    "birth_date has multiple values per person_id": "multiple_birth_dates_per_person",
    "gender has multiple values per person_id": "multiple_sexes_per_person",
    "race has multiple values per person_id": "multiple_races_per_person",
    "person_id has multiple values per claim": "multiple_person_ids_per_claim",
    "gender invalid": "sex_invalid",
    "gender null": "sex_null",
    "death_flag indicates death without death_date": "death_flag_without_death_date",
    "enrollment_start_date after enrollment_end_date": "enrollment_start_after_end",
    "claim_start_date after claim_end_date": "claim_start_after_claim_end",
    "claim_line_start_date after claim_line_end_date": "claim_line_start_after_claim_line_end",
    "allowed_amount less than zero": "allowed_amount_lt_zero",
    "paid_amount less than zero": "paid_amount_lt_zero",
    "paid_amount greater than allowed_amount": "paid_amount_gt_allowed_amount",
    "claim_type has multiple values per claim_id": "claim_type_count_ne_one_per_claim",
    "bill_type_code has multiple values per institutional claim_id": (
        "bill_type_code_count_ne_one_for_institutional_claim"
    ),
    "drg_code has multiple values per acute inpatient claim_id": (
        "drg_code_count_ne_one_for_acute_inpatient_claim"
    ),
    "diagnosis_code_2 to diagnosis_code_25 invalid": "diagnosis_code_2_to_25_invalid",
    "procedure_code_1 to procedure_code_25 invalid": "procedure_code_1_to_25_invalid",
}


def uncovered(table, day):
    month = "date_trunc('month', {})".format
    return f"""
        select data_source, count(*) from {table} as line where not exists (
            select 1 from eligibility as span
            where (span.data_source, span.person_id, span.member_id, span.payer, span.plan)
                = (line.data_source, line.person_id, line.member_id, line.payer, line.plan)
            and {month(day)} >= {month("enrollment_start_date")}
            and {month(day)} <= coalesce(enrollment_end_date, date '9999-12-31')
        ) and {day} is not null group by data_source"""


def out_of_range(column):
    return f"""select data_source, count(*) from medical_claim
        where {column} not between date '2000-01-01' and date '2026-12-31' group by data_source"""


# Where 1.0 changed a rule and the counts differ, the new rule is counted here in plain SQL.
CHANGED_IN_1_0 = {
    # 0.18 counts claims, and matches the person alone on the days of service.
    "medical_claim__no_matching_eligibility_span": uncovered(
        "medical_claim", "coalesce(claim_line_start_date, claim_start_date, admission_date)"
    ),
    "pharmacy_claim__no_matching_eligibility_span": uncovered("pharmacy_claim", "paid_date"),
    # 0.18's range starts in 2020.
    "medical_claim__admission_date_out_of_reasonable_range": out_of_range("admission_date"),
    "medical_claim__discharge_date_out_of_reasonable_range": out_of_range("discharge_date"),
    # 0.18 also fails a claim that has no DRG.
    "medical_claim__drg_code_count_ne_one_for_acute_inpatient_claim": """
        select data_source, count(*) from (
            select data_source from medical_claim
            where claim_type = 'institutional' and bill_type_code[:2] in ('11', '12')
            group by data_source, claim_id having count(distinct drg_code) > 1
        ) group by data_source""",
}


@pytest.mark.parametrize("name", ["generated", "tuva_synthetic"])
def test_failure_counts_agree(name, engine, tmp_path):
    folder, target = SHARED / "data" / "parity" / name, engine.new_target()
    with duckdb.connect() as db:
        for table in ("eligibility", "medical_claim", "pharmacy_claim"):
            db.read_parquet(str(folder / "input" / f"{table}.parquet")).create_view(table)
        recounted = {test: dict(db.sql(sql).fetchall()) for test, sql in CHANGED_IN_1_0.items()}
        tuva = db.read_parquet(str(folder / "expected" / "logical.parquet")).fetchall()
        ndcs = db.read_parquet(str(TERMINOLOGY / "ndc.parquet")).select("ndc").fetchall()
    # 1.0 looks in coderx_packages for the codes that 0.18 had in ndc.
    packages = {"coderx_packages": [{"ndc11": ndc} for (ndc,) in ndcs]}
    terminology = write_code_sets(tmp_path / "terminology", packages)
    shutil.copytree(TERMINOLOGY, terminology, dirs_exist_ok=True)
    result = sayan.check(
        folder / "input",
        target=target,
        terminology=terminology,
        as_of="2026-12-31",
        vars={"clinical_enabled": False, "extended_checks_enabled": False},
    )

    expected = {}
    for source, table, old_name, count in tuva:
        test = f"{table}__{RENAMED.get(old_name, old_name.replace(' ', '_'))}"
        expected[source, test] = (recounted[test].get(source, 0) if test in recounted else count, 0)
    found = {
        row[:2]: row[2:]
        for row in Built(Target(target), result).rows(
            "data_quality.test_outcome", "data_source, test_name, failed_count, unverified_count"
        )
    }
    assert len(expected) >= 88
    assert {key: found[key] for key in expected} == expected
