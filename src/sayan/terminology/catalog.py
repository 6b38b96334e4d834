"""Every code set that Sayan reads. The first column of a set that is looked up is its code."""

from sayan.terminology.code_set import CodeSet
from sayan.terminology.mart_lists import MART_LISTS

# Shapes run on every engine, so they use only character classes, counts and bracketed choices.
_DRG = "(00[1-9]|0[1-9][0-9]|[1-9][0-9]{2})"
_PROCEDURE_CODE = "[0-9A-Z][0-9]{3}[0-9A-Z]"
_RXCUI = "[0-9]{1,8}"
_WORDS = "[A-Za-z][A-Za-z0-9 /_-]*"
_HL7_OR_SNOMED_CODE = "[A-Za-z0-9_][A-Za-z0-9_.-]*"


def _keyed(name: str, purpose: str, shape: str, code: str, *other_columns: str) -> CodeSet:
    return CodeSet(name, purpose, (code, *other_columns), key=(code,), shape=shape)


def _described(name: str, purpose: str, shape: str) -> CodeSet:
    return _keyed(name, purpose, shape, f"{name}_code", f"{name}_description")


def _any_case(name: str, purpose: str, shape: str, code: str) -> CodeSet:
    return CodeSet(name, purpose, (code,), key=(code,), shape=shape, ignores_case=True)


_CLAIM_FORM = (
    _described("admit_source", "Where an admitted patient came from", "[0-9A-Z]"),
    _described("admit_type", "How urgent an admission was", "[0-9]"),
    _described("discharge_disposition", "Where a patient went on discharge", "[0-9]{2}"),
    _described("bill_type", "Kind of facility and bill", "[1-9][0-9][0-9A-Z]"),
    _described("place_of_service", "Setting of a professional service", "[0-9]{2}"),
    _described("revenue_center", "Department behind an institutional line", "[0-9]{4}"),
    _keyed(
        "present_on_admission",
        "Whether a diagnosis predated the stay",
        "[0-9A-Z]",
        "present_on_admit_code",
        "present_on_admit_description",
    ),
    _keyed(
        "ms_drg",
        "Medicare DRGs: medical, surgical and maternity stays",
        _DRG,
        "ms_drg_code",
        "mdc_code",
        "medical_surgical",
        "ms_drg_description",
    ),
    _keyed(
        "apr_drg",
        "All-patient DRGs: medical and surgical stays",
        _DRG,
        "apr_drg_code",
        "medical_surgical",
        "apr_drg_description",
    ),
)

_DIAGNOSES_AND_PROCEDURES = (
    _keyed(
        "icd_10_cm",
        "Diagnoses from October 2015",
        "[A-Z][0-9A-Z]{2,6}",
        "icd_10_cm",
        "short_description",
        "long_description",
    ),
    _keyed(
        "icd_9_cm",
        "Diagnoses before October 2015",
        "([0-9]{3,5}|V[0-9]{2,4}|E[0-9]{3,4})",
        "icd_9_cm",
        "short_description",
        "long_description",
    ),
    _keyed(
        "icd_10_pcs",
        "Inpatient procedures from October 2015",
        "[0-9A-HJ-NP-Z]{7}",
        "icd_10_pcs",
        "description",
    ),
    _keyed(
        "icd_9_pcs",
        "Inpatient procedures before October 2015",
        "[0-9]{2,4}",
        "icd_9_pcs",
        "short_description",
    ),
    _keyed(
        "hcpcs_level_2",
        "Supplies, drugs and services outside CPT",
        "[A-Z][0-9]{4}",
        "hcpcs",
        "short_description",
    ),
    CodeSet(
        "tuva_condition_grouper_code_map",
        "Family and name of a condition",
        ("code", "code_system", "condition_family", "condition_name", "status"),
    ),
    CodeSet(
        "tuva_procedure_grouper_code_map",
        "Family and name of a procedure",
        ("code", "code_system", "procedure_family", "procedure_name"),
    ),
)

_GROUPING = (
    CodeSet(
        "ccs_services_procedures",
        "Class of a HCPCS code, for service categories; without it, code ranges stand in",
        (
            "hcpcs_code",
            "ccs_category",
            "ccs_category_description",
            "release_year",
            "start_valid_date",
            "end_valid_date",
        ),
        shape=_PROCEDURE_CODE,
        types={"release_year": "integer", "start_valid_date": "date", "end_valid_date": "date"},
    ),
    _keyed(
        "nitos",
        "Imaging modality of a HCPCS code; without it, code ranges stand in",
        _PROCEDURE_CODE,
        "hcpcs_code",
        "modality",
    ),
    CodeSet(
        "service_categories",
        "Priority of each service category; without it, the rules' own table stands in",
        ("service_category_1", "service_category_2", "service_category_3", "priority"),
        key=("service_category_1", "service_category_2", "service_category_3"),
        types={"priority": "integer"},
    ),
    _keyed(
        "encounter_type",
        "Encounter types and their groups; without it, the rules' own table stands in",
        _WORDS,
        "encounter_type",
        "encounter_group",
    ),
)

_PROVIDERS = (
    _keyed(
        "provider",
        "NPPES: names, specialties and kinds of facility",
        "[12][0-9]{9}",
        "npi",
        "entity_type_code",
        "entity_type_description",
        "primary_taxonomy_code",
        "primary_specialty_description",
        "provider_first_name",
        "provider_last_name",
        "provider_organization_name",
        "parent_organization_name",
        "practice_address_line_1",
        "practice_city",
        "practice_state",
        "practice_zip_code",
    ),
    CodeSet(
        "medicare_provider_and_supplier_taxonomy_crosswalk",
        "Medicare specialties of a taxonomy code, for attribution",
        ("provider_taxonomy_code", "medicare_specialty_code"),
    ),
    CodeSet(
        "primary_care_hcpcs_codes",
        "Primary care services, for attribution",
        ("hcpcs_code",),
        shape=_PROCEDURE_CODE,
    ),
    CodeSet(
        "provider_specialty_assignment_codes",
        "Primary care and specialist specialties, for attribution",
        (
            "specialty_code",
            "primary_care_physician_step1",
            "specialist_physician_step_2",
            "physician",
        ),
        types={"physician": "integer"},
    ),
)

_PEOPLE = (
    CodeSet(
        "ansi_fips_state",
        "States and territories",
        ("ansi_fips_state_code", "ansi_fips_state_abbreviation", "ansi_fips_state_name"),
        key=("ansi_fips_state_code",),
        shape="([0-9]{2}|[A-Za-z][A-Za-z .]+)",
        aliases=("ansi_fips_state_abbreviation", "ansi_fips_state_name"),
        ignores_case=True,
    ),
    _any_case("race", "Race, looked up by its name", "[A-Za-z][A-Za-z ]+", "description"),
    _any_case("ethnicity", "Ethnicity", "([0-9]{4}-[0-9]|[A-Za-z]{2,4})", "code"),
    _any_case("payer_type", "Kinds of coverage", _WORDS, "payer_type"),
)

_CLINICAL = (
    _any_case("observation_type", "Kinds of observation", _WORDS, "observation_type"),
    _keyed(
        "immunization_status",
        "Whether a vaccine was given",
        "[a-z][a-z-]+",
        "status_code",
        "status",
    ),
    _keyed(
        "immunization_status_reason",
        "Why a vaccine was not given",
        _HL7_OR_SNOMED_CODE,
        "reason_code",
        "code_type",
        "description",
    ),
    _keyed(
        "immunization_route_code",
        "How a vaccine was given",
        _HL7_OR_SNOMED_CODE,
        "route_code",
        "description",
    ),
    _keyed(
        "act_site",
        "Where on the body a vaccine was given",
        _HL7_OR_SNOMED_CODE,
        "body_code",
        "description",
    ),
    _keyed("cvx", "Vaccines", "[0-9]{1,3}", "cvx", "long_description"),
    _keyed("loinc", "Lab tests and observations", "[0-9]+-[0-9]", "loinc", "long_common_name"),
    _keyed("snomed_ct", "Clinical concepts", "[0-9]{6,18}", "snomed_ct", "description"),
)

_DRUGS = (
    _keyed(
        "coderx_packages",
        "Drug packages by NDC",
        "[0-9]{10,11}",
        "ndc11",
        "ndc",
        "drug_id",
        "drug_name",
    ),
    _keyed("coderx_drugs", "Drugs by RxNorm code", _RXCUI, "drug_id", "drug_name"),
    CodeSet(
        "coderx_classes",
        "ATC classes of a drug",
        (
            "drug_id",
            "drug_name",
            *(f"atc_{level}_{part}" for level in range(1, 5) for part in ("code", "name")),
        ),
        shape=_RXCUI,
    ),
)

_FIGURE = "decimal(6,3)"
_YEARS = {"first_year": "integer", "last_year": "integer"}
_RISK_ADJUSTMENT = (
    CodeSet(
        "cms_hcc_model",
        "CMS's risk models of each payment year, with their weights",
        ("payment_year", "model_version", "weight", "normalization_factor", "coding_adjustment"),
        key=("payment_year", "model_version"),
        types={
            "payment_year": "integer",
            **dict.fromkeys(("weight", "normalization_factor", "coding_adjustment"), _FIGURE),
        },
    ),
    CodeSet(
        "cms_hcc_diagnosis",
        "The HCCs of a diagnosis by payment year, after the age and sex edits",
        ("model_version", "diagnosis_code", "hcc", "sex", "min_age", "max_age", *_YEARS),
        types={"hcc": "integer", "min_age": "integer", "max_age": "integer", **_YEARS},
    ),
    CodeSet(
        "cms_hcc_service",
        "Services that make a claim count for risk adjustment, by collection year",
        ("hcpcs_code", *_YEARS),
        shape=_PROCEDURE_CODE,
        types=_YEARS,
    ),
    CodeSet(
        "cms_hcc_hierarchy",
        "Which HCC drops which",
        ("model_version", "parent_hcc", "child_hcc"),
        types={"parent_hcc": "integer", "child_hcc": "integer"},
    ),
    CodeSet(
        "cms_hcc_interaction",
        "The HCCs on each side of an interaction",
        ("model_version", "risk_factor_code", "side", "hcc", "only_if"),
        types={"side": "integer", "hcc": "integer"},
    ),
    CodeSet(
        "cms_hcc_factor",
        "Coefficients of each risk model and segment",
        (
            "model_version",
            "risk_model_code",
            "risk_factor_code",
            "coefficient",
            "factor_type",
            "description",
        ),
        key=("model_version", "risk_model_code", "risk_factor_code"),
        types={"coefficient": _FIGURE},
    ),
    CodeSet(
        "cms_hcc_chronic",
        "HCCs that are expected again each year",
        ("model_version", "hcc"),
        types={"hcc": "integer"},
    ),
)

CODE_SETS: dict[str, CodeSet] = {
    code_set.name: code_set
    for code_set in (
        *_CLAIM_FORM,
        *_DIAGNOSES_AND_PROCEDURES,
        *_GROUPING,
        *_PROVIDERS,
        *_PEOPLE,
        *_CLINICAL,
        *_DRUGS,
        *_RISK_ADJUSTMENT,
        *MART_LISTS,
    )
}
