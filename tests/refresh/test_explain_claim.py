"""`sayan explain claim`."""

import json
import random
import re
from datetime import date, timedelta

import pytest

from sayan.errors import ConfigError
from sayan.tools.explain.claim import explain_claim
from sayan.tools.explain.claim_category import rule_in_words
from sayan.tools.explain.claim_encounter import explain_encounter
from sayan.transform.claims.categories.rules import CATEGORIES
from tests.refresh.deliveries import NO_TESTS, payer, with_claim
from tests.support.rows import (
    HOSPITAL_X,
    HOSPITAL_Y,
    UNLISTED_NPI,
    fill,
    inpatient,
    institutional,
    professional,
    span,
)

pytestmark = pytest.mark.batched

QUOTED = "O'Hara core.cost"
ROWS = {
    "eligibility": [span("1/1", "6/30")],
    "medical_claim": [
        inpatient("first", "3/1", "3/5", disp="30", file_name="march.txt"),
        inpatient("first", "3/1", "3/5", disp="30", n=2, rev="0250"),
        inpatient("next", "3/6", "3/12"),
        inpatient("elsewhere", "3/7", "3/8", facility_npi=HOSPITAL_Y),
        professional("rounds", "3/2", pos="21"),
        institutional("lab", "3/3", bill="141"),
        inpatient("long", "4/1", "4/6"),
        inpatient("overlap", "4/4", "4/9"),
        inpatient("billed", "6/1", "6/5", disp="30", facility_npi=None, billing_npi=UNLISTED_NPI),
        inpatient("resumed", "6/5", "6/9", disp="30", facility_npi=UNLISTED_NPI),
        inpatient("open", "6/10", "9999-12-31", disp="30", facility_npi=UNLISTED_NPI),
        inpatient("unended", "6/11", None, facility_npi=UNLISTED_NPI),
        inpatient("whole", "2/10", "2/14", disp="30"),
        inpatient("twin", "2/12", "2/14"),
        inpatient("day", "2/20", "2/20", disp="30"),
        inpatient("again", "2/20", "2/22"),
        institutional("night", "5/10", "5/11", rev="0450"),
        institutional("morning", "5/11", "5/12", rev="0450"),
        institutional("emergency", "5/1", rev="0450"),
        professional("doctor", "5/2", pos="23"),
        professional("C1", "1/5"),
        professional(QUOTED, "1/5"),
        professional("plan", "2/2", plan="Gold PPO"),
        professional("late", "8/2"),
        professional("future", "2025-08-02"),
        professional("undated", None),
        professional("stranger", "2/3", person_id="P2"),
        professional("no plan", "2/4", plan=None),
        professional("mixed", "2/5"),
        professional("mixed", "2/5", n=2, claim_type="dental"),
    ],
    "pharmacy_claim": [
        fill("R9", "6/30", paid_date="2024-07-02", paid_amount=9),
        fill("R8", "5/31", paid_date="2024-06-02"),
    ],
}


def random_stays(seed):
    draw = random.Random(seed)
    for number in range(150):
        start = date(2024, 1, 1) + timedelta(draw.randrange(20))
        end = start + timedelta(draw.randrange(3))
        person = draw.randrange(24)
        own = {"person_id": f"R{person}", "facility_npi": draw.choice([HOSPITAL_X, HOSPITAL_Y])}
        own |= {"discharge_disposition_code": draw.choice(["01", "30"])}
        if person % 2:
            yield inpatient(f"S{number}", start, end, **own)
        elif number % 2:
            yield institutional(f"S{number}", start, end, rev="0450", **own)
        else:
            yield professional(f"S{number}", start, end, pos="23", **own)


ROWS["medical_claim"] += random_stays(1)


@pytest.fixture(scope="module")
def project(new_project):
    project = new_project()
    project.deliver(ROWS, payer("held", 1)).build(vars=NO_TESTS)
    assert project.deliver(ROWS, with_claim(payer("held", 2))).build().held == ["held"]
    return project


@pytest.fixture
def explain(project):
    def one(claim_id, source=None):
        with project.open() as engine:
            (claim,) = explain_claim(engine, claim_id, source)
        return claim

    return one


def test_a_line_names_its_rule_the_rules_that_it_beat_and_its_file(explain):
    room, drugs = explain("first").lines
    assert room.category.chosen.category == "inpatient > acute inpatient > medical"
    assert (room.files, room.file_name) == (["medical_claim.parquet"], "march.txt")
    assert drugs.category.codes["revenue code"] == "0250"
    assert drugs.category.chosen.category == "inpatient > pharmacy"
    assert "revenue code's start is one of (025, 026" in drugs.category.chosen.rule
    assert [each.priority for each in drugs.category.beaten] == [20, 23]


def test_every_rule_reads_without_sql():
    for category in CATEGORIES:
        for claim_type in ("professional", "institutional"):
            words = rule_in_words(category, claim_type)
            assert not re.search(r"[_=<>]|\b(pos|rev|bill2|ccs|null)\b| in \(", words), words


def reasons(claim):
    (encounter,) = claim.encounters
    return {each.claim_id: each.because for each in encounter.claims}


def test_why_claims_are_in_one_encounter(explain):
    continued = (
        "first and next follow on from one day to the next at one facility, and the first has"
        " discharge status 30"
    )
    assert reasons(explain("rounds")) == {
        "first": continued,
        "next": continued,
        "elsewhere": "it ends between first and next, which are linked",
        "rounds": "it has professional lines within the stay",
        "lab": "it has lab, equipment or ambulance lines within the stay",
    }
    assert reasons(explain("long"))["overlap"] == "long and overlap overlap at one facility"
    assert reasons(explain("twin"))["twin"] == "whole and twin end on the same day at one facility"
    assert reasons(explain("day"))["day"].startswith("day and again follow on within one day")
    assert reasons(explain("night"))["night"] == "night and morning touch at one facility"
    assert "at most a day apart" in reasons(explain("emergency"))["doctor"]
    assert reasons(explain(QUOTED)) == dict.fromkeys(
        ("C1", QUOTED), "it has office lines on this date"
    )


def test_links_through_unlisted_npis_and_open_ends_are_explained(explain):
    still = "at one facility, and the first has discharge status 30"
    assert reasons(explain("billed")) == {
        "billed": f"billed and resumed follow on within one day {still}",
        "resumed": f"billed and resumed follow on within one day {still}",
        "open": f"resumed and open follow on from one day to the next {still}",
        "unended": f"open and unended follow on from one day to the next {still}",
    }


def test_every_link_that_the_grouper_made_is_explained(project):
    merged = project.query(
        "select encounter_id from core.encounter where person_id like 'R%' and claim_count > 1"
    )
    assert len(merged) > 15
    with project.open() as engine:
        claims = [c for (each,) in merged for c in explain_encounter(engine, each).claims]
    unlinked = {c.claim_id: c.because for c in claims if " and S" not in c.because}
    # S21 starts on the last day of S53, at another facility.
    assert unlinked == {
        "S53": "it anchors the stay",
        "S21": "it has outpatient facility lines within the stay",
    }


@pytest.mark.parametrize(
    ("claim_id", "none_because", "cost_month"),
    [
        ("first", None, "202403"),
        ("plan", "in 202402 the person was enrolled under plan 'gold', not 'Gold PPO'", None),
        ("late", "the person was not enrolled in 202408", None),
        ("future", "202508 is after the run date, where member months end", None),
        ("undated", "the date that enrollment is judged by is null", None),
        ("stranger", "the person is not in eligibility", None),
        ("no plan", "plan is null", None),
        ("R9", "the person was not enrolled in 202407", "202406"),
        ("R8", None, "202405"),
    ],
)
def test_the_member_month_or_why_there_is_none(explain, claim_id, none_because, cost_month):
    month = explain(claim_id).lines[0].member_month
    assert (month.none_because, month.cost_month) == (none_because, cost_month)
    assert bool(month.member_month_id) == (none_because is None)


def test_a_line_left_out_of_core_and_the_tests_that_fail(explain):
    claim = explain("mixed")
    assert [line.left_out_because for line in claim.lines] == [
        None,
        "claim_type is not institutional, professional or undetermined",
    ]
    assert {(t.test_name, t.claim_line_number) for t in claim.failed_tests if t.severity == 1} == {
        ("medical_claim__claim_type_invalid", 2),
        ("medical_claim__claim_type_count_ne_one_per_claim", None),
    }


def test_claims_of_a_held_source(explain):
    waiting, kept = explain("C2"), explain("C1", "held")
    assert (waiting.promoted, waiting.input_run_id, waiting.encounters) == (False, 2, [])
    assert waiting.notes[0].startswith("The source was held in run 2.")
    assert (kept.promoted, kept.input_run_id, len(kept.lines)) == (True, 1, 1)
    assert kept.notes[1] == "Tests describe the input of run 2, which also has this claim."


@pytest.mark.parametrize(
    ("claim_id", "source", "message"),
    [
        ("unknown", None, "No medical or pharmacy claim"),
        ("first", "held", "no such claim, but 's1' has"),
        ("first", "helt", "Did you mean held"),
    ],
)
def test_what_is_not_there(explain, claim_id, source, message):
    with pytest.raises(ConfigError, match=message):
        explain(claim_id, source)


@pytest.mark.slow
def test_a_target_without_stored_reasons_gives_the_rest(new_project, cli, monkeypatch):
    lines = [inpatient("long", "4/1", "4/6"), inpatient("overlap", "4/4", "4/9")]
    project = new_project().deliver({"eligibility": [span()], "medical_claim": lines})
    with monkeypatch.context() as patch:
        patch.setattr("sayan.transform.core.reasons.models", lambda _context: ())
        project.build(vars=NO_TESTS)
    text = cli("explain", "claim", "long", "--target", project.target).stdout
    assert "The last build stored no reasons" in text
    assert re.search(r"Member month +202404", text)
    assert re.search(r"overlap +1 +not known", text)
    assert "In cost" not in text

    project.build(vars=NO_TESTS)
    text = cli("explain", "claim", "long", "--target", project.target).stdout
    assert "long and overlap overlap at one facility" in text
    assert "stored no reasons" not in text


def test_the_command_explains_an_id_in_each_source_that_has_it(project, cli):
    arguments = ("explain", "claim", "C1", "--target", project.target)
    found = json.loads(cli(*arguments, "--json").stdout)
    assert [claim["data_source"] for claim in found] == ["held", "s1"]
    text = cli(*arguments, "--source", "s1").stdout
    assert "medical_claim C1 of s1" in text
    assert "rule: place of service is 11 and CCS category is 227" in text
    assert "of held" not in text
