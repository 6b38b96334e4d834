"""`sayan push`, and `push` in `sayan.yml`."""

import json
import subprocess
import sys
import traceback

import pytest

import sayan
from sayan.opening import open_project
from sayan.project import Options
from sayan.pushing import sending
from tests.support.rows import span, write_inputs

SETTINGS = """
gate: off
vars: {{data_quality_enabled: false, tuva_schema_prefix: plan}}
push: {{destination: "{}", only: core.patient}}
"""


def deliver(folder, *people):
    write_inputs(folder, {"eligibility": [span(person_id=p, member_id=p) for p in people]})


def people(place):
    return [row["person_id"] for row in place.rows("plan_core.patient")]


@pytest.mark.slow
def test_each_run_that_publishes_is_pushed_and_a_failed_push_keeps_it(cli, delta, tmp_path):
    (tmp_path / "sayan.yml").write_text(SETTINGS.format("delta://lake"))
    deliver(tmp_path, "A")
    result = sayan.build(tmp_path)
    assert (result.pushed.sent, people(delta)) == ({"plan_core.patient": 1}, ["A"])
    assert result.table("core.patient").to_arrow().num_rows == 1
    assert "plan_sayan_push/marker.json" in delta.files()

    deliver(tmp_path, "A", "B")
    (tmp_path / "lake").rename(tmp_path / "away")
    (tmp_path / "lake").touch()
    failed = cli("build", "--json")
    assert failed.returncode == 1
    assert "Run 2 is published, but its push failed" in failed.stderr
    assert "is a file" in json.loads(failed.stdout)["push_error"]

    (tmp_path / "lake").unlink()
    (tmp_path / "away").rename(tmp_path / "lake")
    assert json.loads(cli("push", "--json").stdout)["run_id"] == 2
    assert people(delta) == ["A", "B"]

    assert "Pushed run 3" in cli("rollback").stdout
    assert people(delta) == ["A"]

    assert sayan.build(tmp_path, push=False).pushed is None
    assert people(delta) == ["A"]


@pytest.mark.slow
def test_a_trial_under_another_target_is_not_pushed(cli, delta, tmp_path):
    (tmp_path / "sayan.yml").write_text(SETTINGS.format("delta://lake"))
    deliver(tmp_path, "A")
    sayan.build(tmp_path)

    deliver(tmp_path, "A", "B")
    trial = cli("build", "--target", "trial.duckdb")
    assert (trial.returncode, people(delta)) == (0, ["A"])
    assert "was not pushed" in trial.stdout

    cli("push", "--target", "trial.duckdb")
    assert people(delta) == ["A", "B"]


@pytest.mark.parametrize(
    ("settings", "existing", "target", "is_aside"),
    [
        ("", "sayan.duckdb", None, False),
        ("", "sayan.duckdb", "trial.duckdb", True),
        ("", "sayan.duckdb", "folder/../sayan.duckdb", False),
        ("", "other.duckdb", "other.duckdb", False),
        ("target: plan.duckdb", "other.duckdb", "other.duckdb", True),
        ("target: plan.duckdb", "plan.duckdb", "postgresql://127.0.0.1/trial", True),
        ("target: postgresql://127.0.0.1/plan", "a", "postgresql://127.0.0.1/plan", False),
        ("target: postgresql://127.0.0.1/plan", "a", "trial.duckdb", True),
    ],
)
def test_which_targets_are_not_the_projects_own(
    settings, existing, target, is_aside, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sayan.yml").write_text(settings)
    (tmp_path / existing).touch()
    assert open_project(tmp_path, Options(target=target)).builds_aside == is_aside


def test_help_and_the_interface_load_no_driver():
    program = (
        "import sys, sayan.cli, sayan.api;"
        "sys.exit(str({'dlt', 'deltalake', 's3fs', 'sayan.pushing.sending'} & {*sys.modules}))"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=False)

    assert done.stderr.strip() == b"set()"


@pytest.mark.parametrize(
    ("destination", "message"),
    [
        (None, "Name a destination"),
        ("/a/folder", "starts with one of"),
        ("snowflak://u:s3cr3t@account/db", "Did you mean snowflake://"),
        ("host=db password=s3cr3t", "starts with one of"),
        ("postgresql://u:s3cr3t@127.0.0.1", "user@host:port/database"),
        ("postgresql://u:s3cr3t/x@127.0.0.1/db", "%2F"),
        ("postgresql://u:12/s3cr3t@127.0.0.1", "%2F"),
        ("postgresql://u:12#s3cr3t@127.0.0.1/db", "%23"),
        ("databricks://host/catalog", "http_path"),
        ("delta+s3://key:s3cr3t@bucket/folder", "bucket/folder"),
        ("delta://", "delta:///folder"),
    ],
)
def test_a_bad_destination_is_explained_and_not_repeated(destination, message, tmp_path):
    with pytest.raises(sayan.ConfigError, match=message) as caught:
        sayan.push(destination, project=tmp_path)

    assert "s3cr3t" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("postgresql://u:s3cr3t@host/db", "set it in the environment"),
        ("snowflake://ann@plan.org:s3cr3t@account/db", "set it in the environment"),
        ("{destination: 'mssql://u@host/db?PWD=s3cr3t'}", "set it in the environment"),
        ("[snowflake://u:s3cr3t@account/db]", "set it in the environment"),
        ("lake", "under push: A destination is an address"),
        ("{destination: delta://lake, onyl: core}", "Did you mean only"),
    ],
)
def test_a_bad_setting_stops_the_build_before_it_starts(setting, message, tmp_path):
    (tmp_path / "sayan.yml").write_text(f"push: {setting}")

    with pytest.raises(sayan.ConfigError, match=message) as caught:
        sayan.build(tmp_path)

    assert "s3cr3t" not in "".join(traceback.format_exception(caught.value))


def test_an_unknown_table_is_named(source, delta):
    with pytest.raises(sayan.ConfigError, match=r"Did you mean core\.patient\?"):
        source.push(delta, "core.patients")


def test_a_missing_extra_or_driver_says_what_to_install(source, delta, monkeypatch):
    monkeypatch.setitem(sys.modules, "snowflake.connector", None)
    with pytest.raises(sayan.ConfigError, match=r"pip install 'dlt\[snowflake\]'"):
        sayan.push("snowflake://user@account/db", target=source.file)

    monkeypatch.setitem(sys.modules, "dlt", None)
    with pytest.raises(sayan.ConfigError, match=r"sayan\[push\]"):
        source.push(delta)


def test_ctrl_c_leaves_the_old_tables_and_no_copy(source, delta, temporary, monkeypatch):
    def interrupt(*given):
        stage(*given)
        raise KeyboardInterrupt

    stage = sending._stage
    monkeypatch.setattr(sending, "_stage", interrupt)

    with pytest.raises(KeyboardInterrupt):
        source.push(delta, "core.patient")

    assert (delta.names(), delta.staging(), list(temporary.iterdir())) == (set(), [], [])
