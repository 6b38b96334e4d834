"""Rows and dates that could pass for something else."""

from datetime import date

import openpyxl
import pytest

from tests.inputs.reading import CLAIM, rows_of


@pytest.mark.parametrize(
    ("content", "contract", "row"),
    [
        ('claim_id\nA\n"B\nC\nD"\nE\n', CLAIM, 3),
        ('"member\nA"\nB\n', None, 1),
        ('"id"\t""\n"A"\t"x""\n"B"\t"y"\n', None, 2),
    ],
)
def test_stray_quotes_in_one_column_or_in_the_header(refusal, content, contract, row):
    assert f"row {row}: a quote opens a value" in refusal(content, contract)


def test_a_workbook_has_no_stray_quotes(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"] = "Member\nname", "Ada\nByron"
    book.save(tmp_path / "a.xlsx")
    assert rows_of([tmp_path / "a.xlsx"], None, tmp_path) == [("Ada\nByron",)]


def test_a_first_record_of_words_is_no_header(refusal):
    message = refusal("Ada,Byron,F,active\nBo,Diddley,M,active\nCy,Young,M,termed\n", None)
    assert "row 1: looks like a record" in message


def test_a_name_may_also_be_a_value_of_its_column(read):
    assert read("type,first,last,sex,plan\ntype,Ada,Byron,F,gold\n", None) == [
        ("type", "Ada", "Byron", "F", "gold")
    ]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_repeated_header_of_words_is_named_as_such(refusal, mark):
    content = f"first,last\nAda,Byron\n{mark}first,last\n"
    assert "row 3: repeats the header" in refusal(content, None)


def test_a_two_digit_year_in_front_is_not_read_as_a_day(read, refusal):
    assert "two-digit year first" in refusal("start_date\n25-01-31\n25-02-14\n")
    assert read("start_date\n31-01-25\n14-02-25\n") == [(date(2025, 1, 31),), (date(2025, 2, 14),)]
