"""Persons and claims of the new input in one row each, for the further checks and the monitors."""

from sayan.sql.expressions import fingerprint, flag
from sayan.sql.model import Model
from sayan.transform.quality.catalog.shared import ACUTE_INPATIENT, INSTITUTIONAL, PROFESSIONAL
from sayan.transform.quality.checked import checked

SERVICE_DATE = {
    "medical_claim": (
        "coalesce(rec.claim_line_start_date, rec.claim_start_date, rec.admission_date)"
    ),
    "pharmacy_claim": "rec.dispensing_date",
}
PAID = "cast(rec.paid_amount as decimal(28,6))"

PERSONS = Model(
    "work.person_summary",
    "a person in eligibility; `sex` is null unless only one is recorded",
    f"""
    select data_source, person_id, min(birth_date) as birth_date, max(death_date) as death_date,
        case when min(sex) = max(sex) then min(sex) end as sex
    from {checked("eligibility")}
    group by data_source, person_id""",
)

_LINE_CONTENT = fingerprint(
    *(f"rec.{name}" for name in ("person_id", "claim_type", "billing_npi", "rendering_npi")),
    *(f"rec.hcpcs_modifier_{n}" for n in range(1, 6)),
    *(f"rec.{name}" for name in ("hcpcs_code", "revenue_center_code", "service_unit_quantity")),
    SERVICE_DATE["medical_claim"],
    "rec.paid_amount",
)

MEDICAL_CLAIMS = Model(
    "work.medical_claim_summary",
    "a medical claim; `content` is equal for claims whose lines are alike",
    f"""
    select data_source, claim_id, min(person_id) as person_id,
        case when max({flag(ACUTE_INPATIENT.sql)}) = 1 then 'acute inpatient'
            when max({flag(INSTITUTIONAL.sql)}) = 1 then 'other institutional'
            when max({flag(PROFESSIONAL.sql)}) = 1 then 'professional'
        end as category,
        min({SERVICE_DATE["medical_claim"]}) as service_date, min(paid_date) as paid_date,
        sum({PAID}) as paid_amount, sum(cast({_LINE_CONTENT} as decimal(38,0))) as content
    from {checked("medical_claim")} as rec
    group by data_source, claim_id""",
)

PHARMACY_CLAIMS = Model(
    "work.pharmacy_claim_summary",
    "a pharmacy claim",
    f"""
    select data_source, claim_id, min(person_id) as person_id, 'pharmacy' as category,
        min(dispensing_date) as service_date, min(paid_date) as paid_date,
        sum({PAID}) as paid_amount
    from {checked("pharmacy_claim")} as rec
    group by data_source, claim_id""",
)
