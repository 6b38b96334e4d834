"""`compare` against what Tuva 0.18 made of the same input."""

import shutil
from decimal import Decimal

import duckdb
import pytest

import sayan
from sayan.engines import Target
from sayan.tools.compare import compare
from tests.support.code_sets import write_code_sets
from tests.support.reference_data import needs_reference_data
from tests.test_parity import EMPTY_FOR_TUVA, PARITY, TERMINOLOGY

pytestmark = [needs_reference_data, pytest.mark.slow]


def built(name, folder):
    terminology = write_code_sets(folder / "terminology", EMPTY_FOR_TUVA)
    shutil.copytree(TERMINOLOGY, terminology, dirs_exist_ok=True)
    sayan.build(
        PARITY / name / "input",
        target=folder / "built.duckdb",
        terminology=terminology,
        as_of="2026-12-31",
        vars={"data_quality_enabled": False},
    )
    return Target(str(folder / "built.duckdb"))


@pytest.fixture(scope="module")
def synthetic(tmp_path_factory):
    return built("tuva_synthetic", tmp_path_factory.mktemp("synthetic"))


def test_the_synthetic_set_agrees_in_full(synthetic):
    result = compare(synthetic, Target(str(PARITY / "tuva_synthetic" / "expected")))
    assert (result.agrees, result.other_version, len(result.tables)) == (True, "0.18", 15)
    assert {t.table: t.agreeing for t in result.tables}["medical_claim"] == 2075
    assert result.tables_left_out == ["logical"]


def test_the_generated_set_agrees_in_full_and_its_undetermined_lines_are_counted(tmp_path):
    result = compare(built("generated", tmp_path), Target(str(PARITY / "generated" / "expected")))
    assert (result.agrees, len(result.tables)) == (True, 11)
    left_out = {r.table: r.here for r in result.rows_left_out if "undetermined" in r.reason}
    assert (left_out["medical_claim"], left_out["encounter"]) == (81, 61)
    assert {t.table: t.agreeing for t in result.tables}["medical_claim"] == 30_536 - 81


def test_a_cent_and_a_split_encounter_are_found_in_tuvas_tables(synthetic, tmp_path):
    with duckdb.connect(tmp_path / "tuva.duckdb") as db:
        db.execute("create schema core")
        for file in (PARITY / "tuva_synthetic" / "expected").iterdir():
            db.read_parquet(str(file)).create(f"core.{file.stem}")
        [(pair, line)] = db.sql("""
            select encounter_id, max(medical_claim_id) from core.medical_claim
            group by 1 having count(*) = 2 order by 1 limit 1""").fetchall()
        db.execute(f"""
            update core.medical_claim set encounter_id = 'new' where medical_claim_id = '{line}';
            insert into core.encounter
            select * replace ('new' as encounter_id) from core.encounter
            where encounter_id = '{pair}';
            update core.pharmacy_claim set paid_amount = paid_amount + 0.01
            where pharmacy_claim_id = (select min(pharmacy_claim_id) from core.pharmacy_claim)""")
    result = compare(synthetic, Target(str(tmp_path / "tuva.duckdb")))
    assert {
        t.table: (t.columns, t.only_here, t.only_other) for t in result.tables if not t.is_full
    } == {
        "medical_claim": ({"encounter_id": 2}, 0, 0),
        "encounter": ({}, 1, 2),
        "pharmacy_claim": ({"paid_amount": 1}, 0, 0),
    }
    assert sum(t.paid_other - t.paid_here for t in result.totals) == Decimal("0.01")
