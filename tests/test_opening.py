"""`sayan.open` and `sayan explain sql`: what a target says without another build."""

import json
from dataclasses import replace

import duckdb
import pytest

import sayan
from tests.project.projects import write_files
from tests.support.builds import RUN_DATE
from tests.support.rows import professional, span, write_inputs

MART = "select count(*) as lines from core.medical_claim"


def write_plan(folder):
    """The second source repeats a key, and is held."""
    repeated = professional("C2", "1/5", data_source="other")
    claims = [professional("C1", "1/5", pos="XX"), repeated, repeated]
    write_inputs(folder, {"eligibility": [span()], "medical_claim": claims})
    write_files(folder, {"models/lines.sql": MART})


@pytest.mark.slow
def test_opening_gives_what_the_run_gave(tmp_path, engine):
    target, prefix = engine.new_target(), {"tuva_schema_prefix": "p"}
    write_plan(tmp_path)
    built = sayan.build(tmp_path, target=target, vars=prefix, as_of=RUN_DATE, fill_missing=True)
    write_files(tmp_path, {"models/lines.sql": "select nothing from core.patient"})
    with pytest.raises(sayan.ModelError):
        sayan.build(tmp_path, target=target, vars=prefix, as_of=RUN_DATE, fill_missing=True)

    opened = sayan.open(target, vars=prefix)
    assert (opened.run_id, opened.run_date, opened.held) == (1, built.run_date, ["other"])
    assert opened.notices == ["Run 2 came later, and failed. One of the project's models failed."]
    assert opened.tables == built.tables
    assert opened.reconciliation == built.reconciliation
    assert opened.quality.findings == built.quality.findings != []
    assert [(v.data_source, v.ready) for v in opened.quality.verdicts] == [
        (v.data_source, v.ready) for v in built.quality.verdicts
    ]
    assert [replace(row, problems=list(row.problems)) for row in opened.quality.structure] == [
        replace(row, problems=list(row.problems)) for row in built.quality.structure
    ]
    assert opened.table("marts.lines").name == "p_marts.lines"
    assert "duplicate keys" in opened._repr_html_()

    checked = sayan.check(tmp_path, target=target, vars=prefix, as_of=RUN_DATE, fill_missing=True)
    opened = sayan.open(tmp_path, target=target, vars=prefix)
    assert (opened.run_id, opened.ready) == (checked.run_id, False)


def test_opening_makes_no_target(tmp_path):
    with pytest.raises(sayan.TargetError, match="sayan build"):
        sayan.open(tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_explain_sql_prints_queries_that_run(tmp_path, cli):
    write_plan(tmp_path)
    sayan.build(tmp_path, as_of="2025-03-17", fill_missing=True)

    sql = cli("explain", "sql", "intermediate.normalized__medical_claim").stdout
    assert "2025-03-17" in sql
    with duckdb.connect(tmp_path / "sayan.duckdb", read_only=True) as db:
        assert db.sql(sql).project("claim_id").fetchall() == [("C1",)]

    mart = json.loads(cli("explain", "sql", "lines", "--json").stdout)
    assert (mart["relation"], mart["sql"]) == ("marts.lines", MART)
    assert "Did you mean core.encounter" in cli("explain", "sql", "core.encountr").stderr
