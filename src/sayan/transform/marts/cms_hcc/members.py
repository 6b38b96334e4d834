"""Who is scored in each payment year, with the statuses that choose a segment."""

from collections.abc import Iterator, Sequence

from sayan.sql.expressions import age_on, among, as_text, listed, month_of, pad, same, strip
from sayan.sql.model import Model
from sayan.sql.quoting import literal, literals
from sayan.sql.run_date import LAST_RUN, RUN_MONTH, Cutoff
from sayan.transform.context import Context
from sayan.transform.core.patient import PERSONS
from sayan.transform.marts.cms_hcc.month_sets import (
    WHOLE_YEAR,
    both,
    first_months,
    has,
    size,
    unbroken_start,
)
from sayan.transform.marts.cms_hcc.periods import YEARS
from sayan.transform.marts.cms_hcc.rules import DIALYSIS, MODEL_YEARS, PART_C, PART_D

MEMBERS = "sayan_store.hcc_member"
SCORINGS = "work.hcc_scoring"
MEMBER = ("person_id", "payer", "data_source")
KEY = ("data_source", "member_year")
"""A member in a payment year. `member_year` numbers a source's in the same way in every run."""
AGED_FROM = 65

_FULL_DUAL = ("02", "04", "08")
_PARTIAL_DUAL = ("01", "03", "05", "06")
_AGED_STATUS_CODES = ("10", "11")
_STATED = ("new", "continuing", "institutional")
_TIE_BREAKS = (
    "status",
    "given_orec",
    "medicare_status",
    "dual_code",
    "long_term_institutional_flag",
    "medicaid_indicator",
    "esrd_status",
    "low_income_subsidy_indicator",
    "transplant_duration_months",
)
"""Every status, so that the order of the rows cannot choose between spans with one key."""


def models(context: Context) -> Iterator[Model]:
    yield _members(context.variables.cms_hcc_chronic_snp_plans)
    yield _scorings()


def is_part_c(member: str) -> str:
    """Whether V24 and V28 score the member."""
    return f"({member}.is_scorable and not {member}.is_esrd)"


def is_new(member: str, month_bit: str) -> str:
    return f"not ({has(f'{member}.continuing_months', month_bit)})"


def segment_in(member: str, month_bit: str) -> str:
    """The `risk_model_code` of V24 and V28 in a month."""
    return (
        f"case when {is_new(member, month_bit)} then {member}.new_segment"
        f" else {member}.continuing_segment end"
    )


def _spans() -> str:
    """A member's spans in a collection year and its payment year. The last has `place` 1."""
    january = "12 * (years.payment_year - 1)"
    first, last = month_of("span.enrollment_start_date"), month_of("span.enrollment_end_date")
    covered_to = f"least(coalesce({last}, {RUN_MONTH}), {RUN_MONTH})"
    member_year = f"partition by {listed(MEMBER)}, payment_year"
    return f"""
        select *, bit_or(span_months) over ({member_year}) as covered_months,
            row_number() over (
                {member_year}
                order by enrollment_end_date is not null, enrollment_end_date desc,
                    enrollment_start_date desc, plan, member_id, {listed(_TIE_BREAKS)}
            ) as place
        from (
            select {listed(MEMBER, "span")}, span.plan, span.member_id,
                span.enrollment_start_date, span.enrollment_end_date,
                years.payment_year, rules_year, scored_months, final_bit, is_reported,
                lower({strip("span.enrollment_status")}) as status,
                {strip("span.original_reason_entitlement_code")} as given_orec,
                {strip("span.medicare_status_code")} as medicare_status,
                nullif({pad("span.dual_status_code", 2)}, '') as dual_code,
                span.long_term_institutional_flag, span.medicaid_indicator, span.esrd_status,
                span.low_income_subsidy_indicator, span.transplant_duration_months,
                case when span.enrollment_start_date
                        <= {Cutoff("eligibility", "enrollment_start_date")}
                    then {first_months(f"{covered_to} + 1 - {january}", 24)}
                        - {first_months(f"{first} - {january}", 24)}
                    else 0
                end as span_months
            from core.eligibility as span
            join {YEARS} as years on years.data_source = span.data_source
                and {first} < {january} + 24 and coalesce({last}, {january}) >= {january}
            where coalesce(nullif(lower({strip("span.payer_type")}), ''), 'medicare') = 'medicare'
                and span.person_id is not null and span.enrollment_start_date
                    <= coalesce(span.enrollment_end_date, span.enrollment_start_date)
        ) as spans"""


def _members(chronic_snp_plans: Sequence[str]) -> Model:
    first_of_february = f"cast({as_text('span.payment_year')} || '-02-01' as date)"
    has_orec = among("given_orec", ("0", "1", "2", "3"))
    says_institutional = among("status", ["institutional"])
    continuing = f"""case
        when status = 'new' then 0
        when {among("status", _STATED)} then {WHOLE_YEAR}
        else {unbroken_start("covered_months")}
    end"""
    return Model(
        MEMBERS,
        "a Medicare member in a payment year, whether or not a score can be given",
        f"""
        with aged as (
            select span.*, lower({strip("person.sex")}) as sex,
                case when person.birth_date is not null
                    then greatest(0, {age_on("person.birth_date", first_of_february)})
                end as age
            from ({_spans()}) as span
            left join {PERSONS} as person on {same("person", "span", ("person_id", "data_source"))}
            where span.place = 1
        ),
        statuses as (
            select *,
                case
                    when {has_orec} then given_orec
                    when age >= {AGED_FROM} or {among("medicare_status", _AGED_STATUS_CODES)}
                        then '0'
                    else '1'
                end as orec,
                case
                    when {among("dual_code", _FULL_DUAL)} then 'F'
                    when {among("dual_code", _PARTIAL_DUAL)} then 'P'
                    else 'N'
                end as dual_level,
                coalesce(long_term_institutional_flag, 0) = 1 or {says_institutional}
                    as is_institutional
            from aged
        )
        select {listed(MEMBER)}, payment_year,
            cast(row_number() over (
                partition by data_source order by person_id, payer, payment_year
            ) as integer) as member_year,
            rules_year, scored_months, final_bit, is_reported,
            sex, age, orec, dual_level, is_institutional,
            {among("sex", ("female", "male"))} and age is not null as is_scorable,
            dual_level <> 'N' or coalesce(medicaid_indicator, 0) = 1 as has_medicaid,
            coalesce(esrd_status, 0) = 1 or {among("status", ["esrd"])} as is_esrd,
            transplant_duration_months is not null as has_transplant,
            coalesce(low_income_subsidy_indicator, 0) = 1 as has_subsidy,
            {both(f"({continuing})", "scored_months")} as continuing_months,
            case when is_institutional then 'INS'
                else 'C' || dual_level || case when age >= {AGED_FROM} then 'A' else 'D' end
            end as continuing_segment,
            case when {among("plan", chronic_snp_plans)} then 'SNPNE' else 'E' end as new_segment,
            nullif({size("covered_months", range(13, 25))}, 0) as member_months,
            not {among("status", _STATED)} as enrollment_status_default,
            dual_code is null as medicaid_dual_status_default,
            not {has_orec} as orec_default,
            long_term_institutional_flag is null and not {says_institutional}
                as institutional_status_default,
            {LAST_RUN} as tuva_last_run
        from statuses""",
    )


def is_scored_by(member: str, model_version: str) -> str:
    return f"""({member}.is_scorable and case {model_version}
        when {literal(PART_D)} then true
        when {literal(DIALYSIS)} then {member}.is_esrd and not {member}.has_transplant
        else not {member}.is_esrd
    end)"""


def _scorings() -> Model:
    return Model(
        SCORINGS,
        "a member's year and a model that scores it, with the months that are wanted of it",
        f"""
        select {listed(KEY, "member")}, model.model_version, rules_year, sex, age, orec, dual_level,
            is_institutional, has_medicaid, is_esrd, has_subsidy, continuing_months,
            continuing_segment, new_segment,
            case when model.model_version in {literals(PART_C)} then scored_months
                else final_bit
            end as months
        from {MEMBERS} as member
        join {MODEL_YEARS} as model on model.payment_year = member.rules_year
        where {is_scored_by("member", "model.model_version")}""",
    )
