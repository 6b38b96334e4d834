"""The rows of Core that speak for a chronic condition."""

from collections.abc import Iterator

from sayan.contract import Domain
from sayan.sql.expressions import flag, listed, same, union_all
from sayan.sql.model import Model, shared, view
from sayan.sql.quoting import literals
from sayan.transform.context import Context
from sayan.transform.marts.chronic_conditions.rules import ALCOHOL, DRUGS, HIV, OPIOIDS
from sayan.transform.marts.coded import DIAGNOSES, ENCOUNTER, MEMBER, PROCEDURES

CODES = "sayan_store.chronic_code"
CONDITIONS = "code_sets.chronic_conditions__conditions"
EVIDENCE = "work.chronic_evidence"
_FOUND = "work.chronic_found"
_INCONCLUSIVE_HIV_TEST = "R75"

_IN_ENCOUNTERS = {
    "ICD-10-CM": DIAGNOSES,
    "ICD-10-PCS": PROCEDURES,
    # CPT codes have no normalized form.
    "HCPCS": """
        select data_source, person_id, encounter_id, claim_id, upper(source_code) as code
        from core.procedure where code_system = 'hcpcs'""",
    "MS-DRG": """
        select data_source, person_id, encounter_id, cast(null as varchar) as claim_id,
            drg_code as code
        from core.encounter where drg_code_type = 'ms-drg'""",
}


def models(context: Context) -> Iterator[Model]:
    yield _codes()
    yield _found(context)
    yield _evidence()


def is_for(row: str, *names: str) -> str:
    """Whether a row of evidence is of one of these conditions."""
    return f"{row}.condition_column_name in {literals(names)}"


def _codes() -> Model:
    return shared(
        CODES,
        "a condition and one of its codes; `is_naltrexone` is null if nothing says",
        f"""
        select code.condition_id, condition_column_name, inclusion_type, code_system, code.code,
            case when code_system <> 'NDC' or condition_column_name <> '{OPIOIDS}' then 0
                when code.naltrexone is not null then {flag("code.naltrexone")}
                when drug.ndc11 is not null then {flag("lower(drug.drug_name) like '%naltrexone%'")}
            end as is_naltrexone
        from code_sets.chronic_conditions__codes as code
        join {CONDITIONS} as named on named.condition_id = code.condition_id
        left join code_sets.coderx_packages as drug on drug.ndc11 = code.code""",
    )


def _join_codes(code: str, code_system: str, inclusion: str = "Include") -> str:
    return f"""
        join {CODES} as listed on listed.code = {code}
            and listed.code_system = '{code_system}' and listed.inclusion_type = '{inclusion}'"""


def _record(row: str) -> str:
    return f"coalesce('claim ' || {row}.claim_id, 'encounter ' || {row}.encounter_id)"


def _found(context: Context) -> Model:
    in_encounters = union_all(
        f"""
        select coded.data_source, coded.person_id, coded.encounter_id, coded.claim_id,
            listed.condition_id, listed.condition_column_name, listed.code_system,
            {flag(f"coded.code = '{_INCONCLUSIVE_HIV_TEST}'")} as is_tentative
        from ({rows}) as coded {_join_codes("coded.code", code_system)}"""
        for code_system, rows in _IN_ENCOUNTERS.items()
    )
    query = f"""
        select hit.*, encounter.encounter_start_date, encounter.encounter_type
        from ({in_encounters}) as hit
        join core.encounter as encounter on {same("encounter", "hit", ENCOUNTER)}
        left join (
            select distinct coded.data_source, {_record("coded")} as record_key, listed.condition_id
            from ({DIAGNOSES}) as coded {_join_codes("coded.code", "ICD-10-CM", "Exclude")}
        ) as against on {same("against", "hit", ("data_source", "condition_id"))}
            and against.record_key = {_record("hit")}
        where against.condition_id is null"""
    if Domain.CLAIMS in context.domains:
        query += f"""
        union all
        select fill.data_source, fill.person_id, cast(null as varchar), fill.claim_id,
            listed.condition_id, listed.condition_column_name, listed.code_system,
            coalesce(listed.is_naltrexone, 0), fill.paid_date, cast(null as varchar)
        from core.pharmacy_claim as fill {_join_codes("fill.ndc_code", "NDC")}"""
    return Model(
        _FOUND,
        "a listed code on a record that does not exclude it; a tentative one needs support",
        query,
    )


def _evidence() -> Model:
    def has(condition: str) -> str:
        return f"max({flag(condition)})"

    return view(
        EVIDENCE,
        "a piece of evidence for a condition",
        f"""
        select hit.*
        from {_FOUND} as hit
        left join (
            select {listed(MEMBER)},
                {has(f"{is_for('other', HIV)} and is_tentative = 0")} as has_hiv,
                {has(is_for("other", ALCOHOL, DRUGS))} as has_other_use,
                {has(f"{is_for('other', OPIOIDS)} and code_system = 'ICD-10-CM'")} as has_opioid_use
            from {_FOUND} as other where {is_for("other", HIV, ALCOHOL, DRUGS, OPIOIDS)}
            group by {listed(MEMBER)}
        ) as support on {same("support", "hit", MEMBER)}
        where case when hit.is_tentative = 0 then true
            when {is_for("hit", HIV)} then has_hiv = 1
            when {is_for("hit", OPIOIDS)} then has_other_use = 0 or has_opioid_use = 1
            else true end""",
    )
