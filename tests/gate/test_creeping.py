"""An S1 rate is compared with its best, until a person agrees to a worse one."""

import pytest

from tests.refresh.deliveries import payer

pytestmark = pytest.mark.slow


def month(source, without_person, more=0):
    tables = payer(source, 1)
    (claim,) = tables["medical_claim"]
    claims = [
        claim | {"claim_id": f"{source}{n}", "paid_amount": 100 + n + len(source) / 10}
        for n in range(1000 + more)
    ]
    for row in claims[:without_person]:
        row["person_id"] = None
    return tables | {"medical_claim": claims}


def test_two_small_steps_add_up(new_project):
    project = new_project()
    assert project.deliver(month("bad", 0), month("good", 0)).build().held == []
    assert project.deliver(month("bad", 6), month("good", 6)).build().held == []

    result = project.deliver(month("bad", 12), month("good", 6, more=1)).build()
    assert result.held == ["bad"]
    assert "up from 0 of 1,000, and touches $1,270" in result.decisions[0].reasons[0]
    assert project.claims() == {"bad": 994, "good": 995}

    project.promote("bad")
    project.deliver(month("bad", 13), month("good", 6, more=1)).check()
    assert project.query(
        "select distinct gate_reasons from data_quality.verdict where run_id = 5"
    ) == [(None,)]
