"""Each source's paid-through and incurred-through dates."""

import random
from datetime import date, timedelta

import pytest

from tests.refresh.deliveries import NO_TESTS, payer, with_claim
from tests.support.rows import fill, professional, span

END = date(2024, 6, 30)
STRAYS = [date(2024, 9, 20), date(2024, 12, 1), date(2042, 6, 1), date(1900, 1, 1)]
PACES = {"tiny": 0.2, "small": 1, "large": 12}
"""Claims a day."""


def visit(number, served, paid, **columns):
    return professional(f"C{number}", served, paid_date=paid, paid_amount=10, **columns)


def history(pace, seed):
    """Half a year of claims, as far as they had been paid at its end."""
    chance = random.Random(seed)
    served = [END - timedelta(chance.randrange(180)) for _ in range(int(180 * pace))]
    dated = [(day, day + timedelta(chance.randrange(15))) for day in served]
    return [visit(n, *days) for n, days in enumerate(dated) if days[1] <= END]


def without_paid_dates(lines):
    return [line | {"paid_date": None} for line in lines]


@pytest.fixture(scope="module")
def through(build):
    strays = [visit(f"S{n}", day, day) for n, day in enumerate(STRAYS)]
    sources = {}
    for seed, (size, pace) in enumerate(PACES.items()):
        lines = history(pace, seed)
        sources[size] = lines
        sources[f"{size}, strays"] = [*lines, *strays]
        sources[f"{size}, unpaid"] = [*without_paid_dates(lines), *strays]
    small = sources["small"]
    sources["long stray"] = [*small, *(visit("S", STRAYS[1], STRAYS[1], n=n) for n in range(60))]
    sources["one claim"] = [visit(1, "3/5", date(2024, 4, 2))]
    sources["run-out"] = [visit(n, "1/5", date(2024, 2 + n % 6, 28)) for n in range(24)]
    late = [END + timedelta(n * n // 10) for n in range(1, 31)]
    sources["taper"] = [
        *sources["large"],
        *(visit(f"L{n}", END, day) for n, day in enumerate(late)),
    ]
    sources["resumed"] = [
        *(visit(n, date(2021, 1, 1) + timedelta(n), None) for n in range(100)),
        *(visit(f"R{n}", END, None) for n in range(12)),
    ]
    built = build(
        medical_claim=[row | {"data_source": name} for name, own in sources.items() for row in own],
        pharmacy_claim=[fill("R1", "5/9", data_source=name) for name in ("drugs", "one claim")],
        eligibility=[span()],
    )
    return {each.data_source: each for each in built.result.through_dates}


def both(dates):
    return dates.paid_through, dates.incurred_through


@pytest.mark.parametrize("size", PACES)
def test_strays_move_neither_date(through, size):
    lines = history(PACES[size], list(PACES).index(size))
    assert through[size].paid_through == max(line["paid_date"] for line in lines)
    last_served = max(line["claim_start_date"] for line in lines)
    assert last_served - timedelta(2) <= through[size].incurred_through <= last_served
    assert both(through[f"{size}, strays"]) == both(through[size])
    assert both(through[f"{size}, unpaid"]) == (None, through[size].incurred_through)


def test_a_stray_claim_counts_once_however_many_lines_it_has(through):
    assert both(through["long stray"]) == both(through["small"])


def test_payments_that_taper_off_are_followed_to_their_end(through):
    assert through["taper"].paid_through == END + timedelta(90)


def test_more_than_a_few_claims_after_a_long_gap_are_no_strays(through):
    assert through["resumed"].incurred_through == END


@pytest.mark.parametrize(
    ("source", "paid", "incurred", "complete"),
    [
        ("one claim", date(2024, 4, 2), date(2024, 3, 5), "202401"),
        ("drugs", date(2024, 5, 9), date(2024, 5, 9), "202404"),
        ("run-out", date(2024, 7, 28), date(2024, 1, 5), "202401"),
    ],
)
def test_a_complete_month_has_claims_and_is_mature(through, source, paid, incurred, complete):
    assert both(through[source]) == (paid, incurred)
    assert through[source].complete_through_month == complete


@pytest.mark.slow
def test_core_has_the_dates_of_a_held_sources_promoted_input(new_project):
    project = new_project()
    project.deliver(payer("a", 3), payer("b", 3)).build(vars=NO_TESTS)
    assert project.deliver(payer("a", 5), with_claim(payer("b", 5))).build(vars=NO_TESTS).held
    march, may = date(2024, 3, 5), date(2024, 5, 5)
    query = "select data_source, incurred_through from data_quality.claims_through"
    assert sorted(project.query(query)) == [("a", may), ("b", march)]
    assert sorted(project.query(f"{query}_history where run_id = 2")) == [("a", may), ("b", may)]
    mature = "select max(year_month) from data_quality.run_month where mature and run_id = 2"
    assert project.query(mature) == [("202402",)]


@pytest.mark.slow
@pytest.mark.parametrize("command", ["build", "check"])
def test_a_run_without_claims_gives_no_dates_of_an_earlier_one(new_project, command):
    project = new_project()
    patients = {"patient": [{"person_id": "P1", "patient_id": "P1", "data_source": "a"}]}
    assert project.deliver(payer("a", 3), patients).build(gate="off").through_dates
    project.configure("gate: off\nvars: {claims_enabled: false}")
    assert getattr(project, command)().through_dates == []
