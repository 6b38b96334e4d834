"""A file that cannot be read holds the sources that it feeds, and the others advance."""

import pytest

from sayan.errors import InputError
from tests.refresh.deliveries import Deliveries, decisions

HEADER = "person_id,member_id,payer,plan,enrollment_start_date,data_source"
SETTINGS = "fill_missing: true\nvars: {data_quality_enabled: false}\n"
NOT_A_TABLE = f'{HEADER}\n"P9,P9\n'


def members(source, *persons, start="2024-01-01"):
    return "".join([f"{HEADER}\n", *(f"{p},{p},Acme,gold,{start},{source}\n" for p in persons)])


class Folder(Deliveries):
    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        return self

    def persons(self):
        return sorted(person for (person,) in self.query("select person_id from core.eligibility"))


@pytest.fixture
def project(engine, tmp_path):
    return Folder(tmp_path, engine.new_target(), SETTINGS)


@pytest.mark.slow_on("duckdb")
def test_a_broken_file_holds_its_source_until_it_is_mended(project):
    project.write(
        {"eligibility/x.csv": members("a", "A1"), "eligibility/y.csv": members("b", "B1")}
    )
    project.build()

    project.write({"eligibility/x.csv": members("a", "A1", "A2"), "eligibility/y.csv": NOT_A_TABLE})
    for as_of in ("2025-02-14", "2025-02-15"):
        result = project.build(as_of=as_of, gate="off")
        assert decisions(result) == {"a": "promoted", "b": "held"}
        (reason,) = result.decisions[1].reasons
        assert "y.csv" in reason
        assert project.persons() == ["A1", "A2", "B1"]
    assert "y.csv" not in str(project.query("select reasons from data_quality.promotion"))
    with pytest.raises(InputError, match="could not be read"):
        project.promote("b")

    assert project.write({"eligibility/y.csv": members("b", "B1", "B2")}).build().held == []


@pytest.mark.slow
@pytest.mark.only_on("duckdb")
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("other.csv", members("blue", "B2", start="2024-13-45")),
        ("roster_202402.csv", NOT_A_TABLE),
        ("Blue Feb.csv", NOT_A_TABLE),
    ],
    ids=["by its rows", "by its series", "by its name"],
)
def test_a_new_file_is_traced_to_its_source(project, name, text):
    project.write(
        {
            "eligibility/x.csv": members("acme", "A1"),
            "eligibility/roster_202401.csv": members("blue", "B1"),
            f"eligibility/{name}": text,
        }
    )
    assert decisions(project.build()) == {"acme": "promoted", "blue": "held"}
    assert project.persons() == ["A1"]


@pytest.mark.only_on("duckdb")
def test_a_file_that_could_be_anyones_stops_the_build(project):
    project.write(
        {"eligibility/x.csv": members("a", "A1"), "eligibility/y.csv": members("b", "B1")}
    )
    with pytest.raises(InputError, match=r"z\.csv"):
        project.write({"eligibility/z.csv": NOT_A_TABLE}).build()


@pytest.mark.slow
def test_behind_a_model_that_unites_two_payers(project):
    typed = "types: {enrollment_start_date: date}"
    project.configure(
        f"{SETTINGS}sources: {{a: {{path: a.csv, {typed}}}, b: {{path: b.csv, {typed}}}}}"
    )
    model = "select * from raw.a union all select * from raw.b"
    project.write({"models/eligibility.sql": model})
    project.write({"a.csv": members("a", "A1"), "b.csv": members("b", "B1")}).build()

    project.write({"a.csv": members("a", "A1", "A2"), "b.csv": NOT_A_TABLE})
    for as_of in ("2025-02-14", "2025-02-15"):
        assert decisions(project.build(as_of=as_of)) == {"a": "promoted", "b": "held"}
    assert project.persons() == ["A1", "A2", "B1"]


@pytest.mark.only_on("duckdb")
def test_a_connectors_broken_file_holds_the_connectors_source(project):
    project.configure(SETTINGS + "connectors: [{kind: fhir, path: export, data_source: ehr}]")
    project.write({"eligibility.csv": members("a", "A1"), "export/Patient.ndjson": '{"resourceT'})
    assert decisions(project.build()) == {"a": "promoted", "ehr": "held"}
