"""What each gate holds, and how acceptances bear on it."""

from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from types import SimpleNamespace

import pytest

from sayan.errors import ConfigError
from sayan.project.acceptances import add_acceptance, read_acceptances
from sayan.transform.quality.outcomes import Outcome
from sayan.transform.quality.thresholds import DEFAULT_THRESHOLDS
from sayan.trust.comparison import compare_tests
from sayan.trust.evidence import Evidence
from sayan.trust.gate import Gate, held_because
from sayan.trust.issues import Acceptance, Acceptances, Occasion, new_events
from sayan.trust.relapses import Standing, relapses
from tests.refresh.deliveries import NO_TESTS, payer, with_claim

TODAY = date(2025, 1, 15)
TEN_PERCENT = Acceptance("a", "t", "source", "Known.", Decimal("0.1"), TODAY, None)


def outcome(failed, tested=1000, severity=1):
    return Outcome("a", "medical_claim", "t", severity, 1000, failed, tested - failed, 0, 1, None)


@pytest.mark.slow
def test_the_three_gates_on_a_first_load(new_project):
    sources = (
        payer("good", 1),
        with_claim(payer("repeated", 1)),
        with_claim(payer("s1", 1), claim_id="C9", person_id=None),
        payer("no_drugs", 1) | {"pharmacy_claim": []},
        payer("declared", 1) | {"pharmacy_claim": []},
    )
    project = new_project().deliver(*sources)
    terms = {"cause": "source", "note": "Carved out.", "max_failure_rate": 1}
    empty = {"source": "declared", "test": "pharmacy_claim__table_populated"}
    add_acceptance(project.folder, empty | terms)

    assert project.build(gate="strict").held == ["no_drugs", "repeated", "s1"]
    assert set(project.claims()) == {"good", "declared"}

    result = project.build()
    assert result.held == ["repeated"]
    assert [v.data_source for v in result.quality.verdicts if v.ready] == ["declared", "good"]

    assert project.build(gate="off", vars=NO_TESTS).held == []
    assert len(project.claims()) == 5


@pytest.mark.parametrize(
    ("before", "now", "accepted", "holding"),
    [
        (0, outcome(5), [], {"strict"}),
        (0, outcome(10), [], {"default", "strict"}),
        (0, outcome(1, tested=12), [], {"default", "strict"}),
        (0, replace(outcome(1), paid_amount_affected=Decimal(50)), [], {"strict"}),
        (0, replace(outcome(1), paid_amount_affected=Decimal(51)), [], {"default", "strict"}),
        (50, outcome(59), [], {"strict"}),
        (50, outcome(60), [], {"default", "strict"}),
        (50, outcome(0), [], set()),
        (0, outcome(100), [TEN_PERCENT], set()),
        (0, outcome(101), [TEN_PERCENT], {"default", "strict"}),
        (
            0,
            outcome(100),
            [replace(TEN_PERCENT, expires_on=date(2025, 1, 14))],
            {"default", "strict"},
        ),
        (0, outcome(100), [replace(TEN_PERCENT, data_source="b")], {"default", "strict"}),
        (0, outcome(500, severity=2), [], set()),
        (0, outcome(501, severity=2), [], {"strict"}),
    ],
)
def test_which_gates_hold_a_failure(before, now, accepted, holding):
    populated = SimpleNamespace(table="medical_claim", problems={})
    standings, paid = {"t": [Standing(before, 1000)]}, {"medical_claim": Decimal(1000)}
    changes = list(relapses([now], standings, paid, DEFAULT_THRESHOLDS))
    evidence = Evidence("a", [populated], [now], changes, [], [], Acceptances(accepted, TODAY))
    assert {gate for gate in Gate if held_because(evidence, gate, Decimal("0.5"))} == holding


@pytest.mark.parametrize(
    ("before", "after", "change"),
    [
        (outcome(0), outcome(1), "new"),
        (outcome(5), outcome(0), "resolved"),
        (outcome(5), outcome(0, tested=0), "no longer tested"),
        (outcome(5), outcome(15), "worse"),
        (outcome(15), outcome(5), "better"),
        (outcome(5), outcome(14), "unchanged"),
    ],
)
def test_how_a_failure_moved(before, after, change):
    assert [each.change for each in compare_tests([before], [after])] == [change]


def test_an_issue_has_an_event_for_each_change_of_standing():
    tomorrow, events = date(2025, 1, 16), []
    runs = [
        (outcome(0), [], TODAY, None),
        (outcome(5), [], TODAY, "open"),
        (outcome(6), [], TODAY, None),
        (outcome(6), [TEN_PERCENT], TODAY, "accepted"),
        (outcome(101), [TEN_PERCENT], TODAY, "open"),
        (outcome(100), [TEN_PERCENT], TODAY, "accepted"),
        (outcome(6), [TEN_PERCENT], tomorrow, "open"),
        (outcome(0, tested=0), [], tomorrow, None),
        (outcome(0), [], tomorrow, "resolved"),
        (outcome(0), [], tomorrow, None),
        (outcome(1), [], tomorrow, "open"),
    ]
    for run_id, (found, accepted, day, status) in enumerate(runs):
        occasion = Occasion(run_id, datetime(2025, 1, 1, run_id), "someone")
        added = list(new_events(events, [found], Acceptances(accepted, day), occasion))
        assert [event.status for event in added] == [status] * bool(status), run_id
        events += added


def test_the_file_keeps_its_comments_and_a_later_entry_wins(tmp_path):
    entry = {"source": "2024", "test": "t", "cause": "rule", "note": "a: b", "max_failure_rate": 0}
    file = add_acceptance(tmp_path, entry)
    file.write_text(file.read_text() + "# Ask again in June.")
    add_acceptance(tmp_path, entry | {"max_failure_rate": 0.1, "expires_on": "2025-01-15"})
    with pytest.raises(ConfigError, match="cause"):
        add_acceptance(tmp_path, entry | {"cause": "luck"})

    assert "# Ask again in June." in file.read_text()
    assert read_acceptances(tmp_path) == [
        Acceptance("2024", "t", "rule", "a: b", Decimal("0.1"), TODAY, None)
    ]


def test_two_attribution_rows_for_a_month_hold_the_source(new_project):
    month = {"person_id": "P1", "member_id": "M1", "year_month": "202401", "data_source": "a"}
    twice = {"provider_attribution": [month | {"payer": "Acme", "plan": "gold"}] * 2}
    (decision,) = new_project().deliver(payer("a", 1), twice).build().decisions
    assert decision.decision == "held"
    assert "duplicate keys" in decision.reasons[0]
