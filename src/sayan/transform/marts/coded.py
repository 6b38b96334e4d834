"""Core's stays, diagnoses and procedures, as the clinical marts define them."""

from sayan.contract.common import DATA_SOURCE, ENCOUNTER_ID
from sayan.sql.expressions import clean, same

MEMBER = ("data_source", "person_id")
ENCOUNTER = (DATA_SOURCE.name, ENCOUNTER_ID.name)

PRINCIPAL_DIAGNOSIS = clean("primary_diagnosis_code")
"""Of an encounter. A clinical one has it as its source wrote it."""

STAYS = f"""
    select *, {PRINCIPAL_DIAGNOSIS} as principal_diagnosis
    from core.encounter where encounter_type = 'acute inpatient'"""


def _coded(table: str, code_system: str, own_column: str) -> str:
    return f"""
        select data_source, person_id, encounter_id, claim_id, {own_column},
            normalized_code as code, normalized_description as code_description, tuva_last_run
        from core.{table} where code_system = '{code_system}' and normalized_code is not null"""


DIAGNOSES = _coded("condition", "icd-10-cm", "condition_rank")
PROCEDURES = _coded("procedure", "icd-10-pcs", "procedure_id")


def of_stays(coded: str) -> str:
    """Those of `DIAGNOSES` or `PROCEDURES` that belong to a stay."""
    return f"""
        select coded.data_source, coded.encounter_id, coded.code
        from ({coded}) as coded
        join (select distinct data_source, encounter_id from ({STAYS}) as stays) as stay
            on {same("stay", "coded", ENCOUNTER)}"""
