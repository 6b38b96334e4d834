"""Households, members, their chronic conditions and their enrollment."""

from enum import Enum
from typing import NamedTuple

from sayan.sql.quoting import inline_table
from sayan.tools.demo.plans import DELIVERY_COLUMNS, FIRST_SERVICE_DAY, LAST_SERVICE_DAY


class _Prevalence(NamedTuple):
    """A diagnosis, and how many in 1,000 are treated for it at each age."""

    code: str
    under_18: int
    under_45: int
    under_65: int
    older: int


class Condition(_Prevalence, Enum):
    ASTHMA = "J45.40", 50, 40, 40, 20
    ATRIAL_FIBRILLATION = "I48.0", 0, 0, 15, 90
    COPD = "J44.9", 0, 0, 20, 90
    CROHNS_DISEASE = "K50.90", 0, 7, 7, 4
    DEPRESSION = "F33.1", 0, 90, 80, 70
    DIABETES = "E11.9", 0, 25, 110, 220
    HEART_FAILURE = "I50.22", 0, 0, 10, 80
    HIGH_CHOLESTEROL = "E78.5", 0, 30, 180, 380
    HYPERTENSION = "I10", 0, 60, 240, 480
    HYPOTHYROIDISM = "E03.9", 0, 30, 80, 140
    KIDNEY_FAILURE = "N18.6", 0, 0, 2, 12
    LUNG_CANCER = "C34.11", 0, 0, 4, 15
    PSORIASIS = "L40.0", 0, 15, 20, 10
    RHEUMATOID_ARTHRITIS = "M06.9", 0, 4, 10, 12


def _households(members: int) -> str:
    """One row a person. Those of one household share a plan and its dates."""
    return f"""
        with people as (
            select member, child_key(root_key('member'), member) as member_key
            from range(1, {members:d} + 1) as numbers(member)
        ),
        grouped as (
            select *, max(member) filter (member = 1 or happens(member_key, 'head', 45))
                over (order by member) as head
            from people
        ),
        keyed as (
            select *, if(happens(root_key('household'), head, 30), 'medicare', 'commercial')
                as payer_type
            from grouped
        ),
        policies as (
            select
                *,
                if(payer_type = 'medicare', member, head) as subscriber,
                child_key(root_key('policy'), subscriber) as policy_key
            from keyed
        ),
        months as (
            select
                *,
                if(happens(policy_key, 'joins', 35), draw_between(policy_key, 'first', 1, 32), 0)
                    as first_month,
                if(
                    happens(policy_key, 'leaves', if(payer_type = 'medicare', 20, 40)),
                    draw_between(policy_key, 'last', first_month + 2, 35),
                    35
                ) as last_month
            from policies
        )
        select
            *,
            ({FIRST_SERVICE_DAY} + to_months(first_month))::date as policy_start,
            last_day({FIRST_SERVICE_DAY} + to_months(last_month)) as policy_end
        from months
    """


_PEOPLE = f"""
    with related as (
        select
            *,
            case
                when member = subscriber then 'self'
                when member = subscriber + 1 and happens(member_key, 'spouse', 75) then 'spouse'
                else 'child'
            end as relation,
            draw_between(policy_key, 'age', 24, 59) as subscriber_age
        from households
    ),
    aged as (
        select
            *,
            case
                when payer_type = 'medicare' then 65 + 27 * pow(draw(member_key, 'age'), 1.6)
                when relation = 'self' then subscriber_age + draw(member_key, 'age')
                when relation = 'spouse' then subscriber_age - 4 + 6 * draw(member_key, 'age')
                else greatest(0, subscriber_age - 42)
                    + least(subscriber_age - 20, 7 + 7 * (subscriber_age < 50)::integer)
                    * draw(member_key, 'age')
            end as age_at_start,
            relation = 'child' and subscriber_age < 42 and happens(member_key, 'newborn', 16)
                as is_newborn,
            policy_start + draw_between(member_key, 'event', 20, policy_end - policy_start - 20)
                as event_day
        from related
    )
    select
        member, member_key, subscriber, policy_key, payer_type, relation, is_newborn,
        if(happens(member_key, 'sex', 52), 'female', 'male') as sex,
        if(is_newborn, event_day, policy_start - ceil(age_at_start * 365.25)::integer)
            as birth_date,
        case when payer_type = 'medicare' and happens(member_key, 'dies', (age_at_start - 63) / 2.5)
            then event_day
        end as death_date,
        greatest(policy_start, birth_date) as first_day,
        least(policy_end, death_date, {LAST_SERVICE_DAY}) as final_day,
        if(is_newborn, 0, floor(age_at_start))::integer as age
    from aged
"""

_MEMBER_CONDITIONS = """
    select member, condition, code
    from people, conditions
    where 1000 * draw(member_key, condition) < case
        when age < 2 then 0
        when age < 18 then under_18
        when age < 45 then under_45
        when age < 65 then under_65
        else older
    end
"""

_MEMBERS = """
    with chronic as (
        select member, list(condition order by code) as conditions,
            list(code order by code) as chronic_codes
        from member_conditions
        group by member
    )
    select
        people.*,
        data_source,
        printf('P%07d', member) as person_id,
        printf('M%07d', member) as member_id,
        coalesce(chronic.conditions, []) as conditions,
        coalesce(chronic.chronic_codes, []) as chronic_codes,
        least(5, draw_factor(member_key, 'need', 0.7))
            * (0.8 + 0.2 * coalesce(len(chronic.conditions), 0)) as need
    from people
    join plans using (payer_type)
    left join chronic using (member)
"""


def tables(members: int) -> dict[str, str]:
    return {
        "conditions": inline_table(
            ("condition", *_Prevalence._fields), [(c.name, *c) for c in Condition]
        ),
        "households": _households(members),
        "people": _PEOPLE,
        "member_conditions": _MEMBER_CONDITIONS,
        "members": _MEMBERS,
    }


# One span a calendar year, cut in two by a lapse. Claims are still paid during a lapse, as when
# enrollment is corrected after the fact: they are the dollars that no member month explains.
ELIGIBILITY = f"""
    with years as (
        select
            *,
            make_date(plan_year, draw_between(policy_key, -plan_year, 2, 10), 1) as lapse_start,
            (lapse_start + interval 2 months)::date as lapse_over,
            happens(policy_key, plan_year, 6) and first_day < lapse_start and lapse_over < final_day
                as lapses,
            greatest(first_day, make_date(plan_year, 1, 1)) as year_start,
            least(final_day, make_date(plan_year, 12, 31)) as year_end
        from (
            select *, unnest(range(year(first_day), year(final_day) + 1)) as plan_year from members
        )
    ),
    spans as (
        select *, year_start as span_start, if(lapses, lapse_start - 1, year_end) as span_end
        from years
        union all
        select *, lapse_over, year_end from years where lapses
    )
    select
        person_id, member_id, payer, plan, plans.payer_type, data_source, sex,
        birth_date, death_date,
        printf('M%07d', subscriber) as subscriber_id,
        relation as subscriber_relation,
        span_start as enrollment_start_date,
        span_end as enrollment_end_date,
        'Member' as first_name,
        member as last_name,
        subscriber || ' Demo Street' as address,
        'Demo City' as city,
        'OH' as state,
        draw_between(policy_key, 'zip', 43201, 43232) as zip_code,
        case
            when happens(policy_key, 'race', 68) then 'white'
            when happens(policy_key, 'race', 83) then 'black or african american'
            when happens(policy_key, 'race', 90) then 'asian'
            when happens(policy_key, 'race', 95) then 'other race'
            else 'unknown'
        end as race,
        if(happens(policy_key, 'ethnicity', 12), '2135-2', '2186-5') as ethnicity,
        death_date is not null as death_flag,
        list_contains(conditions, 'KIDNEY_FAILURE') as esrd_status,
        case when plans.payer_type = 'medicare' then '0' end as original_reason_entitlement_code,
        case when plans.payer_type = 'medicare'
            then if(happens(member_key, 'dual', 12), '02', '00')
        end as dual_status_code,
        case when plans.payer_type = 'medicare' then if(esrd_status, '11', '10') end
            as medicare_status_code,
        -- Only those who joined at 65 are new to Medicare. The others came from another plan.
        case when plans.payer_type = 'medicare'
            then if(age = 65 and plan_year <= year(first_day) + 1, 'New', 'Continuing')
        end as enrollment_status,
        case when plans.payer_type = 'medicare'
            then age >= 80 and happens(member_key, 'nursing home', 6)
        end as long_term_institutional_flag,
        case when plans.payer_type = 'commercial'
            then 'G' || draw_between(policy_key, 'employer', 101, 112)
        end as group_id,
        'Demo Employer ' || group_id as group_name,
        'eligibility.parquet' as file_name,
        {DELIVERY_COLUMNS},
        case
            when not happens(member_key, 'program', 60) then null
            when esrd_status then 'kidney care'
            when list_contains(conditions, 'HEART_FAILURE') then 'heart failure'
            when list_contains(conditions, 'DIABETES') then 'diabetes'
        end as x_care_program
    from spans
    join plans using (data_source)
    order by member, span_start
"""
