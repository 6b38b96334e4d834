import shutil
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest

import sayan
from tests.support.reference_data import SHARED, needs_reference_data

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


@needs_reference_data
def test_research_files_give_their_control_totals(tmp_path):
    project = shutil.copytree(EXAMPLES / "cms-rif", tmp_path / "project")
    shutil.copytree(SHARED / "data" / "samples" / "cms-rif", project / "data")

    assert sayan.build(project).held == []

    with duckdb.connect(project / "sayan.duckdb") as db:
        claims = db.sql("select count(distinct claim_id), sum(paid_amount) from core.medical_claim")
        assert claims.fetchall() == [(1359, Decimal("2480833.83"))]
        assert db.sql("select count(*) from core.pharmacy_claim").fetchall() == [(984,)]
        assert db.sql("select count(*) from core.member_month").fetchall() == [(2284,)]
