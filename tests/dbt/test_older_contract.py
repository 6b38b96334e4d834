from datetime import date, datetime

import pytest

from sayan.contract import INPUT_TABLES
from sayan.dbt.older_contract import upgrade
from sayan.engines import Target, open_engine


@pytest.fixture
def read(tmp_path):
    with open_engine(Target(str(tmp_path / "old.duckdb")), write=True) as engine:

        def run(table, query, columns, eligibility=None):
            upgraded = upgrade(engine, INPUT_TABLES[table], f"({query})", eligibility)
            return upgraded, list(
                engine.ask(f"select {columns} from ({upgraded.query}) order by 1")[1]
            )

        yield run


def test_older_names_are_read_and_reported(read):
    old = "select 'P1' as PATIENT_ID, 'C1' as condition_id, 'icd-10-cm' as source_code_type"
    upgraded, rows = read("condition", old, "person_id, source_condition_id, code_system")
    assert rows == [("P1", "C1", "icd-10-cm")]
    assert "condition_id as source_condition_id" in upgraded.notices[0]


def test_a_new_name_wins_and_a_code_stands_in_for_a_null_description(read):
    old = "select 'kept' as status, 'x' as source_status, null as type_description, 'T' type_code"
    assert read("appointment", old, "status, type")[1] == [("kept", "T")]


def test_a_renamed_flag_becomes_text_but_a_line_number_is_judged_as_it_is(read):
    flagged = "select 1 as source_abnormal_flag"
    assert read("lab_result", flagged, "source_abnormal_code")[1] == [("1",)]
    numbered = "select '1' as claim_line_number"
    assert read("medical_claim", numbered, "claim_line_number")[1] == [("1",)]


def test_only_columns_that_older_versions_lacked_are_filled(read):
    upgraded, _ = read("pharmacy_claim", "select 'F1' as claim_id", "*")
    assert upgraded.filled == ("file_name", "file_date", "ingest_datetime")


def test_types_are_cast_only_where_nothing_is_lost(read):
    old = """select true as death_flag, '1' as hospice_flag, '1.5' as institutional_snp_flag,
        7 as zip_code, timestamp '2024-07-01 06:00' as file_date, '2024-07-02' as ingest_datetime"""
    columns = """death_flag::varchar, hospice_flag, institutional_snp_flag, zip_code, file_date,
        ingest_datetime"""
    assert read("eligibility", old, columns)[1] == [
        ("1", 1, "1.5", 7, date(2024, 7, 1), datetime(2024, 7, 2))
    ]


def test_attribution_takes_the_member_who_is_covered_in_its_month(read):
    person = "'P1' as person_id, 'Acme' as payer, 'gold' as plan, 's' as data_source"
    spans = f"""select {person}, * from (values
        ('M1', date '2024-01-01', date '2024-02-10'), ('M1', date '2024-02-20', date '2024-02-29'),
        ('M2', date '2024-03-01', null)
    ) as spans(member_id, enrollment_start_date, enrollment_end_date)"""
    old = f"select {person}, unnest(['202312', '202402', '202403']) as year_month"
    assert read("provider_attribution", old, "year_month, member_id", spans)[1] == [
        ("202312", "P1"),
        ("202402", "M1"),
        ("202403", "M2"),
    ]
