"""Commands that refuse, and leave things as they were."""

import pytest

from tests.support.rows import professional, span

ACCEPT = ("--cause", "source", "--note", "Known.")


@pytest.fixture(scope="module")
def built_once(build):
    return build(
        eligibility=[span("1/1", "2/29", data_source="acme")],
        medical_claim=[professional("C1", "1/5", data_source="acme")],
    )


@pytest.fixture
def run(cli, built_once):
    return lambda *arguments: cli(*arguments, "--target", built_once.target.address)


@pytest.mark.only_on("duckdb")
@pytest.mark.parametrize(
    ("test", "options", "message"),
    [
        ("pharmacy_claim__table_populated", ("--source", "nobody"), "had no source 'nobody'"),
        ("structural__columns_exist", (), "has to be fixed"),
        ("pharmacy_claim__table_populated", ("--expires", "soon"), "YYYY-MM-DD"),
    ],
)
def test_what_cannot_be_accepted_is_not_written(run, tmp_path, test, options, message):
    done = run("accept", test, *ACCEPT, "--source", "acme", *options)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert not (tmp_path / "accepted.yml").exists()


@pytest.mark.only_on("duckdb")
def test_an_export_names_a_near_table_and_keeps_a_folder_that_is_in_its_way(run, tmp_path):
    assert "Did you mean core.patient" in run("export", "out", "--only", "core.patients").stderr

    mine = tmp_path / "out/core/patient.parquet/mine.txt"
    mine.parent.mkdir(parents=True)
    mine.write_text("kept")
    done = run("export", "out", "--only", "core.patient")
    assert (done.returncode, "it is a folder" in done.stderr) == (2, True)
    assert mine.read_text() == "kept"


@pytest.mark.only_on("duckdb")
def test_an_export_removes_what_a_killed_one_left(run, tmp_path):
    left = tmp_path / "out/.sayan-unfinished-1"
    left.mkdir(parents=True)
    (left / "patient.parquet").write_text("rows")
    assert run("export", "out", "--only", "core.patient").returncode == 0
    assert not left.exists()
