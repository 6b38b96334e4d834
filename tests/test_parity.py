"""Sayan's Core against what Tuva made of the same input."""

import json
import shutil
import subprocess
import sys
from collections import Counter

import duckdb
import pytest

import sayan
from tests.support.code_sets import write_code_sets
from tests.support.reference_data import SHARED, needs_reference_data

pytestmark = [needs_reference_data, pytest.mark.slow]
PARITY = SHARED / "data" / "parity"
TERMINOLOGY = SHARED / "data" / "terminology"
SYNTHETIC = PARITY / "tuva_synthetic"

# Tuva was given these sets empty. Sayan takes an absent set to refute nothing, so it is given
# closed ones, whose only row matches no input.
EMPTY_FOR_TUVA = {
    "act_site": [{"body_code": "NONE"}],
    "cvx": [{"cvx": "000"}],
    "immunization_route_code": [{"route_code": "NONE"}],
    "immunization_status": [{"status_code": "none"}],
    "immunization_status_reason": [{"reason_code": "NONE"}],
    "loinc": [{"loinc": "0-0"}],
    "observation_type": [{"observation_type": "none"}],
    "snomed_ct": [{"snomed_ct": "000000"}],
}
RENAMED_IN_1_0 = {
    "type_description": "type",
    "status_description": "status",
    "source_abnormal_flag": "source_abnormal_code",
    "normalized_abnormal_flag": "normalized_abnormal_code",
}


def build(folder, tmp_path, terminology=TERMINOLOGY):
    target = tmp_path / "built.duckdb"
    sayan.build(folder, target=target, terminology=terminology, as_of="2026-12-31")
    return target


def agreement(name, target):
    command = [sys.executable, SHARED / "tools" / "parity.py", PARITY / name, target, "--json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    return {check["check"]: check["percent"] for check in report["checks"]}


def both_sides(target, table, *, but=()):
    """Tuva's rows and Sayan's, over the columns that both versions have."""
    with duckdb.connect(target, read_only=True) as db:
        tuva = db.read_parquet(str(SYNTHETIC / "expected" / f"{table}.parquet"))
        ours = db.table(f"core.{table}")
        names = {old: RENAMED_IN_1_0.get(old, old) for old in tuva.columns if old not in but}
        shared = {old: new for old, new in names.items() if new in ours.columns}
        return (
            Counter(tuva.select(*shared).fetchall()),
            Counter(ours.select(*shared.values()).fetchall()),
        )


@pytest.fixture(scope="module", params=["input", "input_csv"])
def synthetic(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("synthetic")
    terminology = write_code_sets(folder / "terminology", EMPTY_FOR_TUVA)
    shutil.copytree(TERMINOLOGY, terminology, dirs_exist_ok=True)
    return build(SYNTHETIC / request.param, folder, terminology)


def test_generated_parquet_agrees_in_full(tmp_path):
    checks = agreement("generated", build(PARITY / "generated" / "input", tmp_path))
    assert checks == dict.fromkeys(checks, 100) != {}


def test_synthetic_claims_agree_in_full(synthetic):
    checks = agreement("tuva_synthetic", synthetic)
    assert checks == dict.fromkeys(checks, 100) != {}


@pytest.mark.parametrize("table", ["appointment", "immunization", "lab_result", "observation"])
def test_synthetic_clinical_tables_agree_in_full(synthetic, table):
    tuva, ours = both_sides(synthetic, table)
    assert ours == tuva != {}


@pytest.mark.parametrize("table", ["location", "practitioner"])
def test_synthetic_providers_agree_but_for_the_source_that_0_18_leaves_null(synthetic, table):
    tuva, ours = both_sides(synthetic, table, but=["data_source"])
    assert ours == tuva != {}


def test_synthetic_patients_agree_and_one_is_kept_in_a_second_source(synthetic):
    # Tuva's age is days over 365, and 0.18 drops a patient who is enrolled in any source.
    tuva, ours = both_sides(synthetic, "patient", but=["age"])
    assert tuva - ours == {}
    [kept] = (ours - tuva).elements()
    assert {"10", "emr"} <= set(kept)


def test_the_bundle_alone_keeps_nearly_every_category(tmp_path):
    checks = agreement("tuva_synthetic", build(SYNTHETIC / "input_csv", tmp_path, terminology=None))
    assert checks["claim lines: service category"] >= 97
