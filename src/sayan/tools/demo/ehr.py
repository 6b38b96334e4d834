"""The health records of the primary care practices, for one member in sixteen.

They describe the visits and fills that the claims bill, under the same person ids.
"""

from typing import NamedTuple

from sayan.sql.quoting import inline_table
from sayan.tools.demo.plans import DELIVERED_AT
from sayan.tools.demo.providers import usual_provider

_PRIMARY_CARE = "('PRIMARY_CARE', 'PEDIATRICIAN')"
_SOURCE = f"{DELIVERED_AT} as ingest_datetime, 'demo_ehr' as data_source"
_OF_VISIT = f"person_id, patient_id, encounter_id, {_SOURCE}"


class _Measure(NamedTuple):
    loinc: str
    wording: str
    units: str
    decimals: int
    typical: str
    normal_low: str
    normal_high: str
    ordered_for: str | None = None
    """The care pattern whose visits order this lab test. Without one, it is a vital sign."""


_MEASURES = (
    _Measure("8480-6", "Blood pressure, upper number", "mm[Hg]", 0, "128", "90", "129"),
    _Measure("8462-4", "Blood pressure, lower number", "mm[Hg]", 0, "78", "60", "84"),
    _Measure("4548-4", "Three-month blood sugar", "%", 1, "7.2", "4.0", "5.6", "diabetes"),
    _Measure("2093-3", "Cholesterol, all kinds", "mg/dL", 0, "190", "125", "199", "adult check"),
    _Measure("2823-3", "Potassium level", "mmol/L", 1, "4.3", "3.5", "5.1", "blood pressure"),
)

TABLES = {
    "measures": inline_table(_Measure._fields, _MEASURES),
    "ehr_patients": """
        select *, printf('MRN%07d', 500000 + member) as patient_id
        from members
        where member % 16 = 1
    """,
    "ehr_clinicians": f"""
        select *, 'D' || serial % 1000000 as practitioner_id, 'L' || billing_npi[4:9] as location_id
        from providers
        where kind in {_PRIMARY_CARE}
    """,
    "ehr_visits": """
        select
            claim, bill, bill_key, pattern, diagnoses, person_id, patient_id, age,
            practitioner_id, location_id, billing_npi,
            printf('V%09d', claim) as encounter_id,
            claim_start as visit_date,
            claim_start + to_minutes(480 + 20 * draw_between(bill_key, 'slot', 0, 24)) as visit_time
        from claims
        join ehr_patients using (member)
        join ehr_clinicians on ehr_clinicians.serial = provider
        where place = '11'
    """,
    "ehr_readings": """
        select
            *,
            encounter_id || '-' || loinc as reading_id,
            typical::double * draw_factor(child_key(bill_key, loinc), 'reading', 0.09) as reading,
            if(decimals = 0, printf('%.0f', reading), printf('%.1f', reading)) as result
        from ehr_visits
        join measures on ordered_for = pattern or (ordered_for is null and age >= 18)
    """,
    "ehr_services": """
        select ehr_visits.*, encounter_id || '-' || line as service_id, line_hcpcs
        from ehr_visits
        join lines using (claim)
        join bill_lines using (bill, line)
    """,
}

_RESULT = """
    result, units as source_units,
    normal_low as source_reference_range_low, normal_high as source_reference_range_high
"""

INPUTS = {
    "appointment": f"""
        select
            printf('B%09d', claim) as appointment_id, {_OF_VISIT}, location_id, practitioner_id,
            visit_time as start_datetime, visit_time + interval 20 minutes as end_datetime,
            20 as duration, 'office visit' as type, 'fulfilled' as status, pattern as reason
        from ehr_visits
        order by claim
    """,
    "condition": f"""
        select
            encounter_id || '-' || condition_rank as source_condition_id, {_OF_VISIT},
            visit_date as recorded_date, 'active' as status, 'visit diagnosis' as condition_type,
            'icd-10-cm' as code_system, diagnoses[condition_rank] as source_code, condition_rank
        from (select *, generate_subscripts(diagnoses, 1) as condition_rank from ehr_visits)
        order by claim, condition_rank
    """,
    "encounter": f"""
        select
            {_OF_VISIT}, 'office visit' as encounter_type,
            visit_date as encounter_start_date, visit_date as encounter_end_date,
            practitioner_id as attending_provider_id, billing_npi as facility_npi,
            'icd-10-cm' as primary_diagnosis_code_type, diagnoses[1] as primary_diagnosis_code
        from ehr_visits
        order by claim
    """,
    "immunization": f"""
        select
            service_id as immunization_id, {_OF_VISIT}, location_id, practitioner_id,
            'cvx' as source_code_type, '150' as source_code, 'Flu shot' as source_description,
            'completed' as status, visit_date as occurrence_date, '0.5 mL' as source_dose,
            draw_from(bill_key, 'arm', ['LD', 'RD']) as body_site, 'IM' as route
        from ehr_services
        where line_hcpcs = '90686'
        order by service_id
    """,
    "lab_result": f"""
        select
            reading_id as lab_result_id, {_OF_VISIT}, printf('S%09d', claim) as accession_number,
            'loinc' as source_component_type, loinc as source_component_code,
            wording as source_component_description, 'final' as status, {_RESULT},
            case
                when result::double > normal_high::double then 'H'
                when result::double < normal_low::double then 'L'
                else 'N'
            end as source_abnormal_code,
            visit_time as collection_datetime, visit_time + interval 6 hours as result_datetime,
            'blood' as specimen, practitioner_id as ordering_practitioner_id
        from ehr_readings
        where ordered_for is not null
        order by reading_id
    """,
    "location": f"""
        select
            'L' || npi[4:9] as location_id, npi, 'Demo ' || organization || ' ' || number as name,
            'clinic' as facility_type, 'Demo City' as city, 'OH' as state, {_SOURCE}
        from providers
        where npi in (select billing_npi from ehr_clinicians)
        order by npi
    """,
    "medication": f"""
        select
            printf('X%09d', row_number() over (order by dispensing_date, member, fill_key))
                as medication_id,
            person_id, patient_id, practitioner_id, {_SOURCE},
            dispensing_date as prescribing_date, quantity, days_supply,
            'ndc' as source_code_type, ndc as source_code,
            lower(replace(drug, '_', ' and ')) as source_description
        from fills
        join ehr_patients using (member)
        join drugs using (drug)
        join ehr_clinicians as providers on {usual_provider("member_key", "prescriber")}
        where refills = 0
        order by medication_id
    """,
    "observation": f"""
        select
            reading_id as observation_id, {_OF_VISIT}, encounter_id as panel_id,
            visit_date as observation_date, 'vital-signs' as observation_type,
            'loinc' as source_code_type, loinc as source_code, wording as source_description,
            {_RESULT}
        from ehr_readings
        where ordered_for is null
        order by reading_id
    """,
    "practitioner": f"""
        select
            practitioner_id, npi, 'Clinician' as first_name, serial % 1000000 as last_name,
            specialty, {_SOURCE}
        from ehr_clinicians
        order by npi
    """,
    "procedure": f"""
        select
            service_id as source_procedure_id, {_OF_VISIT}, practitioner_id,
            visit_date as procedure_date, 'hcpcs' as code_system, line_hcpcs as source_code
        from ehr_services
        where line_hcpcs[1] in ('G', 'J')
        order by service_id
    """,
}

# In the EHR's own columns, for models/patient.sql to map. That model passes on the sex codes and
# the placeholder dates as they are, so that the tutorial has something to find and fix.
PATIENT_EXPORT = f"""
    select
        patient_id as mrn, person_id as plan_person_no,
        'Member' as given_name, member as family_name, upper(sex[1]) as gender,
        birth_date as born_on,
        coalesce(death_date, if(member % 7 = 1, date '1900-01-01', null)) as died_on,
        subscriber || ' Demo Street' as street, 'Demo City' as town, 'OH' as state,
        draw_between(policy_key, 'zip', 43201, 43232) as postal_code,
        draw_from(member_key, 'portal', ['active', 'invited', 'declined']) as portal_status,
        {DELIVERED_AT} as exported_at
    from ehr_patients
    order by member
"""
