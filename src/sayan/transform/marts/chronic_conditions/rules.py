"""How many claims, and of which settings, confirm each of CCW's conditions."""

from dataclasses import dataclass

SETTINGS = ("inpatient", "snf", "home_health", "outpatient", "other")
BILL_TYPES = {
    "inpatient": ("11", "41"),
    "snf": ("18", "21", "28"),
    "home_health": ("32", "33"),
    "other": ("81", "82"),
}
"""By their first two digits. Any other institutional claim is outpatient."""
ENCOUNTER_TYPES = {
    "inpatient": "acute inpatient",
    "snf": "inpatient skilled nursing",
    "home_health": "home health",
}
"""For a record without a claim. Any other is outpatient."""

ALCOHOL = "alcohol_use_disorders"
DRUGS = "drug_use_disorders"
OPIOIDS = "opioid_use_disorder_oud"
HIV = "human_immunodeficiency_virus_and_or_acquired_immunodeficiency_syndrome_hiv_aids"


@dataclass(frozen=True, kw_only=True)
class Rule:
    once_in: tuple[str, ...] = ()
    """Settings in which one record is enough."""
    repeated_in: tuple[str, ...] = ()
    """Settings in which it takes records on `claims` different days, within `years`."""
    claims: int | None = None
    years: int | None = None


_CONDITIONS_BY_RULE = (
    (Rule(once_in=("inpatient",)), ("acute_myocardial_infarction",)),
    (Rule(once_in=("outpatient",)), ("cataract", "glaucoma")),
    (Rule(once_in=("inpatient", "snf", "outpatient")), ("hip_pelvic_fracture",)),
    (
        Rule(
            once_in=("inpatient", "snf", "home_health"),
            repeated_in=("outpatient",),
            claims=2,
            years=1,
        ),
        ("pneumonia_all_cause",),
    ),
    (Rule(repeated_in=SETTINGS, claims=3, years=5), ("sickle_cell_disease",)),
    (Rule(once_in=("inpatient", "outpatient")), ("stroke_transient_ischemic_attack",)),
    (
        Rule(once_in=("inpatient", "snf"), repeated_in=("outpatient",), claims=2, years=2),
        (
            "cancer_breast",
            "cancer_colorectal",
            "cancer_endometrial",
            "cancer_lung",
            "cancer_prostate",
            "cancer_urologic_kidney_renal_pelvis_and_ureter",
        ),
    ),
    (
        Rule(
            once_in=("inpatient", "snf", "home_health"),
            repeated_in=("outpatient",),
            claims=2,
            years=2,
        ),
        (
            "alzheimers_disease",
            "anemia",
            "asthma",
            "atrial_fibrillation_and_flutter",
            "benign_prostatic_hyperplasia",
            "chronic_kidney_disease",
            "chronic_obstructive_pulmonary_disease",
            "depression_bipolar_or_other_depressive_mood_disorders",
            "diabetes",
            "heart_failure_and_non_ischemic_heart_disease",
            "hyperlipidemia",
            "hypertension",
            "hypothyroidism",
            "ischemic_heart_disease",
            "non_alzheimers_dementia",
            "osteoporosis_with_or_without_pathological_fracture",
            "parkinsons_disease_and_secondary_parkinsonism",
            "rheumatoid_arthritis_osteoarthritis",
        ),
    ),
    (
        Rule(once_in=("inpatient",), repeated_in=SETTINGS, claims=2, years=2),
        (
            "adhd_conduct_disorders_and_hyperkinetic_syndrome",
            ALCOHOL,
            "anxiety_disorders",
            "autism_spectrum_disorders",
            "bipolar_disorder",
            "cerebral_palsy",
            "cystic_fibrosis_and_other_metabolic_developmental_disorders",
            "depressive_disorders",
            DRUGS,
            "epilepsy",
            "fibromyalgia_and_chronic_pain_and_fatigue",
            "hepatitis_a",
            "hepatitis_b_acute_or_unspecified",
            "hepatitis_b_chronic",
            "hepatitis_c_acute",
            "hepatitis_c_chronic",
            "hepatitis_c_unspecified",
            "hepatitis_d",
            "hepatitis_e",
            HIV,
            "intellectual_disabilities_and_related_conditions",
            "learning_disabilities",
            "leukemias_and_lymphomas",
            "liver_disease_cirrhosis_and_other_liver_conditions_except_viral_hepatitis",
            "migraine_and_chronic_headache",
            "mobility_impairments",
            "multiple_sclerosis_and_transverse_myelitis",
            "muscular_dystrophy",
            "obesity",
            OPIOIDS,
            "other_developmental_delays",
            "peripheral_vascular_disease_pvd",
            "personality_disorders",
            "post_traumatic_stress_disorder_ptsd",
            "pressure_and_chronic_ulcers",
            "schizophrenia",
            "schizophrenia_and_other_psychotic_disorders",
            "sensory_blindness_and_visual_impairment",
            "sensory_deafness_and_hearing_impairment",
            "spina_bifida_and_other_congenital_anomalies_of_the_nervous_system",
            "spinal_cord_injury",
            "tobacco_use",
            "traumatic_brain_injury_and_nonpsychotic_mental_disorders_due_to_brain_damage",
            "viral_hepatitis_general",
        ),
    ),
)

RULES = dict(sorted((name, rule) for rule, names in _CONDITIONS_BY_RULE for name in names))
"""By `condition_column_name`, in order."""
