"""Fills: regular ones for chronic conditions, and single ones that follow a visit."""

from enum import Enum
from typing import NamedTuple

from sayan.sql.quoting import inline_table
from sayan.tools.demo.population import Condition
from sayan.tools.demo.providers import usual_provider


class _Fill(NamedTuple):
    ndc: str
    quantity: int
    days_supply: int
    price: int
    treats: Condition | None = None
    percent_treated: int = 0


class Drug(_Fill, Enum):
    AMOXICILLIN = "00093310905", 30, 10, 11
    NITROFURANTOIN = "00185012201", 10, 5, 19
    OXYCODONE = "00406055201", 20, 5, 12

    ADALIMUMAB = "00074055402", 2, 28, 6700, Condition.RHEUMATOID_ARTHRITIS, 75
    ALBUTEROL = "00173068220", 18, 90, 58, Condition.ASTHMA, 80
    AMLODIPINE = "69097012715", 90, 90, 10, Condition.HYPERTENSION, 40
    APIXABAN = "00003089421", 180, 90, 1650, Condition.ATRIAL_FIBRILLATION, 85
    ATORVASTATIN = "60505257909", 90, 90, 21, Condition.HIGH_CHOLESTEROL, 85
    BUDESONIDE_FORMOTEROL = "00186037020", 10, 30, 310, Condition.COPD, 60
    EMPAGLIFLOZIN = "00597015230", 90, 90, 1720, Condition.DIABETES, 30
    FUROSEMIDE = "00054429931", 90, 90, 9, Condition.HEART_FAILURE, 85
    LEVOTHYROXINE = "00074455290", 30, 30, 45, Condition.HYPOTHYROIDISM, 90
    LISINOPRIL = "68180051401", 90, 90, 12, Condition.HYPERTENSION, 85
    METFORMIN = "65862000801", 180, 90, 14, Condition.DIABETES, 75
    RISANKIZUMAB = "00074210001", 1, 84, 19500, Condition.PSORIASIS, 50
    SEMAGLUTIDE = "00169413013", 3, 28, 930, Condition.DIABETES, 25
    SERTRALINE = "65862001230", 30, 30, 10, Condition.DEPRESSION, 75
    SEVELAMER = "58468013001", 270, 30, 420, Condition.KIDNEY_FAILURE, 70


_FILLS = """
    with courses as (
        select
            member, drug, days_supply, first_day, final_day,
            child_key(member_key, drug) as course_key,
            unnest(range((final_day - first_day) // days_supply + 1)) as period
        from member_conditions
        join drugs using (condition)
        join members using (member)
        where happens(member_key, drug, percent_treated)
    ),
    due as (
        select
            *,
            child_key(course_key, period) as fill_key,
            first_day + (period * days_supply)::integer
                + draw_between(course_key, 'phase', 0, days_supply - 1)
                + draw_between(fill_key, 'late', 0, 5) as dispensing_date
        from courses
    )
    select
        member, drug, fill_key, dispensing_date, 'PRIMARY_CARE' as prescriber,
        (row_number() over (partition by member, drug order by period) - 1)
            % (365 // days_supply) as refills
    from due
    where dispensing_date <= final_day and happens(fill_key, 'adheres', 85)
    union all
    select member, drug, child_key(visit_key, drug), visit_end, prescriber, 0
    from visits
    join patterns using (pattern)
    where drug is not null and happens(visit_key, 'prescribed', 75)
"""

TABLES = {
    "drugs": inline_table(
        ("drug", "ndc", "quantity", "days_supply", "price", "condition", "percent_treated"),
        [(d.name, *d[:4], d.treats.name if d.treats else None, d.percent_treated) for d in Drug],
    ),
    "fills": _FILLS,
}

PHARMACY_CLAIM = f"""
    with prescribed as (
        select fills.*, member_key, person_id, member_id, data_source,
            providers.clinician_npi as prescribing_provider_npi
        from fills
        join members using (member)
        join providers on {usual_provider("member_key", "prescriber")}
    )
    select
        printf('R%09d', row_number() over (order by dispensing_date, member, fill_key)) as claim_id,
        1 as claim_line_number,
        person_id, member_id, payer, plan, data_source, prescribing_provider_npi, dispensing_date,
        quantity, days_supply, refills, in_network_flag,
        npi as dispensing_provider_npi,
        ndc as ndc_code,
        dispensing_date + draw_between(fill_key, 'lag', 1, 14) as paid_date,
        (price * price_factor * pow(1.04, year(dispensing_date) - 2024))::decimal(18,2)
            as allowed_amount,
        allowed_amount * 1.35 as charge_amount,
        least(allowed_amount, case when price < 100 then 5 when price < 3000 then 60 else 200 end
            * copay_percent // 100) as copayment_amount,
        0 as coinsurance_amount,
        0 as deductible_amount,
        allowed_amount - copayment_amount as paid_amount
    from prescribed
    join drugs using (drug)
    join plans using (data_source)
    join providers on {usual_provider("member_key", "'PHARMACY'")}
"""
