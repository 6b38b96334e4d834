"""The tables of the mart readmissions."""

from dataclasses import replace

from sayan.contract import common
from sayan.contract.declare import date, decimal, integer, string
from sayan.transform.marts.declare import MartTable
from sayan.transform.marts.readmissions.rules import QUALITY_FLAGS

_STAY = (
    date("admit_date", "Start of the encounter."),
    date("discharge_date", "End of the encounter."),
    string("discharge_disposition_code", "UB-04 code for how the stay ended."),
    common.FACILITY_NPI,
    *common.DRG,
    decimal("paid_amount", "What the payer paid for the encounter."),
    integer("length_of_stay", "Days from admission to discharge; 1 if they are the same day."),
    integer("index_admission_flag", "1 if the stay can be in the denominator of the rate."),
    integer("planned_flag", "1 if CMS's algorithm takes the stay as planned."),
    string("specialty_cohort", "CMS's cohort, such as `Medicine` or `Surgery/Gynecology`."),
    integer("died_flag", "1 if the disposition is `20`."),
    string("diagnosis_ccs", "CCS category of the principal diagnosis."),
)

_SHORTENED = {"facility_npi": "facility", "drg_code": "drg"}
OF_NEXT_STAY = {
    column.name: replace(
        column,
        name=f"readmission_{_SHORTENED.get(column.name, column.name)}",
        description=f"The next stay's `{column.name}`.",
    )
    for column in (common.ENCOUNTER_ID, *_STAY)
    if column.name != "paid_amount"
}

ENCOUNTER_AUGMENTED = MartTable(
    name="quality_measures.encounter_augmented",
    grain="an acute inpatient stay",
    columns=(
        common.ENCOUNTER_ID,
        common.PERSON_ID,
        *_STAY,
        integer("disqualified_encounter_flag", "1 if any of the following flags is."),
        *(integer(rule.column, rule.meaning) for rule in QUALITY_FLAGS),
        common.DATA_SOURCE,
        common.TUVA_LAST_RUN,
    ),
)

READMISSION_SUMMARY = MartTable(
    name="quality_measures.readmission_summary",
    grain="a stay that is not disqualified, index or not",
    columns=(
        common.ENCOUNTER_ID,
        common.PERSON_ID,
        common.DATA_SOURCE,
        *_STAY,
        integer("had_readmission_flag", "1 if the member has a next stay, however late."),
        integer("days_to_readmit", "Days from this discharge to the next admission."),
        integer("readmit_30_flag", "1 if that is 30 or fewer."),
        integer(
            "unplanned_readmit_30_flag",
            "1 if the next stay is also unplanned. The rate is its mean over index stays.",
        ),
        *OF_NEXT_STAY.values(),
        common.TUVA_LAST_RUN,
    ),
)
