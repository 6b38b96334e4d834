"""Visits become claims, and claims become priced lines."""

from sayan.sql.quoting import literals
from sayan.tools.demo.care.inpatient import ACQUIRED_IN_HOSPITAL
from sayan.tools.demo.plans import LAST_PAID_DAY
from sayan.tools.demo.providers import usual_provider

_DIAGNOSIS_POSITIONS = range(1, 11)

# A facility sends an interim bill at the end of the month when a long stay runs past it.
_CLAIMS = f"""
    with billed as (
        select
            visits.*, bills.* exclude (pattern), is_stay and bill_type is not null as is_admission,
            child_key(visit_key, bill) as bill_key,
            if(covers = 'last_day', visit_end, visit_start) as bill_start,
            if(covers = 'first_day', visit_start, visit_end) as bill_end,
            last_day(bill_start) as month_end,
            is_admission and bill_end - bill_start >= 7 and bill_end > month_end + 1 as is_split
        from visits
        join bills using (pattern)
        join patterns using (pattern)
        where happens(bill_key, 'sent', bill_percent)
    ),
    parts as (
        select *, unnest(if(is_split, ['first', 'last'], ['whole'])) as part from billed
    ),
    dated as (
        select
            *,
            child_key(bill_key, part) as claim_key,
            if(part = 'last', month_end + 1, bill_start) as claim_start,
            if(part = 'first', month_end, bill_end) as claim_end,
            greatest(1, claim_end - claim_start + (part = 'first')::integer) as billed_days,
            if(bill_type is null, 18, 30) * draw_factor(claim_key, 'lag', 0.8) as lag_days,
            claim_end + 5 + lag_days::integer as paid_date
        from parts
    )
    select
        row_number() over (order by claim_start, member, claim_key) as claim,
        member, pattern, bill, phase_key, bill_key, claim_start, claim_end, billed_days, paid_date,
        diagnoses, place, copay, is_admission, visit_start, data_source, part,
        providers.serial as provider,
        billed_days / greatest(1, bill_end - bill_start) as share_of_bill,
        case part when 'first' then bill_type[:2] || '2' when 'last' then bill_type[:2] || '4'
            else bill_type
        end as bill_type_code,
        case when bill_type is not null then if(part = 'first', '30', discharge_status) end
            as discharge_disposition_code,
        price_factor * pow(1.05, year(visit_start) - 2024)
            * if(bill_type is null, professional_price_percent, facility_price_percent) / 100
            * if(is_admission, draw_factor(bill_key, 'severity', 0.25), 1) as claim_price_factor
    from dated
    join members using (member)
    join plans using (data_source)
    join providers on {usual_provider("member_key", "biller")}
    where paid_date <= {LAST_PAID_DAY}
"""

# A claim with a copayment owes only that. The others use up the year's deductible, and then owe
# coinsurance up to the plan's limit.
_LINES = """
    with priced as (
        select
            claim, line, member, data_source, copay, year(claim_start) as benefit_year,
            (line_price * claim_price_factor * if(line_daily, billed_days, share_of_bill))
                ::decimal(18,2) as allowed
        from claims
        join bill_lines using (bill)
        where happens(bill_key, line, line_percent)
    ),
    accumulated as (
        select
            *,
            if(copay is null, allowed, 0) as shared,
            sum(shared) over (partition by member, benefit_year order by claim, line)
                ::decimal(18,2) as shared_so_far
        from priced
    ),
    split as (
        select
            *,
            least(shared_so_far, deductible) - least(shared_so_far - shared, deductible)
                as deductible_amount,
            deductible + coinsurance_limit * 100 // coinsurance_percent as sharing_ends
        from accumulated
        join plans using (data_source)
    )
    select
        claim, line, deductible_amount,
        row_number() over (partition by claim order by line) as claim_line_number,
        allowed as allowed_amount,
        ((least(shared_so_far, sharing_ends) - least(shared_so_far - shared, sharing_ends)
            - deductible_amount) * coinsurance_percent * 0.01)::decimal(18,2) as coinsurance_amount,
        if(line = 1 and copay is not null, least(allowed, copay * copay_percent // 100), 0)
            as copayment_amount
    from split
"""

TABLES = {"claims": _CLAIMS, "lines": _LINES}


def _diagnosis_columns(position: int) -> str:
    """A claim's diagnosis columns.

    Status (Z) and fall (W) codes are left without a present-on-admission indicator.
    """
    code = f"diagnoses[{position}]"
    return f"""
        replace({code}, '.', '') as diagnosis_code_{position},
        case when is_admission and {code}[1] not in ('Z', 'W')
            then if({position} > 1 and {code} in {literals(ACQUIRED_IN_HOSPITAL)}, 'N', 'Y')
        end as diagnosis_poa_{position}
    """


MEDICAL_CLAIM = f"""
    select
        printf('C%09d', claim) as claim_id,
        if(place is null, 'institutional', 'professional') as claim_type,
        claim_line_number, person_id, member_id, payer, plan, plans.data_source,
        claim_start as claim_start_date,
        claim_end as claim_end_date,
        claim_start as claim_line_start_date,
        claim_end as claim_line_end_date,
        case when is_admission then visit_start end as admission_date,
        case when is_admission then claim_end end as discharge_date,
        case when is_admission then admit_source end as admit_source_code,
        case when is_admission then admit_type end as admit_type_code,
        case when is_admission then drg end as drg_code,
        case when drg_code is not null then 'ms-drg' end as drg_code_type,
        discharge_disposition_code, bill_type_code,
        place as place_of_service_code,
        line_revenue as revenue_center_code,
        line_hcpcs as hcpcs_code,
        line_modifier as hcpcs_modifier_1,
        if(line_daily or (is_admission and line = 1), billed_days, line_units)
            as service_unit_quantity,
        if(place is null, clinician_npi, npi) as rendering_npi,
        billing_npi, billing_tin, in_network_flag,
        case when place is null then npi end as facility_npi,
        paid_date, allowed_amount, deductible_amount, coinsurance_amount, copayment_amount,
        allowed_amount - deductible_amount - coinsurance_amount - copayment_amount as paid_amount,
        allowed_amount as total_cost_amount,
        allowed_amount * 100
            * if(place is null, 3.8 / facility_price_percent, 2.4 / professional_price_percent)
            as charge_amount,
        'icd-10-cm' as diagnosis_code_type,
        {", ".join(map(_diagnosis_columns, _DIAGNOSIS_POSITIONS))},
        case when is_admission and part != 'last' then procedure end as procedure_code_1,
        case when procedure_code_1 is not null then 'icd-10-pcs' end as procedure_code_type,
        case when procedure_code_1 is not null then visit_start end as procedure_date_1,
        case when is_stay or (once and onset = 'any_day')
            then printf('A%010d', phase_key % 10000000000)
        end as x_authorization_number
    from lines
    join claims using (claim)
    join bill_lines using (bill, line)
    join patterns using (pattern)
    join plans using (data_source)
    join members using (member)
    join providers on providers.serial = provider
"""
