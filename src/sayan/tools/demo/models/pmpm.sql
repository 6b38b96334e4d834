-- A model that reads Core is built after it. core.cost has one row for each member month, so an
-- average is dollars per member per month. Members are often enrolled beyond the claims, so the
-- months stop where the claims do. The last few are still being paid, and are not complete.
select
    data_source,
    year_month,
    year_month <= complete_through_month as is_complete,
    count(*) as member_months,
    round(avg(inpatient_paid), 2) as inpatient_pmpm,
    round(avg(outpatient_paid), 2) as outpatient_pmpm,
    round(avg(office_based_paid), 2) as office_based_pmpm,
    round(avg(ancillary_paid), 2) as ancillary_pmpm,
    round(avg(other_paid), 2) as other_pmpm,
    round(avg(pharmacy_paid), 2) as pharmacy_pmpm,
    round(avg(total_paid), 2) as total_pmpm
from core.cost
join data_quality.claims_through using (data_source)
where cast(year_month as integer)
    <= extract(year from incurred_through) * 100 + extract(month from incurred_through)
group by data_source, year_month, complete_through_month
