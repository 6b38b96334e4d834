"""Made-up clinicians and organizations."""

from enum import Enum
from math import sqrt
from typing import NamedTuple

from sayan.sql.quoting import inline_table


class _Kind(NamedTuple):
    taxonomy: str
    specialty: str
    in_small_plan: int
    """How many serve 1,000 members."""
    organization: str | None = None


class Provider(_Kind, Enum):
    PRIMARY_CARE = "207Q00000X", "Family Practice", 18
    PEDIATRICIAN = "208000000X", "Pediatric Medicine", 5
    HOSPITALIST = "208M00000X", "Hospitalist", 6
    EMERGENCY = "207P00000X", "Emergency Medicine", 6
    ANESTHESIOLOGIST = "207L00000X", "Anesthesiology", 4
    CARDIAC_SURGEON = "208G00000X", "Thoracic Surgery", 1
    CARDIOLOGIST = "207RC0000X", "Cardiology", 3
    DERMATOLOGIST = "207N00000X", "Dermatology", 2
    GASTROENTEROLOGIST = "207RG0100X", "Gastroenterology", 2
    NEPHROLOGIST = "207RN0300X", "Nephrology", 1
    OBSTETRICIAN = "207V00000X", "Obstetrics & Gynecology", 4
    ONCOLOGIST = "207RH0003X", "Hematology/Oncology", 2
    OPHTHALMOLOGIST = "207W00000X", "Ophthalmology", 2
    ORTHOPEDIST = "207X00000X", "Orthopedic Surgery", 3
    PHYSICAL_THERAPIST = "225100000X", "Physical Therapist in Private Practice", 4
    PSYCHIATRIST = "2084P0800X", "Psychiatry", 2
    PSYCHOLOGIST = "103TC0700X", "Psychologist, Clinical", 4
    RADIOLOGIST = "2085R0202X", "Diagnostic Radiology", 3
    SURGEON = "208600000X", "General Surgery", 3
    UROLOGIST = "208800000X", "Urology", 1

    ADDICTION_CLINIC = "101YA0400X", "Addiction Counselor", 1, "Recovery Clinic"
    ADDICTION_HOSPITAL = "324500000X", "Substance Use Rehabilitation", 1, "Recovery Center"
    AMBULANCE = "341600000X", "Ambulance Service Provider", 1, "Ambulance"
    DIALYSIS_CENTER = "261QE0700X", "End-Stage Renal Disease Facility", 2, "Dialysis Center"
    HOME_HEALTH = "251E00000X", "Home Health Agency", 2, "Home Health"
    HOSPICE = "251G00000X", "Hospice", 1, "Hospice"
    HOSPITAL = "282N00000X", "Hospital-General", 4, "General Hospital"
    LABORATORY = "291U00000X", "Clinical Laboratory", 2, "Laboratory"
    LONG_TERM_HOSPITAL = "282E00000X", "Hospital-Long-Term", 1, "Long-Term Care Hospital"
    MEDICAL_GROUP = "193200000X", "Multi-Specialty Group", 8, "Medical Group"
    NURSING_FACILITY = "314000000X", "Skilled Nursing Facility", 3, "Nursing Center"
    PHARMACY = "3336C0003X", "Pharmacy", 6, "Pharmacy"
    PSYCHIATRIC_HOSPITAL = "283Q00000X", "Hospital-Psychiatric", 1, "Psychiatric Hospital"
    REHAB_CLINIC = "261QR0400X", "Rehabilitation Agency", 1, "Rehabilitation Clinic"
    REHAB_HOSPITAL = "283X00000X", "Hospital-Rehabilitation", 1, "Rehabilitation Hospital"
    SUPPLIER = "332B00000X", "Medical Supply Company", 2, "Medical Supply"
    SURGERY_CENTER = "261QA1903X", "Ambulatory Surgical Center", 2, "Surgery Center"
    URGENT_CARE = "261QU0200X", "Urgent Care Clinic", 3, "Urgent Care"


def _npi(nine_digits: str) -> str:
    """The digits and their Luhn check digit. The standard's prefix, 80840, adds 24."""
    digits = [f"{nine_digits} // {10**place} % 10" for place in range(9)]
    doubled = [f"2 * ({digit}) % 10 + {digit} // 5" for digit in digits[::2]]
    total = " + ".join(["24", *doubled, *digits[1::2]])
    return f"({nine_digits} * 10 + (10 - ({total}) % 10) % 10)::varchar"


def usual_provider(member_key: str, kind: str) -> str:
    """A condition on `providers` that leaves the one of this kind whom a member goes to."""
    headcount = f"(select headcount from provider_kinds where provider_kinds.kind = {kind})"
    number = f"draw_between({member_key}, {kind}, 1, {headcount})"
    return f"providers.kind = {kind} and providers.number = {number}"


def tables(members: int) -> dict[str, str]:
    growth = max(1, sqrt(members / 1000))
    return {
        "provider_kinds": inline_table(
            ("kind", "taxonomy", "specialty", "organization", "headcount"),
            [
                (p.name, p.taxonomy, p.specialty, p.organization, round(p.in_small_plan * growth))
                for p in Provider
            ],
        ),
        # Real NPIs begin with 1 so far, so these are well formed and nobody's.
        "provider_roster": f"""
            select *, {_npi("serial")} as npi, root_key(serial) as provider_key
            from (
                select *, 299000000 + row_number() over (order by kind, number) as serial
                from (select *, unnest(range(1, headcount + 1)) as number from provider_kinds)
            )
        """,
        # A clinician bills through a group, and an organization names an attending clinician.
        "providers": """
            with partnered as (
                select *, if(organization is null, 'MEDICAL_GROUP', 'HOSPITALIST') as partner_kind
                from provider_roster
            )
            select
                own.* exclude (partner_kind),
                if(own.organization is null, own.npi, partner.npi) as clinician_npi,
                if(own.organization is null, partner.npi, own.npi) as billing_npi,
                printf('00%07d', if(own.organization is null, partner.serial, own.serial) % 1000000)
                    as billing_tin,
                draw_factor(own.provider_key, 'price', 0.08) as price_factor,
                (own.organization is not null or happens(own.provider_key, 'network', 93))::integer
                    as in_network_flag
            from partnered as own
            join provider_roster as partner on partner.kind = own.partner_kind
                and partner.number = draw_between(own.provider_key, 'partner', 1, partner.headcount)
        """,
    }


DIRECTORY = """
    select
        npi,
        if(organization is null, '1', '2') as entity_type_code,
        if(organization is null, 'Individual', 'Organization') as entity_type_description,
        taxonomy as primary_taxonomy_code,
        specialty as primary_specialty_description,
        case when organization is null then 'Clinician' end as provider_first_name,
        case when organization is null then (serial % 1000000)::varchar end as provider_last_name,
        'Demo ' || organization || ' ' || number as provider_organization_name,
        case when kind in ('HOSPITAL', 'MEDICAL_GROUP')
            then 'Demo Health System ' || (1 + number % 2)
        end as parent_organization_name,
        serial % 1000000 || ' Demo Avenue' as practice_address_line_1,
        'Demo City' as practice_city,
        'OH' as practice_state,
        draw_between(provider_key, 'zip', 43201, 43232)::varchar as practice_zip_code
    from providers
    order by npi
"""
