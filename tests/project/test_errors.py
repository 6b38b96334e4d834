import pytest

from sayan import SayanError
from tests.project.projects import PATIENT, SETTINGS, build_project

MODEL = "models/patient.sql"


def refusal(folder, files):
    with pytest.raises(SayanError) as error:
        build_project(folder, files)
    assert not (folder / "sayan.duckdb").exists()
    return str(error.value).replace(f"{folder}/", "")


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select * from raw.peple", "reads raw.peple, which is not a model"),
        ("select * from people", "Did you mean raw.people?"),
        ("select * from 'data/people.csv'", "a source in sayan.yml"),
        ("select * from core.patient", "that is a cycle"),
        ("select * from patient", "cycle"),
        ("select * from sayan.core.patient", "Leave the database's name out"),
        ("select nme from raw.people", '"nme" not found'),
        ("select absent(id) from raw.people", "absent does not exist"),
        ("select id,\nfrom raw.people where (", "line 2"),
        ("select 'open from raw.people", "never closed"),
        ("", "exactly one SELECT"),
        ("-- later", "exactly one SELECT"),
        ("select 1; select 2", "exactly one SELECT"),
        ("create table t as select 1", "exactly one SELECT"),
        ("select * from {{ ref('stg') }}", "uses Jinja"),
        ("{% if a %} select 1 {% endif %}", "uses Jinja"),
        ("{%- set a = 1 -%} select 1", "uses Jinja"),
        ("select '{{ var(\"source\") }}' as data_source", "uses Jinja"),
        ("select *, id as x_a, name as X_A from raw.people", "Two columns are named x_a"),
        ("select id as person_id, name as person_id from raw.people", "Two columns are named"),
        ("select 1 as _sayan_row", "Sayan's own"),
        ("select nme from raw.people", "Did you mean name?"),
        ("select 'Zoë'".encode("cp1252"), "Save it as UTF-8"),
        ("select 1".encode("utf-16"), "Save it as UTF-8"),
        ("select 1".encode("utf-16-le"), "Save it as UTF-8"),
    ],
)
def test_a_wrong_model_is_named(tmp_path, sql, expected):
    message = refusal(tmp_path, {MODEL: sql})
    assert MODEL in message
    assert expected in message


@pytest.mark.parametrize(
    "expression",
    [
        "cast(name as integer)",
        "cast(name as date)",
        "cast(name as decimal(9, 2))",
        "cast(name as json)",
        "strptime(name, '%Y%m%d')",
        "cast(cast(id as bigint) as smallint)",
    ],
)
@pytest.mark.parametrize("name", ["O'Secret", '"Secret St\nSecret 4"', '"Al ""Secret"" Secret"'])
def test_a_failure_on_a_row_names_the_model_and_no_value(tmp_path, expression, name):
    files = {
        "data/people.csv": f"id,name\n123456789,{name}\n",
        "models/stg.sql": f"select {expression} as v from raw.people",
        MODEL: "select * from stg",
    }
    message = refusal(tmp_path, files)
    assert message.startswith("models/stg.sql: ")
    assert "Secret" not in message
    assert "123456789" not in message


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"models/a.sql": "from b", "models/b.sql": "from c", "models/c.sql": "from a"},
            "models/a.sql reads models/b.sql reads models/c.sql reads models/a.sql",
        ),
        ({MODEL: "from a", "models/a.sql": "from core.encounter"}, "but reads a, which is built"),
        ({"models/old/patient.sql": PATIENT}, "have the same name"),
        ({"models/patient copy.sql": PATIENT}, "Rename the file"),
        ({"patient.csv": "person_id\nP1\n"}, "Both patient.csv and models/patient.sql supply"),
        ({"data/people.csv": None}, "no file matches data/people.csv, the source people"),
        ({"sayan.yml": "source: {}"}, "source is not a known setting. Did you mean sources?"),
        ({"sayan.yml": "vars: {claim_enabled: true}"}, "Did you mean claims_enabled?"),
        ({"sayan.yml": "passthrough: {strip: true}"}, "Put it under vars"),
        ({"sayan.yml": "sources: {people: 3}"}, "sources.people.path must be text or a list"),
        ({"sayan.yml": "sources: {my-feed: a}"}, "sources.my-feed must be a name"),
        ({"sayan.yml": "sources: {a: {path: a, encoding: ansi-x}}"}, "must be an encoding such as"),
        ({"sayan.yml": "sources: {a: {path: a, encoding: base64}}"}, "must be an encoding such as"),
        ({"sayan.yml": "sources: {people: []}"}, "the source people has no path"),
        ({"sayan.yml": "sources: {people: ''}"}, "the source people has no path"),
        ({"sayan.yml": "sources:\n  people: *.csv"}, "in quotes"),
        ({"sayan.yml": SETTINGS + "  PEOPLE: data"}, "two sources are named PEOPLE"),
        (
            {"sayan.yml": "sources: {people: data}", "data/_delta_log/0.json": "{}"},
            "may include replaced rows",
        ),
    ],
)
def test_a_wrong_project_is_refused(tmp_path, files, expected):
    assert expected in refusal(tmp_path, files)
