"""The tables of the mart ccsr. The wide ones also get a column for each category of the map."""

from sayan.contract.common import DATA_SOURCE, ENCOUNTER_ID, PERSON_ID
from sayan.contract.declare import integer, string, timestamp
from sayan.transform.marts.declare import MartTable

RECORD = (
    ENCOUNTER_ID,
    string("claim_id", "Identifies the claim; null on clinical rows."),
    PERSON_ID,
    DATA_SOURCE,
)
ONTOLOGY = ("procedure_section", "operation", "approach", "device", "qualifier")

_CODE = (string("code", "The normalized code."), string("code_description", "The code in words."))
_PARENT = string("ccsr_parent_category", "The category's first three letters.")
_CATEGORY = (
    string("ccsr_category", "CCSR category; null if the map lacks the code."),
    string("ccsr_category_description", "The category in words."),
)
_RUN_TIME = timestamp("_model_run_time", "Timestamp of the run that built the row.")
_DIAGNOSIS_STAMP = (string("dxccsr_version", "Label of the diagnosis map."), _RUN_TIME)
_PROCEDURE_STAMP = (string("prccsr_version", "Label of the procedure map."), _RUN_TIME)

LONG_CONDITION = MartTable(
    name="ccsr.ccsr__long_condition_category",
    grain="an ICD-10-CM diagnosis and one of its categories, or none",
    columns=(
        *RECORD,
        *_CODE,
        integer("diagnosis_rank", "The condition's `condition_rank`."),
        _PARENT,
        string("body_system", "The body system of those letters."),
        string("parent_category_description", "What that system's categories cover."),
        *_CATEGORY,
        integer("ccsr_category_rank", "Its position among the code's categories, 1 to 6."),
        integer("is_ip_default_category", "1 if it is the code's default on an inpatient stay."),
        integer("is_op_default_category", "1 if it is the code's default on an outpatient visit."),
        *_DIAGNOSIS_STAMP,
    ),
)
LONG_PROCEDURE = MartTable(
    name="ccsr.ccsr__long_procedure_category",
    grain="an ICD-10-PCS procedure",
    columns=(
        string("procedure_id", "As in `core.procedure`."),
        *RECORD,
        *_CODE,
        _PARENT,
        *_CATEGORY,
        string("clinical_domain", "AHRQ's group of categories."),
        *(string(name, "Always null: it needs CMS's ICD-10-PCS ontology.") for name in ONTOLOGY),
        *_PROCEDURE_STAMP,
    ),
)
WIDE_CONDITION = MartTable(
    name="ccsr.ccsr__wide_condition_category",
    grain=(
        "an encounter, claim and person. Each category has a column `dxccsr_<category>`: 0 if"
        " absent, 1 if only in the first diagnosis, 2 if also in a later one, 3 if only later"
    ),
    columns=(*RECORD, *_DIAGNOSIS_STAMP),
)
WIDE_PROCEDURE = MartTable(
    name="ccsr.ccsr__wide_procedure_category",
    grain="an encounter with procedures. Each category has a flag `prccsr_<category>`",
    columns=(ENCOUNTER_ID, DATA_SOURCE, *_PROCEDURE_STAMP),
)
