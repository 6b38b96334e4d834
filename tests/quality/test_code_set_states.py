"""A code set that is absent, partial or old neither passes nor fails a code that it lacks."""

import pytest

from tests.quality.checks import outcome
from tests.quality.records import NDC, each, lines, valid
from tests.support.code_sets import USUAL_SETS
from tests.support.rows import CLINICIAN_P, UNLISTED_NPI

pytestmark = pytest.mark.batched

UNLISTED, MALFORMED = "J4499", "44"
LATE = {"claim_line_start_date": "2027-04-01"}
LINES = lines(
    {"diagnosis_code_1": UNLISTED, "claim_line_start_date": "2027-03-31"},
    {"diagnosis_code_1": UNLISTED, "rendering_npi": UNLISTED_NPI, **LATE},
    {"diagnosis_code_1": MALFORMED, "rendering_npi": "1234567890", **LATE},
    {"diagnosis_code_2": "J449", **LATE},
    {"diagnosis_code_2": "J449", "diagnosis_code_3": UNLISTED, **LATE},
    {"diagnosis_code_2": MALFORMED, "diagnosis_code_3": UNLISTED, **LATE},
)


@pytest.fixture(scope="module")
def checked(check):
    return check(
        medical_claim=[valid("medical_claim", **line) for line in LINES],
        pharmacy_claim=lines(*each("ndc_code", NDC, "123", None), on=valid("pharmacy_claim")),
        observation=[valid("observation", source_code_type="loinc", source_code="11111-1")],
        practitioner=[
            valid("practitioner", n, npi=npi) for n, npi in enumerate((CLINICIAN_P, UNLISTED_NPI))
        ],
        code_sets=USUAL_SETS,
        settings={"partial_terminology": ["provider"]},
        as_of="2028-02-29",
        eligibility=[
            valid("eligibility", n, enrollment_end_date=end)
            for n, end in enumerate(("2029-02-28", "2029-03-01"))
        ],
    )


def flags(checked, flag, table="medical_claim_line_flags", order="claim_line_number"):
    return checked.rows(f"data_quality.{table}", flag, order=order)


def test_an_absent_set_evaluates_nothing(checked):
    assert outcome(checked, "observation__source_code_invalid") == (0, 0, 1, "not evaluated")
    assert checked.rows("data_quality.observation_flags", "source_code_invalid") == [None]


def test_an_absent_set_still_fails_a_malformed_code_but_gives_no_rate(checked):
    test = "pharmacy_claim__ndc_code_invalid"
    assert flags(checked, "ndc_code_invalid", "pharmacy_claim_line_flags") == [None, 1, None]
    assert outcome(checked, test) == (1, 0, 1, "partly evaluated")
    (finding,) = (f for f in checked.result.quality.findings if f.test_name == test)
    assert (finding.failure_rate, finding.code_sets) == (None, ("coderx_packages",))


def test_a_partial_set_confirms_but_does_not_refute(checked):
    assert flags(checked, "rendering_npi_invalid") == [0, None, 1, 0, 0, 0]
    assert outcome(checked, "medical_claim__rendering_npi_invalid") == (1, 4, 1, "partly evaluated")
    assert outcome(checked, "practitioner__npi_not_individual") == (0, 1, 1, "partly evaluated")


def test_a_set_refutes_only_up_to_its_horizon(checked):
    assert flags(checked, "diagnosis_code_1_invalid") == [1, None, 1, 0, 0, 0]


def test_a_small_set_fails_a_code_on_any_date_unless_it_is_open(check):
    late = check(
        medical_claim=[
            valid("medical_claim", place_of_service_code="98", revenue_center_code="9876", **LATE)
        ],
        eligibility=[valid("eligibility", race="martian")],
        as_of="2031-06-30",
    )
    assert flags(late, "place_of_service_code_invalid") == [1]
    assert flags(late, "race_invalid", "eligibility_span_flags", "person_id") == [1]
    assert flags(late, "revenue_center_code_invalid") == [None]


def test_among_several_codes_a_failure_outranks_doubt_and_doubt_a_pass(checked):
    assert flags(checked, "diagnosis_code_2_to_25_invalid")[3:] == [0, None, 1]
    assert outcome(checked, "medical_claim__diagnosis_code_2_to_25_invalid")[:3] == (1, 1, 1)


def test_nothing_tested_is_not_a_pass(checked):
    assert outcome(checked, "medical_claim__drg_code_invalid") == (0, 0, 0, "not applicable")
    assert outcome(checked, "medical_claim__billing_npi_invalid") == (0, 6, 0, "passed")


def test_a_year_after_a_leap_day_is_the_28th(checked):
    flag = "enrollment_end_date_outside_supported_date_range"
    assert flags(checked, flag, "eligibility_span_flags", "enrollment_start_date, person_id") == [
        0,
        1,
    ]
