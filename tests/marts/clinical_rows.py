"""Rows for the tests of the five clinical marts, which all share one build."""

from tests.support.builds import given_rows
from tests.support.code_sets import USUAL_SETS
from tests.support.mart_lists import MART_LISTS
from tests.support.rows import HOSPITAL_X, day, inpatient, institutional, professional, span

MARTS = ["readmissions", "chronic_conditions", "ed_classification", "pqi", "ccsr"]
SETTINGS = {"marts": MARTS, "code_sets": USUAL_SETS | MART_LISTS}


def member(born="1960-01-01", start="1/1", end="12/31", **columns):
    return span(start, end, **{"sex": "female", "birth_date": day(born)} | columns)


def given(*lines, members=None, **tables):
    spans = [member()] if members is None else members
    return given_rows(eligibility=spans, medical_claim=list(lines), **tables, **SETTINGS)


def coded(diagnoses, procedure=None):
    numbered = {f"diagnosis_code_{n}": code for n, code in enumerate(diagnoses.split(), 1)}
    done = {"procedure_code_type": "icd-10-pcs", "procedure_code_1": procedure} if procedure else {}
    return {"diagnosis_code_type": "icd-10-cm", **numbered, **done}


def stay(diagnoses, start="3/1", end="3/5", procedure=None, *, person="P1", **columns):
    codes = coded(diagnoses, procedure) | {"person_id": person}
    return inpatient(f"S{person}{start}", start, end, **codes | columns)


def visit(diagnoses, on="3/1", *, person="P1", claim_id=None, **columns):
    codes = coded(diagnoses) | {"person_id": person}
    return professional(claim_id or f"V{person}{on}", on, **codes | columns)


def emergency(diagnoses, on="3/1", **columns):
    return institutional(f"E{on}", on, rev="0450", **coded(diagnoses) | columns)


def clinical_stay(encounter_id, start="3/1", end="3/5", **columns):
    return {
        "encounter_id": encounter_id,
        "person_id": "P1",
        "encounter_type": "acute inpatient",
        "encounter_start_date": day(start),
        "encounter_end_date": day(end),
        "facility_npi": HOSPITAL_X,
        "discharge_disposition_code": "01",
        "primary_diagnosis_code_type": "icd-10-cm",
        "primary_diagnosis_code": "I5023",
        "drg_code_type": "ms-drg",
        "drg_code": "193",
        **columns,
    }


def clinical_diagnosis(encounter_id, code):
    return {
        "source_condition_id": f"{encounter_id} {code}",
        "person_id": "P1",
        "encounter_id": encounter_id,
        "code_system": "icd-10-cm",
        "source_code": code,
    }
