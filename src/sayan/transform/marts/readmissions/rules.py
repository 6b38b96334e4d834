"""What disqualifies a stay, rules it out as an index stay, or makes it planned."""

from dataclasses import dataclass

from sayan.sql.expressions import days_between

WINDOW_DAYS = 30
SURGICAL = "Surgery/Gynecology"


@dataclass(frozen=True)
class Rule:
    column: str
    condition: str
    """On a row of `work.readmission_stay`; an index rule also has `next_one`, the stay after it."""
    meaning: str


QUALITY_FLAGS = (
    Rule("missing_admit_date_flag", "admit_date is null", "It has no admission date."),
    Rule("missing_discharge_date_flag", "discharge_date is null", "It has no discharge date."),
    Rule(
        "admit_after_discharge_flag",
        "admit_date > discharge_date",
        "Its admission is later than its discharge.",
    ),
    Rule(
        "missing_discharge_disposition_code_flag",
        "discharge_disposition_code is null",
        "It has no discharge disposition.",
    ),
    Rule(
        "invalid_discharge_disposition_code_flag",
        "unlisted_disposition = 1",
        "Its discharge disposition is not a known code.",
    ),
    Rule(
        "missing_primary_diagnosis_flag",
        "principal_diagnosis is null",
        "It has no principal diagnosis.",
    ),
    Rule(
        "invalid_primary_diagnosis_code_flag",
        "principal_diagnosis is null or unlisted_diagnosis = 1",
        "It has no known ICD-10-CM code as its principal diagnosis.",
    ),
    Rule(
        "no_diagnosis_ccs_flag",
        "diagnosis_ccs is null",
        "It has no principal diagnosis with a CCS category.",
    ),
    Rule(
        "overlaps_with_another_encounter_flag",
        "better_encounter_id is not null",
        "It overlaps a better stay of the member.",
    ),
    Rule("missing_drg_flag", "drg_code is null", "It has no DRG."),
    Rule(
        "invalid_drg_flag",
        "drg_code is null or unlisted_drg = 1",
        "It has no known MS-DRG or APR-DRG.",
    ),
)

_GAP = days_between("stay.discharge_date", "next_one.admit_date")
NOT_INDEX = (
    Rule(
        "lacks_follow_up",
        f"""stay.discharge_date is null
            or {days_between("stay.discharge_date", "stay.latest_discharge")} < {WINDOW_DAYS}""",
        f"It has no discharge {WINDOW_DAYS} days or more before the source's latest.",
    ),
    Rule(
        "was_sent_on",
        "stay.discharge_disposition_code = '02'",
        "It ended in a transfer (disposition 02).",
    ),
    Rule(
        "left_against_advice",
        "stay.discharge_disposition_code = '07'",
        "The patient left against advice (disposition 07).",
    ),
    Rule(
        "died_flag", "stay.discharge_disposition_code = '20'", "The patient died (disposition 20)."
    ),
    Rule(
        "moved_hospital",
        f"{_GAP} in (0, 1) and next_one.facility_npi <> stay.facility_npi",
        "Another hospital admitted the patient within a day, which counts as a transfer.",
    ),
    Rule(
        "was_continued",
        f"""{_GAP} = 0 and next_one.facility_npi = stay.facility_npi
            and next_one.principal_diagnosis = stay.principal_diagnosis""",
        "The next stay continues it: the same day, hospital and principal diagnosis.",
    ),
    Rule(
        "has_excluded_diagnosis",
        "stay.exclusion_category is not null",
        "CMS excludes its principal diagnosis.",
    ),
)

PLANNED = (
    Rule(
        "by_procedure",
        "always_planned_procedure is not null",
        "It has a procedure that is always planned.",
    ),
    Rule(
        "by_diagnosis",
        "always_planned_diagnosis = 1",
        "Its principal diagnosis is always planned.",
    ),
    Rule(
        "by_elective_procedure",
        "potentially_planned_procedure is not null and is_acute = 0",
        "It has a procedure that may be planned, and its principal diagnosis is not acute.",
    ),
)
