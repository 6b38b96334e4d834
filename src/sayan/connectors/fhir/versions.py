"""Telling releases of FHIR, and of CMS's API, apart. A resource does not say: its elements do."""

from sayan.sql.quoting import literal, literals

_CLINICAL = ("Condition", "Observation", "Procedure", "DiagnosticReport", "MedicationRequest")
_DRUGS = ("MedicationRequest", "MedicationDispense", "MedicationStatement")
_ANY, _TEXT, _LIST, _OBJECT = "", "[a-z]", r"\[", r"\{"

# Release, resource types, an element, and how its value begins where R4's does not.
_MARKS = (
    ("STU3", _CLINICAL, "context", _ANY),
    ("STU3", ("Condition",), "assertedDate", _ANY),
    ("STU3", ("Condition",), "clinicalStatus", _TEXT),
    ("STU3", ("Condition",), "verificationStatus", _TEXT),
    ("STU3", ("Coverage",), "grouping", _ANY),
    ("STU3", ("ExplanationOfBenefit",), "information", _ANY),
    ("STU3", ("ExplanationOfBenefit",), "organization", _ANY),
    ("STU3", ("ExplanationOfBenefit",), "totalCost", _ANY),
    ("STU3", ("ExplanationOfBenefit",), "insurance", _OBJECT),
    ("STU3", ("Immunization",), "notGiven", _ANY),
    ("STU3", ("MedicationRequest",), "requester", r'.*"agent":'),
    ("STU3", ("MedicationStatement",), "taken", _ANY),
    ("STU3", ("Procedure",), "notDone", _ANY),
    ("STU3", ("CapabilityStatement",), "fhirVersion", r"3\."),
    ("STU3", ("ProcedureRequest", "ReferralRequest"), "resourceType", _ANY),
    ("DSTU2", ("MedicationOrder", "DiagnosticOrder"), "resourceType", _ANY),
    ("DSTU2", ("Encounter",), "class", _TEXT),
    ("DSTU2", ("Immunization",), "wasNotGiven", _ANY),
    ("R5", ("Encounter",), "actualPeriod", _ANY),
    ("R5", ("Encounter",), "class", _LIST),
    ("R5", ("Procedure",), "occurrenceDateTime", _ANY),
    ("R5", ("Procedure",), "occurrencePeriod", _ANY),
    ("R5", _DRUGS, "medication", _ANY),
    ("STU3", ("Encounter",), "reason", _ANY),
)

ELEMENTS = sorted({element for _, _, element, _ in _MARKS})

# JSON may escape a slash. Synthea borrows some of version 2's addresses, but not these.
CMS_VERSION = r"""case when type not in ('Patient', 'Coverage', 'ExplanationOfBenefit') then null
    when regexp_matches(body, 'bluebutton\.cms\.gov\\?/fhir\\?/(CodeSystem|StructureDef)') then 3
    when regexp_matches(body, 'bluebutton\.cms\.gov\\?/resources[^"]*/(eob-type|bene_id)"') then 2
    end"""


def other_release(head: str) -> str:
    """SQL for the release and the element that shows it. `head` has `ELEMENTS` as text."""
    cases = " ".join(
        f"when {head}.resourceType in {literals(types)}"
        f" and regexp_matches({head}.{element}, {literal('^' + start)})"
        f" then {literal(f'{release}, as its {element} shows')}"
        for release, types, element, start in _MARKS
    )
    return f"case {cases} end"
