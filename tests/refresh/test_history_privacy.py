"""Whatever is wrong with the input, none of its words stay in the history."""

from contextlib import suppress

import duckdb
import pytest

from sayan import SayanError
from sayan.store import history
from tests.refresh.deliveries import NO_TESTS, payer

pytestmark = pytest.mark.slow_on("duckdb")

MARK = "778199"
HEADER = "claim_id,claim_line_number,paid_amount,data_source"
BAD_FILES = {
    "no header": ("pharmacy_claim.csv", f"CLAIM_ID_{MARK},1,Zelda{MARK},a\nR2,1,5,a\n"),
    "no header, repeats": ("pharmacy_claim.csv", f"Z{MARK},Z{MARK},5,a\nR2,1,5,a\n"),
    "a value in the header": ("pharmacy_claim.csv", f"{HEADER},Z{MARK}\nR1,1,5,a,x\n"),
    "long integer": ("pharmacy_claim.csv", f"{HEADER}\nR1,{MARK * 8},5,a\n"),
    "not a number": ("pharmacy_claim.csv", f"{HEADER}\nR1,1,Zelda{MARK},a\n"),
    "ragged": ("pharmacy_claim.csv", f"{HEADER}\nR1,1,5,a,Zelda{MARK}\n"),
    "broken JSON": ("pharmacy_claim.jsonl", f'{{"Zelda{MARK}": Zelda{MARK}\n'),
    "named file, unread": (f"pharmacy_claim/Zelda{MARK}.csv", f"{HEADER}\nR1,1,free,a\n"),
    "named file, held": (f"pharmacy_claim/Zelda{MARK}.csv", f"{HEADER}\nR1,1,5,a\nR1,1,5,a\n"),
    "fields in a type": (
        "pharmacy_claim.parquet",
        f"select 'R1' as claim_id, 1 as claim_line_number, 'a' as data_source,"
        f" {{'Zelda{MARK}': 1}} as paid_amount",
    ),
}


@pytest.fixture(scope="module")
def project(new_project):
    project = new_project().deliver(payer("a", 1))
    project.build(vars=NO_TESTS)
    (project.folder / "pharmacy_claim.parquet").unlink()
    return project


@pytest.mark.parametrize(("name", "text"), BAD_FILES.values(), ids=BAD_FILES)
def test_marked_values_in_bad_input(project, name, text):
    file = project.folder / name
    file.parent.mkdir(exist_ok=True)
    if file.suffix == ".parquet":
        duckdb.sql(text).write_parquet(str(file))
    else:
        file.write_text(text)
    ((runs,),) = project.query("select count(*) from data_quality.run")
    with suppress(SayanError):
        project.build(vars=NO_TESTS, fill_missing=True)
    file.unlink()
    if file.parent != project.folder:
        file.parent.rmdir()

    assert project.query("select count(*) from data_quality.run") == [(runs + 1,)]
    stored = project.contents("data_quality")
    words = {
        (table, value)
        for table in history.TABLES
        for row in stored.get(table, ((), ()))[1]
        for value in row
        if isinstance(value, str)
    }
    assert [(table, text) for table, text in words if MARK in text] == []
