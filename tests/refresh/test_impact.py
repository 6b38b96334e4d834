import json
from datetime import date, timedelta
from decimal import Decimal

import pytest

import sayan
from sayan.engines import Target
from tests.support.builds import RUN_DATE, Built
from tests.support.rows import CLINICIAN_P, fill, professional, span, write_inputs

NPIS = {1: "1000000038", 2: "1234567893", 3: "1000000046"}
"""Lines with these fail a test of that severity."""


def own_test(name, severity, fails_when):
    return {"table": "medical_claim", "name": name, "severity": severity, "fails_when": fails_when}


@pytest.fixture(scope="module")
def checked(tmp_path_factory, engine):
    def lines(source, count, paid=10, **columns):
        usual = {"paid_amount": paid, "data_source": source, "rendering_npi": CLINICIAN_P}
        return [
            professional(f"{paid}-{n}", date(2024, 1, 1) + timedelta(n), **usual | columns)
            for n in range(count)
        ]

    sources = {
        "clean": lines("clean", 2),
        "s1": [*lines("s1", 1, 70), *lines("s1", 1, -30, rendering_npi=NPIS[1])],
        "at_limit": [*lines("at_limit", 99), *lines("at_limit", 1, 10.0, rendering_npi=NPIS[2])],
        "many": [*lines("many", 98), *lines("many", 2, 0, rendering_npi=NPIS[2])],
        "costly": [*lines("costly", 99), *lines("costly", 1, 11, rendering_npi=NPIS[2])],
        "s3": lines("s3", 2, rendering_npi=NPIS[3]),
        "duplicated": lines("duplicated", 1) * 2,
    }
    folder = write_inputs(
        tmp_path_factory.mktemp("project"),
        {
            "medical_claim": [line for own in sources.values() for line in own],
            "eligibility": [span(data_source=source) for source in sources],
            "pharmacy_claim": [fill("R1", "3/5", data_source=source) for source in sources],
        },
    )
    tests = [own_test(f"own_{n}", n, f"rendering_npi = '{NPIS[n]}'") for n in NPIS]
    tests.append(own_test("paired", 3, "data_source = 's1' and paid_amount < 0"))
    (folder / "sayan.yml").write_text(json.dumps({"tests": tests}))
    (folder / "models").mkdir()
    for name, query in {
        "spend": "select * from core.cost",
        "top_spend": "select * from spend",
        "people": "select * from core.person_id_crosswalk",
    }.items():
        (folder / "models" / f"{name}.sql").write_text(query)
    target = engine.new_target()
    return Built(Target(target), sayan.check(folder, target=target, as_of=RUN_DATE))


def test_a_failure_bears_on_the_outputs_that_read_its_columns(checked):
    where = "test_name = 'medical_claim__own_1'"
    assert checked.rows("data_quality.impact", "output", where=where) == [
        *("core.condition", "core.cost", "core.encounter", "core.location"),
        *(
            "core.medical_claim",
            "core.practitioner",
            "core.procedure",
            "core.utilization",
            "encounters",
        ),
        *("marts.spend", "marts.top_spend", "service_categories"),
    ]
    measures = "data_source, failed_count, persons_affected, paid_amount_affected, paid_share"
    assert set(checked.rows("data_quality.impact", measures, where=where)) == {
        ("s1", 1, 1, 30, Decimal("0.3"))
    }


def test_naming_the_source_does_not_spread_a_failure_to_every_output(checked):
    where = "test_name = 'medical_claim__paired' and output like 'core.%'"
    assert checked.rows("data_quality.impact", "output", where=where) == [
        *("core.cost", "core.encounter", "core.medical_claim")
    ]


@pytest.mark.parametrize(
    ("source", "status", "cause"),
    [
        ("clean", "usable", None),
        ("s3", "usable", None),
        ("at_limit", "usable", None),
        ("many", "use with caution", "medical_claim__own_2"),
        ("costly", "use with caution", "medical_claim__own_2"),
        ("s1", "not usable", "medical_claim__own_1"),
        ("duplicated", "not usable", "medical_claim__primary_key_correct"),
    ],
)
def test_status_follows_severity_and_share(checked, source, status, cause):
    where = f"data_source = '{source}' and output in ('service_categories', 'member_months')"
    assert checked.rows("data_quality.output_status", "output, status, test_name", where=where) == [
        ("member_months", "usable", None),
        ("service_categories", status, cause),
    ]


def test_an_output_that_a_source_does_not_feed_has_no_status(checked):
    assert checked.rows("data_quality.output_status", "status", where="output = 'core.cost'")
    assert not checked.rows("data_quality.output_status", "*", where="output = 'core.lab_result'")
