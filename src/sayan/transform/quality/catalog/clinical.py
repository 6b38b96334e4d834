"""Tuva's tests of the clinical tables, in the order of their flag columns."""

from dataclasses import replace

from sayan.transform.quality.catalog import shared
from sayan.transform.quality.catalog.shared import DIAGNOSES, DRGS, INGESTED
from sayan.transform.quality.declare import Condition, FlagTable, Listing, Test
from sayan.transform.quality.families.lookups import (
    is_listed,
    lookup,
    npi_of_individual,
    typed_lookup,
)
from sayan.transform.quality.families.related import reference
from sayan.transform.quality.families.values import (
    allowed_values,
    contradiction,
    date_order,
    date_range,
    having,
    not_negative,
    positive,
    required,
    required_if,
    written_as,
)

_SNOMED = {"snomed-ct": Listing("snomed_ct")}
_LAB_CODES = {"loinc": Listing("loinc"), **_SNOMED}
# Tuva keeps the dots of ICD-10-PCS codes here, although it drops them on claims.
_PROCEDURES = {"icd-10-pcs": Listing("icd_10_pcs"), **shared.ICD_9_PROCEDURES}
_NDC = Listing("coderx_packages", "-")

_PAIR = ("person_id", "patient_id")
_IDS = tuple(map(required, _PAIR))
_IN_PATIENT = (
    *(reference(f"{column}_not_in_patient", "patient", [column]) for column in _PAIR),
    reference(
        flag_name="person_patient_pair_not_in_patient",
        target="patient",
        columns=_PAIR,
        after=[("patient", [column]) for column in _PAIR],
    ),
)
_IN_ENCOUNTER = (
    reference("encounter_id_not_in_encounter", "encounter", ["encounter_id"]),
    reference(
        flag_name="encounter_person_patient_pair_not_in_encounter",
        target="encounter",
        columns=("encounter_id", *_PAIR),
        after=[("encounter", ["encounter_id"]), ("patient", _PAIR)],
    ),
)
_LINKED = (*_IDS, *_IN_PATIENT, *_IN_ENCOUNTER)
_IN_PRACTITIONER = reference(
    "practitioner_id_not_in_practitioner", "practitioner", ["practitioner_id"], 3
)


def _null_when(column: str, partner: str) -> Test:
    return required_if(f"{column}_null_when_{partner}_present", column, having(partner))


def _null_beside(column: str, partner: str) -> Test:
    return required_if(f"{column}_null", column, having(partner))


def _source_code(systems: dict[str, Listing]) -> tuple[Test, ...]:
    return (
        _null_when("source_code_type", "source_code"),
        _null_beside("source_code", "source_code_type"),
        typed_lookup("source_code_type", "source_code", systems, any_case=True),
    )


def _typed_code(column: str, systems: dict[str, Listing]) -> tuple[Test, ...]:
    kind = f"{column}_type"
    return (
        _null_beside(kind, column),
        allowed_values(kind, list(systems)),
        _null_beside(column, kind),
        typed_lookup(kind, column, systems),
    )


_TESTS = {
    "appointment": (
        *_IN_PATIENT,
        *_IN_ENCOUNTER,
        required("start_datetime"),
        date_range("start_datetime", year_ahead=True),
        date_range("end_datetime", year_ahead=True),
        date_order("end_datetime_before_start_datetime", "start_datetime", "end_datetime"),
        not_negative("duration", "negative"),
        INGESTED,
    ),
    "condition": (
        *_IDS,
        required("source_code"),
        required("code_system"),
        *_IN_PATIENT,
        *_IN_ENCOUNTER,
        date_order("onset_date_after_resolved_date", "onset_date", "resolved_date"),
        *(date_range(f"{event}_date", since=1900) for event in ("recorded", "onset", "resolved")),
        INGESTED,
        positive("condition_rank"),
        allowed_values("code_system", [*DIAGNOSES, *_SNOMED, "unknown"]),
        typed_lookup("code_system", "source_code", DIAGNOSES | _SNOMED),
        lookup("present_on_admit_code", "present_on_admission"),
    ),
    "encounter": (
        *_IDS,
        *_IN_PATIENT,
        lookup("encounter_type", "encounter_type"),
        required("encounter_start_date"),
        required("encounter_end_date"),
        date_order(
            "encounter_start_date_after_encounter_end_date",
            "encounter_start_date",
            "encounter_end_date",
        ),
        date_range("encounter_start_date"),
        date_range("encounter_end_date"),
        INGESTED,
        *(lookup(f"{s}_code", s) for s in ("admit_source", "admit_type", "discharge_disposition")),
        lookup("facility_npi", "provider"),
        *_typed_code("primary_diagnosis_code", DIAGNOSES),
        *_typed_code("drg_code", DRGS),
    ),
    "immunization": (
        *_LINKED,
        required("occurrence_date"),
        date_range("occurrence_date", shared.UNSUPPORTED, since=1900),
        INGESTED,
        _null_when("source_code_type", "source_code"),
        _null_when("source_code", "source_code_type"),
        typed_lookup("source_code_type", "source_code", {"cvx": Listing("cvx")}, any_case=True),
        lookup("status", "immunization_status"),
        lookup("status_reason", "immunization_status_reason"),
        contradiction(
            "status_reason_present_for_completed_or_error_status",
            replace(
                having("status_reason"),
                sql="rec.status_reason is not null"
                f" and {is_listed('status', 'immunization_status')}",
            ),
            Condition(
                "lower(rec.status) <> 'not-done'", "a status other than not-done", ("status",)
            ),
            "Give a reason only for a vaccine that was not given.",
        ),
    ),
    "lab_result": (
        *_LINKED,
        required("accession_number", 3),
        _null_when("source_component_type", "source_component_code"),
        typed_lookup("source_component_type", "source_component_code", _LAB_CODES, any_case=True),
        _null_when("source_order_type", "source_order_code"),
        _null_when("source_order_code", "source_order_type"),
        typed_lookup("source_order_type", "source_order_code", _LAB_CODES, any_case=True),
        date_order(
            "collection_datetime_after_result_datetime", "collection_datetime", "result_datetime"
        ),
        date_range("result_datetime"),
        date_range("collection_datetime"),
        INGESTED,
    ),
    "location": (lookup("npi", "provider", 3), INGESTED),
    "medication": (
        *_LINKED,
        _IN_PRACTITIONER,
        date_range("dispensing_date", "out_of_range"),
        date_range("prescribing_date", "out_of_range"),
        INGESTED,
        date_order("prescribing_date_after_dispensing_date", "prescribing_date", "dispensing_date"),
        *_source_code({"ndc": _NDC}),
        lookup("ndc_code", _NDC),
        not_negative("quantity", "negative"),
        not_negative("days_supply", "negative"),
    ),
    "observation": (
        *_LINKED,
        required("observation_date"),
        date_range("observation_date", "out_of_range"),
        INGESTED,
        lookup("observation_type", "observation_type"),
        *_source_code(_LAB_CODES | DIAGNOSES | _PROCEDURES),
    ),
    "patient": (
        *shared.SEX,
        shared.RACE_INVALID,
        lookup("ethnicity", "ethnicity", 3),
        required("birth_date"),
        date_range("birth_date", "out_of_range", since=1900),
        date_range("death_date", "out_of_range", since=1900),
        INGESTED,
        shared.BORN_AFTER_DEATH,
        *shared.DEATH_FLAG,
        contradiction(
            "death_date_without_death_flag",
            replace(
                having("death_date"),
                sql="rec.death_date is not null and coalesce(rec.death_flag, 0) in (0, 1)",
            ),
            Condition("coalesce(rec.death_flag, 0) = 0", "no death_flag of 1", ("death_flag",)),
            "Set death_flag from death_date in the mapping.",
            3,
        ),
        lookup("state", "ansi_fips_state", 3),
        written_as("zip_code", "[0-9]{5}(-?[0-9]{4})?", "five or nine digits", 3, trimmed=True),
        shared.ONE_SEX,
        shared.ONE_BIRTH_DATE,
    ),
    "practitioner": (lookup("npi", "provider"), npi_of_individual(), INGESTED),
    "procedure": (
        *_LINKED,
        _IN_PRACTITIONER,
        required("procedure_date"),
        date_range("procedure_date", "out_of_range"),
        INGESTED,
        required("code_system"),
        allowed_values("code_system", [*_PROCEDURES, "hcpcs", *_SNOMED], any_case=True),
        required("source_code"),
        typed_lookup("code_system", "source_code", _PROCEDURES | _SNOMED, any_case=True),
    ),
}

FLAG_TABLES = tuple(
    FlagTable(f"{table}_flags", table, f"{table.replace('_', ' ')} record", tests)
    for table, tests in _TESTS.items()
)
