"""The narrow copy of the medical claim lines that the groupers work on."""

from collections.abc import Iterator

from sayan.sql.expressions import hashed, listed, text_part
from sayan.sql.model import ROW, Model
from sayan.sql.quoting import literals
from sayan.transform.context import Context
from sayan.transform.normalize.claim_codes import LOOKUP_DATE
from sayan.transform.normalize.medical_claim import CLAIM_TYPES, DIAGNOSES, normalized_lines
from sayan.transform.normalize.rows import CLAIM, promoted
from sayan.transform.normalize.service_dates import (
    end_of,
    has_placeholder,
    latest_start_of,
    start_of,
)

LEFT_OUT_OF_CORE = {
    "claim_id, claim_line_number or data_source is null": (
        "line.claim_id is null or line.claim_line_number is null or line.data_source is null"
    ),
    "claim_type is not institutional, professional or undetermined": (
        f"line.claim_type is null or line.claim_type not in {literals(CLAIM_TYPES)}"
    ),
    "person_id is null": "line.person_id is null",
}
"""Why a medical line has no row in `core.medical_claim`. The first that holds is reported."""

_COLUMNS = (
    ROW,
    LOOKUP_DATE,
    DIAGNOSES,
    *CLAIM,
    "claim_line_number",
    "claim_type",
    "person_id",
    "member_id",
    "payer",
    "plan",
    "claim_start_date",
    "claim_end_date",
    "claim_line_start_date",
    "admission_date",
    "discharge_date",
    "hcpcs_code",
    "place_of_service_code",
    "revenue_center_code",
    "bill_type_code",
    "drg_code_type",
    "drg_code",
    "discharge_disposition_code",
    "admit_source_code",
    "admit_type_code",
    "rendering_npi",
    "facility_npi",
    "diagnosis_code_type",
    "diagnosis_code_1",
    "paid_amount",
    "allowed_amount",
    "charge_amount",
)


def models(context: Context) -> Iterator[Model]:
    yield Model(
        "work.member",
        "a person in a source, with medical claims",
        f"""
        select min({ROW}) as member_key, person_id, data_source,
            {hashed("patient data source", text_part("person_id"), text_part("data_source"))}
                as member_hash
        from {promoted("medical_claim")}
        group by person_id, data_source""",
    )
    left_out = " or ".join(LEFT_OUT_OF_CORE.values())
    yield Model(
        "work.claim_line",
        "a medical claim line; `member_key` is null on those left out of Core",
        f"""
        select {listed(_COLUMNS, "line")},
            case when not ({left_out}) then members.member_key end as member_key,
            {start_of("line")} as start_date, {end_of("line")} as end_date,
            {latest_start_of("line")} as latest_start_date,
            {has_placeholder("line")} as has_placeholder_date
        from ({normalized_lines(context, (*_COLUMNS, "claim_line_end_date"))}) as line
        left join work.member as members
            on members.person_id = line.person_id and members.data_source = line.data_source""",
    )
