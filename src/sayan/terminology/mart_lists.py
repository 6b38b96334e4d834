"""The published code lists behind the clinical marts, by mart. Sayan ships none of them."""

from sayan.terminology.code_set import CodeSet

CCSR_RANKS = range(1, 7)
ED_SHARES = ("edcnnpa", "edcnpa", "epct", "noner", "injury", "psych", "alcohol", "drug")
"""NYU's classes, in the order that settles a tie."""


def _list(name: str, purpose: str, *columns: str) -> CodeSet:
    return CodeSet(name, purpose, columns, merges_repeats=True)


def _categories(name: str, purpose: str, category: str, *columns: str) -> CodeSet:
    return CodeSet(
        name, purpose, (category, *columns), merges_repeats=True, heading_column=category
    )


def _map(name: str, purpose: str, code: str, *columns: str, **types: str) -> CodeSet:
    return CodeSet(name, purpose, (code, *columns), key=(code,), types=types, merges_repeats=True)


def _shares(revision: int) -> CodeSet:
    return _map(
        f"ed_classification__johnston_icd{revision}",
        f"NYU's shares of each kind of ED visit, by ICD-{revision} diagnosis",
        f"icd{revision}",
        *ED_SHARES,
        **dict.fromkeys(ED_SHARES, "decimal(11,10)"),
    )


READMISSIONS = (
    _map(
        "readmissions__icd_10_cm_to_ccs",
        "CCS category of a diagnosis",
        "icd_10_cm",
        "ccs_diagnosis_category",
    ),
    _map(
        "readmissions__icd_10_pcs_to_ccs",
        "CCS category of a procedure",
        "icd_10_pcs",
        "ccs_procedure_category",
    ),
    _list(
        "readmissions__acute_diagnosis_ccs", "Acute diagnosis categories", "ccs_diagnosis_category"
    ),
    _list("readmissions__acute_diagnosis_icd_10_cm", "Acute diagnoses", "icd_10_cm"),
    _list(
        "readmissions__always_planned_ccs_diagnosis_category",
        "Diagnosis categories that make a stay planned",
        "ccs_diagnosis_category",
    ),
    _list(
        "readmissions__always_planned_ccs_procedure_category",
        "Procedure categories that make a stay planned",
        "ccs_procedure_category",
    ),
    _list(
        "readmissions__potentially_planned_ccs_procedure_category",
        "Procedure categories that make a stay planned unless it is acute",
        "ccs_procedure_category",
    ),
    _list(
        "readmissions__potentially_planned_icd_10_pcs",
        "Procedures that make a stay planned unless it is acute",
        "icd_10_pcs",
    ),
    _list(
        "readmissions__exclusion_ccs_diagnosis_category",
        "Diagnosis categories that rule out an index stay",
        "ccs_diagnosis_category",
        "exclusion_category",
    ),
    _list(
        "readmissions__specialty_cohort",
        "Specialty cohort of a CCS category",
        "ccs",
        "specialty_cohort",
        "procedure_or_diagnosis",
    ),
    _list(
        "readmissions__surgery_gynecology_cohort",
        "Procedures of the surgical cohort",
        "icd_10_pcs",
    ),
)

CHRONIC_CONDITIONS = (
    _map(
        "chronic_conditions__conditions",
        "The conditions of CMS's Chronic Conditions Warehouse",
        "condition_id",
        "condition",
        "condition_column_name",
        "chronic_condition_type",
        "condition_category",
        condition_id="integer",
    ),
    CodeSet(
        "chronic_conditions__codes",
        "Codes that are evidence for or against a chronic condition",
        ("condition_id", "inclusion_type", "code_system", "code", "naltrexone"),
        types={"condition_id": "integer", "naltrexone": "boolean"},
        optional=("naltrexone",),
        merges_repeats=True,
    ),
)

ED_CLASSIFICATION = (
    _shares(10),
    _shares(9),
    _map(
        "ed_classification__categories",
        "Names of NYU's kinds of ED visit",
        "classification",
        "classification_name",
        "classification_order",
        classification_order="integer",
    ),
)

PQI = (
    _list(
        "pqi__value_sets",
        "Codes of AHRQ's Prevention Quality Indicators",
        "code",
        "value_set_name",
        "pqi_number",
    ),
    _map("pqi__measures", "Names of the Prevention Quality Indicators", "pqi_number", "pqi_name"),
)

CCSR = (
    _map(
        "ccsr__dxccsr_map",
        "CCSR categories of a diagnosis",
        "icd_10_cm_code",
        "default_ccsr_category_ip",
        "default_ccsr_category_op",
        *(f"ccsr_category_{rank}" for rank in CCSR_RANKS),
    ),
    _categories(
        "ccsr__dxccsr_categories",
        "Names of CCSR's diagnosis categories",
        "ccsr_category",
        "ccsr_category_description",
    ),
    _map(
        "ccsr__dxccsr_body_systems",
        "Body systems of CCSR's diagnosis categories",
        "ccsr_parent_category",
        "body_system",
        "parent_category_description",
    ),
    _map("ccsr__prccsr_map", "CCSR category of a procedure", "icd_10_pcs", "prccsr"),
    _categories(
        "ccsr__prccsr_categories",
        "Names of CCSR's procedure categories",
        "prccsr",
        "prccsr_description",
        "clinical_domain",
    ),
)

MART_LISTS = (*READMISSIONS, *CHRONIC_CONDITIONS, *ED_CLASSIFICATION, *PQI, *CCSR)

TUVA_FILES = {
    "(cms_)?chronic_conditions__cms_chronic_conditions_hierarchy": (
        "chronic_conditions__conditions",
        "chronic_conditions__codes",
    ),
    "ahrq_measures__pqi": ("pqi__value_sets",),
    "ahrq_measures__pqi_measures": ("pqi__measures",),
    r"(ccsr__)?dxccsr_v\d+_\d+_cleaned_map": ("ccsr__dxccsr_map", "ccsr__dxccsr_categories"),
    r"(ccsr__)?dxccsr_v\d+_\d+_body_systems": ("ccsr__dxccsr_body_systems",),
    r"(ccsr__)?prccsr_v\d+_\d+_cleaned_map": ("ccsr__prccsr_map", "ccsr__prccsr_categories"),
}
"""Patterns of the file names in which Tuva differs, each with the sets that the file holds."""
