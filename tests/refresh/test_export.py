"""An export is complete and of one run, and removes only what an export wrote."""

import json

import duckdb
import pytest

from sayan import ConfigError
from sayan.tools.export import MANIFEST, export
from tests.refresh.deliveries import NO_TESTS, payer

MEDICAL, PHARMACY = "core.medical_claim", "core.pharmacy_claim"


@pytest.fixture(scope="module")
def refreshed(new_project, tmp_path_factory):
    """A project that had a mart and one claim when it was exported, and now has two claims."""
    project = new_project().deliver(payer("a", 1))
    (project.folder / "models").mkdir()
    mart = project.folder / "models" / "lines.sql"
    mart.write_text("select claim_id from core.medical_claim")
    project.build(vars=NO_TESTS)
    folder = tmp_path_factory.mktemp("export")
    write(project, folder)
    mart.unlink()
    project.deliver(payer("a", 2)).build(vars=NO_TESTS)
    return project, files_in(folder)


@pytest.fixture
def out(refreshed, tmp_path):
    for name, content in refreshed[1].items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    return tmp_path


def write(project, folder, *names, suffix=".parquet"):
    with project.open() as engine:
        return export(engine, folder, suffix, names)


def files_in(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def claims(file):
    return sorted(claim for (claim,) in duckdb.sql(f"select claim_id from '{file}'").fetchall())


@pytest.mark.slow
def test_marts_are_exported(out):
    assert claims(out / "marts/lines.parquet") == ["C1"]


@pytest.mark.parametrize(
    ("names", "suffix"), [((), ".parquet"), ((PHARMACY,), ".parquet"), ((PHARMACY,), ".csv")]
)
def test_no_file_of_an_earlier_run_stays(refreshed, out, names, suffix):
    write(refreshed[0], out, *names, suffix=suffix)
    assert claims(out / "core/medical_claim.parquet") == ["C1", "C2"]
    assert not (out / "marts/lines.parquet").exists()


def test_a_users_files_stay(refreshed, out):
    mine = {"core/mine.parquet": b"added", "marts/lines.parquet": b"changed", "notes.txt": b"x"}
    for name, content in mine.items():
        (out / name).write_bytes(content)
    write(refreshed[0], out)
    assert mine.items() <= files_in(out).items()


def test_exports_of_one_run_add_up(refreshed, tmp_path):
    written = [write(refreshed[0], tmp_path, name) for name in (MEDICAL, PHARMACY)]
    assert written == [[file] for file in sorted((tmp_path / "core").iterdir())]


def test_ctrl_c_leaves_the_earlier_export_whole(refreshed, out, monkeypatch):
    project, before = refreshed
    with project.open() as engine:
        write_file = engine.export

        def interrupted(relation, path):
            write_file(relation, path)
            if relation.name == "pharmacy_claim":
                raise KeyboardInterrupt

        monkeypatch.setattr(engine, "export", interrupted)
        with pytest.raises(KeyboardInterrupt):
            export(engine, out, ".parquet", ())
    assert files_in(out) == before


@pytest.mark.parametrize("text", ["{", json.dumps({"files": {"../elsewhere.csv": ""}})])
def test_a_damaged_manifest_is_refused(refreshed, out, text):
    (out / MANIFEST).write_text(text)
    before = files_in(out)
    with pytest.raises(ConfigError, match="is damaged"):
        write(refreshed[0], out)
    assert files_in(out) == before
