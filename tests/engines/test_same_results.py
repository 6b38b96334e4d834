"""Every Core and data quality table is the same, row for row, as on DuckDB."""

import shutil
from collections import Counter
from pathlib import Path

import pytest

import sayan
from sayan.engines import Target, open_engine
from sayan.sql.model import MART_SCHEMAS
from sayan.sql.quoting import identifier
from sayan.tools.demo import write_demo
from sayan.tools.drafting import draft_project
from tests.support.reference_data import SHARED, needs_reference_data

pytestmark = pytest.mark.only_on("postgres", "spark")

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
# The clock, and hashes that each engine computes in its own way.
NOT_COMPARABLE = {"started_at", "finished_at", "at", "content_hash", "exact_hash", "schema_hash"}
# PostgreSQL cuts two of the flag columns' names, and cuts them alike in a query.
LONGEST_NAME = 63


def slow(name):
    return pytest.param(name, marks=pytest.mark.slow)


def contents(target, schemas):
    with open_engine(Target(target)) as engine:
        found = {}
        for name in engine.own(schemas):
            columns = [
                c for c in engine.columns(f"select * from {name}") if c not in NOT_COMPARABLE
            ]
            rows = engine.rows(f"select {', '.join(map(identifier, columns))} from {name}")
            found[name] = [column[:LONGEST_NAME] for column in columns], Counter(rows)
        return found


def assert_same(targets, schemas):
    expected, found = (contents(target, schemas) for target in targets)
    assert found.keys() == expected.keys()
    assert [table for table in expected if found[table][0] != expected[table][0]] == []
    differing = {
        table: (list(rows - found[table][1])[:1], list(found[table][1] - rows)[:1])
        for table, (_, rows) in expected.items()
        if rows != found[table][1]
    }
    assert differing == {}
    return set(expected)


@pytest.mark.parametrize(
    "members",
    [
        pytest.param(60, marks=pytest.mark.only_on("postgres"), id="quick"),
        pytest.param(300, marks=pytest.mark.slow, id="full"),
    ],
)
def test_the_demo_gives_every_table_as_on_duckdb(members, engine, tmp_path):
    write_demo(tmp_path / "demo", members=members)
    targets = str(tmp_path / "sayan.duckdb"), engine.new_target()
    for target in targets:
        result = sayan.build(tmp_path / "demo", target=target, as_of="2026-06-30")
    compared = assert_same(
        targets, ["input_layer", "core", "data_quality", "claims_preprocessing", *MART_SCHEMAS]
    )
    assert "finance.trend" in compared
    for table in ("core.cost", "core.encounter", "core.pharmacy_claim", "core.lab_result"):
        assert table in compared
        assert result.tables[table] > 0


@needs_reference_data
@pytest.mark.parametrize("name", [slow("generated"), "tuva_synthetic"])
def test_every_table_is_as_on_duckdb(name, engine, tmp_path):
    targets = str(tmp_path / "sayan.duckdb"), engine.new_target()
    for target in targets:
        sayan.build(
            SHARED / "data" / "parity" / name / "input",
            target=target,
            terminology=SHARED / "data" / "terminology",
            as_of="2026-12-31",
            vars={"enable_data_quality_failure_keys": True},
        )
    compared = assert_same(targets, ["core", "data_quality", "claims_preprocessing"])
    assert compared >= {"core.cost", "data_quality.logical_failure_keys"}


@needs_reference_data
@pytest.mark.parametrize("sample", [slow("desynpuf-500"), slow("synthea-csv"), "cms-rif"])
def test_a_mapping_gives_the_input_layer_that_it_gives_on_duckdb(sample, engine, tmp_path):
    files, project = SHARED / "data" / "samples" / sample, tmp_path / "project"
    if (EXAMPLES / sample).exists():
        shutil.copytree(EXAMPLES / sample, project)
        shutil.copytree(files, project / "data")
    else:
        draft_project(project, [str(files)])
    targets = str(tmp_path / "sayan.duckdb"), engine.new_target()
    for target in targets:
        sayan.check(project, target=target, select="tag:dq_structural")
    assert "input_layer.medical_claim" in assert_same(targets, ["input_layer"])
