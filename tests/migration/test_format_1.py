"""Targets that the last code of format 1 made. `format_1.py` has their months."""

import lzma
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from sayan.sql.model import PUBLISHED_SCHEMAS
from sayan.store import history
from sayan.store.format import FORMAT_VERSION
from sayan.tools.explain.claim import explain_claim
from sayan.tools.explain.runs import list_runs
from sayan.tools.report import write_report
from tests.migration import format_1
from tests.migration.format_1 import ACCEPTED_TEST, AUGUST, JULY, RELEASE, project_in, source_a
from tests.refresh.deliveries import NO_TESTS, decisions, payer

pytestmark = pytest.mark.slow_on("duckdb")

HERE = Path(__file__).parent
SEPTEMBER = "2024-09-15"
COMMANDS = ["build", "check", "build", "build"]


@pytest.fixture
def released(engine, tmp_path):
    def restore(name):
        target = engine.new_target()
        if "://" in target:
            engine.execute(target, unpacked(f"{name}.sql.xz").decode())
        else:
            Path(target).write_bytes(unpacked(f"{name}.duckdb.xz"))
        project = project_in(tmp_path / "plan", target)
        assert project.query("select version from sayan_store.format") == [(1,)]
        assert project.query("select count(*) from sayan_store.loan") != [(0,)]
        return project

    return restore


@pytest.fixture(scope="module")
def september(engine, tmp_path_factory):
    """A first build of the month that ends each test."""
    project = project_in(tmp_path_factory.mktemp("september"), engine.new_target())
    build_september(project)
    return project


def unpacked(file):
    return lzma.decompress((HERE / "targets" / file).read_bytes())


def build_september(project):
    return project.deliver(source_a(8), payer("b", 6)).build(as_of=SEPTEMBER)


def relations(project):
    """All of Sayan's, less the stored input, whose names have run numbers."""
    with project.open() as engine:
        return {name for name in engine.own(PUBLISHED_SCHEMAS) if ".input__" not in name}


def core_rows(project):
    """Less `tuva_last_run`, which a reused row keeps from the run that built it."""
    found = {}
    for name, (columns, rows) in project.contents("core").items():
        named = (dict(zip(sorted(columns), row, strict=True)) for row in rows)
        found[name] = columns, sorted((row | {"tuva_last_run": None} for row in named), key=repr)
    return found


def records(project):
    with project.open() as engine:
        names = filter(engine.find, history.TABLES)
        return {(name, *row) for name in names for row in engine.rows(f"select * from {name}")}


def input_lines(project):
    return dict(
        project.query("select data_source, count(*) from input_layer.medical_claim group by 1")
    )


def assert_whole(project, core, shown):
    """`core` and `shown` are each source's medical lines in Core and in the Input Layer."""
    assert project.claims() == core
    assert input_lines(project) == shown
    assert dict(project.query("select data_source, lines from marts.lines")) == core
    assert dict(project.query("select data_source, count(*) from mine.lines group by 1")) == core
    assert project.query("select * from mine.notes") == [("Call the payer.",)]
    assert project.query("select * from core.cohort") == [("P1",)]
    with project.open() as engine:
        # A view is broken if a table that it reads was dropped.
        for name in engine.own(PUBLISHED_SCHEMAS):
            engine.rows(f"select * from {name} where false")


def assert_tools_read(project, commands, report):
    with project.open() as engine:
        runs = list_runs(engine)
        write_report(engine, report, None)
        explained = explain_claim(engine, "C5", "a")
    assert [each.run.command for each in runs] == commands
    assert [(d.data_source, d.decision) for d in runs[3].decisions] == [
        ("a", "promoted"),
        ("b", "held"),
    ]
    assert ACCEPTED_TEST in report.read_text()
    assert [line.paid_amount for line in explained[0].lines] == [100]
    assert explained[0].lines[0].encounter_id
    assert explained[0].lines[0].member_month


def assert_ends_as_a_new_target(project, september, earlier_records):
    assert decisions(build_september(project)) == {"a": "promoted", "b": "promoted"}
    assert_whole(project, core={"a": 8, "b": 6}, shown={"a": 8, "b": 6})
    assert core_rows(project) == core_rows(september)
    assert relations(project) == relations(september)
    assert records(project) > earlier_records
    assert project.query("select version from sayan_store.format") == [(FORMAT_VERSION,)]


def test_a_target_with_a_held_source_is_read_rolled_back_and_built(released, september, tmp_path):
    project = released("built")
    before = records(project)
    assert_tools_read(project, COMMANDS, tmp_path / "before.html")

    assert decisions(project.rollback()) == {"a": "rolled_back"}
    assert_whole(project, core={"a": 5, "b": 5}, shown={"a": 6, "b": 2})
    through = "select data_source, incurred_through from data_quality.claims_through"
    assert {source: day.month for source, day in project.query(through)} == {"a": 5, "b": 5}
    assert_tools_read(project, [*COMMANDS, "rollback"], tmp_path / "after.html")

    project.rollback("a", "b")
    assert_whole(project, core={"a": 4, "b": 4}, shown={"a": 6, "b": 2})

    assert_ends_as_a_new_target(project, september, before)
    assert project.stored_claims() == {"a": 4 + 8, "b": 4 + 6}


def test_a_source_is_promoted_from_rows_that_a_check_borrowed(released, september, tmp_path):
    project = released("checked")
    before = records(project)
    assert_tools_read(project, [*COMMANDS, "check"], tmp_path / "before.html")

    project.promote("b")
    assert_whole(project, core={"a": 6, "b": 2}, shown={"a": 7, "b": 2})

    project.rollback("b")
    assert_ends_as_a_new_target(project, september, before)
    assert project.stored_claims() == {"a": 5 + 6 + 8, "b": 4 + 5 + 6}


@pytest.mark.slow
def test_a_check_leaves_core_alone_and_a_build_knows_unchanged_input(released, september):
    project = released("checked")
    before, core = records(project), project.contents("core")

    checked = project.deliver(source_a(6), payer("b", 5)).check(as_of=AUGUST)
    assert checked.ready
    assert [each.test_name for each in checked.quality.findings if each.accepted] == [ACCEPTED_TEST]
    assert project.contents("core") == core
    assert_whole(project, core={"a": 6, "b": 5}, shown={"a": 6, "b": 5})

    # The same rows again must not push an older snapshot out.
    project.build(as_of=AUGUST)
    assert project.stored_claims() == {"a": 4 + 5 + 6, "b": 4 + 5}
    assert relations(project) == relations(september)
    assert records(project) > before


@pytest.mark.slow
@pytest.mark.only_on("spark")
def test_a_spark_target_is_rolled_back_and_built(tmp_path):
    from tests.support.spark_targets import SparkTargets

    archive = subprocess.run(["git", "archive", RELEASE], cwd=HERE.parents[1], capture_output=True)
    if archive.returncode:
        pytest.skip(f"A Spark target cannot be moved, so making one needs commit {RELEASE}.")
    release = tmp_path / "release"
    release.mkdir()
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=release, check=True)

    with closing(SparkTargets(tmp_path)) as spark:
        subprocess.run(
            [sys.executable, format_1.__file__, "spark", spark.address],
            env=os.environ | {"PYTHONPATH": f"{release / 'src'}{os.pathsep}{release}"},
            check=True,
        )
        project = project_in(tmp_path / "plan", spark.address)
        assert project.query("select version from sayan_store.format") == [(1,)]

        assert decisions(project.rollback()) == {"a": "rolled_back"}
        assert project.claims() == {"a": 4, "b": 4}
        assert input_lines(project) == {"a": 5, "b": 4}

        project.deliver(source_a(6), payer("b", 4)).build(as_of=JULY, vars=NO_TESTS)
        assert dict(project.query("select * from marts.lines")) == {"a": 6, "b": 4}
        assert project.query("select count(*) from data_quality.run") == [(4,)]
        assert "sayan_store.loan" not in relations(project)


def test_new_claims_are_judged_against_the_released_baseline(released):
    project, a = released("built"), source_a(6)
    in_cents = [
        claim | {"claim_id": f"N{n}", "paid_amount": 10_000}
        for n, claim in enumerate(a["medical_claim"])
    ]
    a["medical_claim"] += in_cents
    result = project.deliver(a, payer("b", 5)).build(as_of=SEPTEMBER, vars=NO_TESTS)
    assert decisions(result) == {"a": "held", "b": "promoted"}
    assert "They paid $60,000, where about $600 is usual" in result.decisions[0].reasons[0]
    assert project.claims() == {"a": 6, "b": 5}
