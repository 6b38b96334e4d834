"""The way to rename a source that the gate's message gives."""

import pytest

from tests.refresh.deliveries import NO_TESTS, payer

pytestmark = pytest.mark.slow


def test_the_new_name_is_promoted_once_the_old_is_retired(new_project):
    project = new_project()
    project.deliver(payer("acme", 6)).build(vars=NO_TESTS)
    assert project.deliver(payer("acme", 6), payer("Acme", 6)).build(vars=NO_TESTS).held == ["Acme"]

    project.retire("acme")
    assert project.build(vars=NO_TESTS).held == []
    assert project.claims() == {"Acme": 6}
