"""AHRQ's ten Prevention Quality Indicators, as defined in 2023."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Has:
    """The stay has a code of one of these value sets, each named by the start of its name."""

    value_sets: tuple[str, ...]
    as_principal: bool


def _principal(*value_sets: str) -> Has:
    return Has(value_sets, as_principal=True)


def _anywhere(*value_sets: str) -> Has:
    return Has(value_sets, as_principal=False)


@dataclass(frozen=True)
class Indicator:
    number: str
    needs: tuple[Has, ...]
    exclusions: Mapping[str, tuple[Has, ...]] = field(default_factory=dict)
    """Each reason, with all that must hold for it."""
    min_age: int = 18
    max_age: int | None = None


_CYSTIC_FIBROSIS = {"cystic fibrosis": (_anywhere("cystic_fibrosis"),)}
_CARDIAC = {"cardiac procedure": (_anywhere("cardiac_procedure"),)}
_IMMUNOCOMPROMISED = {
    "immunocompromised diagnosis": (_anywhere("immunocompromised_state_diagnosis"),),
    "immunocompromised procedure": (_anywhere("immunocompromised_state_procedure"),),
}

INDICATORS = (
    Indicator("01", (_principal("diabetes_with_short"),)),
    Indicator("03", (_principal("diabetes_with_long"),)),
    Indicator("05", (_principal("chronic_obstructive", "asthma"),), _CYSTIC_FIBROSIS, min_age=40),
    Indicator(
        "07",
        (_principal("hypertension"),),
        {**_CARDIAC, "ckd": (_anywhere("exclusion_kidney"), _anywhere("exclusion_dialysis"))},
    ),
    Indicator("08", (_principal("heart_failure"),), _CARDIAC),
    Indicator(
        "11",
        (_principal("community_acquired"),),
        {"sickle cell": (_anywhere("sickle_cell"),), **_IMMUNOCOMPROMISED},
    ),
    Indicator(
        "12",
        (_principal("urinary_tract"),),
        {"kidney": (_anywhere("kidney_or_urinary"),), **_IMMUNOCOMPROMISED},
    ),
    Indicator("14", (_principal("uncontrolled_diabetes"),)),
    Indicator("15", (_principal("asthma"),), _CYSTIC_FIBROSIS, max_age=39),
    Indicator(
        "16",
        (_anywhere("lower-extremity"), _anywhere("diabetes_diagnosis")),
        {"amputation": (_anywhere("traumatic_amputation"),), "pregnancy": (_principal("mdc_14"),)},
    ),
)

COMMON_EXCLUSIONS = {
    "missing age": "is_patient = 1 and birth_date is null",
    "missing gender": "is_patient = 1 and coalesce(sex, '') not in ('male', 'female')",
    "missing dates": "encounter_start_date is null",
    "missing primary diagnosis": "principal_diagnosis is null",
    "transfer": "admit_source_code in ('4', '5', '6')",
    "ungroupable DRG": "drg_code = '999'",
}
"""Of all ten, each as a condition on a row of `work.pqi_stay`."""
