"""A run goes only into the target that was meant, and names the true cause if it cannot."""

import resource
import subprocess
import sys

import duckdb
import pandas as pd
import pytest

import sayan
from tests.refresh.deliveries import NO_TESTS, Deliveries, payer
from tests.support.rows import span

QUICK = {"fill_missing": True, "vars": NO_TESTS}


def frames():
    return {"eligibility": pd.DataFrame([span(data_source="s1")])}


@pytest.mark.slow
@pytest.mark.parametrize("variables", [{}, {"tuva_schema_prefix": "p"}], ids=["plain", "prefix"])
def test_frames_do_not_go_into_a_projects_target(tmp_path, monkeypatch, variables):
    Deliveries(tmp_path, None).deliver(payer("a", 1)).build(vars=NO_TESTS | variables)
    before = (tmp_path / "sayan.duckdb").read_bytes()
    monkeypatch.chdir(tmp_path)
    for run in (sayan.build, sayan.check):
        with pytest.raises(sayan.TargetError, match=r"was built from .* target="):
            run(frames(), fill_missing=True)
    assert (tmp_path / "sayan.duckdb").read_bytes() == before


@pytest.mark.slow
def test_frames_go_into_their_own_default_target_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [sayan.build(frames(), **QUICK).run_id for _ in range(2)] == [1, 2]


@pytest.mark.parametrize(
    "target",
    [
        "host=127.0.0.1 dbname=w password=hunter2",
        "dbname=hunter2",
        "host=/nowhere password = 'hunter2://x'",
        "Server=127.0.0.1;Uid=etl;Pwd=hunter2",
        "etl:hunter2@127.0.0.1/w",
        "postgresql:/etl:hunter2@127.0.0.1/w",
        "jdbc:postgresql://127.0.0.1/hunter2",
    ],
)
def test_connection_details_are_refused_and_not_repeated(tmp_path, monkeypatch, target):
    project = Deliveries(tmp_path, None, f'target: "{target}"').deliver(payer("a", 1))
    files = set(tmp_path.iterdir())
    monkeypatch.chdir(tmp_path)
    for option in (target, None):
        with pytest.raises(sayan.ConfigError, match="postgresql://user@host") as refusal:
            sayan.build(project.folder, target=option)
        assert "hunter2" not in str(refusal.value)
    assert set(tmp_path.iterdir()) == files


def test_a_folder_may_be_named_like_a_keyword(tmp_path):
    project = Deliveries(tmp_path / "user=ann", None).deliver(payer("a", 1))
    assert project.build(vars=NO_TESTS).tables["core.medical_claim"] == 1


@pytest.mark.parametrize("damage", ["header", "blocks", "cut short"])
def test_a_damaged_target_is_not_called_held_open(cli, project, damage):
    file = project / "sayan.duckdb"
    whole = file.read_bytes()
    damaged = {
        "header": whole[:4096] + b"x" * 8192 + whole[12288:],
        "blocks": whole[:12288] + b"x" * (len(whole) - 12288),
        "cut short": whole[:20_000],
    }[damage]
    file.write_bytes(damaged)
    done = cli("build")
    assert done.returncode == 2
    assert "damaged" in done.stderr
    assert "held open" not in done.stderr
    assert file.read_bytes() == damaged


def test_a_target_that_this_process_holds(project):
    with (
        duckdb.connect(project / "sayan.duckdb"),
        pytest.raises(sayan.TargetError, match="held open"),
    ):
        sayan.build(project)


@pytest.mark.usefixtures("without_coverage")
@pytest.mark.parametrize(
    ("arguments", "folder"),
    [(["export", "exported"], "exported"), (["build", "--target", "other/new.duckdb"], "other")],
    ids=["export", "build"],
)
def test_a_full_disk_names_the_folder_that_was_written(project, arguments, folder):
    (project / folder).mkdir()
    done = subprocess.run(
        [sys.executable, "-B", "-m", "sayan", *arguments],
        cwd=project,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 2
    assert f"Cannot write in {project / folder}. Free some disk space" in done.stderr
    assert list((project / folder).iterdir()) == []
