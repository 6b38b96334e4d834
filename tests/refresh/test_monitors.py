"""Each monitor, at and just past its threshold."""

import json
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from sayan.store.history import MonthTotal, NullCounts, Volume
from sayan.transform.quality.thresholds import DEFAULT_THRESHOLDS
from sayan.trust import comparison
from sayan.trust.monitors import MONITORS, Succession, message, watch
from sayan.trust.profile import Profile

NOTHING = Profile([], [], [])


def claims(rows=100, persons=100, content="new", schema="s", filed=None, nulls=0, paid=(100, 100)):
    where = (1, "a", "medical_claim")
    return Profile(
        [Volume(*where, rows, persons, None, None, None, filed, schema, content, content)],
        [NullCounts(*where, json.dumps({"plan": nulls}))],
        [
            MonthTotal(*where, "202401", 1, Decimal(paid[0]), mature=True),
            MonthTotal(*where, "202412", 1, Decimal(paid[1]), mature=False),
        ],
    )


def regression(severity):
    return [comparison.TestChange("a", "t__x", severity, comparison.Change.NEW, 0, 9, 1, 9)]


def results(**differences):
    usual = Succession(
        *("a", claims(), claims(content="old"), []),
        is_expected=False,
        is_first_run=False,
        run_date=date(2025, 2, 15),
        thresholds=DEFAULT_THRESHOLDS,
        turned_off=[],
    )
    return list(watch(2, replace(usual, **differences)))


@pytest.mark.parametrize(
    ("differences", "fired"),
    [
        ({}, None),
        ({"now": NOTHING}, "source_vanished"),
        ({"now": NOTHING, "turned_off": ["medical_claim"]}, None),
        ({"now": NOTHING, "before": None, "is_expected": True}, "source_vanished"),
        ({"before": None}, "source_appeared"),
        ({"before": None, "is_expected": True}, None),
        ({"now": claims(rows=95, persons=95)}, None),
        ({"now": claims(rows=94)}, "volume_drop"),
        ({"now": claims(persons=94)}, "volume_drop"),
        ({"now": claims(rows=150)}, None),
        ({"now": claims(rows=151)}, "volume_jump"),
        ({"now": claims(content="old")}, "stale_refresh"),
        ({"now": claims(filed=date(2025, 1, 1))}, None),
        ({"now": claims(filed=date(2024, 12, 31))}, "stale_refresh"),
        ({"now": claims(paid=(105, 900))}, None),
        ({"now": claims(paid=(94, 100))}, "history_restated"),
        ({"now": claims(nulls=19)}, None),
        ({"now": claims(nulls=20)}, "column_emptied"),
        ({"now": claims(schema="other")}, "schema_changed"),
        ({"changes": regression(2)}, "test_regressed"),
        ({"changes": regression(3)}, None),
    ],
)
def test_what_fires(differences, fired):
    failed = [result for result in results(**differences) if result.status == "fail"]
    assert [result.monitor for result in failed] == [fired] * bool(fired)
    assert not any("None" in message(result) for result in failed)


def test_nothing_is_evaluated_without_a_baseline():
    found = results(before=None, changes=None, is_first_run=True)
    assert {r.monitor: r.status for r in found} == dict.fromkeys(MONITORS, "not evaluated")


def test_only_a_loss_of_data_blocks():
    blocking = [name for name, monitor in MONITORS.items() if monitor.blocks]
    assert blocking == ["source_vanished", "volume_drop", "mapping_loss", "control_total"]
