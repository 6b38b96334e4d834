"""The input columns that each output reads. A test holds this to the models' column lineage."""

import fnmatch
from collections.abc import Iterable, Mapping

from sayan.contract import INPUT_TABLES

Reads = Mapping[str, frozenset[str]]
"""Columns by input table."""

_COVERAGE = "person_id member_id payer plan"
_SPANS = f"{_COVERAGE} enrollment_start_date enrollment_end_date"
_PERSON = """*_name name_suffix social_security_number address city zip_code phone email
    ethnicity sex race death_flag -file_name -group_name"""
_ATTRIBUTION = "* -file_name -ingest_datetime"
_LINE = "claim_id claim_line_number claim_type person_id"
_FACILITY = f"{_LINE} claim_*_date -claim_line_end_date discharge_date facility_npi"
_CATEGORY = f"""{_FACILITY} admission_date place_of_service_code bill_type_code drg_code*
    revenue_center_code hcpcs_code rendering_npi"""
_ENCOUNTER = f"{_CATEGORY} claim_line_end_date discharge_disposition_code billing_npi"
_PROVIDERS = {"medical_claim": f"{_FACILITY} *_npi", "pharmacy_claim": "*_npi"}

# Patterns apply in order, and one that starts with a minus takes columns away.
_DECLARED = {
    "member_months": {"eligibility": _SPANS},
    "service_categories": {"medical_claim": _CATEGORY},
    "encounters": {"medical_claim": _ENCOUNTER},
    "core.eligibility": {
        "eligibility": """* -first_name -middle_name -last_name -name_suffix -address -city
            -social_security_number -zip_code -phone -email -ethnicity -sex -race -death_flag"""
    },
    "core.medical_claim": {"medical_claim": "* -diagnosis_* -procedure_*", "eligibility": _SPANS},
    "core.pharmacy_claim": {"pharmacy_claim": "*", "eligibility": _SPANS},
    "core.member_month": {"eligibility": _SPANS, "provider_attribution": _ATTRIBUTION},
    "core.cost": {
        "eligibility": _SPANS,
        "medical_claim": f"{_CATEGORY} {_COVERAGE} paid_amount allowed_amount",
        "pharmacy_claim": f"{_COVERAGE} dispensing_date paid_date paid_amount allowed_amount",
        "provider_attribution": _ATTRIBUTION,
    },
    "core.utilization": {
        "eligibility": _SPANS,
        "medical_claim": f"{_ENCOUNTER} {_COVERAGE}",
        "provider_attribution": _ATTRIBUTION,
    },
    "core.encounter": {
        "encounter": "* -patient_id",
        "medical_claim": f"""{_ENCOUNTER} admit_* diagnosis_code_type diagnosis_code_1
            paid_amount allowed_amount charge_amount""",
    },
    "core.condition": {
        "condition": "*",
        "medical_claim": f"{_ENCOUNTER} member_id payer diagnosis_*",
    },
    "core.procedure": {
        "procedure": "*",
        "medical_claim": f"{_ENCOUNTER} member_id hcpcs_* procedure_* ingest_datetime",
    },
    "core.medication": {
        "medication": "*",
        "pharmacy_claim": f"""claim_id claim_line_number {_COVERAGE} prescribing_provider_npi
            dispensing_date ndc_code quantity days_supply ingest_datetime""",
    },
    "core.patient": {
        "patient": "*",
        "eligibility": f"{_PERSON} {_SPANS} state birth_date death_date",
    },
    "core.person_id_crosswalk": {"patient": "person_id patient_id", "eligibility": _COVERAGE},
    "core.location": {"location": "*", **_PROVIDERS},
    "core.practitioner": {"practitioner": "*", **_PROVIDERS},
    "core.appointment": {"appointment": "*"},
    "core.immunization": {"immunization": "*"},
    "core.lab_result": {"lab_result": "*"},
    "core.observation": {"observation": "*"},
}
_ALSO_KNOWN_AS = {
    "claims_preprocessing.member_month": "member_months",
    "claims_preprocessing.service_category_grouper": "service_categories",
}


def _columns(table: str, patterns: str) -> frozenset[str]:
    chosen = {"data_source"}
    for pattern in patterns.split():
        matching = set(fnmatch.filter(INPUT_TABLES[table].types, pattern.lstrip("-")))
        chosen = chosen - matching if pattern.startswith("-") else chosen | matching
    return frozenset(chosen)


def _reads(declared: Mapping[str, str]) -> Reads:
    return {table: _columns(table, patterns) for table, patterns in declared.items()}


def built_in() -> dict[str, Reads]:
    return {output: _reads(declared) for output, declared in _DECLARED.items()}


def behind(relations: Iterable[str]) -> Reads:
    """What a mart reads through these relations. One named for an input table has all of it."""
    found: dict[str, frozenset[str]] = {}
    for relation in relations:
        table = relation.partition(".")[2].split("__")[-1]
        whole = {name: "*" for name in INPUT_TABLES if f"{table}_".startswith(f"{name}_")}
        declared = _DECLARED.get(_ALSO_KNOWN_AS.get(relation, relation), whole)
        for name, columns in _reads(declared).items():
            found[name] = columns.union(found.get(name, ()))
    return found
