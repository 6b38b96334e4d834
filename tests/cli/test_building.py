import json
import re
import shlex

import pytest

from sayan.tools.demo import write_demo


@pytest.mark.slow
def test_the_demo_builds_and_its_first_suggestion_works(cli, tmp_path):
    done = cli("demo", "my demo", "--members", 20)
    assert done.returncode == 0
    change_folder, suggestion, *_ = map(shlex.split, done.stdout.split("Next:\n")[1].splitlines())
    assert change_folder == ["cd", "my demo"]
    assert "office visit" in cli(*suggestion[1:], cwd=tmp_path / "my demo").stdout


@pytest.mark.slow
def test_the_demo_does_not_overwrite_a_file_that_the_user_put_in_an_earlier_demo(cli, tmp_path):
    write_demo(tmp_path, 5, 1)
    edited = tmp_path / "models" / "patient.sql"
    mine = edited.read_bytes() + b"-- mine\n"
    edited.write_bytes(mine)
    assert cli("demo", ".", "--members", 5, "--marts", "none").returncode == 0
    assert edited.read_bytes() == mine


def test_a_demo_with_a_wrong_option_writes_nothing(cli, tmp_path):
    assert cli("demo", "--members", 5, "--as-of", "today").returncode == 2
    assert list(tmp_path.iterdir()) == []


def test_the_summary_gives_counts_and_losses_but_no_identifier(cli, project):
    done = cli("build")
    assert done.returncode == 0
    assert re.search(r"core\.medical_claim +2\n", done.stdout)
    assert re.search(r"1,200\.00 +.*another plan", done.stdout)
    assert not re.search(r"claim-one|claim-two|\bP1\b|\bM1\b", done.stdout + done.stderr)


def test_options_reach_the_build_and_json_reports_it(cli, tmp_path):
    (tmp_path / "eligibility.csv").write_text(
        "person_id,member_id,payer,plan,enrollment_start_date,data_source\n"
        "P1,M1,Acme,gold,2024-01-01,s1\n"
    )
    done = cli(
        *("build", "--json", "--fill-missing", "--as-of", "2024-03-10", "--target", "other.duckdb"),
        *("--vars", "{tuva_schema_prefix: p}", "--memory-limit", "500MB"),
    )
    result = json.loads(done.stdout)
    assert done.returncode == 0
    assert result["run_date"] == "2024-03-10"
    assert result["tables"]["p_core.member_month"] == 3
    assert "birth_date" in result["filled_columns"]["eligibility"]
    assert [path.name for path in tmp_path.glob("*.duckdb")] == ["other.duckdb"]


def test_the_code_sets_in_force_are_listed(cli, tmp_path):
    assert re.search(r"icd_10_cm +bundle", cli("terminology", "list").stdout)

    (tmp_path / "admit_type.csv").write_text("admit_type_code,admit_type_description\n1,Urgent\n")
    listed = json.loads(cli("terminology", "list", "--terminology", ".", "--json").stdout)
    origins = {entry["name"]: entry["origin"] for entry in listed}
    assert (origins["admit_type"], origins["provider"]) == ("folder", "absent")


def test_a_profile_gives_each_steps_time_and_rows(cli, project):
    shown = cli("build", "--profile", "--full-refresh").stdout
    assert re.search(r"reading medical_claim +\d+\.\d{3} +2\n", shown)
    assert re.search(r"core\.pharmacy_claim +\d+\.\d{3} +0\n", shown)
    assert re.search(r"publishing +\d+\.\d{3}\n", shown)
