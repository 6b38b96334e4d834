"""How rows are matched, and all that a comparison allows for.

Conditions are SQL over one side's row, named `compared`, under 1.0's column names. They may read
either side's tables as `here_<table>` and `other_<table>`.
"""

from dataclasses import dataclass

from sayan.contract import CORE_TABLES

_LINE = ("data_source", "claim_id", "claim_line_number")
_COVERAGE = ("data_source", "person_id", "member_id", "payer", "plan")
_MONTH = (*_COVERAGE, "year_month")

KEYS = {name: table.key for name, table in CORE_TABLES.items()} | {
    "medical_claim": _LINE,
    "pharmacy_claim": _LINE,
    "eligibility": (*_COVERAGE, "enrollment_start_date"),
    "member_month": _MONTH,
    "cost": _MONTH,
    "utilization": _MONTH,
    "condition": (
        "data_source",
        "person_id",
        "claim_id",
        "source_condition_id",
        "condition_rank",
        "source_code",
    ),
    "procedure": ("data_source", "person_id", "claim_id", "source_code", "procedure_date"),
    "medication": (*_LINE, "medication_id"),
}
"""The natural keys. Rows that share one are matched by their other columns first."""

# In 0.18 a clinical record may name a claim too.
_FROM_CLAIM = "(claim_id is not null and patient_id is null)"
_FROM_EHR = f"not {_FROM_CLAIM}"
_GROUPED = "encounter_source_type = 'claim'"

GENERATED_ENCOUNTER_IDS = {
    "medical_claim": "true",
    "encounter": _GROUPED,
    "condition": _FROM_CLAIM,
    "procedure": _FROM_CLAIM,
}
"""The rows whose `encounter_id` is replaced by a name for the encounter's set of claim lines."""

TABLES_OF_0_18 = {"member_month": "member_months"}
COLUMNS_OF_0_18 = {
    "appointment": {"type": "type_description", "status": "status_description"},
    "condition": {"code_system": "source_code_type"},
    "eligibility": {"fips_state_name": "normalized_state_name"},
    "lab_result": {
        "source_abnormal_code": "source_abnormal_flag",
        "normalized_abnormal_code": "normalized_abnormal_flag",
    },
    "medical_claim": {"member_month_id": "member_month_key"},
    "member_month": {"member_month_id": "member_month_key"},
    "pharmacy_claim": {"member_month_id": "member_month_key"},
    "procedure": {"code_system": "source_code_type"},
}
"""0.18's name for each renamed column. A side that has one of these is taken to be 0.18."""

DERIVED_FROM_0_18 = {
    "condition": {"source_condition_id": f"case when {_FROM_EHR} then condition_id end"}
}


@dataclass(frozen=True)
class Rows:
    """Rows that are left out, on both sides."""

    tables: str
    where: str
    reason: str


@dataclass(frozen=True)
class Columns:
    """Columns that are left out, in all rows or in those that meet `where`."""

    tables: str
    names: str
    reason: str
    where: str | None = None


@dataclass(frozen=True)
class Repeats:
    """Rows that are equal in all the compared columns count once."""

    tables: str
    reason: str


Allowance = Rows | Columns | Repeats
_ALL = " ".join(CORE_TABLES)
_GENERATED = "generated ids"

ALWAYS: tuple[Allowance, ...] = (
    Columns(_ALL, "tuva_last_run source_model", "they describe the run"),
    Columns(
        _ALL,
        "medical_claim_id pharmacy_claim_id eligibility_id member_month_id condition_id"
        " procedure_id",
        _GENERATED,
    ),
    Columns("medication", "medication_id", f"{_GENERATED}, on claims' rows", _FROM_CLAIM),
    Columns("patient", "age age_group", "they follow from birth_date and the run date"),
)

_UNDETERMINED = "0.18 drops undetermined claims"


def _with_undetermined_line(column: str) -> str:
    return f"""exists (
        select 1 from here_medical_claim as line
        where line.claim_type = 'undetermined'
            and line.data_source = compared.data_source and line.{column} = compared.{column})"""


AGAINST_0_18: tuple[Allowance, ...] = (
    Rows("cost utilization", "true", "0.18 has no such table"),
    Rows("medication", _FROM_CLAIM, "0.18 makes no medications from pharmacy claims"),
    Rows("medical_claim", "claim_type = 'undetermined'", _UNDETERMINED),
    Rows("encounter", _with_undetermined_line("encounter_id"), _UNDETERMINED),
    Rows("condition procedure", _with_undetermined_line("claim_id"), _UNDETERMINED),
    Rows(
        "patient",
        """person_id in (select person_id from other_eligibility)
        and person_id in (select person_id from here_patient semi join other_patient
            using (person_id, data_source))
        and not exists (
            select 1 from other_patient as kept
            where kept.person_id = compared.person_id and kept.data_source = compared.data_source
        )""",
        "0.18 keeps an enrolled person in one source only",
    ),
    Columns(
        "condition",
        "encounter_id status condition_type present_on_admit_code present_on_admit_description",
        "on claims' rows, 0.18 has no encounter, other constants and a claim-wide POA code",
        _FROM_CLAIM,
    ),
    Columns("condition", "code_system", "0.18 keeps the declared system, and 1.0 corrects it"),
    Columns(
        "condition",
        "normalized_description",
        "on clinical rows, 0.18 has the short description",
        _FROM_EHR,
    ),
    Columns(
        "condition procedure",
        "claim_id payer",
        "on clinical rows, 1.0 takes no such input",
        _FROM_EHR,
    ),
    Columns(
        "procedure",
        "encounter_id",
        "on claims' rows, 0.18 repeats a procedure for each encounter of its claim",
        _FROM_CLAIM,
    ),
    Columns(
        "encounter",
        "encounter_group",
        "on clinical rows, 0.18 always has `clinical`",
        f"not {_GROUPED}",
    ),
    Columns("location practitioner", "data_source", "0.18 leaves it null for claims' providers"),
    Columns(
        "pharmacy_claim medication",
        "ndc_description rxnorm_description atc_description",
        "0.18 takes drug names from other code sets",
    ),
    Columns("immunization", "normalized_dose", "1.0 takes no such input"),
    Repeats("condition", "1.0 repeats a diagnosis for each encounter of its claim"),
    Repeats("procedure", "0.18 repeats a procedure for each encounter of its claim"),
    Repeats("location practitioner", "1.0 repeats a provider for each source"),
    Repeats("member_month", "0.18 repeats a month for each set of extension values"),
    Repeats("patient", "0.18 keeps each row of a clinical patient"),
)


def allowances(table: str, *, against_0_18: bool) -> list[Allowance]:
    declared = (*ALWAYS, *AGAINST_0_18) if against_0_18 else ALWAYS
    return [each for each in declared if table in each.tables.split()]
