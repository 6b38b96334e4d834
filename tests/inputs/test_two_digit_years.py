"""The run date settles a two-digit year. The day on which the run happens does not."""

import re
from datetime import date
from pathlib import Path

import duckdb
import pytest

import sayan
from sayan.contract import INPUT_TABLES
from sayan.errors import InputError
from tests.inputs.reading import rows_of


@pytest.fixture
def read_on(write, tmp_path):
    def read_on(run_date, name, written):
        file = write(f"person_id,{name}\nP1,{written}\n")
        contract = INPUT_TABLES["eligibility"]
        return rows_of([file], contract, tmp_path, run_date=date.fromisoformat(run_date))[0][1]

    return read_on


@pytest.mark.parametrize(
    ("run_date", "name", "written", "expected"),
    [
        ("2035-06-15", "death_date", "06/15/35", date(2035, 6, 15)),
        ("2025-06-15", "death_date", "15-Jun-35", date(1935, 6, 15)),
        ("2015-06-15", "birth_date", "06/15/20", date(1920, 6, 15)),
        ("2025-06-15", "birth_date", "06/15/05", date(2005, 6, 15)),
        ("2025-06-15", "enrollment_end_date", "06/15/35", date(2035, 6, 15)),
    ],
)
def test_the_century(read_on, run_date, name, written, expected):
    assert read_on(run_date, name, written) == expected


@pytest.mark.parametrize(
    ("run_date", "name", "written"),
    [
        ("2012-06-15", "birth_date", "06/15/05"),
        ("2025-06-14", "birth_date", "06/15/25"),
        ("2025-06-14", "death_date", "06/15/25"),
    ],
)
def test_an_unclear_century_is_refused(read_on, run_date, name, written):
    with pytest.raises(InputError, match=rf"row 2, column {name}: .* more than one century"):
        read_on(run_date, name, written)


@pytest.mark.slow
@pytest.mark.parametrize("through_a_source", [False, True])
def test_a_build_reads_by_its_run_date(tmp_path, through_a_source):
    (tmp_path / ("members.csv" if through_a_source else "eligibility.csv")).write_text(
        "person_id,member_id,payer,plan,data_source,enrollment_start_date,death_date\n"
        "P1,M1,Acme,gold,s1,2065-01-01,06/15/65\n"
    )
    if through_a_source:
        (tmp_path / "sayan.yml").write_text(
            "sources: {members: {path: members.csv,"
            " types: {enrollment_start_date: date, death_date: date}}}"
        )
        (tmp_path / "models").mkdir()
        (tmp_path / "models" / "eligibility.sql").write_text("select * from raw.members")
    target = tmp_path / "out.duckdb"
    options = {"as_of": "2065-12-31", "fill_missing": True, "gate": "off"}
    sayan.build(tmp_path, target=target, vars={"data_quality_enabled": False}, **options)
    with duckdb.connect(target, read_only=True) as db:
        assert db.sql("select death_date from core.patient").fetchall() == [(date(2065, 6, 15),)]


def test_only_the_default_run_date_and_the_history_read_the_calendar():
    reads = re.compile(
        r"\b(today|now|utcnow|localtime|gmtime|get_current_time\w*|transaction_timestamp)\("
        r"|\bcurrent_(date|time|timestamp|localtimestamp)\b",
        re.IGNORECASE,
    )
    source = Path(sayan.__file__).parent
    readers = {
        file.relative_to(source).as_posix()
        for file in source.rglob("*.py")
        if reads.search(file.read_text(encoding="utf-8"))
    }
    assert readers == {"clock.py", "run/session.py"}
