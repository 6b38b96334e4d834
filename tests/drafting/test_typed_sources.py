from datetime import date

import duckdb
import pytest

from sayan.errors import SayanError
from sayan.opening import open_project
from sayan.project import Options
from sayan.project.sources import read_source


def read(folder, types, text):
    (folder / "a.csv").write_text(text)
    (folder / "sayan.yml").write_text(f"sources: {{Feed: {{path: a.csv, {types}}}}}")
    relation = read_source(open_project(folder, Options()), "feed", [folder / "a.csv"], folder)
    rows = duckdb.sql(f"select * exclude (_sayan_file) from ({relation.query})").fetchall()
    return [dict(zip(relation.columns, row, strict=True)) for row in rows]


def test_typed_columns_are_parsed_and_keep_their_names(tmp_path):
    types = "types: {Paid On: date, Amt: decimal}"
    assert read(tmp_path, types, 'Id,Paid On,Amt\n007,3/7/2024,"$1,234.50"\n') == [
        {"Id": "007", "Paid On": date(2024, 3, 7), "Amt": 1234.5}
    ]


def test_a_birth_date_under_another_name_is_not_put_in_the_future(tmp_path):
    assert read(tmp_path, "types: {MbrDOB: date}", "Id,MbrDOB\n1,3/7/55\n") == [
        {"Id": "1", "MbrDOB": date(1955, 3, 7)}
    ]


@pytest.mark.parametrize(
    ("types", "message"),
    [
        ("types: {Amt: decimal}", r"a\.csv, row 3, column amt"),
        ("types: {Day: date, Amts: decimal}", "no such column. Did you mean Amt?"),
        ("types: {Day: dates}", "must be a name such as date"),
        ("type: {Day: date}", "Did you mean types?"),
    ],
)
def test_errors(tmp_path, types, message):
    with pytest.raises(SayanError, match=message):
        read(tmp_path, types, "Day,Amt\n20240307,1\n20240308,N/A\n")
