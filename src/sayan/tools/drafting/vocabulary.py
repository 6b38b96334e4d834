"""The words that payers, CMS and EHRs use for the Input Layer's columns.

A header fits a column if it has all the words of one phrase, and fits exactly if the column
tolerates its other words. Earlier phrases win. A phrase that starts with ~ counts only in a file
named for the table, and one with ? only if the values bear it out. A column that ends in _ is a
numbered family.
"""

from dataclasses import dataclass

ORDINALS = {"primary": 0, "first": 1, "second": 2, "third": 3, "fourth": 4}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Unless a rule expects it, each of these makes a header another party's, time's or thing's.
QUALIFIERS = _words(
    "other non not cob tpl primary second third original prior previous old parent adjusted"
    " adjustment admit admitting referring ordering operating supervising pcp external injury"
    " visit reason outlier interest capital withhold discount premium maximum ytd responsible"
    " group batch"
)
# These say what kind of value a column holds, so `Paid Flag` is no amount.
KINDS = _words(
    "amount code count date day description flag id month name number percent qualifier rate"
    " status type version year zip state city"
)
# Phrases that say too little beside unknown words, unless the header has one of these too.
VAGUE = {
    "start": "service statement claim member plan",
    "end": "service statement claim member plan",
    "first": "name",
    "last": "name",
    "middle": "name initial",
    "service": "date",
    "unit": "service count",
    "quantity": "service dispense",
} | dict.fromkeys(
    ("npi", "tin", "form", "day", "plan", "payer", "group", "address", "zip", "dual status"), ""
)


@dataclass(frozen=True)
class Rule:
    column: str
    phrases: tuple[str, ...]
    tolerated: frozenset[str]
    shape: str
    """What the values must look like, if anything."""

    @property
    def first_column(self) -> str:
        return self.column + "1" * self.column.endswith("_")


def _rules(tolerated: str, **columns: str) -> tuple[Rule, ...]:
    """The rules by which headers are matched to these columns.

    Each column is given as `phrase, phrase: shape`.
    """
    rules = []
    for column, text in columns.items():
        phrases, _, shape = text.partition(": ")
        rules.append(Rule(column, tuple(phrases.split(", ")), frozenset(tolerated.split()), shape))
    return tuple(rules)


_ID = "id number unique"
_CODE = "code id number claim line header nch"
_DATE = "date claim header nch"
_AMOUNT = "amount claim line header total nch carr service revenue center"

_PERSON = _rules(_ID, person_id="person, empi, patient, mrn, medical record")
_MEMBER = (
    *_PERSON,
    *_rules(_ID, member_id="member, mbi, medicaid id, hicn", subscriber_id="subscriber"),
    *_rules(_ID + " member", dependent="suffix, dependent, dependent sequence, person code: small"),
    *_rules("name", payer="payer, payer id", plan="plan, benefit plan, plan code, plan id"),
)
_ADDRESS = _rules(
    "member patient code home name line",
    address="address",
    city="city",
    state="?state: state",
    zip_code="zip",
)
_MAP = _rules("", latitude="latitude", longitude="longitude")
_DEMOGRAPHICS = (
    *_ADDRESS,
    *_rules("member patient date", birth_date="birth", death_date="death"),
    *_rules("member patient name", first_name="first", last_name="last"),
    *_rules("member patient name initial", middle_name="middle", name_suffix="?suffix: words"),
    *_rules(
        "member patient code id number description home address",
        sex="sex",
        race="?race: words",
        ethnicity="?ethnicity: words",
        social_security_number="ssn, social security",
        phone="phone",
        email="email, e mail",
    ),
)
_MONEY = (
    *_rules(_AMOUNT + " plan net payer insurance covered", paid_amount="paid"),
    *_rules(_AMOUNT, allowed_amount="allowed, allowed charge", charge_amount="charge, bill amount"),
    *_rules(
        _AMOUNT + " member patient ptb pta inpatient lblty cash",
        coinsurance_amount="coinsurance, co insurance",
        copayment_amount="copay, co paid",
        deductible_amount="deductible",
    ),
    *_rules(_DATE + " line", paid_date="paid date, check date"),
    *_rules("flag status provider", in_network_flag="?in network, ?network, ?par: flag"),
)
_CLAIM = (*_MEMBER, *_MONEY)
# It follows the claim's id, which shows whether a header numbers the lines.
_LINE = _rules("claim number service id", claim_line_number="line, line sequence, claim sequence")
_STAY = _rules(
    _CODE + " inpatient patient",
    admit_source_code="admit source, point origin: small",
    admit_type_code="admit type: small",
    discharge_disposition_code="discharge status, discharge disposition, ?patient status: small",
    drg_code="ms drg, drg, apr drg: drg",
)
_EVENT = (
    *_PERSON,
    *_rules(_ID, member_id="member"),
    *_rules(_ID + " patient", encounter_id="encounter"),
)
_CLINICIAN = _rules(_ID, practitioner_id="provider")
_RANGE = _rules(
    "reference range normal",
    source_reference_range_low="low",
    source_reference_range_high="high",
)

COLUMNS: dict[str, tuple[Rule, ...]] = {
    "pharmacy_claim": (
        *_CLAIM,
        *_rules(_ID + " rx pharmacy control", claim_id="claim, pde, transaction, ~id"),
        *_LINE,
        *_rules("amount rx drug", allowed_amount="total cost, gross cost"),
        *_rules(_DATE + " rx", dispensing_date="dispense, service, start, rx date, ~date"),
        *_rules(_CODE, ndc_code="ndc, national drug, ?product service, ?product, ?drug: ndc"),
        *_rules(
            "number count dispense metric rx",
            quantity="quantity, unit",
            days_supply="day supply, day",
            refills="refill, dispense number",
        ),
        *_rules(
            _ID + " provider",
            prescribing_provider_npi="prescriber npi, ?prescriber: npi",
            dispensing_provider_npi="pharmacy npi, dispense npi, ?pharmacy, ?service provider: npi",
        ),
    ),
    "medical_claim": (
        *_CLAIM,
        *_STAY,
        *_rules(_ID + " control medical header", claim_id="claim, ~id"),
        *_LINE,
        *_rules(_AMOUNT, total_cost_amount="total cost"),
        *_rules(_CODE, claim_type="claim type, form type, form"),
        *_rules(
            _DATE + " service statement",
            claim_start_date="start, first service, service, incurred, ~date",
            claim_end_date="end, last service",
        ),
        *_rules(
            "date claim service",
            claim_line_start_date="line start, line first expns, line service, revenue center date",
            claim_line_end_date="line end, line last expns",
        ),
        *_rules(_DATE + " member", admission_date="admit", discharge_date="discharge"),
        *_rules(
            _CODE,
            place_of_service_code="place service: small",
            bill_type_code="bill type: bill",
            revenue_center_code="revenue center, revenue: revenue",
            hcpcs_code="hcpcs, hcpcs procedure, ?procedure, ?service code: hcpcs",
        ),
        *_rules(_CODE + " hcpcs procedure", hcpcs_modifier_="modifier"),
        *_rules(
            "line service count number revenue center",
            service_unit_quantity="unit, quantity, service count",
        ),
        *_rules(
            _ID + " provider claim line",
            rendering_npi="rendering npi, service npi, attending npi, ?rendering, npi: npi",
            billing_npi="bill npi, ?bill, organization npi: npi",
            facility_npi="facility npi, ?facility: npi",
            rendering_tin="rendering tin",
            billing_tin="bill tin, tin",
        ),
        *_rules("code claim header icd cm other", diagnosis_code_="diagnosis, ?icd: diagnosis"),
        *_rules("code claim diagnosis flag", diagnosis_poa_="poa, present on admit"),
        *_rules(
            "code claim icd pcs surgical", procedure_code_="icd procedure, ?procedure: procedure"
        ),
        *_rules("icd surgical", procedure_date_="procedure date"),
    ),
    "eligibility": (
        *_MEMBER,
        *_DEMOGRAPHICS,
        *_rules(
            "date member plan medical year",
            enrollment_start_date="coverage start, start, coverage date",
            enrollment_end_date="coverage end, end, disenrollment",
        ),
        *_rules("coverage member date", month="?year month, ?month, ?period: month"),
        *_rules("coverage reference", year="?year: year"),
        *_rules(
            "code member subscriber",
            subscriber_relation="relation",
            payer_type="?payer type, ?line business, ?lob: words",
            dual_status_code="dual status, ?dual: small",
            original_reason_entitlement_code="orec, entlmt rsn orig: small",
            medicare_status_code="medicare status, mdcr status: small",
        ),
        *_rules("employer", group_id="group id, group number, group", group_name="group name"),
    ),
    "lab_result": (
        *_EVENT,
        *_RANGE,
        *_rules(_ID, lab_result_id="lab result id, result id, ~id", accession_number="accession"),
        *_rules(
            "date specimen", collection_datetime="collection", result_datetime="result date, ~date"
        ),
        *_rules(
            "lab result test component",
            source_component_code="loinc, loinc code, test code, component code, ~code",
            source_component_description="test name, component name, ~description, ~test",
            result="result value, result, value",
            source_units="unit",
            source_abnormal_code="abnormal flag, abnormal",
            status="status",
            specimen="specimen",
        ),
    ),
    "observation": (
        *_EVENT,
        *_RANGE,
        *_rules(_ID, observation_id="observation id, ~id"),
        *_rules(
            "observation vital",
            observation_date="observation date, ~date, ~recorded date",
            observation_type="~category",
            source_code="observation code, ~code, ~loinc, ~loinc code",
            source_description="~description, ~name",
            result="value, result",
            source_units="unit",
        ),
    ),
    "immunization": (
        *_EVENT,
        *_CLINICIAN,
        *_rules(_ID, immunization_id="immunization id, ~id", lot_number="lot"),
        *_rules(
            "immunization",
            occurrence_date="administered date, admin date, immunization date, ~date",
            source_code="cvx, cvx code, immunization code, ~code",
            source_description="~description, ~name",
            status="status",
            route="route",
        ),
    ),
    "medication": (
        *_EVENT,
        *_CLINICIAN,
        *_rules(_ID + " order", medication_id="medication id, medical id, ~id"),
        *_rules(
            "date",
            prescribing_date="~order date, prescribed, ~start, ~date",
            dispensing_date="dispense date",
        ),
        *_rules("code", ndc_code="ndc: ndc", rxnorm_code="rxnorm, rx norm, rxcui"),
        *_rules(
            "medication drug",
            source_code="medication code, drug code, ~code",
            source_description="medication name, drug name, ~description, ~medication",
            route="route",
            strength="strength",
            quantity="quantity",
            days_supply="day supply",
        ),
    ),
    "encounter": (
        *_EVENT,
        *_STAY,
        *_rules(
            _ID, encounter_id="~id", attending_provider_id="attending provider, attending, provider"
        ),
        *_rules(
            "date encounter",
            encounter_start_date="encounter start, encounter date, admit, ~start, ~contact, ~date",
            encounter_end_date="encounter end, discharge, ~end",
        ),
        *_rules("encounter patient", encounter_type="encounter type, class, ~type"),
        *_rules("code icd primary", primary_diagnosis_code="diagnosis: diagnosis"),
        *_rules("", facility_npi="facility npi: npi", facility_name="facility name"),
        *_rules(
            "amount total",
            paid_amount="paid, payer coverage",
            allowed_amount="allowed",
            charge_amount="charge",
        ),
    ),
    "condition": (
        *_EVENT,
        *_rules(_ID, source_condition_id="condition id, problem id, ~id"),
        *_rules(
            "date",
            recorded_date="recorded, noted, diagnosis date, ~date",
            onset_date="onset, ~start",
            resolved_date="resolved, abatement, ~end",
        ),
        *_rules(
            "condition problem diagnosis icd cm",
            source_code="condition code, problem code, diagnosis code, ~icd, ~snomed code, ~code",
            source_description="description, name",
            status="status",
        ),
    ),
    "procedure": (
        *_EVENT,
        *_CLINICIAN,
        *_rules(_ID, source_procedure_id="procedure id, ~id"),
        *_rules("date", procedure_date="procedure date, performed, ~start, ~service, ~date"),
        *_rules(
            "procedure code", source_code="procedure code, ~hcpcs, ~code", modifier_="modifier"
        ),
        *_rules("procedure", source_description="description, name"),
    ),
    "appointment": (
        *_EVENT,
        *_CLINICIAN,
        *_rules(_ID, appointment_id="appointment id, ~id", location_id="location"),
        *_rules(
            "appointment date",
            start_datetime="appointment start, appointment date, ~start, ~date",
            end_datetime="end",
        ),
        *_rules("appointment", type="type", status="status", reason="reason", duration="duration"),
    ),
    "patient": (
        *_DEMOGRAPHICS,
        *_MAP,
        *_rules(
            _ID, person_id="person, empi, patient, mrn, medical record, ~id", member_id="member"
        ),
        *_rules("name", county="?county: words"),
    ),
    "practitioner": (
        *_rules(_ID, practitioner_id="~provider id, ~id, ~npi"),
        *_rules("provider number", npi="npi: npi", specialty="specialty"),
        *_rules("provider name", first_name="first", last_name="last"),
    ),
    "location": (
        *_ADDRESS,
        *_MAP,
        *_rules(
            "location facility organization",
            location_id="~id",
            name="name",
            npi="npi: npi",
            facility_type="type",
        ),
    ),
}
