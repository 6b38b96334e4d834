import duckdb
import pytest

import sayan
from sayan.errors import ConfigError, InputError
from sayan.tools.drafting import draft_project, start_project
from tests.connectors import cclf_files

ROSTER = "Member ID,Eff Date,Term Date\n1,1/1/2024,3/31/2024\n"


def test_the_starter_builds(tmp_path):
    start_project(tmp_path)
    assert sayan.build(tmp_path, as_of="2025-06-01").tables["core.member_month"] == 12


def test_standard_files_get_a_connector_and_others_among_them_are_not_mapped(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cclf_files.deliver(tmp_path / "cms", "250212")
    (tmp_path / "cms/members.csv").write_text(cclf_files.ROSTER)
    (tmp_path / "cms/copy.csv").write_text(ROSTER)
    (tmp_path / "ehr").mkdir()
    for name in "ab":
        (tmp_path / f"ehr/{name}.ndjson").write_text('{"resourceType": "Patient", "id": "1"}')

    draft = draft_project(tmp_path / "p", ["cms", "ehr/a.ndjson", "ehr/b.ndjson"])
    assert draft.connectors == [
        {"kind": "cclf", "path": "../cms", "roster": "../cms/members.csv"},
        {"kind": "fhir", "path": "../ehr"},
    ]
    assert draft.models == {}
    assert [line.partition(":")[0] for line in draft.left_out] == ["cms/copy.csv"]
    assert list(draft_project(tmp_path / "q", ["cms", "cms/copy.csv"]).models) == ["eligibility"]


@pytest.mark.parametrize("existing", ["sayan.yml", "models/mine/eligibility.sql"])
def test_nothing_is_replaced(tmp_path, existing):
    (tmp_path / "roster.csv").write_text(ROSTER)
    file = tmp_path / "p" / existing
    file.parent.mkdir(parents=True)
    file.write_text("mine")
    with pytest.raises(ConfigError, match="replaces nothing"):
        draft_project(tmp_path / "p", [str(tmp_path / "roster.csv")])
    assert [(f, f.read_text()) for f in (tmp_path / "p").rglob("*.*")] == [(file, "mine")]


@pytest.mark.parametrize(
    ("name", "error"), [("none*", "No file matches"), ("a.parquet", "a.parquet")]
)
def test_without_a_usable_file_nothing_is_written(tmp_path, name, error):
    (tmp_path / "a.parquet").write_text("not Parquet")
    with pytest.raises(InputError, match=error):
        draft_project(tmp_path / "p", [str(tmp_path / name)])
    assert not (tmp_path / "p").exists()


@pytest.mark.slow
def test_the_command_takes_several_files_and_typed_ones(cli, tmp_path):
    (tmp_path / "roster.csv").write_text(ROSTER)
    (tmp_path / "notes.csv").write_text("a,b\n1,2\n")
    duckdb.sql(
        "select 5 as claim_no, 1 as member_id, 20240307 as svc_dt, 'G0008' as cpt, '4.50' as paid"
    ).write_parquet(str(tmp_path / "claims.parquet"))
    done = cli("init", "p", "--from", "roster.csv", "notes.csv", "*.parquet")
    assert "raw.notes: its columns fit no" in done.stdout
    assert done.stdout.endswith("sayan check p\n")
    sayan.build(tmp_path / "p")
    with duckdb.connect(tmp_path / "p" / "sayan.duckdb") as db:
        paid = db.sql("select year_month, total_paid from core.cost where total_paid > 0")
        assert paid.fetchall() == [("202403", 4.5)]
