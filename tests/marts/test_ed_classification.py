"""One NYU class for each emergency visit."""

from tests.marts.clinical_rows import emergency, given, member

SUMMARY = "ed_classification.summary"


def classes(built):
    return built.rows(SUMMARY, "ed_classification_order", order="encounter_end_date")


@given(
    emergency("4659", "2015-01-05", diagnosis_code_type="icd-9-cm"),
    emergency("J069", "2/1"),
    emergency("N390", "3/1"),
    emergency("A6000", "4/1"),
    emergency("S0101XA", "5/1"),
)
def test_the_largest_share_wins_and_a_tie_goes_to_the_graver(built):
    assert classes(built) == [2, 2, 1, 4, 5]


@given(emergency("M545", "2020-03-01"), emergency("M5450"))
def test_a_code_newer_than_the_list_is_unclassified_and_counted(built):
    assert classes(built) == [1, None]
    where = "records is not null"
    assert built.rows("ed_classification.list_coverage", "unclassified_share", where=where) == [0.5]


@given(emergency("J069"), emergency("J069", "4/1", person_id="P2"), members=[member("2001-03-01")])
def test_age_is_completed_years_and_a_stranger_keeps_their_source(built):
    assert built.rows(SUMMARY, "person_id, patient_age, patient_sex, year_month") == [
        ("P1", 23, "female", "202403"),
        ("P2", None, None, "202404"),
    ]
