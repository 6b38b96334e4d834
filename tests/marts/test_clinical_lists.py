"""The clinical marts' code lists: absent, or as Tuva publishes them."""

import duckdb
import pytest

from sayan.terminology import find_terminology
from tests.marts.clinical_rows import MARTS, clinical_diagnosis, clinical_stay, member, visit
from tests.support.mart_lists import BUPRENORPHINE, MART_LISTS, NALTREXONE
from tests.support.rows import fill


@pytest.mark.only_on("duckdb")
def test_without_lists_one_short_note_covers_all_five(build):
    result = build(medical_claim=[visit("E119")], marts=MARTS).result
    [note] = [note for note in result.notices if "skipped" in note]
    assert all(mart in note for mart in MARTS)
    assert len(note) < 220
    assert result.marts == {}


@pytest.mark.only_on("duckdb")
def test_clinical_data_alone_gives_conditions_and_categories(build):
    built = build(
        patient=[{"person_id": "P1", "patient_id": "P1"}],
        encounter=[clinical_stay("a")],
        condition=[clinical_diagnosis("a", "E119")],
        code_sets=MART_LISTS,
        marts=MARTS,
        vars={"wide_procedure_enabled": False, "dxccsr_version": 2023.1},
    )
    assert set(built.result.marts) == {"chronic_conditions", "ccsr"}
    assert built.rows("chronic_conditions.cms_chronic_conditions_wide", "diabetes") == [1]
    assert built.rows("ccsr.ccsr__long_condition_category", "dxccsr_version") == ["2023.1"]
    assert "ccsr.ccsr__wide_procedure_category" not in built.result.tables


@pytest.mark.only_on("duckdb")
def test_naltrexone_is_known_by_name_where_the_list_does_not_say(build):
    codes = [row | {"naltrexone": None} for row in MART_LISTS["chronic_conditions__codes"]]
    drugs = [{"ndc11": NALTREXONE, "drug_name": "Naltrexone 50 MG"}]
    built = build(
        eligibility=[member()],
        medical_claim=[visit("F1020")],
        pharmacy_claim=[
            fill("A", "2/1", ndc_code=NALTREXONE),
            fill("B", "5/1", ndc_code=BUPRENORPHINE),
        ],
        code_sets=MART_LISTS | {"chronic_conditions__codes": codes, "coderx_packages": drugs},
        marts="chronic_conditions",
    )
    long = "chronic_conditions.cms_chronic_conditions_long"
    [paid] = built.rows(long, "encounter_start_date", where="encounter_id is null")
    assert paid.month == 5
    assert any("whether 1 of the drugs" in note for note in built.result.notices)


def test_one_of_tuvas_files_gives_two_sets(tmp_path):
    (tmp_path / "cms_chronic_conditions__cms_chronic_conditions_hierarchy.csv").write_text(
        "condition_id,condition,condition_column_name,chronic_condition_type,condition_category,"
        "inclusion_type,code_system,code\n"
        "7,Asthma,asthma,Common,Lungs,Include,ICD-10-CM,J4520\n"
        "7,Asthma,asthma,Common,Lungs,Include,ICD-10-CM,J4521\n"
    )
    pairs = ",".join(f"ccsr_category_{n},ccsr_category_{n}_description" for n in range(1, 7))
    (tmp_path / "dxccsr_v2027_1_cleaned_map.csv").write_text(
        f"icd_10_cm_code,default_ccsr_category_ip,default_ccsr_category_op,{pairs}\n"
        "I110,CIR019,CIR019,CIR008,Pressure,CIR019,Failure, ,,,,,,,\n"
        "I5023,CIR019,CIR019,CIR019,Failure,,,,,,,,,,\n"
    )
    (tmp_path / "dxccsr_v2023_1_cleaned_map.csv").write_text("superseded")
    found = find_terminology(tmp_path)

    def rows(name):
        return duckdb.sql(f"{found[name].query} order by all").fetchall()

    assert rows("chronic_conditions__conditions") == [(7, "Asthma", "asthma", "Common", "Lungs")]
    assert [row[3:] for row in rows("chronic_conditions__codes")] == [
        ("J4520", None),
        ("J4521", None),
    ]
    assert rows("ccsr__dxccsr_categories") == [("CIR008", "Pressure"), ("CIR019", "Failure")]
    assert found["ccsr__dxccsr_categories"].headings == ("CIR008", "CIR019")
    assert found["ccsr__dxccsr_map"].version.startswith("2027.1+")
