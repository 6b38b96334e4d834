"""What the code lists say of each stay, and which stays overlap."""

from collections.abc import Iterator

from sayan.sql.expressions import days_between, flag, length_of_stay, listed, same
from sayan.sql.model import Model
from sayan.sql.quoting import literal
from sayan.transform.context import Context
from sayan.transform.marts.coded import ENCOUNTER, MEMBER, PROCEDURES, STAYS, of_stays
from sayan.transform.marts.readmissions.rules import SURGICAL

STAY = "work.readmission_stay"
STAY_PROCEDURES = "work.readmission_procedure"
_RANKED = "work.readmission_ranked"
_LISTS = "code_sets.readmissions__"
_CANCER = "Medical Treatment of Cancer"
_COMPLETENESS = (
    "discharge_disposition_code <> '00'",
    "drg_code_type is not null",
    "drg_code not in ('998', '999')",
    "paid_amount is not null",
    "principal_diagnosis is not null",
)


def models(context: Context) -> Iterator[Model]:
    yield Model(STAY_PROCEDURES, "a procedure of a stay", of_stays(PROCEDURES))
    yield _ranked()
    yield _stays(context)


def _ranked() -> Model:
    start, end = "encounter_start_date", "encounter_end_date"
    return Model(
        _RANKED,
        "a stay; of a member's stays, the better has the lower `merit`",
        f"""
        select data_source, person_id, encounter_id, {start} as admit_date, {end} as discharge_date,
            discharge_disposition_code, facility_npi, drg_code_type, drg_code, paid_amount,
            principal_diagnosis, {length_of_stay(start, end)} as length_of_stay,
            {flag(f"{start} <= {end}")} as has_sound_dates,
            max({end}) over (partition by data_source) as latest_discharge,
            row_number() over (
                partition by {listed(MEMBER)}
                order by {flag("encounter_source_type = 'claim'")} desc,
                    {days_between(start, end)} desc, {" + ".join(map(flag, _COMPLETENESS))} desc,
                    {start}, encounter_id
            ) as merit
        from ({STAYS}) as stays""",
    )


def _overlaps() -> str:
    return f"""
        select {listed(MEMBER, "worse")}, worse.merit,
            min(coalesce(better.encounter_id, '')) as better_encounter_id
        from {_RANKED} as worse
        join {_RANKED} as better on {same("better", "worse", MEMBER)}
        where better.merit < worse.merit
            and better.has_sound_dates = 1 and worse.has_sound_dates = 1
            and (
                better.admit_date < worse.discharge_date
                    and worse.admit_date < better.discharge_date
                or {same("better", "worse", ("admit_date", "discharge_date"))}
            )
        group by 1, 2, 3"""


def _join(alias: str, code_list: str, column: str, value: str, where: str = "true") -> str:
    """`alias.code` is not null where `value` is listed."""
    return f"""
        left join (
            select distinct {column} as code from {_LISTS}{code_list} where {where}
        ) as {alias} on {alias}.code = {value}"""


def _procedures() -> str:
    column = "ccs_procedure_category"
    category, code = f"ccs.{column}", "done.code"
    is_procedure = "procedure_or_diagnosis = 'Procedure'"
    return f"""
        select {listed(ENCOUNTER, "done")},
            min(case when sure.code is not null then {code} end) as always_planned_procedure,
            min(case when coalesce(maybe.code, maybe_code.code) is not null then {code} end)
                as potentially_planned_procedure,
            max({flag("coalesce(surgery.code, surgery_code.code) is not null")}) as is_surgical
        from {STAY_PROCEDURES} as done
        left join {_LISTS}icd_10_pcs_to_ccs as ccs on ccs.icd_10_pcs = {code}
        {_join("sure", "always_planned_ccs_procedure_category", column, category)}
        {_join("maybe", "potentially_planned_ccs_procedure_category", column, category)}
        {_join("maybe_code", "potentially_planned_icd_10_pcs", "icd_10_pcs", code)}
        {_join("surgery", "specialty_cohort", "ccs", category, is_procedure)}
        {_join("surgery_code", "surgery_gynecology_cohort", "icd_10_pcs", code)}
        group by 1, 2"""


def _refutes(context: Context, code_set: str, known: str) -> str:
    """Whether the set lacks the stay's code, and would have it if it were real."""
    in_force = context.terminology[code_set]
    if not in_force.closed:
        return "false"
    if in_force.horizon is None:
        return f"{known} is null"
    day = "coalesce(stay.discharge_date, stay.admit_date)"
    return f"({known} is null and {day} <= {literal(in_force.horizon)})"


def _stays(context: Context) -> Model:
    column = "ccs_diagnosis_category"
    category, principal = f"ccs.{column}", "stay.principal_diagnosis"
    refuted = _refutes(context, "discharge_disposition", "disposition.discharge_disposition_code")
    unlisted_disposition = f"stay.discharge_disposition_code is not null and {refuted}"
    unlisted_drg = f"""case stay.drg_code_type
        when 'ms-drg' then {flag(_refutes(context, "ms_drg", "ms_drg.ms_drg_code"))}
        when 'apr-drg' then {flag(_refutes(context, "apr_drg", "apr_drg.apr_drg_code"))}
        else 1 end"""
    return Model(
        STAY,
        "a stay",
        f"""
        select stay.*, {category} as diagnosis_ccs, overlap.better_encounter_id,
            {flag(unlisted_disposition)} as unlisted_disposition,
            {flag(_refutes(context, "icd_10_cm", "diagnosis.icd_10_cm"))} as unlisted_diagnosis,
            {unlisted_drg} as unlisted_drg,
            done.always_planned_procedure, done.potentially_planned_procedure,
            {flag("sure.code is not null")} as always_planned_diagnosis,
            {flag("coalesce(acute.code, acute_code.code) is not null")} as is_acute,
            case when done.is_surgical = 1 then {literal(SURGICAL)}
                else coalesce(cohort.specialty_cohort, 'Medicine') end as specialty_cohort,
            case when done.is_surgical = 1 then ruled_out.with_surgery
                else ruled_out.without_surgery end as exclusion_category
        from {_RANKED} as stay
        left join ({_overlaps()}) as overlap on {same("overlap", "stay", (*MEMBER, "merit"))}
        left join ({_procedures()}) as done on {same("done", "stay", ENCOUNTER)}
        left join {_LISTS}icd_10_cm_to_ccs as ccs on ccs.icd_10_cm = {principal}
        {_join("sure", "always_planned_ccs_diagnosis_category", column, category)}
        {_join("acute", "acute_diagnosis_ccs", column, category)}
        {_join("acute_code", "acute_diagnosis_icd_10_cm", "icd_10_cm", principal)}
        left join (
            select ccs as code, min(specialty_cohort) as specialty_cohort
            from {_LISTS}specialty_cohort where procedure_or_diagnosis = 'Diagnosis' group by 1
        ) as cohort on cohort.code = {category}
        left join (
            select {column} as code, min(exclusion_category) as without_surgery,
                min(nullif(exclusion_category, {literal(_CANCER)})) as with_surgery
            from {_LISTS}exclusion_ccs_diagnosis_category group by 1
        ) as ruled_out on ruled_out.code = {category}
        left join code_sets.discharge_disposition as disposition
            on disposition.discharge_disposition_code = stay.discharge_disposition_code
        left join code_sets.icd_10_cm as diagnosis on diagnosis.icd_10_cm = {principal}
        left join code_sets.ms_drg as ms_drg on ms_drg.ms_drg_code = stay.drg_code
        left join code_sets.apr_drg as apr_drg on apr_drg.apr_drg_code = stay.drg_code""",
    )
