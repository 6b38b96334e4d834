-- A model named for an Input Layer table supplies it. This one maps the EHR's patient export,
-- which sayan.yml declares as a source. It has two mistakes, for `sayan check` to find and the
-- tutorial to fix.
select
    plan_person_no as person_id,
    mrn as patient_id,
    given_name as first_name,
    family_name as last_name,
    gender as sex,
    cast(born_on as date) as birth_date,
    cast(died_on as date) as death_date,
    case when died_on is null then 0 else 1 end as death_flag,
    street as address,
    town as city,
    state,
    postal_code as zip_code,
    cast(exported_at as timestamp) as ingest_datetime,
    'demo_ehr' as data_source,

    -- A column that starts with x_ is carried into core.patient.
    portal_status as x_portal_status,

    -- The export lacks these.
    null as middle_name, null as name_suffix, null as race, null as ethnicity,
    null as social_security_number, null as county, null as latitude, null as longitude,
    null as phone, null as email
from raw.ehr_patients
