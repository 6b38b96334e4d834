"""The mart `finance`. All tests share one build, each as a source of its own."""

import random
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from math import prod

import pytest

from tests.support.builds import given_rows
from tests.support.rows import fill, inpatient, professional, span

ALWAYS = [span("2021-01-01", None)]

# The Reinsurance Association of America's cumulative losses, as in Mack (1993).
RAA = [
    [5012, 8269, 10907, 11805, 13539, 16181, 18009, 18608, 18662, 18834],
    [106, 4285, 5396, 10666, 13782, 15599, 15496, 16169, 16704],
    [3410, 8992, 13873, 16141, 18735, 22214, 22863, 23466],
    [5655, 11555, 15766, 21266, 23425, 26083, 27067],
    [1092, 9565, 15836, 22169, 25955, 26180],
    [1513, 6445, 11702, 12935, 15852],
    [557, 4020, 10946, 12314],
    [1351, 6947, 13112],
    [3133, 5395],
    [2063],
]


def given(**tables):
    settings = {"marts": "finance", "vars": {"high_cost_threshold": 1000}}
    return given_rows(**{"eligibility": ALWAYS} | tables, **settings)


def on(month, day):
    """Month 0 is January 2022."""
    return date(2022 + month // 12, month % 12 + 1, day)


def payment(month, lag, amount, day=20, key="", **columns):
    claim_id = f"C{month}-{lag}-{day}{key}"
    return professional(
        claim_id, on(month, 1), paid_date=on(month + lag, day), paid_amount=amount, **columns
    )


def triangle(rows):
    """From each month's payments by lag, as known at the end of the last month."""
    return [
        payment(month, lag, amount)
        for month, amounts in enumerate(rows)
        for lag, amount in enumerate(amounts[: len(rows) - month])
    ]


def factors(built):
    return built.rows("finance.completion", "completion_factor", order="year_month")


@given(medical_claim=triangle([[b - a for a, b in pairwise([0, *row])] for row in RAA]))
def test_the_raa_triangle_has_its_published_reserve(built):
    assert round(sum(built.rows("finance.completion", "ibnr_amount"))) == 52_135
    assert sum(built.rows("finance.lag_triangle", "paid_amount")) == sum(row[-1] for row in RAA)
    credible = built.rows("finance.completion", "credible_flag", order="year_month")
    assert credible == [1] * 8 + [0] * 2


draw = random.Random(1)
LONG = [[draw.randint(-20, 900) + 500 * (lag == 0) for lag in range(30)] for _ in range(30)]


@given(medical_claim=triangle(LONG))
def test_factors_are_weighted_over_the_latest_twelve_months_at_every_lag(built):
    def step(lag):
        months = LONG[: 30 - lag][-12:]
        return Fraction(sum(sum(m[: lag + 1]) for m in months), sum(sum(m[:lag]) for m in months))

    expected = [float(1 / prod(map(step, range(30 - month, 30)))) for month in range(30)]
    assert list(map(float, factors(built))) == pytest.approx(expected, abs=6e-7)


@given(
    medical_claim=[
        *(payment(m, 0, 30, day) for m in range(8) for day in (5, 15, 25)),
        *(payment(m, 1, 10, day) for m in range(7) for day in (5, 15, 25)),
        payment(7, 1, 10, day=5),
        payment(8, 0, 30, day=5),
    ]
)
def test_a_part_of_a_paid_month_stays_out_of_the_factors_and_uses_up_the_reserve(built):
    columns = "valuation_month, paid_amount, ibnr_amount, paid_since_amount, reason"
    assert built.rows("finance.completion", columns, order="year_month")[-2:] == [
        ("202208", 90, 30, 10, None),
        ("202208", 30, None, 0, "The month is after the last whole paid month."),
    ]
    where = "year_month in ('202208', '202209')"
    amounts = built.rows("finance.pmpm", "paid_amount, completed_paid_amount", where=where)
    assert amounts == [(30, None), (100, 120)]


@given(
    medical_claim=[
        *(payment(m, 0, 5, key=n) for m in range(8) for n in range(40)),
        payment(-120, 121, 1),
        payment(-120, 125, 99),
    ]
)
def test_a_mistyped_year_sets_no_factor(built):
    assert set(factors(built)) == {1}


@given(medical_claim=triangle([[5, 5]] * 5), pharmacy_claim=[fill("R", "1/9", paid_date=None)])
def test_too_little_history_or_no_paid_dates_gives_nulls_and_a_reason(built):
    columns = "distinct claim_kind, completion_factor, ibnr_amount, credible_flag, reason"
    assert built.rows("finance.completion", columns) == [
        ("medical", None, None, 0, "There are fewer than 6 months of history."),
        ("pharmacy", None, None, 0, "Most claims have no paid date."),
    ]
    assert built.rows("finance.trend", "distinct pmpm_change, reason is not null") == [(None, True)]


@given(medical_claim=triangle([[5, -5]] * 7))
def test_there_is_no_factor_where_all_payments_get_reversed(built):
    assert factors(built) == [1] * 6 + [None]


@given(medical_claim=triangle([[0, 5]] * 7))
def test_there_is_no_factor_for_a_lag_at_which_nothing_was_ever_paid(built):
    assert factors(built) == [1] * 6 + [None]


@given(
    medical_claim=[
        payment(3, -1, 1),
        payment(3, 0, 2),
        payment(3, 2, 4, person_id="not enrolled"),
        professional("undated", None, paid_date=on(3, 1), paid_amount=8),
        professional("unpaid", on(3, 1), paid_amount=16),
    ]
)
def test_the_triangle_has_every_core_line_with_a_paid_date(built):
    assert built.rows("finance.lag_triangle", "year_month, lag_months, paid_amount") == [
        ("202204", 0, 3),
        ("202204", 2, 4),
        (None, None, 8),
    ]


@given(
    eligibility=[span("1/1", "2/29"), span("1/1", "1/31", person_id="P2", member_id="M2")],
    medical_claim=[
        inpatient("C1", "1/28", "1/31", disp="30", paid_amount=700, allowed_amount=800),
        inpatient("C2", "2/1", "2/3", paid_amount=300),
        professional("C3", "5/1", paid_amount=50),
    ],
    pharmacy_claim=[fill("R1", "1/9", paid_amount=10), fill("R2", "1/9", paid_amount=15)],
)
def test_pmpm_has_each_month_and_category_and_sums_to_cost(built):
    columns = """service_category_2, year_month, member_months, paid_pmpm, allowed_pmpm,
        encounters_per_1000, cost_per_encounter"""
    assert built.rows("finance.pmpm", columns) == [
        ("acute inpatient", "202401", 2, 350, 400, 6000, 700),
        ("acute inpatient", "202402", 1, 300, 0, 0, None),
        ("pharmacy", "202401", 2, Decimal("12.5"), 0, 12000, Decimal("12.5")),
        ("pharmacy", "202402", 1, 0, 0, 0, None),
    ]
    assert built.rows("finance.pmpm", "sum(paid_amount)") == built.rows("cost", "sum(total_paid)")
    stage = built.rows(
        "data_quality.reconciliation", "row_count, paid_amount", where="stage = 'pmpm'"
    )
    assert stage == [(2, 25), (2, 1000)]


@given(medical_claim=triangle([[10] * 6] * 12))
def test_a_month_is_complete_from_the_first_claims_until_too_much_is_unpaid(built):
    complete = built.rows("finance.pmpm", "year_month", where="complete_flag = 1")
    assert complete == [f"2022{month:02}" for month in range(1, 8)]


def visit(month, number, amount):
    day = on(month, 1) + timedelta(number)
    paid = {"paid_date": on(month, 20), "paid_amount": amount}
    return professional(f"C{month}-{number}", day, **paid)


@given(
    eligibility=[*ALWAYS, *(span("2021-01-01", None, person_id=p) for p in ("P2", "P3"))],
    medical_claim=[
        *(visit(month, 0, 100) for month in range(12)),
        *(visit(month, n, 110) for month in range(12, 27) for n in range(2)),
    ],
    pharmacy_claim=[fill("R1", on(20, 1), paid_amount=72)],
)
def test_the_trend_splits_into_use_and_unit_cost_exactly(built):
    columns = "claim_kind, through_month, prior_pmpm, pmpm_change, use_effect, unit_cost_effect"
    third = Decimal("33.333333")
    assert built.rows("finance.trend", columns) == [
        ("medical", "202312", third, 40, third, 40 - third),
        ("pharmacy", "202312", 0, 2, 2, 0),
    ]


@given(
    eligibility=[span(person_id=person) for person in "ABC"],
    medical_claim=[
        professional(person, "3/5", person_id=person, paid_amount=paid)
        for person, paid in {"A": 900, "B": 400, "C": 400}.items()
    ],
    pharmacy_claim=[fill("R1", "4/1", person_id="A", paid_amount=300)],
)
def test_members_are_ranked_with_their_share_and_excess(built):
    columns = 'person_id, "year", paid_amount, paid_rank, paid_share, excess_amount'
    assert built.rows("finance.high_cost_member", columns) == [
        ("A", 2024, 1200, 1, Decimal("0.6"), 200),
        ("B", 2024, 400, 2, Decimal("0.2"), 0),
        ("C", 2024, 400, 2, Decimal("0.2"), 0),
    ]
