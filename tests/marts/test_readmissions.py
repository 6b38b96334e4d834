"""Index stays and readmissions. `LAST` gives the others their 30 days of follow-up."""

import pytest

from sayan.cli.stay import print_stay
from sayan.engines import open_engine
from sayan.errors import ConfigError
from sayan.tools.explain.stay import explain_stay
from tests.marts.clinical_rows import SETTINGS, clinical_stay, given, member, stay, visit
from tests.support.rows import HOSPITAL_Y, day

LAST = stay("J189", "12/28", "12/31", person="P9")
OUTCOME = "days_to_readmit, readmit_30_flag, unplanned_readmit_30_flag"


def stays(built, columns, table="encounter_augmented"):
    return built.rows(
        f"quality_measures.{table}",
        columns,
        where="person_id <> 'P9'",
        order="person_id, admit_date, encounter_id",
    )


def summary(built, columns):
    return stays(built, columns, "readmission_summary")


def explained(built, encounter_id):
    with open_engine(built.target) as engine:
        [found] = explain_stay(engine, encounter_id, built.source)
    return {each.question: (each.answer, " ".join(each.reasons)) for each in found.findings}


@given(stay("I5023"), stay("A419", "4/4", "4/6"), LAST)
def test_day_30_is_a_readmission(built):
    assert summary(built, f"index_admission_flag, specialty_cohort, {OUTCOME}") == [
        (1, "Cardiorespiratory", 30, 1, 1),
        (1, "Medicine", None, 0, 0),
    ]


@given(stay("I5023"), stay("A419", "4/4", "4/6"), LAST)
def test_the_terminal_gives_each_verdict_on_a_stay_with_its_reasons(built, capsys):
    first = stays(built, "encounter_id")[0]
    with open_engine(built.target) as engine:
        [found] = explain_stay(engine, first, built.source)
    print_stay(found)
    printed = capsys.readouterr().out
    assert f"Stay {first} of P1" in printed
    assert "principal diagnosis I5023" in printed
    assert found.findings
    for each in found.findings:
        assert f"{each.question}: {'yes' if each.answer else 'no'}" in printed
        assert all(reason in printed for reason in each.reasons)


@given(stay("I5023"), stay("A419", "4/5", "4/6"), LAST)
def test_day_31_is_not(built):
    assert summary(built, f"had_readmission_flag, {OUTCOME}")[0] == (1, 31, 0, 0)


@given(stay("J189"), stay("M1711", "3/15", "3/17", "0SRC0J9"), stay("A419", "3/25", "3/27"), LAST)
def test_only_the_next_stay_is_looked_at_even_if_planned(built):
    assert summary(built, f"planned_flag, index_admission_flag, {OUTCOME}") == [
        (0, 1, 10, 1, 0),
        (1, 1, 8, 1, 1),
        (0, 1, None, 0, 0),
    ]
    first, second, _ = summary(built, "encounter_id")
    findings = explained(built, second)
    assert findings["Planned"][0]
    assert "0SRC0J9" in findings["Planned"][1]
    assert findings["Unplanned readmission"] == (
        False,
        f"Stay {second} began 10 days after stay {first} ended, and was a planned readmission.",
    )
    assert findings["Followed by an unplanned readmission"][0]


@given(
    stay("S72001A", procedure="0SRC0J9"),
    stay("A419", "6/1", "6/5", "0TY00Z0"),
    stay("Z5111", "8/1", "8/2"),
)
def test_an_acute_stay_is_planned_only_by_what_is_always_planned(built):
    assert stays(built, "planned_flag, specialty_cohort") == [
        (0, "Surgery/Gynecology"),
        (1, "Surgery/Gynecology"),
        (1, "Medicine"),
    ]


@given(
    stay("I214", disp="02"),
    stay("I214", "3/5", "3/9", facility_npi=HOSPITAL_Y),
    stay("I214", person="P2"),
    stay("I214", "3/6", "3/9", person="P2", facility_npi=HOSPITAL_Y),
    LAST,
)
def test_a_transfer_is_told_by_disposition_or_by_dates(built):
    assert summary(built, "index_admission_flag") == [0, 1, 0, 1]
    answer, reasons = explained(built, summary(built, "encounter_id")[2])["Index stay"]
    assert not answer
    assert "Another hospital" in reasons


@given(stay("C187"), stay("C187", "6/1", "6/5", "0DTN0ZZ"), LAST)
def test_cancer_is_an_index_stay_only_with_surgery(built):
    assert stays(built, "index_admission_flag, planned_flag") == [(0, 0), (1, 1)]


@given(stay("J189", "3/1", "3/10"), stay("J189", "3/3", "3/5", facility_npi=HOSPITAL_Y))
def test_the_shorter_of_overlapping_stays_is_disqualified(built):
    assert stays(built, "overlaps_with_another_encounter_flag") == [0, 1]
    assert summary(built, "admit_date") == [day("3/1")]
    longer, shorter = stays(built, "encounter_id")
    assert explained(built, shorter)["Disqualified"] == (
        True,
        f"It overlaps a better stay of the member: {longer}.",
    )


@given(
    stay("J189", "3/3", "3/4"),
    encounter=[
        clinical_stay("longer than the claim", "3/1", "3/10"),
        clinical_stay("less complete", "5/1", "5/5"),
        clinical_stay("more complete", "5/2", "5/6", paid_amount=1),
        clinical_stay("z earlier", "7/1", "7/5"),
        clinical_stay("a later", "7/2", "7/6"),
        clinical_stay("id 1", "9/1", "9/1"),
        clinical_stay("id 2", "9/1", "9/1"),
    ],
)
def test_the_better_stay_is_the_claim_then_the_fuller_the_earlier_and_the_lower_id(built):
    flags = stays(built, "encounter_id, overlaps_with_another_encounter_flag")
    worse = [name for name, overlaps in flags if overlaps]
    assert worse == ["longer than the claim", "less complete", "a later", "id 2"]


@given(LAST, encounter=[clinical_stay("a"), clinical_stay("b", "3/5", "3/8")])
def test_a_clinical_stay_that_the_next_continues_is_not_index(built):
    assert summary(built, "encounter_id, index_admission_flag") == [("a", 0), ("b", 1)]


@given(
    LAST,
    encounter=[
        clinical_stay("a", "3/1", None),
        clinical_stay("b", "3/2", "3/9"),
        clinical_stay("c", "3/6", "3/3"),
        clinical_stay("d", None, "3/5"),
    ],
)
def test_null_or_reversed_dates_disqualify_and_overlap_nothing(built):
    flags = "missing_admit_date_flag, missing_discharge_date_flag, admit_after_discharge_flag"
    assert stays(built, f"{flags}, overlaps_with_another_encounter_flag") == [
        (0, 1, 0, 0),
        (0, 0, 0, 0),
        (0, 0, 1, 0),
        (1, 0, 0, 0),
    ]
    assert summary(built, "encounter_id") == ["b"]


@given(encounter=[clinical_stay("a", discharge_disposition_code="ZZ")])
def test_an_unlisted_disposition_disqualifies(built):
    flags = "invalid_discharge_disposition_code_flag, disqualified_encounter_flag"
    assert stays(built, flags) == [(1, 1)]


@given(stay("J189", drg="139", drg_code_type="apr-drg"))
def test_a_drg_of_an_absent_code_set_counts_as_listed(built):
    assert stays(built, "invalid_drg_flag, disqualified_encounter_flag") == [(0, 0)]


def test_a_person_in_two_sources_is_two_members_with_their_own_follow_up(build):
    def of_source(source, *rows):
        return [row | {"data_source": source} for row in rows]

    built = build(
        eligibility=of_source("early", member()) + of_source("late", member()),
        medical_claim=[
            *of_source("early", stay("J189"), visit("E119", "2/1")),
            *of_source("late", stay("A419", "3/10", "3/12"), visit("E119", "5/1"), LAST),
        ],
        **SETTINGS | {"marts": ["readmissions", "chronic_conditions"]},
    )
    assert summary(built, "data_source, index_admission_flag, had_readmission_flag") == [
        ("early", 0, 0),
        ("late", 1, 0),
    ]
    assert built.rows("chronic_conditions.cms_chronic_conditions_wide", "diabetes") == [0, 0]


@given(stay("J189"), stay("G20A1", "6/1", "6/3"))
def test_the_share_of_stays_that_the_map_lacks_is_reported(built):
    coverage = "quality_measures.list_coverage"
    assert built.rows(coverage, "record_count, unclassified_share", where="records = 'stays'") == [
        (2, 0.5)
    ]
    assert len(built.rows(coverage, "code_set", where="version is not null")) == 11
    assert any("readmissions are too old to classify" in note for note in built.result.notices)


@given(visit("J189"))
def test_only_a_stay_is_explained(built):
    [encounter_id] = built.rows("encounter", "encounter_id")
    with pytest.raises(ConfigError, match="type is office visit"):
        explained(built, encounter_id)
    with pytest.raises(ConfigError, match="No encounter has"):
        explained(built, "o'no")
