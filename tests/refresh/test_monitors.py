"""Each monitor, at and just past its threshold."""

import json
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from sayan.store.history import LineEnds, MonitorResult, MonthTotal, NullCounts, Volume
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


def files(complete, lacking, content="new"):
    ends = LineEnds(1, "a", "medical_claim", complete, lacking)
    return replace(claims(content=content), line_ends=[ends])


def seen(day_of_january):
    return {"medical_claim": date(2025, 1, day_of_january)}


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
        ({"now": claims(content="old"), "first_seen": seen(16)}, None),
        ({"now": claims(content="old"), "first_seen": seen(15)}, "stale_refresh"),
        ({"now": claims(content="old", filed=date(2024, 1, 1)), "is_check": True}, None),
        ({"now": claims(filed=date(2024, 1, 1)), "is_check": True}, "stale_refresh"),
        ({"before": claims(20, 20, "old"), "now": claims(16, 16)}, None),
        ({"before": claims(20, 20, "old"), "now": claims(15, 16)}, "volume_drop"),
        ({"before": None, "is_expected": True, "vacated": ["claims"]}, "source_renamed"),
        ({"before": None, "is_expected": True, "vacated": ["clinical"]}, None),
        ({"before": files(1, 0, "old"), "now": files(0, 1)}, "file_cut_short"),
        ({"before": files(0, 1, "old"), "now": files(0, 2)}, None),
        ({"before": files(1, 0), "now": files(0, 1)}, None),
        ({"before": files(5, 1, "old"), "now": files(6, 1)}, None),
        ({"now": files(5, 1)}, "file_cut_short"),
        ({"now": files(0, 1)}, None),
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


def test_what_is_only_reported():
    assert [name for name, monitor in MONITORS.items() if not monitor.blocks] == [
        "source_appeared",
        "volume_jump",
        "stale_refresh",
        "history_restated",
        "column_emptied",
        "schema_changed",
        "test_regressed",
    ]


def test_a_stale_table_is_named_with_its_date():
    (stale,) = (
        r for r in results(now=claims(content="old"), first_seen=seen(2)) if r.status == "fail"
    )
    assert message(stale).startswith("medical_claim has not changed since 2025-01-02.")


def test_a_stored_reading_without_a_date_still_has_a_message():
    stored = MonitorResult(2, "a", "eligibility", "stale_refresh", "content_hash", "f", "f", "fail")
    assert message(stored).startswith("eligibility has not changed.")
