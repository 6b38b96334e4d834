"""Every score, factor and gap of 1,500 made-up members, against results worked out elsewhere."""

from collections import Counter

import duckdb
import pytest

import sayan
from sayan.engines import Target
from tests.support.builds import Built
from tests.support.reference_data import SHARED, needs_reference_data

pytestmark = [needs_reference_data, pytest.mark.batched, pytest.mark.slow_on("duckdb", "spark")]

DATA = SHARED / "data" / "marts" / "cms_hcc"
FINAL_FACTORS = """(
    select factor.* from cms_hcc.patient_risk_factors_monthly as factor
    join (
        select data_source, payment_year, max(collection_end_date) as final_day
        from cms_hcc.patient_risk_scores_monthly group by data_source, payment_year
    ) as years on years.data_source = factor.data_source and final_day = collection_end_date
) as final_factors"""


@pytest.fixture(scope="module")
def scored(engine):
    target = engine.new_target()
    result = sayan.build(
        DATA / "input",
        target=target,
        as_of="2026-12-31",
        marts="cms_hcc",
        vars={"cms_hcc_chronic_snp_plans": ["c-snp"], "data_quality_enabled": False},
    )
    return Built(Target(target, None), result)


def expected(name, *, but=(), where="true"):
    """A file's columns as a select list, and its rows."""
    with duckdb.connect() as db:
        rows = db.read_parquet(str(DATA / "expected" / f"{name}.parquet")).filter(where)
        columns = ", ".join(column for column in rows.columns if column not in but)
        return columns, Counter(rows.select(columns).fetchall())


def assert_same(found, wanted):
    found = Counter(map(tuple, found))
    assert wanted
    assert ([*(found - wanted)][:5], [*(wanted - found)][:5]) == ([], [])


@pytest.mark.parametrize(
    ("name", "relation"),
    [
        ("scores_monthly", "cms_hcc.patient_risk_scores_monthly"),
        ("factors", FINAL_FACTORS),
        ("gap_status", "hcc_recapture.gap_status"),
        ("other_scores", "cms_hcc.patient_other_risk_scores"),
    ],
    ids=lambda value: value.split()[0],
)
def test_a_table_equals_its_file(scored, name, relation):
    columns, wanted = expected(name)
    assert_same(scored.query(f"select {columns} from {relation}"), wanted)


def test_raw_scores_and_default_flags_equal_their_file(scored):
    columns, wanted = expected("raw_scores", but=["age", "hccs", "packages_agreeing"])
    summed = columns.replace("raw_risk_score", "sum(coefficient)")
    groups = columns.replace("raw_risk_score, ", "")
    assert_same(scored.query(f"select {summed} from {FINAL_FACTORS} group by {groups}"), wanted)


def test_the_yearly_factors_are_those_of_the_run_dates_year(scored):
    columns, wanted = expected("factors", but=["collection_end_date"], where="payment_year = 2026")
    assert_same(scored.query(f"select {columns} from cms_hcc.patient_risk_factors"), wanted)


def test_the_yearly_scores_are_those_of_its_last_collection_month(scored):
    columns, wanted = expected(
        "scores_monthly",
        but=["collection_end_date", "risk_model_code", "enrollment_status"],
        where="collection_end_date = '2025-12-31'",
    )
    assert_same(scored.query(f"select {columns} from cms_hcc.patient_risk_scores"), wanted)


def test_the_scores_by_factor_type_add_up_where_nothing_is_rounded(scored):
    key = "person_id, payer, data_source, collection_end_date"
    unblended = "payment_year not in (2024, 2025)"
    parts = scored.query(f"""
        select {key}, sum(blended_risk_score)
        from cms_hcc.patient_risk_scores_monthly_by_factor_type where {unblended} group by {key}""")
    whole = scored.query(f"""
        select {key}, blended_risk_score from cms_hcc.patient_risk_scores_monthly
        where {unblended}""")
    assert_same(parts, Counter(map(tuple, whole)))
