"""No ordinary month is held. `benchmarks/ordinary_months.py` replays larger plans."""

import random
from decimal import Decimal

import pytest

from sayan.transform.quality.outcomes import Outcome
from sayan.transform.quality.thresholds import DEFAULT_THRESHOLDS
from sayan.trust.relapses import Standing, relapses
from tests.gate.plans import Plan
from tests.gate.replay import MONTHS, alarms


@pytest.mark.slow
def test_two_years_of_small_plans(tmp_path):
    plans = [Plan(size, MONTHS, seed) for size in (20, 200) for seed in range(2)]
    assert alarms(tmp_path, plans, first_loads=(3, 13)) == []


def first_month_held(monthly_claims, rate_in, seed=0):
    """Of an S1 test that fails on `rate_in(month)` of each month's new claims."""
    draw, standings, failed = random.Random(seed), [], 0
    for month in range(MONTHS):
        failed += sum(draw.random() < rate_in(month) for _ in range(monthly_claims))
        tested = monthly_claims * (month + 1)
        paid = Decimal(100 * failed)
        now = Outcome("a", "medical_claim", "t", 1, tested, failed, tested - failed, 0, 1, paid)
        total = {"medical_claim": Decimal(100 * tested)}
        if list(relapses([now], {"t": standings}, total, DEFAULT_THRESHOLDS)):
            return month
        standings.append(Standing(failed, tested, paid))
    return None


def test_a_steady_trickle_of_bad_records_holds_nothing():
    held = {
        first_month_held(claims, lambda _, rate=rate: rate, seed)
        for claims in (240, 2400)
        for rate in (0.0005, 0.005, 0.02)
        for seed in range(3)
    }
    assert held == {None}


def test_an_s1_rate_that_creeps_up_is_held():
    # No month's rate is even a fifth of a point above the last one's.
    assert first_month_held(2400, lambda month: 0.002 * month) in range(9, 13)


def test_one_bad_month_of_many_is_held():
    assert first_month_held(2400, lambda month: 0.1 * (month == 23)) == 23
    assert first_month_held(36, lambda month: 0.5 * (month == 23)) == 23
