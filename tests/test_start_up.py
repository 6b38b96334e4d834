"""What a plain build does without, since a small one spends much of its time starting."""

import json
import subprocess
import sys

import duckdb

from sayan.engines import local
from sayan.terminology import find_terminology

UNNEEDED = (
    "sqlglot",
    "python_calamine",
    "sayan.dbt",
    "sayan.connectors",
    "sayan.inputs.remote",
    "sayan.tools",
)

BUILD = """
import json, sys
from sayan.cli import main
sys.argv = ["sayan", "build", "--fill-missing", "--gate", "off"]
try:
    main()
finally:
    print(json.dumps(list(sys.modules)))
"""


def test_a_build_of_parquet_files_imports_only_what_it_uses(tmp_path):
    duckdb.sql(
        "select 'c1' as claim_id, 1 as claim_line_number, 'p1' as person_id,"
        " 'professional' as claim_type, 'acme' as data_source"
    ).write_parquet(str(tmp_path / "medical_claim.parquet"))

    done = subprocess.run(
        [sys.executable, "-c", BUILD], cwd=tmp_path, capture_output=True, text=True, check=True
    )

    imported = json.loads(done.stdout.splitlines()[-1])
    assert "sayan.run.publish" in imported
    assert [name for name in UNNEEDED if name in imported] == []


def test_code_sets_are_found_with_one_database_at_most(tmp_path, monkeypatch):
    opened, connect = [], local.connect
    monkeypatch.setattr(local, "connect", lambda **how: opened.append(how) or connect(**how))
    (tmp_path / "ccsr__dxccsr_categories.csv").write_text(
        "ccsr_category,ccsr_category_description\nCIR019,Heart failure\n"
    )

    find_terminology(None)
    assert len(opened) == 0
    assert find_terminology(tmp_path)["ccsr__dxccsr_categories"].headings == ("CIR019",)
    assert len(opened) == 1
    assert find_terminology(tmp_path, with_headings=False)["ccsr__dxccsr_categories"].headings == ()
