"""MedicationRequest, MedicationDispense and MedicationStatement, and the Medication they name."""

from sayan.connectors.base import NO_TABLE
from sayan.connectors.fhir.clinical import CONTEXT, PRACTITIONER_ID
from sayan.connectors.fhir.datatypes import CONCEPT, PERIOD, QUANTITY, REFERENCE, Shape, shape
from sayan.connectors.fhir.mapping import Columns, ResourceMapping, statuses

_DOSAGES = [shape(route=CONCEPT)]
_DAYS = {"d|days?": 1, "wk|weeks?": 7, "mo|months?": 30, "a|years?": 365}


def _drug(concept: str) -> Columns:
    return {
        "coded": f"chosen({concept}, ['rxnorm', 'ndc'])",
        "ndc": f"chosen({concept}, ['ndc'])",
        "written": f"{concept}.text",
    }


_CODES = {
    "code_system": "coded.system",
    "code": "if(coded.system = 'ndc', eleven_digits(coded.code), coded.code)",
    "name": "coalesce(coded.display, written)",
    "ndc_code": "if(ndc.system = 'ndc', eleven_digits(ndc.code), null)",
    "rxnorm_code": "if(coded.system = 'rxnorm', coded.code, null)",
}


def _supply(quantity: str, duration: str) -> Columns:
    unit = f"lower(coalesce({duration}.code, {duration}.unit, 'd'))"
    cases = " ".join(f"when regexp_full_match({unit}, '{u}') then {n}" for u, n in _DAYS.items())
    return {
        "quantity": f"{quantity}.value",
        "quantity_unit": f"coalesce({quantity}.unit, {quantity}.code)",
        "days_supply": f"as_number({duration}.value) * case {cases} end",
    }


def _medication(
    resource: str,
    elements: Shape,
    columns: Columns,
    dropped: Columns,
    *,
    encounter: str,
    clinician: str,
) -> ResourceMapping:
    def either(name: str) -> str:
        return f"coalesce(main.{name}, drug.{name})"

    return ResourceMapping(
        resource,
        "medication",
        shape(
            "status",
            subject=REFERENCE,
            medicationCodeableConcept=CONCEPT,
            medicationReference=REFERENCE,
            **{encounter: REFERENCE},
            **elements,
        ),
        # Ids are unique only within a type, and three types share this table.
        {"medication_id": f"'{resource}/' || _id", "coded": "coded", **_CODES, **columns},
        steps=[_drug("r.medicationCodeableConcept")],
        dropped=dropped,
        references={
            **CONTEXT,
            "encounter": (f"r.{encounter}", "Encounter"),
            "clinician": (clinician, "Practitioner"),
            "drug": ("r.medicationReference", "Medication"),
        },
        linked={
            "source_code_type": either("code_system"),
            "source_code": either("code"),
            "source_description": f"coalesce({either('name')}, main.drug_reference.display)",
            "ndc_code": either("ndc_code"),
            "rxnorm_code": either("rxnorm_code"),
            "practitioner_id": PRACTITIONER_ID,
        },
    )


MAPPINGS = (
    ResourceMapping(
        "Medication",
        NO_TABLE,
        shape(code=CONCEPT),
        _CODES,
        steps=[_drug("r.code")],
        facts={name: f"main.{name}" for name in _CODES},
    ),
    _medication(
        "MedicationRequest",
        shape(
            "authoredOn intent doNotPerform",
            requester=REFERENCE,
            dosageInstruction=_DOSAGES,
            dispenseRequest=shape(quantity=QUANTITY, expectedSupplyDuration=QUANTITY),
        ),
        {
            "medication_id": "_id",
            "prescribing_date": "r.authoredOn",
            "route": "wording(r.dosageInstruction[1].route)",
            **_supply("r.dispenseRequest.quantity", "r.dispenseRequest.expectedSupplyDuration"),
        },
        {
            **statuses("cancelled", "draft"),
            "planned": "r.intent = 'proposal'",
            "an order not to give the drug": "r.doNotPerform = 'true'",
        },
        encounter="encounter",
        clinician="r.requester",
    ),
    _medication(
        "MedicationDispense",
        shape(
            "whenHandedOver",
            performer=[shape(actor=REFERENCE)],
            dosageInstruction=_DOSAGES,
            quantity=QUANTITY,
            daysSupply=QUANTITY,
        ),
        {
            "dispensing_date": "r.whenHandedOver",
            "route": "wording(r.dosageInstruction[1].route)",
            **_supply("r.quantity", "r.daysSupply"),
        },
        {
            **statuses("cancelled", "declined"),
            "planned": "r.status in ('preparation', 'in-progress', 'on-hold')",
        },
        encounter="context",
        clinician="r.performer[1].actor",
    ),
    _medication(
        "MedicationStatement",
        shape(
            "effectiveDateTime dateAsserted",
            effectivePeriod=PERIOD,
            informationSource=REFERENCE,
            dosage=_DOSAGES,
        ),
        {
            "prescribing_date": (
                "coalesce(r.effectiveDateTime, r.effectivePeriod.start, r.dateAsserted)"
            ),
            "route": "wording(r.dosage[1].route)",
        },
        {**statuses("not-taken"), "planned": "r.status = 'intended'"},
        encounter="context",
        clinician="r.informationSource",
    ),
)
