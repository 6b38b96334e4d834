"""These run real dbt: `make test-dbt`."""

from dataclasses import replace

import pytest

import sayan
from sayan.transform.marts import BUILT_IN
from tests.dbt.connector import FILES, write_files
from tests.dbt.test_runs import pytestmark, rows  # noqa: F401


def test_a_model_refs_a_mart_under_its_own_package_which_need_not_be_installed(folder, monkeypatch):
    monkeypatch.setitem(BUILT_IN, "finance", replace(BUILT_IN["finance"], package="money"))
    query = """
        select (select sum(paid_amount) from {{ ref('money', 'finance__pmpm') }}),
            (select count(*) from {{ ref('finance__high_cost_member') }})"""
    packages = FILES["packages.yml"] + "  - git: https://example.org/tuva-health/money.git\n"
    write_files(folder, {"models/reports/spend.sql": query, "packages.yml": packages})
    assert sayan.build(folder, as_of="2025-01-15", marts="finance").downstream_errors == []
    assert rows(folder, "from reports.spend") == [(2625.5, 2)]


def test_a_ref_to_a_mart_that_is_off_says_so(folder):
    write_files(folder, {"models/reports/spend.sql": "select * from {{ ref('finance__pmpm') }}"})
    with pytest.raises(sayan.ModelError, match=r"reads finance__pmpm\. The mart finance is off"):
        sayan.build(folder)
