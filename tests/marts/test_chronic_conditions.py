"""CCW's evidence, and the claim counts that turn it into a flag."""

from tests.marts.clinical_rows import (
    clinical_diagnosis,
    clinical_stay,
    coded,
    emergency,
    given,
    member,
    stay,
    visit,
)
from tests.support.mart_lists import ALCOHOL, HIV, LIVER, NALTREXONE, OPIOIDS, STROKE
from tests.support.rows import fill, line

TWO = [member(), member(person_id="P2")]
NALTREXONE_FILL = [fill("F", "2/1", ndc_code=NALTREXONE)]
LONG = "chronic_conditions.cms_chronic_conditions_long"
WIDE = "chronic_conditions.cms_chronic_conditions_wide"


def outcome(built, condition, person="P1"):
    """Rows of evidence, and the flag."""
    own = f"person_id = '{person}'"
    rows = built.rows(LONG, "person_id", where=f"{own} and \"condition\" = '{condition}'")
    # PostgreSQL keeps the first 63 characters of a name.
    [column] = [name for name in built.columns(WIDE) if name[:63] == condition[:63]]
    [flag] = built.rows(WIDE, column, where=own)
    return len(rows), flag


@given(visit("E119"))
def test_one_office_visit_is_evidence_but_no_flag(built):
    assert outcome(built, "diabetes") == (1, 0)


@given(
    visit("E119", "2022-01-10"),
    visit("E119", "2024-01-09"),
    visit("E119", "2022-01-10", person="P2"),
    visit("E119", "2024-01-10", person="P2"),
    members=TWO,
)
def test_two_visits_must_fall_within_the_reference_period(built):
    assert outcome(built, "diabetes") == (2, 1)
    assert outcome(built, "diabetes", "P2") == (2, 0)


@given(
    *(visit("D5700", on) for on in ("1/1", "2/1", "3/1")),
    *(visit("D5700", on, person="P2") for on in ("1/1", "2/1")),
    members=TWO,
)
def test_sickle_cell_disease_takes_three_days(built):
    assert outcome(built, "sickle_cell_disease") == (3, 1)
    assert outcome(built, "sickle_cell_disease", "P2") == (2, 0)


@given(emergency("I214"), stay("I214", person="P2"), members=TWO)
def test_an_infarction_takes_a_stay(built):
    assert outcome(built, "acute_myocardial_infarction") == (1, 0)
    assert outcome(built, "acute_myocardial_infarction", "P2") == (1, 1)


@given(stay("I639 S065X0A"))
def test_a_head_injury_on_the_claim_rules_out_stroke(built):
    assert outcome(built, STROKE) == (0, 0)


@given(
    visit("I639", "3/1", claim_id="C"),
    visit("I639 S065X0A", "4/1", claim_id="C", n=2),
    visit("I639", "5/1"),
)
def test_an_exclusion_covers_every_encounter_of_its_claim_and_no_other_claim(built):
    assert len(set(built.rows("medical_claim", "encounter_id"))) == 3
    assert outcome(built, STROKE) == (1, 1)


@given(stay("R75"), visit("R75", person="P2"), visit("B20", "4/1", person="P2"), members=TWO)
def test_an_inconclusive_hiv_test_counts_only_with_other_evidence(built):
    assert outcome(built, HIV) == (0, 0)
    assert outcome(built, HIV, "P2") == (2, 1)


@given(pharmacy_claim=NALTREXONE_FILL)
def test_naltrexone_alone_is_opioid_use_disorder(built):
    assert outcome(built, OPIOIDS) == (1, 1)
    assert built.rows(LONG, "encounter_id") == [None]


@given(visit("F1020"), pharmacy_claim=NALTREXONE_FILL)
def test_naltrexone_for_alcohol_is_not(built):
    assert outcome(built, OPIOIDS) == (0, 0)


@given(emergency("F1120"), visit("J069", "5/1", hcpcs="99406"))
def test_an_ed_visit_confirms_opioid_use_and_a_listed_service_tobacco_use(built):
    assert outcome(built, OPIOIDS) == outcome(built, "tobacco_use") == (1, 1)


@given(stay("J189", procedure="HZ2ZZZZ"), stay("J189", "6/1", "6/3", "06L20ZZ"))
def test_a_procedure_confirms_alcohol_use_but_not_liver_disease(built):
    assert outcome(built, ALCOHOL) == (1, 1)
    assert outcome(built, LIVER) == (1, 0)


@given(*(line(on, on, claim_type="undetermined", **coded("E119 F1020")) for on in ("3/1", "4/1")))
def test_undetermined_claims_count_only_where_any_setting_does(built):
    assert outcome(built, "diabetes") == (2, 0)
    assert outcome(built, ALCOHOL) == (2, 1)


@given(
    encounter=[clinical_stay("a"), clinical_stay("b", "5/1", "5/1", encounter_type="outpatient")],
    condition=[
        clinical_diagnosis("a", "I21.4"),
        clinical_diagnosis("b", "E119"),
        clinical_diagnosis(None, "I639"),
    ],
)
def test_a_clinical_diagnosis_takes_the_setting_of_its_encounter(built):
    assert outcome(built, "acute_myocardial_infarction") == (1, 1)
    assert outcome(built, "diabetes") == (1, 0)
    assert outcome(built, STROKE) == (0, 0)


@given(visit("L700"))
def test_a_condition_without_codes_is_null_and_one_without_a_rule_is_reported(built):
    assert outcome(built, "asthma") == (0, None)
    assert built.rows(LONG, '"condition"') == ["made_up_condition"]
    assert any("no CCW rule for made_up_condition" in note for note in built.result.notices)


@given(visit("G20A1 E119 J069 N390"))
def test_a_division_of_a_listed_code_shows_the_lists_age(built):
    counts = "record_count, unclassified_count"
    where = "records is not null"
    assert built.rows("chronic_conditions.list_coverage", counts, where=where) == [(4, 1)]
