"""core.eligibility, core.medical_claim, core.pharmacy_claim and core.encounter."""

from collections.abc import Iterator

from sayan.sql.expressions import flag
from sayan.sql.model import ROW, Model
from sayan.transform.claims.categories import LEVELS
from sayan.transform.claims.enrollment import member_month_id
from sayan.transform.context import Context
from sayan.transform.core.assemble import Rows, all_columns, core_table, normalized_rows
from sayan.transform.normalize.medical_claim import normalized_lines

_IS_ENROLLED = "enrollment.enrolled_month is not null"
_ENROLLMENT = {
    "enrollment_flag": flag(_IS_ENROLLED),
    "member_month_id": (
        f"case when {_IS_ENROLLED} then {member_month_id('main', 'enrollment.enrolled_month')} end"
    ),
}


def models(context: Context) -> Iterator[Model]:
    yield from core_table(context, "medical_claim", claims=_medical_lines(context))
    yield from core_table(
        context, "encounter", claims=_claims_encounters(), clinical=normalized_rows("encounter")
    )
    yield from core_table(context, "pharmacy_claim", claims=_pharmacy_lines())
    yield from core_table(context, "eligibility", claims=_spans())


def _spans() -> Rows:
    return Rows(
        "normalized_layer.normalized__eligibility as main",
        all_columns("eligibility"),
        {"fips_state_name": "main.normalized_state_name"},
    )


def _medical_lines(context: Context) -> Rows:
    added = {
        "encounter_id": "encounter.encounter_id",
        "encounter_type": "kinds.encounter_type",
        "encounter_group": "kinds.encounter_group",
        **{level: f"categories.{level}" for level in LEVELS},
        **_ENROLLMENT,
    }
    copied = all_columns("medical_claim", but=added)
    lines = normalized_lines(context, (*copied, *context.carried("medical_claim", "line"), ROW))
    return Rows(
        f"""({lines}) as main
        left join work.line_encounter as won on won.{ROW} = main.{ROW}
        left join work.encounter_identity as encounter
            on encounter.encounter_key = won.encounter_key
        left join work.encounter_kind as kinds on kinds.encounter_kind = encounter.encounter_kind
        left join intermediate.service_category as categories on categories.category = won.category
        left join work.medical_enrollment as enrollment on enrollment.{ROW} = main.{ROW}
        where coalesce(won.category, 0) > 0""",
        copied,
        added,
    )


def _pharmacy_lines() -> Rows:
    return Rows(
        f"""work.pharmacy_line as main
        left join work.pharmacy_enrollment as enrollment on enrollment.{ROW} = main.{ROW}""",
        all_columns("pharmacy_claim"),
        _ENROLLMENT,
    )


def _claims_encounters() -> Rows:
    clinical_only = ("attending_provider_id", "attending_provider_name", "ingest_datetime")
    return Rows(
        "work.encounter as main",
        all_columns("encounter", but=clinical_only),
        {"encounter_source_type": "'claim'"},
    )
