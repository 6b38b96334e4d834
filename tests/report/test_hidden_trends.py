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


def test_a_category_that_often_has_few_people_is_joined_to_the_others(target, monkeypatch):
    monkeypatch.setattr(trends, "_SELDOM_SMALL", 0)
    with open_engine(target) as engine:
        found = {chart.title: chart for chart in trends.by_month(engine, FORMULA, 2, set())}
    assert found["Claims"].series == ["medical", "pharmacy"]
