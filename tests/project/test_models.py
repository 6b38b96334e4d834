import codecs

import duckdb
import pytest

from sayan.errors import ModelError
from tests.project.projects import PATIENT, SETTINGS, build_project

ACCENTED = "-- the clinic's names\r\nselect 'Zoë\r\nMüller' as v from core.patient limit 1;\r\n"
ENCODED = {
    "plain": ACCENTED.encode(),
    "bom": codecs.BOM_UTF8 + ACCENTED.encode(),
    "old_mac": ACCENTED.replace("\r\n", "\r").encode(),
}
# Each of these gives the number of patients, which is 3.
COUNTS = {
    "a_chain_end": "select n from z_chain_start",
    "by_schema": "select n from marts.z_chain_start",
    "z_chain_start": "select count(*) as n from core.patient",
    "shadowing": """with stg_people as (select * from core.patient where false),
        patient as (select * from patient union all by name select person_id from stg_people)
        select count(*) from patient, (select 1 from core.patient limit 1)""",
    "recursive_cte": """with recursive patient(n) as (
        select 1 union all select n + 1 from patient where n < (select count(*) from core.patient))
        select max(n) from patient""",
    "aliases": """select count(core.person_id) from core.patient as core
        join stg_people work on work.id = core.person_id""",
    "qualified": "select count(core.patient.person_id) from core.patient where patient.age is null",
    "qualified_star": "select count(*) from (select core.patient.* from core.patient)",
    "commented": """/* {{ ref('x') }}; from nowhere */ select count(*) -- é from raw.absent;
        from core.patient where 'core.absent; --' <> '{{1,2}}';; -- the end""",
    "shouted": 'SELECT COUNT(*) AS N FROM CORE."PATIENT" AS "P"',
    "from_first": "from core.patient select count(*)",
    "bracketed": "(select count(*) from core.patient) union (select 3)",
    "of_source": "select count(distinct people.id) from core.patient, raw.people",
    "of_input": "select count(*) from patient join core.patient as p using (person_id)",
    "of_input_layer": "select count(*) from input_layer.patient",
    "of_late_staging": "select count(*) from core.patient, stg_late",
    "of_target": "select count(*) from core.patient, own.sites, regions",
    "unnested": "select count(*) from core.patient as p, unnest([p.age]) as u(age), range(1)",
    "nested_struct": "select count({'a':{'b':person_id}}) from core.patient",
    "pivoted": """select ehr from
        (pivot (select data_source from core.patient) on data_source using count(*))""",
    "top_pivot": "pivot (select data_source from core.patient) on data_source using count(*)",
}
FILES = {
    "sayan.yml": """
        fill_missing: true
        sources:
          People: data/people_*.csv
          places: data/places
          staff: [data/staff.csv, data/more/**/*.csv, data/staff.csv]
          parts: data/part*
          idle: data/staff.csv""",
    "data/people_1.csv": "id,name\nP1,Ada\nP2,Bo\n",
    "data/people_2.csv": "name,id\nBo,P2\nCy,007\n",
    "data/places/a.csv": "id\nL1\n",
    "data/places/2024/b.csv": "id\nL2\n",
    "data/places/.ipynb_checkpoints/a.csv": "id\nL8\n",
    "data/places/_temporary/0/c.csv": "id\nL9\n",
    "data/staff.csv": "id\nD1\n",
    "data/more/deep/er.csv": "id\nD2\n",
    "data/parts_2024/a.csv": "id\nA1\n",
    "models/staging/stg_people.sql": "select distinct * from raw.people -- not by _file",
    "models/staging/stg_late.sql": "select 1 as one",
    "models/patient.sql": None,
    "models/Patient.SQL": """SELECT ID AS PERSON_ID, ID AS PATIENT_ID, NAME AS "First_Name",
        'ehr' AS DATA_SOURCE, CAST(1.5 AS DECIMAL(3, 1)) AS X_Risk, NULL AS x_blank
        FROM STG_PEOPLE;""",
    "models/location.sql": """select id as location_id, _file as name, 'ehr' as data_source
        from raw.places""",
    "models/practitioner.sql": """select id as practitioner_id, data_source
        from raw.staff, (select distinct data_source from patient)""",
    "models/appointment.sql": "select id as appointment_id, 'ehr' as data_source from raw.parts",
    "models/encounter.sql": "select id as encounter_id, 'ehr' as data_source from encounter",
    "models/deliveries.sql": """select _FILE as file, count(*) as n from raw.people
        where id in (select person_id from core.patient) group by all""",
    "models/eligibilty.sql": "select 1",
    "models/.ipynb_checkpoints/patient.sql": "nonsense",
    **{f"models/marts/{name}.sql": sql for name, sql in COUNTS.items()},
    **{f"models/saved/{name}.sql": content for name, content in ENCODED.items()},
}


def prepare_target(folder, sql):
    with duckdb.connect(folder / "sayan.duckdb") as db:
        db.execute(sql)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("the team's [2024] project")
    prepare_target(
        folder,
        """create schema own; create table own.sites as select 1 as site;
        create view regions as select 1 as region; create table encounter as select 'E1' as id;
        create schema input_layer;
        create table input_layer.medication as
            select 'M1' as MEDICATION_ID, 'ehr' as data_source, 2 as x_refills""",
    )
    return build_project(folder, FILES)


def test_a_mapping_reads_staging_models_and_may_name_columns_in_any_case(project):
    assert project.rows("patient", "person_id, first_name, x_risk, x_blank") == [
        ("007", "Cy", 1.5, None),
        ("P1", "Ada", 1.5, None),
        ("P2", "Bo", 1.5, None),
    ]


def test_a_source_is_a_folder_a_list_or_a_pattern(project):
    assert project.rows("location", "location_id") == ["L1", "L2"]
    assert project.rows("practitioner", "practitioner_id") == ["D1", "D2"]
    assert project.rows("appointment", "appointment_id") == ["A1"]


def test_only_a_model_that_names_the_file_column_gets_it(project):
    assert project.rows("location", "name") == ["a.csv", "b.csv"]
    assert project.rows("marts.deliveries", "*") == [("people_1.csv", 2), ("people_2.csv", 2)]
    assert project.result.tables["core.patient"] == 3


def test_tables_in_the_target_are_inputs(project):
    assert project.rows("encounter", "encounter_id") == ["E1"]
    assert project.rows("medication", "medication_id, x_refills") == [("M1", 2)]
    assert len(project.columns("input_layer.medication")) == 3


@pytest.mark.parametrize("model", COUNTS)
def test_downstream_model(project, model):
    assert project.rows(f"marts.{model}", "*") == [3]


@pytest.mark.parametrize("model", ENCODED)
def test_a_model_reads_the_same_however_it_was_saved(project, model):
    assert project.rows(f"marts.{model}", "v") == ["Zoë\nMüller"]


def test_only_downstream_models_are_published(project):
    marts = {name for name in project.result.tables if name.startswith("marts.")}
    assert marts == {f"marts.{name}" for name in (*COUNTS, *ENCODED, "deliveries")}


def test_what_was_not_used_is_reported(project):
    model, source = (notice for notice in project.result.notices if " was not " in notice)
    assert "eligibilty.sql was not run" in model
    assert "Did you mean eligibility?" in model
    assert "raw.idle" in source


@pytest.mark.slow
def test_a_rebuild_drops_removed_models_and_a_failing_one_publishes_nothing(tmp_path):
    count = "select count(*) from core.patient"
    first = build_project(tmp_path, {"models/kept.sql": count, "models/gone.sql": count})
    changes = {"data/people.csv": "id,name\nP1,Ada\nP3,Bea\nP4,Cy\n", "models/gone.sql": None}

    failing = "select cast(first_name as integer) from core.patient, kept"
    with pytest.raises(ModelError, match=r"late\.sql: Conversion Error") as error:
        build_project(tmp_path, changes | {"models/late.sql": failing})
    assert "Ada" not in str(error.value)
    assert first.rows("patient", "person_id") == ["P1", "P2"]
    assert first.rows("marts.kept", "*") == first.rows("marts.gone", "*") == [2]

    with pytest.raises(ModelError, match=r"late\.sql reads marts\.gone, which is not a model"):
        build_project(tmp_path, changes | {"models/late.sql": "select * from marts.gone"})

    second = build_project(tmp_path, changes | {"models/late.sql": None})
    assert second.rows("marts.kept", "*") == [3]
    tables = "select table_name from information_schema.tables where table_schema = 'marts'"
    assert second.query(tables) == [("kept",)]


@pytest.mark.slow
def test_under_a_prefix_core_is_sayans_on_every_build_and_the_input_is_the_users(tmp_path):
    prepare_target(
        tmp_path,
        """create schema core; create table core.patient as select 'theirs' as person_id;
        create schema input_layer; create table input_layer.patient as
            select 'P9' as person_id, 'P9' as patient_id, 'ehr' as data_source""",
    )
    files = {
        "models/patient.sql": "select * from input_layer.patient",
        "models/short.sql": "select person_id from core.patient",
        "models/full.sql": "select * from p_marts.short where exists (from p_core.patient)",
    }
    for _ in range(2):
        built = build_project(tmp_path, files, prefix="p")
        assert built.result.tables["p_marts.short"] == 1
        assert built.rows("marts.short", "*") == built.rows("marts.full", "*") == ["P9"]


def test_a_broken_model_of_a_disabled_domain_does_not_stop_the_build(tmp_path):
    files = {
        "sayan.yml": SETTINGS + "vars: {claims_enabled: false}",
        "models/provider_attribution.sql": "select * from read_csv('absent.csv')",
        "models/eligibility.sql": "select absent from raw.people",
        "models/medical_claim.sql": "select * from stg_claims",
        "models/stg_claims.sql": "select absent(id) from raw.people",
        "models/pharmacy_claim.sql": PATIENT.replace("first_name", "x_origin"),
    }
    notices = " ".join(build_project(tmp_path, files).result.notices)
    assert "x_origin in pharmacy_claim does not reach Core" in notices
    assert "eligibility was not used" in notices


def test_a_model_of_a_core_table_that_is_not_built_names_the_domain(tmp_path):
    with pytest.raises(ModelError, match=r"pmpm\.sql reads core\.cost, .* only from claims data"):
        build_project(tmp_path, {"models/pmpm.sql": "select * from core.cost"})
