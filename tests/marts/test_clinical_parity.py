"""The five clinical marts against Tuva's output, corrected where Tuva departs from the method."""

import json
import shutil
import subprocess
import sys

import duckdb
import pytest

import sayan
from sayan.engines import Target, open_engine
from sayan.sql.quoting import literal
from sayan.transform.marts import MART_OF_TABLE
from tests.marts.clinical_rows import MARTS
from tests.support.reference_data import SHARED, needs_reference_data

pytestmark = [needs_reference_data, pytest.mark.batched, pytest.mark.slow_on("duckdb", "spark")]

GOLDEN = SHARED / "data" / "marts" / "tuva"


@pytest.fixture(scope="module")
def copied(engine, tmp_path_factory):
    """A DuckDB file with the compared tables, from a build on the engine under test."""
    folder = tmp_path_factory.mktemp("clinical_parity")
    for name in ("terminology", "value_sets"):
        shutil.copytree(SHARED / "data" / name, folder / "terminology", dirs_exist_ok=True)
    target = engine.new_target()
    sayan.build(
        GOLDEN / "input",
        target=target,
        terminology=folder / "terminology",
        as_of="2026-12-31",
        marts=MARTS,
        vars={"data_quality_enabled": False},
    )
    compared = [file.stem for file in (GOLDEN / "expected").glob("*.*.parquet")]
    with open_engine(Target(target, None)) as built, duckdb.connect(folder / "copy.duckdb") as db:
        for name in ("core.encounter", *compared):
            file = folder / f"{name}.parquet"
            built.export(built.find(name), file)
            # By position, since PostgreSQL cuts the longest names.
            table = MART_OF_TABLE.get(name) and next(
                each for each in MART_OF_TABLE[name].tables if each.name == name
            )
            names = f"({', '.join(column.name for column in table.columns)})" if table else ""
            db.execute(f"create schema if not exists {name.partition('.')[0]}")
            db.execute(f"create table {name} as from {literal(file)} as copied {names}")
    return folder / "copy.duckdb"


def test_every_table_agrees_in_full(copied):
    tool = SHARED / "tools" / "mart_parity.py"
    command = [sys.executable, tool, GOLDEN, copied, "--corrected", "--json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    percents = {check["table"]: check["percent"] for check in report["checks"]}
    assert len(percents) == 12
    assert percents == dict.fromkeys(percents, 100)
