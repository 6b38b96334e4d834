"""core.condition: one row for each diagnosis of a claim and encounter."""

from collections.abc import Iterator

from sayan.sql.expressions import (
    as_text,
    fingerprint,
    hashed,
    listed,
    plain_part,
    same_or_null,
    text_part,
)
from sayan.sql.model import ROW, Model
from sayan.transform.context import Context
from sayan.transform.core.assemble import Rows, core_table, normalized_rows
from sayan.transform.core.groupers import condition_groups, grouped
from sayan.transform.normalize.claim_codes import LOOKUP_DATE, join_label
from sayan.transform.normalize.diagnoses import (
    RECORDED_DATE_ORDER,
    diagnoses_of,
    diagnosis_entries,
    join_description,
)
from sayan.transform.normalize.medical_claim import DIAGNOSES

_PARTS = "work.diagnosed_part"
_DIFFERING = "work.differing_line"
_ENTRIES = "work.diagnosis_entry"
_PART = ("data_source", "claim_id", "encounter_key")
_IDENTITY = (*_PART, "condition_rank", "code_system", "source_code")
_OF_FIRST_LINE = ("person_id", "member_id", "payer", "recorded_date")
_INTEGER_OFFSET = 2**31
"""Added to a line number, so that even a negative one sorts rightly as padded text."""
_ORDER_DIGITS = 10
_UNNUMBERED = 10**_ORDER_DIGITS - 1
"""The place of a line without a number, after all others."""
_ROW_LIMIT = 2**63 - 1
"""Above any `ROW`, so that one number can hold a line's place and then its row."""


def models(context: Context) -> Iterator[Model]:
    yield _parts()
    yield _differing_lines()
    yield _entries()
    yield condition_groups()
    yield from core_table(
        context,
        "condition",
        claims=grouped("condition", _from_claims()),
        clinical=grouped("condition", normalized_rows("condition")),
    )


def _placed_lines() -> str:
    return f"""(
        select line.{ROW}, line.{LOOKUP_DATE}, line.{DIAGNOSES}, line.data_source, line.claim_id,
            line.claim_line_number, line.diagnosis_code_type, line.person_id, line.member_id,
            line.payer, coalesce({listed(RECORDED_DATE_ORDER, "line")}) as recorded_date,
            won.encounter_key
        from work.claim_line as line
        left join work.line_encounter as won on won.{ROW} = line.{ROW}
    )"""


def _parts() -> Model:
    content = fingerprint(DIAGNOSES, LOOKUP_DATE, *_OF_FIRST_LINE)
    return Model(
        _PARTS,
        "a claim's lines in one encounter, any one of them, and whether they give the same rows",
        f"""
        select {listed(_PART)}, min({ROW}) as {ROW}, min(content) = max(content) as agrees
        from (select *, {content} as content from {_placed_lines()} as line) as line
        group by {listed(_PART)}""",
    )


def _agreeing_lines() -> str:
    """Nearly always a claim's lines repeat its diagnoses, and then one speaks for all."""
    return f"""(
        select line.{ROW}, line.{LOOKUP_DATE}, line.data_source, line.claim_id,
            line.diagnosis_code_type, line.person_id, line.member_id, line.payer,
            coalesce({listed(RECORDED_DATE_ORDER, "line")}) as recorded_date, part.encounter_key
        from work.claim_line as line
        join {_PARTS} as part on part.{ROW} = line.{ROW}
        where part.agrees
    )"""


def _differing_lines() -> Model:
    shifted = f"cast(line.claim_line_number as bigint) + {_INTEGER_OFFSET}"
    line_number = f"coalesce({shifted}, {_UNNUMBERED})"
    return Model(
        _DIFFERING,
        "a line of a part that does not agree; `line_key` is unique, and sorts by line number",
        f"""
        select line.*, {line_number} as line_order,
            cast({line_number} as decimal(38,0)) * {_ROW_LIMIT} + line.{ROW} as line_key
        from {_placed_lines()} as line
        join (select * from {_PARTS} where not agrees) as part
            on {same_or_null("part", "line", _PART)}""",
    )


def _entries() -> Model:
    return Model(
        _ENTRIES,
        "a diagnosis in one position of a line that counts",
        f"""
        select entry.{ROW}, entry.code_position, entry.code, entry.present_on_admit_code
        from ({diagnosis_entries()}) as entry
        where entry.{ROW} in (
            select {ROW} from {_PARTS} where agrees union all select {ROW} from {_DIFFERING}
        )""",
    )


def _diagnoses() -> str:
    """A diagnosis in one position, however many lines of a claim and encounter repeat it."""
    # The least of these texts belongs to the lowest-numbered line that has a code.
    ordered_poa = f"lpad({as_text('line_order')}, {_ORDER_DIGITS}, '0') || present_on_admit_code"
    return f"""
        select {listed((*_IDENTITY, *_OF_FIRST_LINE))}, normalized_code, present_on_admit_code
        from ({diagnoses_of(_agreeing_lines(), _ENTRIES)}) as diagnoses
        union all
        select {listed(_IDENTITY, "merged")}, {listed(_OF_FIRST_LINE, "line")},
            merged.normalized_code, merged.present_on_admit_code
        from (
            select {listed(_IDENTITY)}, min(line_key) as line_key,
                max(normalized_code) as normalized_code,
                substring(
                    min(case when present_on_admit_code is not null then {ordered_poa} end),
                    {_ORDER_DIGITS + 1}
                ) as present_on_admit_code
            from ({diagnoses_of(_DIFFERING, _ENTRIES)}) as diagnoses
            group by {listed(_IDENTITY)}
        ) as merged
        join {_DIFFERING} as line on line.line_key = merged.line_key"""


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
    return Rows(
        f"""({_diagnoses()}) as main
        {join_description("known", "main.code_system", "main.normalized_code")}
        left join work.encounter_identity as encounter
            on encounter.encounter_key = main.encounter_key
        {join_label("poa", "'present_on_admission'", "main.present_on_admit_code")}""",
        (*_IDENTITY, *_OF_FIRST_LINE, "normalized_code", "present_on_admit_code"),
        {
            "condition_id": condition_id,
            "encounter_id": "encounter.encounter_id",
            "normalized_description": "known.description",
            "condition_type": "'billing_diagnosis'",
            "present_on_admit_description": "poa.description",
        },
    )
