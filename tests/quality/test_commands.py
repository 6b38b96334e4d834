"""`sayan check` and `sayan failures`."""

import json

import pytest

from sayan.engines import open_engine
from sayan.errors import ConfigError
from sayan.tools.explain.failures import find_failures
from tests.quality.checks import TODAY, write_project
from tests.quality.records import each, lines, valid

SPAN, LINE, FILL = valid("eligibility"), valid("medical_claim"), valid("pharmacy_claim")
CLAIMS = {"eligibility": [SPAN], "medical_claim": [LINE], "pharmacy_claim": [FILL]}


@pytest.fixture
def check_command(cli, engine, tmp_path):
    def run(*options, types=None, **tables):
        write_project(tmp_path, CLAIMS | tables, types)
        return cli("check", "--target", engine.new_target(), "--as-of", TODAY, *options)

    return run


def test_check_prints_the_matrix_then_failures_then_a_verdict_for_each_source(check_command):
    sources = {name: each("data_source", "north", "south", on=r[0]) for name, r in CLAIMS.items()}
    sources["medical_claim"][1]["claim_type"] = None
    done = check_command(**sources)
    parts = ("primary_key_correct", "claim_type_null", "no_matching_elig", "north: ready")
    places = [done.stdout.index(part) for part in (*parts, "south: not ready")]
    assert (done.returncode, places) == (1, sorted(places))
    assert SPAN["person_id"] not in done.stdout


def test_the_structural_selector_runs_no_logical_test(check_command):
    untyped = [{**LINE, "claim_type": None}]
    done = check_command("--select", "tag:dq_structural", "--json", medical_claim=untyped)
    quality = json.loads(done.stdout)["quality"]
    assert (done.returncode, quality["findings"], len(quality["structure"])) == (0, [], 3)


def test_a_missing_column_comes_with_the_near_name(check_command):
    done = check_command(
        *("--select", "tag:dq_structural"),
        medical_claim=[{**LINE, "paid_amt": 1}],
        types={"medical_claim": {"paid_amount": None}},
    )
    assert done.returncode == 1
    assert "For paid_amount, did you mean paid_amt?" in " ".join(done.stdout.split())


def test_a_misspelt_selector_is_refused(check_command):
    done = check_command("--select", "tag:dq_logicl")
    assert done.returncode == 2
    assert "tag:dq_logical" in done.stderr


@pytest.fixture(scope="module")
def checked(check):
    south = {**LINE, "data_source": "o'south"}
    return check(
        eligibility=[SPAN, {**SPAN, "sex": None}],
        medical_claim=[
            *lines(*each("place_of_service_code", "1", "1", "X", "11"), on=LINE),
            *lines({"place_of_service_code": "Y"}, {"plan": "other"}, on=south),
        ],
        pharmacy_claim=each("claim_line_number", "1", "1", "01", "x", None, on=FILL),
        types={"pharmacy_claim": {"claim_line_number": "varchar"}},
    )


def sections(checked, test, source=None, limit=20):
    with open_engine(checked.target) as engine:
        return find_failures(engine, test, source, limit).sections


def column(section, name):
    return [row[section.columns.index(name)] for row in section.rows]


def test_failures_puts_the_affected_column_first_and_counts_its_values(checked):
    records, values = sections(checked, "medical_claim__place_of_service_code_invalid")
    assert [row[0] for row in records.rows] == ["1", "1", "X", "Y"]
    assert values.rows == [("1", 2), ("X", 1), ("Y", 1)]


def test_failures_of_a_claim_shows_all_its_lines(checked):
    records, _ = sections(checked, "plan_has_multiple_values_per_claim")
    assert column(records, "plan") == ["gold", "other"]


def test_failures_of_a_key_are_the_records_that_the_check_counted(checked):
    spans, _, fills, _ = sections(checked, "structural__primary_key_correct")
    assert len(spans.rows) == 2
    assert column(fills, "claim_line_number") == ["1", "1", None]


def test_failures_says_when_a_repeated_key_brings_in_records_that_pass(checked):
    records, *_ = sections(checked, "sex_null")
    assert "2 of 2 records, which share their keys with the 1 failing" in records.title


def test_failures_lists_mistyped_columns(checked):
    (found,) = sections(checked, "data_types_correct")
    assert column(found, "column_name") == ["claim_line_number"]


def test_failures_of_a_passing_test_is_empty(checked):
    assert sections(checked, "medical_claim__claim_type_null") == []


@pytest.mark.parametrize(
    ("test", "source", "message"),
    [
        ("medical_claim__claim_typ_null", None, "medical_claim__claim_type_null"),
        ("paid_amount_null", None, "Several tables.*pharmacy_claim__paid_amount_null"),
        ("sex_null", "nort", "no source 'nort'.*north"),
    ],
)
def test_failures_suggests_the_name_that_was_meant(checked, test, source, message):
    with pytest.raises(ConfigError, match=message):
        sections(checked, test, source)


def test_the_failures_command_takes_a_source_and_a_limit(checked, cli):
    command = ("failures", "place_of_service_code_invalid", "--target", checked.target.address)
    limited = cli(*command, "--source", "north", "--limit", 1)
    assert limited.returncode == 0
    assert "1 of 3 records" in limited.stdout
    records, _ = json.loads(cli(*command, "--source", "o'south", "--json").stdout)["sections"]
    assert [row[0] for row in records["rows"]] == ["Y"]
