"""Checks for care that is in the data twice: under a new id, reversed, or in two places at once."""

from sayan.sql.expressions import flag, listed, same
from sayan.sql.model import ROW, Model
from sayan.transform.context import Context
from sayan.transform.quality.catalog.shared import ACUTE_INPATIENT
from sayan.transform.quality.catalog.summaries import MEDICAL_CLAIMS, PHARMACY_CLAIMS, SERVICE_DATE
from sayan.transform.quality.checked import checked
from sayan.transform.quality.declare import Kind, Logic, Test

_CLAIM = ("data_source", "claim_id")
_FINAL_ONLY = "Keep only the final version of each claim in the mapping."


def duplicate_claim() -> Test:
    alike = ("data_source", "person_id", "content")
    copies = Model(
        "work.copied_claim",
        "a claim that repeats an earlier one",
        f"""
        select {listed(_CLAIM, "claim")}
        from {MEDICAL_CLAIMS.name} as claim
        join (
            select {listed(alike)} from {MEDICAL_CLAIMS.name}
            group by {listed(alike)} having count(*) > 1
        ) as repeated on {same("repeated", "claim", alike)}
        qualify row_number() over (
            partition by {listed(alike, "claim")} order by claim.paid_date, claim.claim_id
        ) > 1""",
    )
    logic = Logic(
        "summary.paid_amount > 0 and summary.person_id is not null",
        "copied.claim_id is not null",
        joins=(
            f"left join {MEDICAL_CLAIMS.name} as summary on {same('summary', 'rec', _CLAIM)}",
            f"left join {copies.name} as copied on {same('copied', 'rec', _CLAIM)}",
        ),
        models=(MEDICAL_CLAIMS, copies),
    )
    return Test(
        flag="duplicate_claim_under_new_id",
        kind=Kind.CONSISTENCY,
        severity=2,
        columns=("claim_id", "paid_amount"),
        description=(
            "An earlier claim has the same person, dates, providers, services and payments, so the"
            f" money may be counted twice. {_FINAL_ONLY}"
        ),
        rule=lambda *_: logic,
    )


def duplicate_fill() -> Test:
    alike = ("data_source", "person_id", "ndc_code", "dispensing_date", "quantity", "days_supply")
    paid_lines = f"(select * from {checked('pharmacy_claim')} where paid_amount > 0)"
    copies = Model(
        "work.copied_fill",
        "a line that repeats one of an earlier claim",
        f"""
        select line.{ROW}
        from {paid_lines} as line
        join (
            select {listed(alike)} from {paid_lines} as paid
            group by {listed(alike)} having count(*) > 1
        ) as repeated on {same("repeated", "line", alike)}
        join {PHARMACY_CLAIMS.name} as claim on {same("claim", "line", _CLAIM)}
        qualify dense_rank() over (
            partition by {listed(alike, "line")} order by claim.paid_date, claim.claim_id
        ) > 1""",
    )
    logic = Logic(
        "rec.paid_amount > 0",
        f"copied.{ROW} is not null",
        joins=(f"left join {copies.name} as copied on copied.{ROW} = rec.{ROW}",),
        models=(PHARMACY_CLAIMS, copies),
    )
    return Test(
        flag="duplicate_fill_under_new_id",
        kind=Kind.CONSISTENCY,
        severity=2,
        columns=("claim_id", "paid_amount"),
        description=(
            "An earlier claim paid for the same person, drug, date, quantity and days of supply."
            f" {_FINAL_ONLY}"
        ),
        rule=lambda *_: logic,
    )


def unnetted_reversal(*codes: str) -> Test:
    def rule(_: Context, table: str) -> Logic:
        day = SERVICE_DATE[table]
        same_codes = " and ".join(f"reversal.{c} is not distinct from rec.{c}" for c in codes)
        join = f"""left join (
            select distinct data_source, person_id, {day} as service_date, {listed(codes)},
                -paid_amount as paid_amount
            from {checked(table)} as rec where paid_amount < 0
        ) as reversal on {same("reversal", "rec", ("data_source", "person_id", "paid_amount"))}
            and reversal.service_date = {day} and {same_codes}"""
        return Logic("rec.paid_amount > 0", "reversal.paid_amount is not null", joins=(join,))

    return Test(
        flag="reversal_not_netted",
        kind=Kind.CONSISTENCY,
        severity=2,
        columns=("paid_amount", *codes),
        description=(
            "Another line takes back exactly this payment, so the money nets out but the service"
            f" is counted twice. {_FINAL_ONLY}"
        ),
        rule=rule,
    )


def overlapping_stays() -> Test:
    stays = Model(
        "work.acute_claim",
        "an acute inpatient claim with a person, a facility and both dates",
        f"""
        with stays as (
            select {listed(_CLAIM)}, min(person_id) as person_id, min(facility_npi) as facility_npi,
                min(admission_date) as admitted, max(discharge_date) as discharged
            from {checked("medical_claim")} as rec
            where {ACUTE_INPATIENT.sql}
            group by {listed(_CLAIM)}
            having count(person_id) > 0 and count(facility_npi) > 0
                and count(admission_date) > 0 and count(discharge_date) > 0
        )
        select {listed(_CLAIM, "stay")}, max({flag("other.claim_id is not null")}) as overlapped
        from stays as stay
        left join stays as other on {same("other", "stay", ("data_source", "person_id"))}
            and other.facility_npi <> stay.facility_npi
            and other.admitted < stay.discharged and stay.admitted < other.discharged
        group by {listed(_CLAIM, "stay")}""",
    )
    logic = Logic(
        "acute.overlapped is not null",
        "acute.overlapped = 1",
        joins=(f"left join {stays.name} as acute on {same('acute', 'rec', _CLAIM)}",),
        models=(stays,),
    )
    columns = ("person_id", "facility_npi", "admission_date", "discharge_date")
    return Test(
        flag="overlapping_inpatient_stays",
        kind=Kind.TEMPORAL,
        severity=2,
        columns=columns,
        description=(
            "The person is an acute inpatient at another facility on the same nights. Check the"
            " dates, the facility and the person."
        ),
        rule=lambda *_: logic,
    )
