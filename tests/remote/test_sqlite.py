"""Sources in a database, on the one that needs no server."""

import random
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from datetime import datetime
from decimal import Decimal

import pytest

import sayan
from sayan.errors import ConfigError, InputError
from sayan.inputs.remote import through_sqlalchemy
from tests.project.projects import USUAL_FILES, write_files
from tests.remote.projects import (
    FILLS,
    MARCH_7,
    build,
    digest,
    found,
    read,
    reasons_held,
    write_project,
)

CLAIMS = {"database": "sqlite:///plan.db", "table": "claims"}


def run(folder, script, file="plan.db"):
    with closing(sqlite3.connect(folder / file)) as db:
        db.executescript(script)


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(through_sqlalchemy, "_CELLS_IN_BATCH", 20)


@pytest.mark.slow
def test_a_table_is_reconciled_reused_and_held_as_a_file_is(tmp_path):
    create = "create table fills (id text, filled date, paid text, source text); insert into fills"
    run(tmp_path, f"{create} values ('A', '2024-03-07', '$1,200.10', 'one')", "one.db")
    run(tmp_path, "insert into fills values ('VOID', '2024-03-07', '5', 'one')", "one.db")
    run(tmp_path, f"{create} values ('B', '2024-03-07', '7.25', 'two')", "two.db")
    usual = {"table": "fills", "types": {"paid": "decimal"}, "paid": "paid"}
    sources = {
        "fills": {"database": "sqlite:///one.db", **usual},
        "more": {"database": "sqlite:///two.db", **usual},
    }
    files = {
        "models/pharmacy_claim.sql": (
            f"{FILLS} where id <> 'VOID' union all {FILLS.replace('raw.fills', 'raw.more')}"
        ),
        "totals.csv": "table,data_source,file_name,paid_amount\npharmacy_claim,one,fills,1205.10\n",
    }
    write_project(tmp_path, sources, files, control_totals="totals.csv")

    built = build(tmp_path)
    assert built.rows("pharmacy_claim", "claim_id, paid_amount, file_name") == [
        ("A", Decimal("1200.10"), "fills"),
        ("B", Decimal("7.25"), "fills"),
    ]
    totals = "file_name, row_count, paid_amount, mapped_paid_amount"
    assert built.rows("data_quality.file_total", totals) == [
        ("database://fills/fills", 2, Decimal("1205.10"), Decimal("1200.10")),
        ("database://more/fills", 1, Decimal("7.25"), Decimal("7.25")),
    ]
    assert built.rows("data_quality.control_total", "status") == ["agrees"]
    assert build(tmp_path).result.reused == ["one", "two"]

    run(tmp_path, "drop table fills", "one.db")
    run(tmp_path, "update fills set paid = '8'", "two.db")
    built = build(tmp_path)
    assert list(reasons_held(built)) == ["one"]
    assert "database://fills/fills: cannot be read (no such table: fills)" in str(
        reasons_held(built)
    )
    assert built.rows("pharmacy_claim", "paid_amount") == [8, Decimal("1200.10")]
    checked = sayan.check(tmp_path, select="tag:input_layer")
    assert "database://fills/fills: cannot be read" in str(checked.notices)
    assert not list(tmp_path.rglob("_sayan_remote"))


def test_a_columns_type_follows_all_its_values_not_the_first(tmp_path, small_batches):
    run(
        tmp_path,
        """create table claims (n, paid numeric(9,2), rate, code, late, huge);
        insert into claims values (1, 100, 0.5, 450, null, 1), (2, 200, 1.5, 451, null, 2),
            (3, 0.1, 2.5, '0450', 7, 9223372036854775807)""",
    )
    types, rows = read(tmp_path, CLAIMS)
    assert list(types.values()) == [
        *("BIGINT", "DECIMAL(18,1)", "DOUBLE", "VARCHAR", "BIGINT", "DECIMAL(19,0)")
    ]
    assert rows == [
        (1, 100, 0.5, "450", None, 1),
        (2, 200, 1.5, "451", None, 2),
        (3, Decimal("0.1"), 2.5, "0450", 7, 2**63 - 1),
    ]


def test_no_number_changes_on_the_way(tmp_path, small_batches):
    draw = random.Random(7)
    whole = [draw.randrange(-(10**17), 10**17) for _ in range(40)]
    numbers = whole + [round(draw.uniform(-1e6, 1e6), draw.randrange(9)) for _ in range(40)]
    numbers += [1e-7, 1e16]
    draw.shuffle(numbers)
    values = ", ".join(f"({number!r})" for number in numbers)
    run(tmp_path, f"create table claims (paid); insert into claims values {values}")
    with closing(sqlite3.connect(tmp_path / "plan.db")) as db:
        stored = [Decimal(repr(number)) for (number,) in db.execute("select * from claims")]
    assert read(tmp_path, CLAIMS)[1] == [(number,) for number in sorted(stored)]


def test_an_empty_table_keeps_its_types(tmp_path):
    run(tmp_path, "create table claims (id text, paid numeric, due date, named, paid_date, other)")
    types, rows = read(tmp_path, CLAIMS | {"types": {"named": "integer"}})
    assert rows == []
    assert list(types.values()) == [
        *("VARCHAR", "DECIMAL(28,6)", "DATE", "INTEGER", "DATE", "VARCHAR")
    ]


def test_types_parses_text_and_numbered_dates(tmp_path):
    run(
        tmp_path,
        """create table claims ("FROM DATE", DOS, PAID, ZIP, SEEN datetime);
        insert into claims values
            ('3/7/2024', 20240307, '(1,234.50)', 12345, '2024-03-07 10:00:00'),
            ('', null, null, null, null)""",
    )
    types = {"from_date": "date", "dos": "date", "paid": "decimal", "zip": "text"}
    assert read(tmp_path, CLAIMS | {"types": types})[1] == [
        (MARCH_7, MARCH_7, Decimal("-1234.50"), "12345", datetime(2024, 3, 7, 10)),
        (None,) * 5,
    ]


def test_a_bad_value_is_named_by_its_table_and_shape(tmp_path):
    run(tmp_path, "create table claims (dos); insert into claims values ('2024-03-07'), ('Smith')")
    with pytest.raises(
        InputError, match=r"^database://claims/claims, row 2, column dos: .*'aaaaa'"
    ):
        read(tmp_path, CLAIMS | {"types": {"dos": "date"}})


@pytest.mark.parametrize(
    ("table", "created"),
    [
        ("order", '"order"'),
        ("main.Claim Lines", '"Claim Lines"'),
        ('"a.b""c"', '"a.b""c"'),
        ("x; drop table y --", '"x; drop table y --"'),
        ("../../100%.zip", None),
        ('"../../100%.zip"', '"../../100%.zip"'),
    ],
)
def test_a_tables_name_is_only_a_name(tmp_path, table, created):
    if created is None:
        with pytest.raises(ConfigError, match="table must be a name such as"):
            read(tmp_path, CLAIMS | {"table": table})
    else:
        run(tmp_path, f"create table {created} as select 1 as n")
        assert read(tmp_path, CLAIMS | {"table": table})[1] == [(1,)]


def test_a_query_goes_as_written(tmp_path):
    run(tmp_path, "create table claims as select '5% :off;' as note")
    query = "-- notes\nselect note from claims where note like '5% :off;'; -- the end"
    source = {"database": "sqlite:///plan.db", "query": query}
    assert read(tmp_path, source, "*")[1] == [("5% :off;", "claims")]


def test_the_digest_follows_the_rows_but_not_their_order(tmp_path):
    def of(rows):
        source = {"database": "sqlite:///plan.db", "query": f"select * from (values {rows})"}
        return digest(tmp_path, source)

    run(tmp_path, "create table claims (n)")
    assert of("('a', 1), ('b', 2)") == of("('b', 2), ('a', 1)")
    others = ["('a', 2), ('b', 1)", "('a', 1), ('b', null)", "('a', 1), ('b', 2), ('b', 2)"]
    assert len({of("('a', 1), ('b', 2)"), *map(of, others)}) == 4


def test_the_copy_is_private_and_a_missing_file_is_not_made(tmp_path):
    with pytest.raises(InputError, match=r"cannot connect \(unable to open database file\)"):
        read(tmp_path, CLAIMS)
    assert not (tmp_path / "plan.db").exists()

    run(tmp_path, "create table claims (n)")
    _, copies, [copy] = found(tmp_path, CLAIMS)
    copies.fetch([copy])
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    assert [each for each in copies.scratch.rglob("*") if each.is_file()] == [copy]


def test_repeated_column_names_are_refused(tmp_path):
    run(tmp_path, "create table claims (n)")
    with pytest.raises(InputError, match="columns 1 and 2 count as the same name"):
        read(tmp_path, {"database": "sqlite:///plan.db", "query": "select 1 as a, 2 as A"})


def test_a_build_of_local_files_imports_no_library_for_remote_ones(tmp_path):
    write_files(tmp_path, USUAL_FILES)
    script = """import sys, sayan, sayan.cli
sayan.check(select="tag:input_layer")
sys.exit(sorted({"fsspec", "sqlalchemy", "adbc_driver_manager"} & {*sys.modules}) or 0)"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
