from datetime import date, datetime
from decimal import Decimal

import pytest


def column(name, *values):
    return f"claim_id|{name}\n" + "".join(f"A|{value}\n" for value in values)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["$1,234.50", "(20.00)", "20.00-", "-$3", "$ -"], ["1234.5", "-20", "-20", "-3", "0"]),
        (["1.234,50", "1.234", "\u22122,5 €", "1 234,5"], ["1234.5", "1234", "-2.5", "1234.5"]),
        (["1,234"], ["1234"]),
        (["1.234"], ["1.234"]),
        (["1,234", "0,125"], ["1.234", "0.125"]),
        (["1e-05", " .5 ", "0.1234565"], ["0.00001", "0.5", "0.123457"]),
        (["123456789012345678.123456"], ["123456789012345678.123456"]),
    ],
)
def test_amounts(read, written, expected):
    assert [row[1] for row in read(column("paid", *written))] == list(map(Decimal, expected))


def test_integers(read):
    rows = read(column("death_flag", "1.0", "TRUE", "n", "2.5", "-2.5", " ", "null"))
    assert [row[1] for row in rows] == [1, 1, 0, 3, -3, None, None]


def test_unclear_columns_follow_the_rest_of_the_file(read, refusal):
    assert read("paid;allowed;start_date;end_date\n1,5;1.234;13/7/2024;3/8/2024\n") == [
        (Decimal("1.5"), 1234, date(2024, 7, 13), date(2024, 8, 3))
    ]
    assert "column line: '1,234' could hold" in refusal("paid;allowed;line\n1,5;1.5;1,234\n")


@pytest.mark.parametrize(
    "written",
    [
        *("3/7/2024", "03-07-24", "20240307", "20240307.0", "2024/3/7", " 2024-03-07 ", "45358"),
        *("07-Mar-2024", "7 March 2024", "Mar 7, 2024", "07MAR2024:00:00:00", "7-mar-24"),
        *("3/7/2024 11:30 PM", "2024-03-07 00:00:00.0000000", "2024-03-07T23:00:00-05:00"),
    ],
)
def test_dates(read, written):
    assert read(column("start_date", written, "")) == [("A", date(2024, 3, 7)), ("A", None)]


@pytest.mark.parametrize(
    "written",
    [
        *("2024-03-07T18:00:00", "2024-03-07 6:00 PM", "3/7/24 18:00", "45358.75"),
        *("2024-03-07T18:00:00Z", "2024-03-07 13:00:00.000 -0500", "20240307180000"),
    ],
)
def test_timestamps(read, written):
    assert read(column("seen_at", written)) == [("A", datetime(2024, 3, 7, 18))]


def test_one_late_value_settles_the_order(read):
    rows = read(column("start_date", *["3/7/2024"] * 5000, "13/7/2024"))
    assert {row[1] for row in rows} == {date(2024, 7, 3), date(2024, 7, 13)}


def test_two_digit_birth_years_are_in_the_past(read):
    assert read(column("birth_date", "5/16/60", "5/16/05", "5/16/1931")) == [
        ("A", date(year, 5, 16)) for year in (1960, 2005, 1931)
    ]


@pytest.mark.parametrize(
    ("name", "good", "bad", "message"),
    [
        ("paid", "1", "N/A", "'N/A' is not a number"),
        ("paid", "1", "Jo Doe", "a value shaped 'aa aaa' is not a number"),
        ("paid", "1", "1_000", "is not a number"),
        ("paid", "1", "(-1)", "is not a number"),
        ("paid", "1", "1,23,4", "is not a number"),
        ("paid", "1.5", "1,5", "has a decimal comma, but row 2 has a decimal point"),
        ("paid", "1", "1e30", "does not fit"),
        ("line", "1", "3000000000", "does not fit"),
        ("line", "1", "Y", "is not a number"),
        ("start_date", "2024-03-07", "2024-02-30", "not a date or time that exists"),
        ("start_date", "2024-03-07", "0000-00-00", "not a date or time that exists"),
        ("start_date", "2024-03-07", "infinity", "is not a date"),
        ("start_date", "2024-03-07", "3/7/2024", "is written differently from row 2"),
        ("start_date", "3/13/2024", "13/3/2024", "has the day first, but row 2 the month"),
        ("start_date", "03.03.2024", "07.03.2024", "the day or the month first"),
        ("start_date", "45358", "2024", "not a date or time that exists"),
        ("end_date", "1/1/24", "12/31/99", "more than one century"),
        ("birth_date", "1/1/60", "1/1/25", "more than one century"),
        ("seen_at", "", "2024-03-07 10:00:00 EST", "is not a timestamp"),
    ],
)
def test_refused_values(refusal, name, good, bad, message):
    found = refusal(column(name, good, good, bad))
    assert f"claim.csv, row 4, column {name}: " in found
    assert message in found


def test_a_birth_date_is_shown_only_as_its_shape(refusal):
    message = refusal(column("birth_date", "02/31/1957")).partition("claim.csv")[2]
    assert "99/99/9999" in message
    assert "1957" not in message


def test_padding_and_split_accents_are_undone_in_contract_columns_only(read):
    text = "claim_id,note,x_own\nA1   ,Cafe\u0301, a \n\u00a0A2,  ,e\u0301\n"
    assert read(text) == [("A1", "Caf\u00e9", " a "), ("A2", None, "e\u0301")]


def test_a_no_break_space_does_not_make_a_second_source(read):
    assert read("data_source\nplan a\nplan\u00a0a\n") == [("plan a",), ("plan a",)]


@pytest.mark.parametrize("written", ["10111.0", "1,467,498", "1\u00a0467", "1.467.498.014"])
def test_an_id_written_as_a_quantity_is_refused(refusal, written):
    message = refusal(f"claim_id|note\n7|250.0\n{written}|x\n")
    assert "row 3, column claim_id: this id or code is written as a number" in message
