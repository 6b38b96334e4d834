"""The 25 diagnosis columns of a claim line as rows, each placed in an ICD version."""

from collections.abc import Iterator

from sayan.sql.expressions import as_text, listed
from sayan.sql.model import ROW, Model, view
from sayan.sql.run_date import LAST_RUN
from sayan.terminology.states import is_kept
from sayan.transform.context import Context
from sayan.transform.normalize.claim_codes import LOOKUP_DATE, join_label
from sayan.transform.normalize.code_systems import ICD_9_CM, ICD_10_CM, code_map, join_code
from sayan.transform.normalize.medical_claim import normalized_lines
from sayan.transform.normalize.rows import diagnosis_slots, promoted

CODES = "intermediate.claim_diagnosis_code"
_ENTRIES = "sayan_store.line_diagnosis"
RECORDED_DATE_ORDER = ("admission_date", "claim_start_date", "discharge_date", "claim_end_date")


def models(context: Context) -> Iterator[Model]:
    systems = (ICD_10_CM, ICD_9_CM)
    used = f"""
        select codes.data_source, systems.code_system, codes.source_code
        from (
            select distinct data_source, code as source_code from ({diagnosis_entries()}) as entries
        ) as codes
        cross join (values ('{ICD_10_CM.name}'), ('{ICD_9_CM.name}')) as systems(code_system)"""
    yield view(_ENTRIES, "a diagnosis in one position of a line", diagnosis_entries())
    yield from code_map(context, CODES, systems, used)
    yield _diagnoses(context)


def diagnosis_entries() -> str:
    return diagnosis_slots(promoted("medical_claim"), {name: name for name in (ROW, "data_source")})


def diagnoses_of(lines: str, entries: str = _ENTRIES) -> str:
    """Each row of `lines` once for each of its diagnoses that is not blank.

    `lines` has `ROW`, `LOOKUP_DATE` and `diagnosis_code_type`.
    """
    declared = "lower(line.diagnosis_code_type)"
    day = f"line.{LOOKUP_DATE}"
    # The declared version has first claim on a code; some codes exist in both.
    matched = f"""case
        when {declared} = icd_9.code_system and {is_kept("icd_9", day)} then icd_9.code_system
        when {declared} = icd_10.code_system and {is_kept("icd_10", day)} then icd_10.code_system
        when icd_10.listed then icd_10.code_system
        when icd_9.listed then icd_9.code_system
    end"""
    return f"""
        select line.*, entry.code_position as condition_rank, entry.present_on_admit_code,
            coalesce({matched}, {declared}) as code_system,
            icd_10.code as source_code,
            case when {matched} is not null then icd_10.code end as normalized_code
        from {entries} as entry
        join {lines} as line on line.{ROW} = entry.{ROW}
        {join_code(CODES, "icd_10", f"'{ICD_10_CM.name}'", "entry.code")}
        {join_code(CODES, "icd_9", f"'{ICD_9_CM.name}'", "entry.code")}
        where icd_10.code is not null"""


def join_description(alias: str, system: str, code: str) -> str:
    """By a cleaned code, and so after repeated diagnoses have been merged."""
    return f"""left join (
        select code_system as known_system, code as known_code, max(description) as description
        from {CODES} group by code_system, code
    ) as {alias} on {alias}.known_system = {system} and {alias}.known_code = {code}"""


def _diagnoses(context: Context) -> Model:
    of_line = (
        "medical_claim_id",
        "claim_id",
        "claim_line_number",
        "claim_type",
        "person_id",
        "member_id",
        "payer",
        "plan",
    )
    also_read = (*RECORDED_DATE_ORDER, "diagnosis_code_type", "data_source", ROW, LOOKUP_DATE)
    lines = normalized_lines(context, (*of_line, *also_read))
    return view(
        "normalized_layer.normalized__medical_claim_diagnoses",
        "a claim line and a diagnosis position",
        f"""
        select {listed(of_line)}, coalesce({listed(RECORDED_DATE_ORDER)}) as recorded_date,
            diagnosis_code_type as raw_code_system, condition_rank,
            'diagnosis_code_' || {as_text("condition_rank")} as diagnosis_column,
            code_system, source_code, normalized_code, known.description as normalized_description,
            present_on_admit_code, poa.description as present_on_admit_description,
            {LAST_RUN} as tuva_last_run, data_source
        from ({diagnoses_of(f"({lines})")}) as diagnosis
        {join_description("known", "diagnosis.code_system", "diagnosis.normalized_code")}
        {join_label("poa", "'present_on_admission'", "diagnosis.present_on_admit_code")}""",
    )
