"""The conditions whose evidence meets CCW's rule."""

from collections.abc import Iterator

from sayan.contract import Domain
from sayan.sql.expressions import age_on, among, flag, inline_rows, listed, same
from sayan.sql.model import Model
from sayan.transform.context import Context
from sayan.transform.marts.chronic_conditions import rules
from sayan.transform.marts.chronic_conditions.evidence import EVIDENCE, is_for

CONFIRMED = "work.chronic_confirmed"
_DAYS = "work.chronic_day"
_KEY = ("data_source", "person_id", "condition_column_name")
_NOT_CARE = ("durable medical equipment", "ambulance")


def models(context: Context) -> Iterator[Model]:
    yield _days(context)
    yield Model(
        CONFIRMED,
        "a member and a confirmed condition",
        f"""
        select {listed(_KEY)} from {_DAYS} where is_enough = 1
        union
        select {listed(_KEY, "earlier")}
        from {_DAYS} as earlier
        join {_DAYS} as later
            on {same("later", "earlier", _KEY)} and later.place = earlier.place + earlier.claims - 1
        where {age_on("earlier.repeat_day", "later.repeat_day")} < earlier.within_years""",
    )


def _claims() -> str:
    by_bill_type = " ".join(
        f"when {among('substring(min(bill_type_code), 1, 2)', prefixes)} then '{setting}'"
        for setting, prefixes in rules.BILL_TYPES.items()
    )
    return f"""
        select data_source, claim_id, min(claim_start_date) as claim_day,
            case when min(claim_type) = 'institutional'
                    then case {by_bill_type} else 'outpatient' end
                when min(claim_type) = 'professional'
                    and min({flag(among("service_category_2", _NOT_CARE))}) = 0 then 'outpatient'
                else 'other' end as setting
        from core.medical_claim group by data_source, claim_id"""


def _records(context: Context) -> str:
    """The evidence, with the day and setting of its claim, or else of its encounter."""
    by_type = " ".join(f"when '{kind}' then '{to}'" for to, kind in rules.ENCOUNTER_TYPES.items())
    setting = f"case encounter_type {by_type} else 'outpatient' end"
    day, join = "encounter_start_date", ""
    if Domain.CLAIMS in context.domains:
        setting, day = f"coalesce(claim.setting, {setting})", f"coalesce(claim.claim_day, {day})"
        on = same("claim", "hit", ("data_source", "claim_id"))
        join = f"left join ({_claims()}) as claim on {on}"
    return f"select hit.*, {setting} as setting, {day} as record_day from {EVIDENCE} as hit {join}"


def _days(context: Context) -> Model:
    by_setting = inline_rows(
        "ccw",
        ("condition_column_name", "setting", "once", "claims", "within_years"),
        (
            (
                name,
                setting,
                int(setting in rule.once_in),
                rule.claims if setting in rule.repeated_in else None,
                rule.years,
            )
            for name, rule in rules.RULES.items()
            for setting in rules.SETTINGS
        ),
    )
    is_diagnosis, is_procedure = "code_system = 'ICD-10-CM'", "code_system = 'ICD-10-PCS'"
    is_opioid = is_for("hit", rules.OPIOIDS)
    as_diagnosis = f"({is_diagnosis} or {is_procedure} and {is_opioid})"
    is_enough = f"""{as_diagnosis} and once = 1
        or code_system in ('HCPCS', 'MS-DRG', 'NDC')
        or {is_procedure} and {is_for("hit", rules.ALCOHOL, rules.DRUGS)}
        or {is_diagnosis} and {is_opioid} and encounter_type = 'emergency department'"""
    return Model(
        _DAYS,
        "a member, a condition and a day that counts as a repeat, or null for the other evidence",
        f"""
        select *, case when repeat_day is not null
            then row_number() over (partition by {listed(_KEY)} order by repeat_day) end as place
        from (
            select {listed(_KEY, "hit")},
                case when {as_diagnosis} and claims is not null then record_day end as repeat_day,
                max({flag(is_enough)}) as is_enough, max(claims) as claims,
                max(within_years) as within_years
            from ({_records(context)}) as hit
            join {by_setting} on {same("ccw", "hit", ("condition_column_name", "setting"))}
            group by 1, 2, 3, 4
        ) as by_day""",
    )
