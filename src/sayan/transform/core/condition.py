"""core.condition: one row for each diagnosis of a claim and encounter."""

from collections.abc import Iterator

from sayan.sql.expressions import as_text, flag, hashed, listed, plain_part, text_part
from sayan.sql.model import ROW, Model, view
from sayan.transform.context import Context
from sayan.transform.core.assemble import Rows, core_table, normalized_rows
from sayan.transform.core.groupers import condition_groups, grouped
from sayan.transform.normalize.claim_codes import join_label
from sayan.transform.normalize.diagnoses import RECORDED_DATE_ORDER, diagnoses_of, join_description
from sayan.transform.normalize.medical_claim import LOOKUP_DATE

_IDENTITY = (
    "data_source",
    "claim_id",
    "encounter_key",
    "condition_rank",
    "code_system",
    "source_code",
)
_INTEGER_OFFSET = 2**31
"""Added to a line number, so that even a negative one sorts rightly as padded text."""
_ORDER_DIGITS = 10
_UNNUMBERED = 10**_ORDER_DIGITS - 1
"""The place of a line without a number, after all others."""
_ROW_LIMIT = 2**63 - 1
"""Above any `ROW`, so that one number can hold a line's place and then its row."""


def models(context: Context) -> Iterator[Model]:
    yield _lines()
    yield condition_groups()
    yield from core_table(
        context,
        "condition",
        claims=grouped("condition", _from_claims()),
        clinical=grouped("condition", normalized_rows("condition")),
    )


def _lines() -> Model:
    shifted = f"cast(line.claim_line_number as bigint) + {_INTEGER_OFFSET}"
    line_number = f"coalesce({shifted}, {_UNNUMBERED})"
    return view(
        "work.diagnosed_line",
        "a medical claim line; `line_key` is unique, and sorts by line number",
        f"""
        select line.{ROW}, line.{LOOKUP_DATE}, line.data_source, line.claim_id,
            line.diagnosis_code_type, line.person_id, line.member_id, line.payer,
            coalesce({listed(RECORDED_DATE_ORDER, "line")}) as recorded_date, won.encounter_key,
            {line_number} as line_order,
            cast({line_number} as decimal(38,0)) * {_ROW_LIMIT} + line.{ROW} as line_key
        from work.claim_line as line
        left join work.line_encounter as won on won.{ROW} = line.{ROW}""",
    )


def _merged_diagnoses() -> str:
    """A diagnosis in one position, however many lines of a claim and encounter repeat it."""
    # The least of these texts belongs to the lowest-numbered line that has a code.
    ordered_poa = f"lpad({as_text('line_order')}, {_ORDER_DIGITS}, '0') || present_on_admit_code"
    return f"""
        select {listed(_IDENTITY)}, min(line_key) as line_key,
            max({flag("normalized_code is not null")}) as is_normalized,
            substring(
                min(case when present_on_admit_code is not null then {ordered_poa} end),
                {_ORDER_DIGITS + 1}
            ) as present_on_admit_code
        from ({diagnoses_of("work.diagnosed_line")}) as diagnoses
        group by {listed(_IDENTITY)}"""


def _from_claims() -> Rows:
    condition_id = hashed(
        "claims condition",
        text_part("main.data_source"),
        text_part("main.claim_id"),
        plain_part("encounter.encounter_id"),
        plain_part("main.condition_rank"),
        text_part("main.code_system"),
        text_part("main.source_code"),
    )
    of_first_line = ("person_id", "member_id", "payer", "recorded_date")
    return Rows(
        f"""(
            select *, case when is_normalized = 1 then source_code end as normalized_code
            from ({_merged_diagnoses()}) as merged
        ) as main
        {join_description("known", "main.code_system", "main.normalized_code")}
        join work.diagnosed_line as line on line.line_key = main.line_key
        left join work.encounter_identity as encounter
            on encounter.encounter_key = main.encounter_key
        {join_label("poa", "'present_on_admission'", "main.present_on_admit_code")}""",
        (*_IDENTITY, "normalized_code", "present_on_admit_code"),
        {
            "condition_id": condition_id,
            "encounter_id": "encounter.encounter_id",
            "normalized_description": "known.description",
            "condition_type": "'billing_diagnosis'",
            "present_on_admit_description": "poa.description",
            **{name: f"line.{name}" for name in of_first_line},
        },
    )
