"""The trends show nothing of a few people that the part on the population hides."""

import pytest

from sayan.engines import open_engine
from sayan.tools.report import trends
from tests.report.months import FORMULA, HELD


@pytest.fixture
def charts(target):
    def of(source, hidden_months=frozenset()):
        with open_engine(target) as engine:
            found = trends.by_month(engine, source, 2, hidden_months)
        return {
            chart.title: {
                point.label: "hidden" if point.is_hidden and point.total is None else point.total
                for point in (*chart.points, chart.totals[-1])
            }
            for chart in found
        }

    return of


def test_a_source_of_one_member_has_no_chart(charts):
    assert charts(HELD) == {}


def test_a_month_with_one_persons_claim_is_in_no_total(charts):
    assert charts(FORMULA)["Claims"] == {
        "2024-01": 11,
        "2024-02": 11,
        "2024-03": "hidden",
        "All months": 22,
    }


def test_a_month_that_the_population_hides_is_hidden_in_every_chart(charts):
    found = charts(FORMULA, hidden_months={2024 * 12})
    assert {title: (own["2024-01"], own["All months"]) for title, own in found.items()} == {
        "Members": ("hidden", 11),
        "Claims": ("hidden", 11),
        "PMPM": ("hidden", 50),
    }


@pytest.mark.parametrize(
    ("people", "alone"),
    [
        ({"office": 90, "outpatient": 40, "inpatient": 11}, ["office", "outpatient", "inpatient"]),
        ({"office": 90, "outpatient": 40, "inpatient": 3}, ["office"]),
        ({"office": 90, "outpatient": 4, "inpatient": 3}, ["office"]),
        ({"office": 9, "outpatient": 4, "inpatient": 3}, []),
    ],
)
def test_categories_with_few_people_are_joined_and_never_stand_alone(people, alone):
    cells = [(name, month, count, count) for name, count in people.items() for month in (1, 2)]
    assert trends._charted_alone(cells) == alone
