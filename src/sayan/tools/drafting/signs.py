"""What shows that a file holds the rows of an Input Layer table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Signs:
    file_words: str
    """Any of these in a file's name says that it is named for the table."""
    needs: tuple[str, ...]
    """A source must have one column of each group."""


WHO = "person_id member_id subscriber_id"
_AMOUNTS = "paid_amount allowed_amount charge_amount"
SERVICE_CODES = "hcpcs_code revenue_center_code bill_type_code place_of_service_code drg_code"
SIGNS = {
    "pharmacy_claim": Signs(
        "pharmacy rx pde", (WHO, "dispensing_date", "ndc_code", f"claim_id {_AMOUNTS}")
    ),
    "medical_claim": Signs(
        "claim",
        (
            WHO,
            "claim_start_date claim_line_start_date admission_date"
            " claim_end_date claim_line_end_date",
            f"claim_id {_AMOUNTS}",
            f"{SERVICE_CODES} diagnosis_code_1 {_AMOUNTS}",
        ),
    ),
    "eligibility": Signs(
        "coverage member membership roster payer", (WHO, "enrollment_start_date month year")
    ),
    "lab_result": Signs(
        "lab", (WHO, "result", "source_component_code source_component_description")
    ),
    "observation": Signs("observation vital", (WHO, "result", "source_code source_description")),
    "immunization": Signs(
        "immunization", (WHO, "occurrence_date", "source_code source_description")
    ),
    "medication": Signs(
        "medication rx drug", (WHO, "source_code source_description ndc_code rxnorm_code")
    ),
    "encounter": Signs("encounter", (WHO, "encounter_id", "encounter_start_date")),
    "condition": Signs("condition problem diagnosis", (WHO, "source_code")),
    "procedure": Signs("procedure", (WHO, "source_code", "procedure_date")),
    "appointment": Signs("appointment schedule", (WHO, "start_datetime")),
    "patient": Signs("patient demographic person", (WHO, "birth_date")),
    "practitioner": Signs("provider", ("practitioner_id",)),
    "location": Signs("location organization facility", ("location_id", "name")),
}
