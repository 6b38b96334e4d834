"""core.procedure: a line's HCPCS code in its encounter, and header procedures in each of them."""

from collections.abc import Iterator

from sayan.sql.expressions import (
    hashed,
    listed,
    plain_part,
    same,
    same_or_null,
    text_part,
    union_all,
)
from sayan.sql.model import ROW, Model
from sayan.transform.context import Context
from sayan.transform.core.assemble import Rows, core_table, normalized_rows
from sayan.transform.core.groupers import grouped, procedure_groups
from sayan.transform.normalize.procedures import (
    LINES,
    MODIFIER_COLUMNS,
    header_procedures,
    line_procedures,
)
from sayan.transform.normalize.rows import CLAIM

_REPEATING = "work.repeating_claim"
_COPIED = (
    *CLAIM,
    "person_id",
    "member_id",
    "procedure_date",
    "practitioner_id",
    "code_system",
    "source_code",
    "normalized_code",
    "normalized_description",
    *MODIFIER_COLUMNS,
    "ingest_datetime",
)


def models(context: Context) -> Iterator[Model]:
    yield procedure_groups()
    yield _repeating_claims()
    claims = Rows(
        f"({_claim_procedures(context)}) as main", (*_COPIED, "procedure_id", "encounter_id")
    )
    yield from core_table(
        context,
        "procedure",
        claims=grouped("procedure", claims),
        clinical=grouped("procedure", normalized_rows("procedure")),
    )


def _claim_procedures(context: Context) -> str:
    procedure_id = hashed(
        "claims procedure",
        text_part("placed.data_source"),
        text_part("claim_id"),
        plain_part("encounter_id"),
        plain_part("procedure_sequence_id"),
        text_part("code_system"),
        text_part("source_code"),
        plain_part("procedure_date"),
        *map(text_part, (*MODIFIER_COLUMNS, "practitioner_id")),
    )

    def identified(placed: str) -> str:
        return f"""
            select {listed(_COPIED, "placed")}, placed.from_line, encounter.encounter_id,
                {procedure_id} as procedure_id
            from ({placed}) as placed
            left join work.encounter_identity as encounter
                on encounter.encounter_key = placed.encounter_key"""

    def of_lines(join: str, condition: str) -> str:
        join += f" {_REPEATING} as repeating on {same_or_null('repeating', 'line', CLAIM)}"
        return f"""
            select billed.*, won.encounter_key
            from ({line_procedures(context, join, condition)}) as billed
            left join work.line_encounter as won on won.{ROW} = billed.{ROW}"""

    of_headers = f"""
        select billed.*, claim.encounter_key
        from of_header as billed
        left join (
            select distinct {listed(CLAIM, "line")}, won.encounter_key
            from work.claim_line as line
            join work.line_encounter as won on won.{ROW} = line.{ROW}
            where line.claim_id in (select claim_id from of_header)
        ) as claim on {same("claim", "billed", CLAIM)}"""
    return f"""
        with of_header as ({header_procedures(context)})
        {identified(of_lines("left join", "repeating.lines is null"))}
        union all
        select * from (
            select {listed(_COPIED)}, from_line, encounter_id, procedure_id
            from ({identified(union_all([of_lines("join", "true"), of_headers]))}) as found
            qualify row_number() over (
                partition by procedure_id order by from_line, person_id, member_id, ingest_datetime
            ) = 1
        ) as merged"""


def _repeating_claims() -> Model:
    """Sorting every procedure to merge the few that repeat would double this table's cost."""
    return Model(
        _REPEATING,
        "a claim on which a line's procedure may have the id of another",
        f"""
        select {listed(CLAIM)}, count(*) as lines
        from (
            select {listed(CLAIM)} from {LINES}
            group by {listed(CLAIM)}, claim_line_number having count(*) > 1
            union all
            select {listed(CLAIM)} from {LINES} where lower(procedure_code_type) = 'hcpcs'
        ) as causes
        group by {listed(CLAIM)}""",
    )
