"""Each input is changed at the worst moment: after it was checked, and before it is loaded."""

import io
import json
import os
import zipfile

import pytest

from sayan.connectors.fhir import reading
from sayan.engines import Engine
from sayan.errors import InputError
from sayan.inputs.files.watch import Watch
from tests.project.projects import PATIENT, PEOPLE, build_project

CLAIMS = "claim_id,claim_line_number,data_source,paid_amount,charge_amount\nC1,1,s1,10,99\n"
SWAPPED = "claim_id,claim_line_number,data_source,charge_amount,paid_amount\nC1,1,s1,99,10\n"


def zipped(text):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("claims.csv", text)
    return packed.getvalue()


@pytest.fixture
def replace_before(monkeypatch):
    def arrange(owner, method, file, content, when=lambda *_, **__: True):
        original = getattr(owner, method)

        def late(*arguments, **options):
            if when(*arguments, **options):
                file.with_name(".new").write_bytes(content)
                file.with_name(".new").replace(file)
            return original(*arguments, **options)

        monkeypatch.setattr(owner, method, late)

    return arrange


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("medical_claim.csv", CLAIMS, SWAPPED.encode()),
        ("medical_claim.csv", CLAIMS, b"cut,short"),
        ("medical_claim.zip", zipped(CLAIMS), zipped(SWAPPED)),
        ("data/people.csv", PEOPLE, b"name,id\nAda,P1\n"),
    ],
    ids=["file", "file that then fails", "archive", "source"],
)
def test_a_replaced_file(tmp_path, replace_before, name, before, after):
    replace_before(Engine, "load", tmp_path / name, after)
    with pytest.raises(InputError, match=f"{name}: changed while it was being read"):
        build_project(tmp_path, {name: before})
    assert not (tmp_path / "sayan.duckdb").exists()


def test_a_file_that_a_model_names(tmp_path, replace_before):
    file = tmp_path / "data" / "people.csv"
    model = PATIENT.replace("raw.people", f"read_csv('{file.parent}/*.csv', header = true)")
    replace_before(Engine, "load", file, b"id,name\nP3,Cy\n")
    with pytest.raises(InputError, match=r"people\.csv: changed while"):
        build_project(tmp_path, {"models/patient.sql": model})


def test_a_source_that_a_downstream_model_reads_again(tmp_path, replace_before):
    file = tmp_path / "data/people.csv"
    replace_before(Engine, "create", file, b"name,id\n", when=lambda _, model: model.is_users)
    with pytest.raises(InputError, match=r"people\.csv: changed while"):
        build_project(tmp_path, {"models/later.sql": "select name from raw.people, core.patient"})


def test_a_connectors_file(tmp_path, replace_before):
    patient = json.dumps({"resourceType": "Patient", "id": "p"}).encode()
    files = {"sayan.yml": "connectors: [{kind: fhir, path: export}]", "models/patient.sql": None}
    replace_before(reading, "_read_documents", tmp_path / "export/Ada.json", patient)
    with pytest.raises(InputError, match=r"^A file in \S*export: changed while"):
        build_project(tmp_path, files | {"export/Ada.json": patient})


def test_a_rewrite_that_keeps_size_and_time(tmp_path):
    (file := tmp_path / "a.csv").write_text(CLAIMS)
    before = file.stat()
    with pytest.raises(InputError, match="changed"), Watch([file]).reading():
        while file.stat().st_ctime_ns == before.st_ctime_ns:  # The file system's clock is coarse.
            file.write_text(SWAPPED)
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
