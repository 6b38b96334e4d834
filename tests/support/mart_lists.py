"""A few made-up rows of each code list of the clinical marts."""

from sayan.terminology import CODE_SETS
from sayan.terminology.mart_lists import ED_SHARES
from sayan.transform.marts.chronic_conditions.rules import ALCOHOL, HIV, OPIOIDS, RULES

LIVER = next(name for name in RULES if name.startswith("liver"))
STROKE = "stroke_transient_ischemic_attack"
NALTREXONE, BUPRENORPHINE = "00056001122", "00054017613"

_CONDITIONS = {
    "acute_myocardial_infarction": {"ICD-10-CM": "I214"},
    "diabetes": {"ICD-10-CM": "E119"},
    "parkinsons_disease_and_secondary_parkinsonism": {"ICD-10-CM": "G20"},
    "sickle_cell_disease": {"ICD-10-CM": "D5700"},
    "tobacco_use": {"HCPCS": "99406"},
    "made_up_condition": {"ICD-10-CM": "L700"},
    STROKE: {"ICD-10-CM": "I639"},
    HIV: {"ICD-10-CM": "B20 R75", "MS-DRG": "977"},
    ALCOHOL: {"ICD-10-CM": "F1020", "ICD-10-PCS": "HZ2ZZZZ"},
    OPIOIDS: {"ICD-10-CM": "F1120", "NDC": f"{NALTREXONE} {BUPRENORPHINE}"},
    LIVER: {"ICD-10-PCS": "06L20ZZ"},
}
_IDS = {name: number for number, name in enumerate(_CONDITIONS, 1)}


def _shares(code, **shares):
    return code, *(shares.get(name, 0) for name in ED_SHARES)


_ROWS = {
    "readmissions__icd_10_cm_to_ccs": [
        *[("I5023", "108"), ("A419", "2"), ("J189", "122"), ("M1711", "203"), ("I214", "100")],
        *[("S72001A", "226"), ("C187", "14"), ("Z5111", "45"), ("I110", "99")],
    ],
    "readmissions__icd_10_pcs_to_ccs": [("0SRC0J9", "152"), ("0TY00Z0", "105"), ("0DTN0ZZ", "78")],
    "readmissions__acute_diagnosis_ccs": [("2",), ("122",)],
    "readmissions__acute_diagnosis_icd_10_cm": [("S72001A",)],
    "readmissions__always_planned_ccs_diagnosis_category": [("45",)],
    "readmissions__always_planned_ccs_procedure_category": [("105",)],
    "readmissions__potentially_planned_ccs_procedure_category": [("152",), ("78",)],
    "readmissions__potentially_planned_icd_10_pcs": [("021608P",)],
    "readmissions__exclusion_ccs_diagnosis_category": [("14", "Medical Treatment of Cancer")],
    "readmissions__specialty_cohort": [
        ("108", "Cardiorespiratory", "Diagnosis"),
        # A procedure category 2 must not be taken for the diagnosis category 2.
        *[(ccs, "Surgery/Gynecology", "Procedure") for ccs in ("2", "78", "105", "152")],
    ],
    "readmissions__surgery_gynecology_cohort": [("021608P",)],
    "chronic_conditions__conditions": [
        (n, name, name, "Common", "Any") for name, n in _IDS.items()
    ],
    "chronic_conditions__codes": [
        (_IDS[STROKE], "Exclude", "ICD-10-CM", "S065X0A", False),
        *(
            (_IDS[name], "Include", system, code, code == NALTREXONE)
            for name, by_system in _CONDITIONS.items()
            for system, codes in by_system.items()
            for code in codes.split()
        ),
    ],
    "ed_classification__johnston_icd10": [
        _shares("J069", epct=0.82, edcnpa=0.18),
        _shares("N390", noner=0.46, epct=0.3, edcnpa=0.24),
        _shares("A6000", edcnnpa=0.5, epct=0.5),
        _shares("S0101XA", injury=1),
        _shares("M545", noner=1),
    ],
    "ed_classification__johnston_icd9": [_shares("4659", epct=0.82, edcnpa=0.18)],
    "ed_classification__categories": [
        (name, name.upper(), order)
        for order, name in enumerate(("noner", "epct", "edcnpa", "edcnnpa", "injury"), 1)
    ],
    "pqi__value_sets": [
        ("E1152", "diabetes_with_long-term_codes", "03"),
        ("J45901", "asthma", "05"),
        ("I110", "heart_failure_codes", "08"),
        ("J189", "community_acquired_codes", "11"),
        ("D5700", "sickle_cell_codes", "11"),
        ("J45901", "asthma_codes", "15"),
        ("E1152", "diabetes_diagnosis_codes", "16"),
        ("0Y6H0Z1", "lower-extremity_procedure_codes", "16"),
        ("02HK3JZ", "cardiac_procedure_codes", "appendix_b"),
        ("O80", "mdc_14_codes", "appendix_f"),
    ],
    "pqi__measures": [("08", "Heart failure")],
    "ccsr__dxccsr_map": [
        ("I110", "CIR019", "CIR019", "CIR008", "CIR019"),
        ("I5023", "CIR019", "CIR019", "CIR019"),
        ("E1122", "END003", "END003", "END003", "END005", "GEN003"),
        ("Z9981", "XXX000", "FAC025", "FAC025"),
    ],
    "ccsr__dxccsr_categories": [
        (name, f"About {name}") for name in ("CIR008", "CIR019", "END003", "FAC025")
    ],
    "ccsr__dxccsr_body_systems": [("CIR", "Circulation", "Heart and vessels")],
    "ccsr__prccsr_map": [("0SRC0J9", "MST006")],
    "ccsr__prccsr_categories": [("MST006", "Knee", "Bones"), ("CAR003", "Bypass", "Heart")],
}

MART_LISTS = {
    name: [dict(zip(CODE_SETS[name].columns, row, strict=False)) for row in rows]
    for name, rows in _ROWS.items()
}
