"""Code sets and the calendar, from models and queries, and as tables of the target."""

import pytest

import sayan
from sayan.engines import Target, open_engine
from sayan.project import Options
from sayan.tools.querying import answer
from tests.project.projects import SETTINGS, USUAL_FILES, write_files
from tests.support.builds import RUN_DATE

pytestmark = pytest.mark.slow_on("duckdb")

OWN_SET = SETTINGS + "terminology: sets\n"
ADMIT_TYPES = "admit_type_code,admit_type_description,note\n1,{},mine\n"
LABELLED = """select id as person_id, id as patient_id, 'ehr' as data_source, label as first_name
from raw.people cross join labels"""
LABELS = "select admit_type_description as label from terminology.admit_type"


class Plan:
    def __init__(self, folder, target):
        self.folder, self.target, self.prefix = folder, target, None
        write_files(folder, USUAL_FILES | {"sets/admit_type.csv": ADMIT_TYPES.format("Urgent")})

    @property
    def options(self):
        variables = {"tuva_schema_prefix": self.prefix, "data_quality_enabled": False}
        return {"target": self.target, "vars": variables}

    def build(self, files):
        write_files(self.folder, files)
        return sayan.build(self.folder, as_of=RUN_DATE, profile=True, **self.options)

    def query(self, sql):
        with answer(sql, self.folder, Options(**self.options)) as (_, rows):
            return list(rows)

    def stored(self):
        with open_engine(Target(self.target, self.prefix)) as engine:
            return engine.own(["terminology", "provider_data", "reference_data"])


@pytest.fixture
def plan(tmp_path, engine):
    return Plan(tmp_path, engine.new_target())


def test_models_and_queries_join_sets_and_follow_their_versions(plan):
    plan.prefix = "p"
    leap_days = """select count(*) as days from core.patient
        join reference_data.calendar on calendar.full_date = date '2024-02-29'"""
    models = {"models/patient.sql": LABELLED, "models/labels.sql": LABELS}
    result = plan.build({"sayan.yml": OWN_SET, "models/leap_days.sql": leap_days, **models})
    assert [name for name in result.tables if "marts" in name] == ["p_marts.leap_days"]
    assert plan.query("select days from p_marts.leap_days") == [(2,)]
    assert plan.stored() == []
    assert plan.query(
        """select distinct terminology.admit_type.note, same.admit_type_code, 'terminology.loinc'
        from p_core.patient
        join terminology.admit_type on admit_type.admit_type_description = first_name
        cross join p_terminology.admit_type as same"""
    ) == [("mine", "1", "terminology.loinc")]

    plan.build({"sets/admit_type.csv": ADMIT_TYPES.format("Emergency")})
    assert plan.query("select distinct first_name from p_core.patient") == [("Emergency",)]


def test_an_absent_or_misspelt_set_is_an_error(plan):
    with pytest.raises(sayan.TerminologyError, match=r"labels\.sql.*download loinc"):
        plan.build({"models/patient.sql": LABELLED, "models/labels.sql": "from terminology.loinc"})
    with pytest.raises(sayan.ModelError, match=r"Did you mean terminology\.icd_10_cm"):
        plan.build({"models/labels.sql": "from terminology.icd10_cm"})
    plan.build({"models/labels.sql": LABELS})
    with pytest.raises(sayan.TerminologyError, match="download provider"):
        plan.query("select * from provider_data.provider")


def test_stored_sets_are_rewritten_by_version_and_spare_a_users_table(plan, engine):
    def written(result):
        return [each.step for each in result.profile if each.step.startswith("terminology.")]

    engine.execute(plan.target, "create schema terminology")
    engine.execute(plan.target, "create table terminology.race as select 'own' as label")
    models = {"models/patient.sql": LABELLED, "models/labels.sql": "from terminology.race"}
    first = plan.build({"sayan.yml": OWN_SET + "terminology_tables: true", **models})
    assert "terminology.calendar" in written(first)
    assert "reference_data.calendar" in plan.stored()
    assert "terminology.loinc" not in plan.stored()
    assert plan.query("select distinct first_name from core.patient") == [("own",)]

    second = plan.build({"sets/admit_type.csv": ADMIT_TYPES.format("Emergency")})
    assert written(second) == ["terminology.admit_type"]
    assert plan.query(LABELS) == [("Emergency",)]

    plan.build({"sayan.yml": OWN_SET})
    assert plan.stored() == []
    assert plan.query("select * from terminology.race") == [("own",)]
