"""A refresh that leaves unchanged sources alone gives what a full build gives."""

import random
from collections import Counter
from datetime import date, timedelta

import pytest

import sayan
from sayan.engines import Target, open_engine
from sayan.sql.quoting import identifier
from sayan.store import history, reuse
from tests.support.builds import RUN_DATE
from tests.support.code_sets import PROVIDERS, organization, write_code_sets
from tests.support.rows import (
    CLINICIAN_P,
    HOSPITAL_X,
    HOSPITAL_Y,
    fill,
    inpatient,
    professional,
    span,
    write_inputs,
)

SCHEMAS = (
    "core",
    "data_quality",
    "claims_preprocessing",
    "normalized_layer",
    "intermediate",
    "input_layer",
)
QUICK = {"data_quality_enabled": False}


def source(name, paid=80, code="I10", facility=HOSPITAL_X, **columns):
    diagnosed = {"diagnosis_code_type": "icd-10-cm", "diagnosis_code_1": code}
    tables = {
        "eligibility": [span("1/1", None)],
        "medical_claim": [
            professional("C1", "3/5", paid_amount=paid, x_note=name, **diagnosed, **columns),
            inpatient("C2", "4/1", "4/3", facility_npi=facility, paid_amount=9 * paid),
        ],
        "pharmacy_claim": [fill("R1", "3/5", paid_amount=5)],
        "patient": [{"person_id": "P2", "patient_id": f"{name}{paid}"}],
    }
    return {t: [row | {"data_source": name} for row in rows] for t, rows in tables.items()}


def contents(target):
    with open_engine(Target(target)) as engine:
        names = [name for name in engine.own(SCHEMAS) if name not in history.TABLES]
        return {name: Counter(engine.rows(without_last_run(engine, name))) for name in names}


def without_last_run(engine, name):
    columns = engine.columns(f"select * from {name}").keys() - {"tuva_last_run"}
    return f"select {', '.join(map(identifier, sorted(columns)))} from {name}"


@pytest.fixture
def refresh(engine, tmp_path):
    usual_target = engine.new_target()
    usual_sets = write_code_sets(tmp_path / "sets", {"provider": PROVIDERS})

    def run(*sources, target=usual_target, **options):
        tables = {table: [row for s in sources for row in s[table]] for table in sources[0]}
        options = {"as_of": RUN_DATE, "gate": "off", "terminology": usual_sets} | options
        return sayan.build(write_inputs(tmp_path / "input", tables), target=target, **options)

    run.target = usual_target
    return run


@pytest.mark.slow
@pytest.mark.only_on("duckdb", "postgres", "spark")
def test_with_a_source_changed_and_another_gone_every_table_is_as_in_a_full_build(refresh, engine):
    keys = {"vars": {"enable_data_quality_failure_keys": True}}
    assert refresh(source("a"), source("b"), source("c"), source("d"), **keys).reused == []

    keys["as_of"] = "2025-02-03"
    second = source("a"), source("b"), source("c", 70, "E119", HOSPITAL_Y)
    assert refresh(*second, **keys).reused == ["a", "b"]

    refreshed, fresh = contents(refresh.target), engine.new_target()
    refresh(*second, target=fresh, **keys)
    assert refreshed == contents(fresh)


@pytest.mark.slow
@pytest.mark.only_on("duckdb")
def test_nothing_is_reused_once_anything_behind_it_differs(refresh, engine, tmp_path, monkeypatch):
    sources, options = [source("a")], {"vars": QUICK}
    refresh(*sources, **options)
    assert refresh(*sources, **options).reused == ["a"]
    assert refresh(*sources, **options, full_refresh=True).reused == []

    psychiatric = [organization(HOSPITAL_X, "Hospital X", "283Q00000X")]
    for change in (
        {"vars": QUICK | {"passthrough": {"strip": True}}},
        {"terminology": write_code_sets(tmp_path / "other", {"provider": psychiatric})},
    ):
        options |= change
        assert refresh(*sources, **options).reused == [], change

    monkeypatch.setattr(reuse, "code_digest", lambda: "another release")
    assert refresh(*sources, **options).reused == []

    sources = [source("a", ingest_datetime="2024-05-01 10:00:00")]
    assert refresh(*sources, **options).reused == []

    engine.execute(refresh.target, "update core.medical_claim set paid_amount = 0")
    assert refresh(*sources, **options).reused == []
    assert refresh(*sources, **options).reused == ["a"]


def around_new_year(name, draw):
    """A source whose every date lies among the run dates, where the date can matter."""

    def day(years=0):
        return date(2024 + years, 12, 20) + timedelta(draw.randrange(50))

    tables = {
        "eligibility": [
            span(day(), draw.choice([None, day(), day(1)]), person_id=p, birth_date=day(-40))
            for p in ("P1", "P2")
        ],
        "medical_claim": [
            professional("C1", day(), paid_amount=80, paid_date=day(), rendering_npi=CLINICIAN_P),
            professional("C2", None, paid_amount=70, hcpcs=f"G010{draw.randrange(9)}"),
            inpatient("C3", day(), day(), paid_amount=900),
        ],
        "pharmacy_claim": [fill("R1", day(), paid_amount=5)],
        "patient": [{"person_id": "P3", "patient_id": "3", "birth_date": day(-9)}],
        "appointment": [{"appointment_id": "A1", "person_id": "P3", "start_datetime": day(1)}],
    }
    return {t: [row | {"data_source": name} for row in rows] for t, rows in tables.items()}


@pytest.mark.slow
@pytest.mark.only_on("duckdb")
def test_on_any_later_date_reused_sources_equal_a_full_build(refresh, engine):
    draw = random.Random(1)
    sources = [around_new_year(name, draw) for name in "abcdef"]
    refresh(*sources, as_of="2024-12-27")
    for as_of in ("2024-12-31", "2025-01-09", "2025-01-10"):
        sources[-1] = around_new_year("f", draw)
        assert refresh(*sources, as_of=as_of).reused == [*"abcde"]
        refresh(*sources, as_of=as_of, target=(fresh := engine.new_target()))
        assert contents(refresh.target) == contents(fresh), as_of


@pytest.mark.only_on("duckdb")
def test_a_new_date_rebuilds_only_the_tables_that_it_bears_on(refresh):
    def rebuilt(as_of):
        result = refresh(source("a"), as_of=as_of, profile=True, vars=QUICK)
        return {t.step for t in result.profile if t.step.startswith("core.") and t.rows is not None}

    assert "core.condition" in rebuilt("2025-01-02")
    assert rebuilt("2025-01-31") == {"core.patient"}
    next_month = rebuilt("2025-02-01")
    assert "core.medical_claim" in next_month
    assert next_month.isdisjoint({"core.condition", "core.procedure", "core.encounter"})
