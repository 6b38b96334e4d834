"""Which stays and members count in each Prevention Quality Indicator."""

from tests.marts.clinical_rows import (
    clinical_diagnosis,
    clinical_stay,
    given,
    member,
    stay,
    visit,
)
from tests.marts.test_readmissions import explained

SCHEMA = "ahrq_quality_indicators"


def counted(built):
    return built.rows(f"{SCHEMA}.pqi_num_long", "pqi_number")


def reasons(built, number):
    columns, where = "exclusion_number, exclusion_reason", f"pqi_number = '{number}'"
    return built.rows(f"{SCHEMA}.pqi_exclusion_long", columns, where=where)


def explanation(built):
    [encounter_id] = built.rows("encounter", "encounter_id")
    return explained(built, encounter_id)


@given(stay("I110"), members=[member(), member(person_id="P2", end="1/31")])
def test_heart_failure_counts_over_everyone_with_a_month(built):
    assert counted(built) == ["08"]
    columns = "denom_count, num_count, rate_per_100_thousand"
    assert built.rows(f"{SCHEMA}.pqi_rate", columns, where="pqi_number in ('07', '08')") == [
        (2, 0, 0),
        (2, 1, 50_000),
    ]
    assert explanation(built)["PQI 08"] == (True, "It has the codes of: Heart failure.")


@given(stay("I110", procedure="02HK3JZ", admit_source_code="4"))
def test_exclusions_are_numbered_for_each_indicator(built):
    assert counted(built) == []
    assert reasons(built, "08") == [(1, "cardiac procedure"), (2, "transfer")]
    assert reasons(built, "11") == [(1, "transfer")]
    answer, why = explanation(built)["PQI 08"]
    assert not answer
    assert why.endswith("It is excluded: cardiac procedure. It is excluded: transfer.")


@given(stay("J45901"), members=[member("1984-09-01")])
def test_a_stay_goes_by_age_on_admission_and_a_member_by_the_year(built):
    assert counted(built) == ["15"]
    where = "pqi_number in ('05', '15')"
    assert built.rows(f"{SCHEMA}.pqi_denom_long", "pqi_number", where=where) == ["05"]
    assert "Age on admission is 39; it counts 40 and over." in explanation(built)["PQI 05"][1]


@given(stay("E1152 O80", procedure="0Y6H0Z1"))
def test_an_amputation_counts_twice_despite_a_secondary_pregnancy_code(built):
    assert counted(built) == ["03", "16"]


@given(stay("J189"), visit("D5700", "3/2", pos="21", hcpcs="99232"))
def test_a_physicians_claim_in_the_stay_can_exclude_it(built):
    assert counted(built) == []
    assert reasons(built, "11") == [(1, "sickle cell")]


@given(stay("I110"), members=[member(None, sex=None)])
def test_a_null_birth_date_or_sex_excludes(built):
    assert reasons(built, "08") == [(1, "missing age"), (2, "missing gender")]


@given(
    encounter=[
        clinical_stay("a", primary_diagnosis_code="I11.0"),
        clinical_stay("b", None, "5/5", primary_diagnosis_code="J189"),
    ],
    condition=[clinical_diagnosis("b", "D5700")],
)
def test_clinical_stays_count_and_are_excluded_alike(built):
    assert counted(built) == ["08"]
    assert reasons(built, "11") == [(1, "missing dates"), (2, "sickle cell")]
