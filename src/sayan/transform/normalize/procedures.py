"""A claim's procedures as rows: the HCPCS code of each line, and the header's ICD codes."""

from collections.abc import Iterator

from sayan.sql.expressions import clean, listed, same, strip, union_all
from sayan.sql.model import ROW, Model, view
from sayan.sql.run_date import LAST_RUN
from sayan.transform.context import Context
from sayan.transform.normalize.claim_codes import LOOKUP_DATE
from sayan.transform.normalize.code_systems import (
    PROCEDURE_SYSTEMS,
    code_map,
    join_code,
    normalized_code,
)
from sayan.transform.normalize.medical_claim import normalized_lines
from sayan.transform.normalize.rows import CLAIM, MODIFIERS, procedure_slots, promoted

CODES = "intermediate.claim_procedure_code"
_HEADER_ENTRIES = "sayan_store.line_header_procedure"
LINES = promoted("medical_claim")
MODIFIER_COLUMNS = tuple(f"modifier_{n}" for n in MODIFIERS)
_DATE_ORDER = (
    "claim_line_start_date",
    "claim_start_date",
    "admission_date",
    "discharge_date",
    "claim_end_date",
)
_COLUMNS = (
    "person_id",
    "member_id",
    "claim_id",
    "claim_line_number",
    "procedure_sequence_id",
    "procedure_date",
    "practitioner_id",
    "code_system",
    "source_code",
    "source_description",
    "normalized_code",
    "normalized_description",
    *MODIFIER_COLUMNS,
    "ingest_datetime",
    "tuva_last_run",
    "data_source",
)


def models(context: Context) -> Iterator[Model]:
    yield _header_entries()
    used = f"""
        select data_source, 'hcpcs' as code_system, hcpcs_code as source_code from {LINES}
        union all
        select line.data_source, lower(line.procedure_code_type), entry.code
        from {_HEADER_ENTRIES} as entry
        join {LINES} as line on line.{ROW} = entry.{ROW}"""
    yield from code_map(context, CODES, PROCEDURE_SYSTEMS, used)
    yield view(
        "normalized_layer.normalized__medical_claim_procedures",
        "a line's HCPCS code, or a header procedure and a rendering provider",
        f"""
        select distinct {listed(_COLUMNS)}
        from ({union_all([line_procedures(context), header_procedures(context)])}) as procedures""",
    )


def line_procedures(context: Context, join: str = "", condition: str = "true") -> str:
    values = f"""line.claim_line_number, line.claim_line_number as procedure_sequence_id,
        coalesce({listed(_DATE_ORDER, "line")}) as procedure_date,
        {", ".join(f"line.hcpcs_{name} as {name}" for name in MODIFIER_COLUMNS)},
        line.ingest_datetime"""
    read = [*_DATE_ORDER, "hcpcs_code", "ingest_datetime"]
    read += [f"hcpcs_{name}" for name in MODIFIER_COLUMNS]
    # As two filters, DuckDB would expect so few rows that it held these wide ones in memory.
    wanted = f"case when {condition} then {strip('line.hcpcs_code')} end <> ''"
    return (
        _procedures(context, read, values, "'hcpcs'", "line.hcpcs_code", join) + f" where {wanted}"
    )


def header_procedures(context: Context) -> str:
    values = f"""cast(null as integer) as claim_line_number,
        entry.code_position as procedure_sequence_id, entry.procedure_date,
        {", ".join(f"cast(null as varchar) as {name}" for name in MODIFIER_COLUMNS)},
        cast(null as timestamp) as ingest_datetime"""
    entries = f"join {_HEADER_ENTRIES} as entry on entry.{ROW} = line.{ROW}"
    system = "lower(line.procedure_code_type)"
    return _procedures(context, ["procedure_code_type"], values, system, "entry.code", entries)


def _procedures(
    context: Context, read: list[str], values: str, system: str, code: str, join: str = ""
) -> str:
    of_line = ("person_id", "member_id", *CLAIM, ROW)
    lines = normalized_lines(
        context, (*of_line, "claim_line_number", "rendering_npi", LOOKUP_DATE, *read)
    )
    return f"""
        select {listed(of_line, "line")}, line.claim_line_number as from_line, {values},
            line.rendering_npi as practitioner_id, {system} as code_system, {code} as source_code,
            cast(null as varchar) as source_description,
            {normalized_code("known", f"line.{LOOKUP_DATE}")} as normalized_code,
            known.description as normalized_description, {LAST_RUN} as tuva_last_run
        from ({lines}) as line
        {join}
        {join_code(CODES, "known", system, code)}"""


def _header_entries() -> Model:
    own = f"""
        select {ROW}, code_position, false, {clean("code")}, procedure_date
        from ({procedure_slots(LINES, ROW, "claim_type = 'undetermined'")}) as own"""

    def settled(value: str) -> str:
        return f"coalesce(max(case when of_claim then {value} end), max({value}))"

    return view(
        _HEADER_ENTRIES,
        "a claim line and a position in which its normalized procedure code is not null",
        f"""
        select {ROW}, code_position, {settled("code")} as code,
            {settled("procedure_date")} as procedure_date
        from (
            select line.{ROW}, header.code_position, true as of_claim, header.code,
                header.procedure_date
            from {LINES} as line
            join intermediate.medical_claim_header_procedure as header
                on {same("header", "line", CLAIM)}
            union all {own}
        ) as entries
        group by {ROW}, code_position
        having max(code) is not null""",
    )
