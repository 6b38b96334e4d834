"""A refresh that leaves unchanged sources alone gives what a full build gives."""

from collections import Counter

import pytest

import sayan
from sayan.engines import Target, open_engine
from sayan.store import history, reuse
from tests.support.builds import RUN_DATE
from tests.support.code_sets import PROVIDERS, organization, write_code_sets
from tests.support.rows import (
    HOSPITAL_X,
    HOSPITAL_Y,
    fill,
    inpatient,
    professional,
    span,
    write_inputs,
)

SCHEMAS = ("core", "data_quality", "claims_preprocessing", "normalized_layer", "input_layer")
QUICK = {"data_quality_enabled": False}


def source(name, paid=80, code="I10", facility=HOSPITAL_X, **columns):
    diagnosed = {"diagnosis_code_type": "icd-10-cm", "diagnosis_code_1": code}
    tables = {
        "eligibility": [span("1/1", "4/30")],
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
        return {name: Counter(engine.rows(f"select * from {name}")) for name in names}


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

    second = source("a"), source("b"), source("c", 70, "E119", HOSPITAL_Y)
    assert refresh(*second, **keys).reused == ["a", "b"]

    refreshed, fresh = contents(refresh.target), engine.new_target()
    refresh(*second, target=fresh, **keys)
    assert refreshed == contents(fresh)


@pytest.mark.only_on("duckdb")
def test_nothing_is_reused_once_anything_behind_it_differs(refresh, engine, tmp_path, monkeypatch):
    sources, options = [source("a")], {"vars": QUICK}
    refresh(*sources, **options)
    assert refresh(*sources, **options).reused == ["a"]
    assert refresh(*sources, **options, full_refresh=True).reused == []

    psychiatric = [organization(HOSPITAL_X, "Hospital X", "283Q00000X")]
    for change in (
        {"as_of": "2024-02-15"},
        {"vars": QUICK | {"passthrough": {"strip": True}}},
        {"terminology": write_code_sets(tmp_path / "other", {"provider": psychiatric})},
    ):
        options |= change
        assert refresh(*sources, **options).reused == [], change

    monkeypatch.setattr(reuse, "__version__", "99")
    assert refresh(*sources, **options).reused == []

    sources = [source("a", ingest_datetime="2024-05-01 10:00:00")]
    assert refresh(*sources, **options).reused == []

    engine.execute(refresh.target, "update core.medical_claim set paid_amount = 0")
    assert refresh(*sources, **options).reused == []
    assert refresh(*sources, **options).reused == ["a"]
