-- A model that reads Core is built after it. core.cost has one row for each member month, so an
-- average is dollars per member per month.
select
    data_source,
    year_month,
    count(*) as member_months,
    round(avg(inpatient_paid), 2) as inpatient_pmpm,
    round(avg(outpatient_paid), 2) as outpatient_pmpm,
    round(avg(office_based_paid), 2) as office_based_pmpm,
    round(avg(ancillary_paid), 2) as ancillary_pmpm,
    round(avg(other_paid), 2) as other_pmpm,
    round(avg(pharmacy_paid), 2) as pharmacy_pmpm,
    round(avg(total_paid), 2) as total_pmpm
from core.cost
group by data_source, year_month
