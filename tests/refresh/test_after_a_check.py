"""What a check was told does not reach Core."""

import pytest

from sayan import ConfigError
from tests.refresh.deliveries import payer

pytestmark = pytest.mark.slow

CHART = {"patient": [{"person_id": "P1", "patient_id": "P1", "data_source": "a"}]}


@pytest.fixture(scope="module")
def held(new_project):
    """Core has three claims, and a delivery of two is held."""
    project = new_project()
    project.deliver(payer("a", 3), CHART).build()
    assert project.deliver(payer("a", 2), CHART).build().held == ["a"]
    return project


@pytest.mark.parametrize(
    ("options", "settings", "words"),
    [
        ({"vars": {"claims_enabled": False}}, "", "--vars claims_enabled"),
        ({"vars": {"passthrough": {"prefix": "y_"}}}, "", "--vars passthrough"),
        ({"fill_missing": True}, "", "--fill-missing"),
        ({"as_of": "2024-06-01"}, "", "--as-of"),
        ({}, "vars: {claims_enabled: false}", "left out claims"),
    ],
)
def test_input_that_a_check_loaded_its_own_way_is_not_promoted(held, options, settings, words):
    held.configure(settings)
    held.check(select="tag:dq_structural", **options)
    held.configure("")
    with pytest.raises(ConfigError, match=f"{words}.*Run `sayan build`"):
        held.promote()
    assert held.claims() == {"a": 3}


def test_a_check_with_the_builds_options_does_not_stand_in_the_way(new_project):
    project = new_project()
    project.deliver(payer("a", 3)).build()
    project.deliver(payer("a", 2)).build()
    project.check(vars={"enable_data_quality_failure_keys": True})
    project.promote()
    assert project.claims() == {"a": 2}
