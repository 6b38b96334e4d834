"""A Parquet file whose row groups are long is read in shares, one for each core."""

import duckdb
import pytest

from sayan.inputs.files import parquet, read_files
from tests.inputs.reading import CLAIM, load


@pytest.fixture(autouse=True)
def every_group_is_long(monkeypatch):
    monkeypatch.setattr(parquet, "_LONG_GROUP_ROWS", 1)


def on_cores(cores, files, scratch):
    return read_files(files, CLAIM, scratch, db=duckdb.connect(config={"threads": cores}))


@pytest.mark.parametrize(("cores", "scans"), [(1, 1), (2, 2), (3, 3), (64, 4)])
@pytest.mark.parametrize("rows", [2, 7, 5000])
def test_each_row_is_read_once(rows, cores, scans, write, tmp_path):
    file = write(f"select cast(range as integer) as line from range({rows})", "claim.parquet")
    relation = on_cores(cores, [file], tmp_path)
    assert relation.query.count("read_parquet") == scans
    assert sorted(load(relation)) == [(line, "claim.parquet") for line in range(rows)]


@pytest.mark.parametrize("name", ["file_row_number", " File_Row_Number"])
def test_a_column_named_like_duckdbs_row_number_loses_no_row(name, write, tmp_path):
    file = write(f"""from (values ('first'), (null), ('third')) as t("{name}")""", "claim.parquet")
    assert [value for value, _ in load(on_cores(2, [file], tmp_path))] == ["first", None, "third"]
