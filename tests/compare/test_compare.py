"""One Sayan build against changed copies of itself."""

import json
import random
import shutil
from decimal import Decimal

import duckdb
import pytest

from sayan.engines import Target, open_engine
from sayan.errors import SayanError
from sayan.tools.compare import compare
from sayan.tools.export import export
from tests.support.builds import build_rows
from tests.support.rows import fill, professional, span

ROWS = {
    "eligibility": [span()],
    "medical_claim": [
        professional("claim-one", "3/5", paid_amount="1234.56", x_note="a"),
        professional("claim-one", "3/5", n=2, paid_amount=20, diagnosis_code_1="I10"),
        professional("claim-two", "4/5", paid_amount=30),
    ],
    "pharmacy_claim": [fill("fill-one", "3/5", paid_amount=5)],
}
ONE_LINE = "claim_id = 'claim-one' and claim_line_number = 2"


@pytest.fixture(scope="module")
def here(tmp_path_factory):
    folder = tmp_path_factory.mktemp("here")
    return build_rows(folder, str(folder / "sayan.duckdb"), **ROWS).target


@pytest.fixture
def changed(here, tmp_path):
    def copy(sql):
        path = shutil.copy(here.address, tmp_path / "other.duckdb")
        with duckdb.connect(path) as db:
            db.execute(sql)
        return Target(str(path))

    return copy


def differences(result):
    found = {
        t.table: (t.columns, t.only_here, t.only_other) for t in result.tables if not t.is_full
    }
    assert result.agrees == (not found)
    return found


@pytest.mark.slow_on("duckdb")
def test_two_builds_in_one_database_agree(build):
    first = build(**ROWS).target
    second = build(first.address, vars={"tuva_schema_prefix": "new"}, **ROWS).target
    result = compare(second, first)
    assert differences(result) == {}
    assert {t.table: t.agreeing for t in result.tables}["cost"] == 12
    assert result.rows_left_out == []


@pytest.mark.slow
def test_an_export_agrees_and_so_does_a_table_in_parts(here, tmp_path):
    folder = tmp_path / "it's [a]=b"
    with open_engine(here) as engine:
        list(export(engine, folder, ".parquet", ()))
    (folder / "core" / "PATIENT").mkdir()
    (folder / "core" / "patient.parquet").rename(folder / "core" / "PATIENT" / "0.parquet")
    assert differences(compare(here, Target(str(folder)))) == {}


def test_ids_types_and_capitals_make_no_difference(here, changed):
    other = changed("""
        update core.medical_claim set encounter_id = 'x' || encounter_id, medical_claim_id = 'x';
        update core.encounter set encounter_id = 'x' || encounter_id;
        update core.condition set encounter_id = 'x' || encounter_id, condition_id = 'x';
        update core.procedure set encounter_id = 'x' || encounter_id;
        alter table core.medical_claim alter paid_amount type float;
        alter table core.medical_claim alter claim_line_number type varchar;
        alter table core.medical_claim rename claim_id to "CLAIM_ID" """)
    assert differences(compare(here, other)) == {}


def test_a_cent_is_found_and_placed(here, changed):
    other = changed(f"update core.medical_claim set paid_amount = 20.01 where {ONE_LINE}")
    result = compare(here, other, samples=5)
    assert differences(result) == {"medical_claim": ({"paid_amount": 1}, 0, 0)}
    assert [
        (t.year_month, t.category, t.paid_other - t.paid_here)
        for t in result.totals
        if t.paid_here != t.paid_other
    ] == [("202403", "office-based", Decimal("0.01"))]
    [sample] = [sample for table in result.tables for sample in table.samples]
    assert sample.key == {"data_source": "s1", "claim_id": "claim-one", "claim_line_number": "2"}
    assert sample.values == {"paid_amount": ("20", "20.01")}


def test_a_split_encounter_is_found(here, changed):
    other = changed(f"""
        insert into core.encounter select * replace ('new' as encounter_id) from core.encounter
        where encounter_start_date = '2024-03-05';
        update core.medical_claim set encounter_id = 'new' where {ONE_LINE}""")
    found = differences(compare(here, other))
    assert found["encounter"] == ({}, 1, 2)
    assert found["medical_claim"] == ({"encounter_id": 2}, 0, 0)


def test_missing_and_repeated_rows_count_and_odd_columns_are_named(here, changed):
    result = compare(
        here,
        changed("""
            drop table core.pharmacy_claim;
            insert into core.eligibility from core.eligibility;
            update core.medical_claim set x_note = null;
            alter table core.patient rename sex to "it's sex" """),
    )
    assert differences(result) == {
        "pharmacy_claim": ({}, 1, 0),
        "eligibility": ({}, 0, 1),
        "medical_claim": ({"x_note": 1}, 0, 0),
    }
    left_out = {c.reason: c.columns for c in result.columns_left_out if c.table == "patient"}
    assert (left_out["only here"], left_out["only in the other"]) == (("sex",), ("it's sex",))


def test_every_row_is_accounted_for_whatever_is_changed(here, changed):
    months = [f"2024{month:02}" for month in range(1, 13)]
    random.Random(1).shuffle(months)
    dropped, doubled, altered = months[:2], months[2:5], months[5:9]
    other = changed(f"""
        alter view core.cost rename to built_cost;
        create table core.cost as from core.built_cost;
        delete from core.cost where year_month in {dropped};
        insert into core.cost from core.cost where year_month in {doubled};
        update core.cost set total_paid = null where year_month in {altered}""")
    [cost] = [table for table in compare(here, other).tables if table.table == "cost"]
    assert (cost.agreeing, cost.differing, cost.only_here, cost.only_other) == (6, 4, 2, 3)


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("create or replace table core.medical_claim as select 1 as a", "lacks the columns"),
        (
            "alter table core.patient alter birth_date type varchar using 'secret'",
            "Comparing patient failed.*xxxxxx",
        ),
        (
            "create schema p_core; alter table core.patient rename to a; create table"
            " p_core.patient as from core.a; drop schema core cascade",
            "Try --other-prefix p",
        ),
    ],
)
def test_unusable_tables_are_explained(here, changed, sql, message):
    with pytest.raises(SayanError, match=message):
        compare(here, changed(sql))


def test_unusable_sides_are_explained(here, tmp_path):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "patient.parquet").write_text("not Parquet")
    for other, message in {
        here.address: "Both sides are",
        tmp_path / "absent.duckdb": "There is nothing at",
        tmp_path: "has no Core tables",
        tmp_path / "broken": "patient.parquet",
        tmp_path / "broken" / "patient.parquet": "Or choose another OTHER",
    }.items():
        with pytest.raises(SayanError, match=message):
            compare(here, Target(str(other)))


@pytest.mark.slow
def test_the_command_exits_1_and_names_a_claim_only_in_samples(here, changed, cli):
    other = changed(f"update core.medical_claim set paid_amount = 20.01 where {ONE_LINE}")
    command = ("compare", other.address, "--target", here.address)
    text, data, sampled = cli(*command), cli(*command, "--json"), cli(*command, "--samples", 1)
    assert (text.returncode, data.returncode, sampled.returncode) == (1, 1, 1)
    assert "paid_amount (1)" in text.stdout
    assert json.loads(data.stdout)["agrees"] is False
    assert "claim-one" not in text.stdout + data.stdout
    assert "claim-one" in sampled.stdout
