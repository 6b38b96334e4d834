import csv
import json
import stat

import duckdb

CLAIMS = "select claim_id, paid_amount, admission_date from core.medical_claim order by 1"


def test_a_query_prints_a_table(cli, project):
    assert [line.split() for line in cli("query", CLAIMS).stdout.splitlines()] == [
        ["claim_id", "paid_amount", "admission_date"],
        ["claim-one", "80.25", "NULL"],
        ["claim-two", "1200.00", "NULL"],
    ]


def test_a_query_prints_json(cli, project):
    assert json.loads(cli("query", CLAIMS, "--json").stdout) == [
        {"claim_id": "claim-one", "paid_amount": 80.25, "admission_date": None},
        {"claim_id": "claim-two", "paid_amount": 1200, "admission_date": None},
    ]


def test_a_query_prints_csv_that_a_spreadsheet_takes_as_text(cli, project):
    done = cli("query", "select last_name, zip_code, -5 as n from core.patient", "--csv")
    assert done.stdout == "last_name,zip_code,n\n'=1+1,01002,-5\n"


def test_a_query_cannot_change_the_target(cli, project):
    before = (project / "sayan.duckdb").read_bytes()
    done = cli("query", "drop schema core cascade")
    assert done.returncode == 2
    assert "read-only" in done.stderr
    assert (project / "sayan.duckdb").read_bytes() == before


def test_a_query_before_any_build_says_what_to_do(cli, tmp_path):
    done = cli("query", "select 1")
    assert done.returncode == 2
    assert "sayan build" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_export_writes_parquet_that_only_its_owner_can_read(cli, project):
    listed = json.loads(cli("export", "out", "--json").stdout)["files"]
    files = {path for path in (project / "out").rglob("*") if path.is_file()}
    assert files == {project / name for name in (*listed, "out/.sayan-export.json")}
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    patients = duckdb.read_parquet(str(project / "out/core/patient.parquet"))
    assert patients.select("last_name").fetchall() == [("=1+1",)]


def test_exported_csv_holds_no_formula(cli, project):
    assert cli("export", "out", "--format", "csv", "--only", "core.patient").returncode == 0
    (file,) = (project / "out/core").iterdir()
    (patient,) = csv.DictReader(file.read_text().splitlines())
    assert (patient["last_name"], patient["zip_code"]) == ("'=1+1", "01002")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
