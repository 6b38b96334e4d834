"""Two made-up Medicare plans with three years of claims, and the code lists that they need."""

from datetime import date, timedelta

from sayan.terminology import CODE_SETS, mart_lists
from tests.report.months import SCRIPT
from tests.support.code_sets import USUAL_SETS
from tests.support.rows import fill, inpatient, institutional, professional, span

LARGE, THIN = SCRIPT, "birch"
"""In `THIN`, few people are readmitted, have pneumonia or have an unclassified ED visit."""
RUN_DATE = "2025-06-15"
MEMBERS = 120
HEART_FAILURE, PNEUMONIA, FRACTURE, DIABETES = "I5023", "J189", "S72001A", "E119"
COLD, CUT, UNCLASSIFIED = "J069", "S0101XA", "M5450"


def inputs(*, repeat_a_key=False):
    tables = {"eligibility": [], "medical_claim": [], "pharmacy_claim": []}
    for source, letter in ((LARGE, "L"), (THIN, "T")):
        for n in range(MEMBERS):
            ids = {"person_id": f"PERSON-{letter}{n}", "member_id": f"MEMBER-{letter}{n}"}
            own = {**ids, "data_source": source}
            about = {"sex": "female", "birth_date": "1950-03-01", "payer_type": "medicare"}
            tables["eligibility"].append(span("2022-01-01", "2024-12-31", **about, **own))
            tables["medical_claim"] += _claims(n, own, is_thin=source == THIN)
            tables["pharmacy_claim"] += [
                fill(
                    f"CLAIM-{letter}{n}-{year}",
                    date(year, n % 12 + 1, 5),
                    paid_amount=year - 2000,
                    **own,
                )
                for year in (2022, 2023, 2024)
            ]
    if repeat_a_key:
        tables["medical_claim"].append(tables["medical_claim"][-1])
    return tables


def _claims(n, own, *, is_thin):
    def claim(kind, start, diagnosis, paid):
        return {
            "claim_id": f"CLAIM-{own['person_id']}-{kind}-{start}",
            "start": start,
            "diagnosis_code_type": "icd-10-cm",
            "diagnosis_code_1": diagnosis,
            "paid_amount": paid,
            "paid_date": start + timedelta(days=5 + 31 * (n % 3)),
            **own,
        }

    def stay(start, diagnosis, disposition="01"):
        columns = claim("stay", start, diagnosis, 4000 + 10 * n)
        return inpatient(end=start + timedelta(days=2), disp=disposition, **columns)

    for year in (2022, 2023, 2024):
        is_coded = n < (40 if year < 2024 else 36 if is_thin else 25)
        diagnosis = DIABETES if is_coded else COLD
        for month in {n % 12 + 1, (n + 6) % 12 + 1} if year == 2024 else {n % 12 + 1}:
            yield professional(**claim("office", date(year, month, 3), diagnosis, year - 1900 + n))

    start = date(2023 + n % 2, n % 9 + 1, 6)
    if n < 90:
        with_pneumonia = 3 if is_thin else 14
        diagnosis = HEART_FAILURE if n < 25 else PNEUMONIA if n < 25 + with_pneumonia else FRACTURE
        yield stay(start, diagnosis, disposition="07" if n >= 70 else "01")
    if n < (4 if is_thin else 15):
        yield stay(start + timedelta(days=12), FRACTURE)
    if n >= 30:
        diagnosis = COLD if n < 70 else UNCLASSIFIED if n < (77 if is_thin else 90) else CUT
        yield institutional(rev="0450", **claim("ed", start.replace(day=26), diagnosis, 700))


def _shares(code, kind):
    shares = {share: int(share == kind) for share in mart_lists.ED_SHARES}
    return {"icd10": code, "icd9": "0010", **shares}


def _condition(number, name):
    return {"condition_id": number, "condition": name, "condition_column_name": name}


def code_sets():
    needed = (
        *mart_lists.READMISSIONS,
        *mart_lists.CHRONIC_CONDITIONS,
        *mart_lists.ED_CLASSIFICATION,
        *mart_lists.PQI,
    )
    unused = {each.name: [dict.fromkeys(CODE_SETS[each.name].columns, "999")] for each in needed}
    evidence = {"inclusion_type": "Include", "code_system": "ICD-10-CM"}
    return {
        **USUAL_SETS,
        **unused,
        "readmissions__icd_10_cm_to_ccs": [
            {"icd_10_cm": code, "ccs_diagnosis_category": "1"}
            for code in (HEART_FAILURE, PNEUMONIA, FRACTURE)
        ],
        "chronic_conditions__conditions": [
            _condition(30, "heart_failure_and_non_ischemic_heart_disease"),
            _condition(45, "ischemic_heart_disease"),
            _condition(61, "pneumonia_all_cause"),
        ],
        "chronic_conditions__codes": [
            {"condition_id": 30, "code": HEART_FAILURE, **evidence},
            {"condition_id": 45, "code": HEART_FAILURE, **evidence},
            {"condition_id": 45, "code": PNEUMONIA, **evidence},
            {"condition_id": 61, "code": PNEUMONIA, **evidence},
        ],
        "ed_classification__johnston_icd10": [_shares(COLD, "epct"), _shares(CUT, "injury")],
        "ed_classification__johnston_icd9": [_shares(COLD, "epct")],
        "ed_classification__categories": [
            {"classification": "epct", "classification_name": "b", "classification_order": 2},
            {"classification": "injury", "classification_name": "e", "classification_order": 5},
        ],
        "pqi__value_sets": [
            {"code": HEART_FAILURE, "value_set_name": "heart_failure", "pqi_number": "08"},
            {"code": PNEUMONIA, "value_set_name": "community_acquired", "pqi_number": "11"},
        ],
        "pqi__measures": [{"pqi_number": number, "pqi_name": number} for number in ("08", "11")],
    }
