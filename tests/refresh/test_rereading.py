"""Files that a load has seen are recognised by their digest, and are not parsed again."""

from pathlib import Path

import pytest

import sayan
from sayan.connectors.fhir import FhirConnector
from sayan.inputs.files import relation
from tests.refresh.deliveries import Deliveries

pytestmark = pytest.mark.only_on("duckdb")

HEADER = "person_id,member_id,payer,plan,enrollment_start_date,data_source"
SETTINGS = "fill_missing: true\ngate: 'off'\nvars: {data_quality_enabled: false}\n"


class Folder(Deliveries):
    def write(self, name, *lines):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text("\n".join(lines) + "\n")

    def members(self, name, *rows, header=HEADER):
        """Each row is a person and a source."""
        lines = ("{0},{0},Acme,gold,2024-01-01,{1}".format(*row.split(maxsplit=1)) for row in rows)
        self.write(name, header, *lines)

    def parsed(self, as_of="2025-01-15", **options):
        """Builds, and gives the names of the files that were parsed."""
        self.log.clear()
        sayan.build(self.folder, as_of=as_of, **options)
        return set(self.log)

    def persons(self, columns="person_id, data_source"):
        return sorted(self.query(f"select {columns} from core.eligibility"))


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = Folder(tmp_path, str(tmp_path / "sayan.duckdb"), SETTINGS)
    folder.log, read = [], relation._read

    def logged(file, *arguments):
        folder.log.append(Path(file).name)
        return read(file, *arguments)

    monkeypatch.setattr(relation, "_read", logged)
    return folder


@pytest.mark.slow
def test_only_the_files_of_a_changed_source_are_parsed(project):
    project.members("eligibility/a1.csv", "P1 a")
    project.members("eligibility/b1.csv", "P2 b")
    project.members("eligibility/cd.csv", "P3 c", "P4 d")
    project.members("eligibility/d2.csv", "P5 d")
    assert len(project.parsed()) == 4
    assert project.parsed("2025-02-20") == set()

    project.members("eligibility/b2.csv", "P6 b")
    assert project.parsed() == {"b1.csv", "b2.csv"}

    # A source's rows are stored together, and c shares a file with d.
    (project.folder / "eligibility/d2.csv").unlink()
    (project.folder / "eligibility/a1.csv").unlink()
    assert project.parsed() == {"cd.csv"}
    assert project.persons() == [("P2", "b"), ("P3", "c"), ("P4", "d"), ("P6", "b")]
    assert len(project.parsed(full_refresh=True)) == 3


@pytest.mark.slow
def test_a_file_keeps_the_columns_that_only_other_files_have(project):
    project.members("eligibility/a.csv", "P1 a,gold", header=f"{HEADER},x_tier")
    project.members("eligibility/b.csv", "P2 b")
    project.parsed()

    project.members("eligibility/b.csv", "P3 b")
    assert project.parsed() == {"b.csv"}
    assert project.persons("person_id, x_tier") == [("P1", "gold"), ("P3", None)]

    project.members("eligibility/b.csv", "P3 b,north", header=f"{HEADER},x_region")
    assert project.parsed() == {"a.csv", "b.csv"}
    assert project.persons("person_id, x_tier, x_region") == [
        ("P1", "gold", None),
        ("P3", None, "north"),
    ]


@pytest.mark.slow
def test_a_file_whose_century_the_run_date_settled_is_parsed_on_each_new_date(project):
    project.members("eligibility.csv", "P1 a,3/25/48", header=f"{HEADER},birth_date")
    project.parsed()
    assert project.parsed() == set()
    assert project.parsed("2025-01-16") == {"eligibility.csv"}


@pytest.mark.slow
def test_a_model_runs_again_only_if_its_sql_or_its_files_change(project):
    project.configure(SETTINGS + "sources: {roster: roster.csv}")
    project.members("roster.csv", "P1 a")
    typed = "select * replace (cast(enrollment_start_date as date) as enrollment_start_date)"
    project.write("models/eligibility.sql", f"{typed} from raw.roster")
    assert project.parsed() == {"roster.csv"}
    assert project.parsed("2025-03-01") == set()

    project.members("roster.csv", "P2 a")
    assert project.parsed() == {"roster.csv"}
    project.write("models/eligibility.sql", f"{typed}, current_date as x_seen from raw.roster")
    assert project.parsed() == {"roster.csv"}
    assert project.parsed() == {"roster.csv"}
    assert project.persons() == [("P2", "a")]


@pytest.mark.slow
def test_a_connector_runs_again_only_if_its_files_change(project, monkeypatch):
    runs, extract = [], FhirConnector.extract
    monkeypatch.setattr(FhirConnector, "extract", lambda *call: runs.append(1) or extract(*call))
    project.configure(SETTINGS + "connectors: [{kind: fhir, path: export}]")
    patient = '{{"resourceType": "Patient", "id": "{}"}}'.format
    project.write("export/Patient.ndjson", patient("p1"))
    first = sayan.build(project.folder, as_of="2025-01-15")
    second = sayan.build(project.folder, as_of="2025-01-20")
    assert len(runs) == 1
    assert (second.reconciliation, second.notices) == (first.reconciliation, first.notices)

    project.write("export/Patient.ndjson", patient("p1"), patient("p2"))
    assert sayan.build(project.folder).tables["core.patient"] == 2
