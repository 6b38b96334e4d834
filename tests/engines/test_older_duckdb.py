"""Analysts' tools bring a DuckDB of their own, which is often older than Sayan's."""

import json
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import sayan
from sayan.sql.model import PUBLISHED_SCHEMAS
from sayan.tools.demo import write_demo
from tests.support import duckdb_reader
from tests.support.code_sets import write_code_sets
from tests.support.mart_lists import MART_LISTS

FOLDER = os.environ.get("SAYAN_OLDER_DUCKDB")

pytestmark = pytest.mark.skipif(
    not FOLDER,
    reason="needs SAYAN_OLDER_DUCKDB: a folder with a subfolder for each version, named for it and"
    " filled by `pip install --target`",
)


def read(file, client=""):
    done = subprocess.run(
        [sys.executable, "-P", duckdb_reader.__file__, file],
        env=os.environ | {"PYTHONPATH": str(client)},
        capture_output=True,
        check=True,
    )
    found = json.loads(done.stdout)
    assert found["version"] == (client.name if client else duckdb.__version__)
    return found["relations"]


@pytest.mark.slow
def test_every_relation_gives_the_same_rows_after_a_build_and_after_a_refresh(tmp_path):
    clients = sorted(Path(FOLDER).iterdir())
    assert clients
    write_demo(tmp_path, members=20)
    write_code_sets(tmp_path / "terminology", MART_LISTS)
    file = tmp_path / "sayan.duckdb"

    def build_and_compare(as_of):
        checks = {"enable_data_quality_failure_keys": True}
        result = sayan.build(tmp_path, as_of=as_of, marts="all", vars=checks)
        expected = read(file)
        assert [name for name, found in expected.items() if "error" in found] == []
        for client in clients:
            assert read(file, client) == expected, client.name
        return result, expected

    _, relations = build_and_compare("2026-06-30")
    assert {name.partition(".")[0] for name in relations} == set(PUBLISHED_SCHEMAS)
    assert relations["claims_preprocessing.member_month"]["rows"] > 0

    with duckdb.connect(file) as db:
        db.execute("""
            create view main.mine as
            with months as (from claims_preprocessing.member_month)
            select year_month, count(*) as members from months group by all""")
    result, relations = build_and_compare("2026-07-31")
    assert result.reused
    assert relations["main.mine"]["rows"] > 0
