from datetime import date
from decimal import Decimal

import duckdb
import pytest

from sayan.errors import InputError
from sayan.inputs.files import FILE_NUMBER, read_files
from tests.inputs.reading import CLAIM, load, rows_of


def test_parquet_keeps_its_types_and_takes_contract_names(write, tmp_path):
    files = [
        write("""select 7 as "Claim ID", '1.5' as paid, {a: 1} as " Extra" """, "a[1].parquet"),
        write("select {a: 2} as extra, '2' as paid, 8 as claim_id", "b's.parquet"),
    ]
    relation = read_files(files, CLAIM, tmp_path)
    assert relation.columns == {
        "claim_id": "INTEGER",
        "paid": "VARCHAR",
        "Extra": "STRUCT(a INTEGER)",
    }
    assert load(relation) == [
        (7, "1.5", {"a": 1}, "a[1].parquet"),
        (8, "2", {"a": 2}, "b's.parquet"),
    ]


def test_parquet_files_in_different_column_orders(write, tmp_path):
    files = [
        write("select 'A' as claim_id, 'x' as note", "a.parquet"),
        write("select 'y' as note, 'B' as claim_id", "b.parquet"),
    ]
    assert rows_of(files, CLAIM, tmp_path) == [("A", "x"), ("B", "y")]


def test_each_text_file_has_its_own_format_and_name(write, tmp_path):
    files = [
        write("start_date,note\n3/7/2024,a\n", "a.csv"),
        write("note|start_date\né|13/7/2024\n".encode("utf-16"), "b.txt"),
    ]
    assert load(read_files(files, CLAIM, tmp_path)) == [
        (date(2024, 3, 7), "a", "a.csv"),
        (date(2024, 7, 13), "é", "b.txt"),
    ]


def test_only_contract_columns_must_be_in_every_file(write, tmp_path):
    files = [write("claim_id,paid\nA,1\n", "a.csv"), write("claim_id,x_tag\nB,t\n", "b.csv")]
    with pytest.raises(InputError, match=r"b\.csv: has no column paid, though .*a\.csv has"):
        read_files(files, CLAIM, tmp_path)
    assert rows_of(files, CLAIM, tmp_path, fill_missing=True) == [("A", 1, None), ("B", None, "t")]


def test_numbers_widen_and_empty_columns_take_the_others_type(write, tmp_path):
    files = [
        write("select 1 as paid, null::double as note", "a.parquet"),
        write("select 2.25 as paid, 'x' as note", "b.parquet"),
    ]
    assert rows_of(files, CLAIM, tmp_path) == [(1, None), (Decimal("2.25"), "x")]


def test_conflicting_types_are_refused(write, tmp_path):
    files = [write("select 450 as note", "a.parquet"), write("select '0450' as note", "b.parquet")]
    with pytest.raises(InputError, match=r"note is INTEGER in .*a\.parquet but VARCHAR in"):
        read_files(files, CLAIM, tmp_path)


def test_partition_folders_supply_only_absent_contract_columns(write, tmp_path):
    file = write("select 'kept' as note", "data_source=plan%201/note=x/year=2024/a.parquet")
    assert rows_of([file], CLAIM, tmp_path) == [("kept", "plan 1")]


def test_parquet_names_that_differ_by_case(write, tmp_path):
    file = write("select 1 as aaaa, 2 as bbbb", "a.parquet")
    file.write_bytes(file.read_bytes().replace(b"bbbb", b"AAAA"))
    with pytest.raises(InputError, match="count as the same name"):
        read_files([file], CLAIM, tmp_path)


def test_unreadable_files(write, tmp_path):
    with pytest.raises(InputError, match=r"a\.parquet: is not a whole Parquet file"):
        read_files([write(b"claim_id\nA\n", "a.parquet")], CLAIM, tmp_path)
    with pytest.raises(InputError, match=r"absent\.csv: cannot be read"):
        read_files([tmp_path / "absent.csv"], CLAIM, tmp_path)


def explain(relation):
    with pytest.raises(duckdb.Error) as failure:
        load(relation)
    return str(relation.explain_failure(str(failure.value)))


def test_failure_is_traced_to_the_damaged_file(write, tmp_path):
    files = [write("select md5(range::text) as note from range(99)", f"{n}.parquet") for n in "ab"]
    whole = files[1].read_bytes()
    files[1].write_bytes(whole[:4] + b"\xff" * 40 + whole[44:])
    assert "b.parquet: cannot be read to its end" in explain(read_files(files, CLAIM, tmp_path))


def test_failure_is_traced_to_a_value_written_since(write, tmp_path):
    relation = read_files([write("note,birth_date\na,1950-01-02\n")], CLAIM, tmp_path)
    write("note,birth_date\na,1950-01-02\nb,1950-02-31\n")
    message = explain(relation)
    assert "claim.csv, row 3, column birth_date" in message
    assert "1950" not in message.partition("claim.csv")[2]


def test_each_row_can_carry_the_number_of_its_file(tmp_path):
    files = [tmp_path / payer / "claims[1].csv" for payer in ("acme", "blue", "city")]
    for file, text in zip(files, ("id\n1\n", "id,x_note\n2,b\n", "id\n3\n"), strict=True):
        file.parent.mkdir()
        file.write_text(text)

    relation = read_files(files, None, tmp_path, numbered=True)

    found = duckdb.sql(f"select id, {FILE_NUMBER} from ({relation.query}) order by id").fetchall()
    assert found == [("1", 0), ("2", 1), ("3", 2)]
    assert [list(shape.columns) for shape in relation.shapes] == [["id"], ["id", "x_note"], ["id"]]
