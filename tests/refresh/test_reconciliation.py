"""Every row and dollar reaches its table or is counted under a reason."""

import pytest

from sayan.contract import INPUT_TABLES
from sayan.errors import SayanError
from sayan.transform import flows
from tests.refresh.deliveries import NO_TESTS, payer, together, with_claim
from tests.support.rows import MEMBER, fill, professional, span


def one_row(table):
    return {name: "K" for name in table.key if name != "data_source"} | {"data_source": "ehr"}


CLINICAL = {
    name: [one_row(table)] for name, table in INPUT_TABLES.items() if "clinical" in table.domains
}
MESSY = {
    "eligibility": [span("1/1", "6/30")],
    "medical_claim": [
        professional("kept", "4/2", paid_amount=80),
        professional("plan", "4/2", paid_amount=120, plan="Gold PPO"),
        professional("late", "8/2", paid_amount=1),
        professional("future", "2025-08-02", paid_amount=2),
        professional("undated", None, paid_amount=3),
        professional("stranger", "4/2", paid_amount=4, person_id="P2"),
        professional("no plan", "4/2", paid_amount=5, plan=None),
        professional("nobody", "4/2", paid_amount=6, person_id=None),
        professional("dental", "4/2", paid_amount=7, claim_type="dental"),
        professional(None, "4/2", paid_amount=8),
    ],
    "pharmacy_claim": [fill("R1", "4/2", paid_amount=9), fill("R2", "8/2", paid_amount=10)],
    "provider_attribution": [
        MEMBER | {"year_month": month} for month in ("202401", "202401", "202409")
    ],
    "patient": [
        {"person_id": person, "patient_id": patient}
        for person, patient in (("P1", "1"), ("P3", "3"), ("P3", "4"))
    ],
}


@pytest.fixture(scope="module")
def project(new_project):
    project = new_project().deliver(MESSY, CLINICAL, payer("held", 3))
    project.build(gate="off", vars=NO_TESTS)
    result = project.deliver(MESSY, CLINICAL, with_claim(payer("held", 4))).build(vars=NO_TESTS)
    assert result.held == ["held", "s1"]
    return project


def entries(project, source, table, where):
    return project.query(f"""
        select stage, reason, row_count, paid_amount from data_quality.reconciliation
        where data_source = '{source}' and input_table_name = '{table}' and {where}
        order by paid_amount, reason, stage""")


LOSSES = "reason is not null and stage in ('core', 'encounter', 'cost')"


def test_each_medical_loss_has_its_reason(project):
    other_plan = "the person was enrolled that month under another plan, payer or member id"
    assert entries(project, "s1", "medical_claim", LOSSES) == [
        ("cost", "the person was not enrolled that month", 1, 1),
        ("cost", "the line is dated after the run date", 1, 2),
        ("cost", "the line has no date", 1, 3),
        ("cost", "the person is not in eligibility", 1, 4),
        ("cost", "person_id, member_id, payer, plan or data_source is null", 1, 5),
        ("core", "person_id is null", 1, 6),
        ("core", "claim_type is not institutional, professional or undetermined", 1, 7),
        ("core", "claim_id, claim_line_number or data_source is null", 1, 8),
        ("cost", other_plan, 1, 120),
    ]
    reached = entries(project, "s1", "medical_claim", "reason is null")
    assert {stage: (rows, paid) for stage, _, rows, paid in reached} == {
        **dict.fromkeys(("file", "input_layer", "promoted"), (10, 236)),
        **dict.fromkeys(("core", "encounter"), (7, 215)),
        "cost": (1, 80),
    }


def test_losses_from_the_other_tables(project):
    assert entries(project, "s1", "pharmacy_claim", LOSSES) == [
        ("cost", "the person was not enrolled that month", 1, 10)
    ]
    assert entries(project, "s1", "provider_attribution", LOSSES) == [
        ("core", "another row has the same member month", 1, 0),
        ("core", "there is no such member month", 1, 0),
    ]
    assert entries(project, "s1", "patient", LOSSES) == [
        ("core", "a later record of the same person was chosen", 1, 0),
        ("core", "the person's row comes from eligibility", 1, 0),
    ]


def test_every_input_table_is_followed_to_core(project):
    assert dict(
        project.query("""
            select input_table_name, min(row_count) > 0 from data_quality.reconciliation
            where stage = 'core' and reason is null group by 1""")
    ) == dict.fromkeys(INPUT_TABLES, True)


def test_a_held_source_shows_its_new_input_out_and_its_old_input_in(project):
    assert entries(project, "held", "medical_claim", "stage in ('input_layer', 'promoted')") == [
        ("promoted", "the input of run 1 stays in its place", -3, -300),
        ("promoted", None, 3, 300),
        ("promoted", "the new input is not promoted", 5, 500),
        ("input_layer", None, 5, 500),
    ]


def test_a_difference_without_a_reason_stops_publication(project, monkeypatch):
    before, complete = project.contents("core"), flows.summed
    monkeypatch.setattr(
        flows, "summed", lambda entries: complete(q for q in entries if "no date" not in q)
    )
    with pytest.raises(SayanError, match="medical_claim of source 's1' does not reconcile"):
        project.deliver(together(MESSY, payer("held", 5))).build(gate="off", vars=NO_TESTS)
    assert project.contents("core") == before
