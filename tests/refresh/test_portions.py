"""A source that a load finds unchanged is not stored again, and nothing else shows it."""

import random

import pytest

from sayan.tools.explain.claim import explain_claim
from tests.refresh.deliveries import payer

SETTINGS = "vars: {data_quality_enabled: false}\ngate: 'off'\nkeep_snapshots: 2"


def paid(project, relation):
    return dict(project.query(f"select data_source, sum(paid_amount) from {relation} group by 1"))


@pytest.mark.slow_on("duckdb")
def test_rows_are_stored_once_and_freed_when_their_last_snapshot_goes(new_project, clean_core):
    project = new_project(SETTINGS)
    for amount in (1, 2, 3):
        delivery = payer("steady", 4), payer("changing", 1, amount)
        project.deliver(*delivery).check(
            vars={"data_quality_enabled": True}, select="tag:input_layer"
        )
        project.build()

    assert project.stored_claims() == {"steady": 4, "changing": 2}
    assert paid(project, "input_layer.medical_claim") == {"steady": 400, "changing": 3}
    assert project.contents("core") == clean_core(*delivery)
    project.rollback()
    assert paid(project, "core.medical_claim") == {"steady": 400, "changing": 2}


@pytest.mark.slow_on("duckdb")
def test_the_same_rows_in_another_file_are_traced_to_that_file(new_project):
    project = new_project(SETTINGS).deliver(payer("a", 1))
    project.build()
    (project.folder / "medical_claim").mkdir()
    (project.folder / "medical_claim.parquet").rename(project.folder / "medical_claim/may.parquet")
    project.build()
    with project.open() as engine:
        (claim,) = explain_claim(engine, "C1", "a")
    assert [line.files for line in claim.lines] == [["may.parquet"]]


@pytest.mark.slow
@pytest.mark.only_on("duckdb")
@pytest.mark.parametrize("seed", range(2))
def test_after_any_deliveries_and_rollbacks_each_source_shows_its_own_rows(new_project, seed):
    draw, project = random.Random(seed), new_project(SETTINGS)
    delivered, promoted = {}, {source: [] for source in "abc"}
    rolled_back = set()
    for amount in range(1, 8):
        able = [source for source, kept in promoted.items() if kept[1:]]
        if able and draw.random() < 0.35:
            project.rollback(source := draw.choice(able))
            rolled_back.add((source, promoted[source].pop()))
        else:
            delivered = dict.fromkeys("abc", amount) | delivered | {draw.choice("abc"): amount}
            project.deliver(*(payer(source, 1, each) for source, each in delivered.items())).build()
            for source, each in delivered.items():
                if promoted[source][-1:] != [each] and (source, each) not in rolled_back:
                    promoted[source] = [*promoted[source], each][-2:]

        assert paid(project, "input_layer.medical_claim") == delivered
        assert paid(project, "core.medical_claim") == {s: kept[-1] for s, kept in promoted.items()}
        assert project.stored_claims() == {
            source: len({*kept, delivered[source]}) for source, kept in promoted.items()
        }
