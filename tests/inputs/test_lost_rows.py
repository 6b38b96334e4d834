"""Each record of a text file arrives, or the file is refused."""

import pytest

from sayan.inputs.files import limits
from tests.inputs.reading import CLAIM, rows_of


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("column", "opens", "closes"),
    [(0, 2, 3), (1, 2, 3), (2, 2, 3), (0, 2, 5), (1, 2, 5), (2, 2, 6), (1, 0, 2), (2, 0, 2)],
)
def test_two_stray_quotes(refusal, delimiter, line_end, column, opens, closes):
    rows = [["claim_id", "note", "x_a"], *([f"C{n}", "plain", "a"] for n in range(6))]
    rows[opens][column] = '"' + rows[opens][column]
    rows[closes][column] += '"'
    message = refusal("".join(delimiter.join(row) + line_end for row in rows))
    assert f"row {opens + 1}: a quote opens a value that takes in the records" in message


def test_stray_quotes_that_take_in_the_whole_header(refusal):
    assert "close every quote" in refusal('"claim_id,note\nC1",a\nC2,b\n')


@pytest.mark.parametrize(
    "note", ["called\nno answer", "1 Main St, Apt 4\nBoston, MA", "a,b,c\nd,e,f", "a,b,c,d,e"]
)
def test_a_note_keeps_its_line_breaks(read, note):
    assert read(f'claim_id,x_note,x_a\nC1,"{note}",a\n') == [("C1", note, "a")]


def test_json_has_no_stray_quotes(write, tmp_path):
    file = write(r'{"claim_id": "C1", "x_note": "a\nb,c"}', "a.jsonl")
    assert rows_of([file], CLAIM, tmp_path) == [("C1", "a\nb,c")]


@pytest.mark.parametrize("after", ["", "\n", "\nC3,c\n"])
def test_a_row_longer_than_the_engines_buffer(refusal, after):
    message = refusal("claim_id,note\nC1,a\nC2," + "b" * 20 * limits.MAX_ROW_BYTES + after)
    assert "line 3: is longer than the limit" in message


@pytest.mark.parametrize(
    "content",
    [
        "P1,Ada\nP2,Bo\n",
        "1EG4TE5MK73,NULL,1950-03-04\n2AB7CD8EF90,12,1961-11-30\n",
        "Ada,80.00\nBo,1200.50\n",
        "Ada,1950-03-04\n",
    ],
)
def test_a_first_record_is_not_taken_for_a_header(refusal, content):
    assert "row 1: looks like a record" in refusal(content, None)


@pytest.mark.parametrize(
    "content",
    [
        "DX1,DX2\nI10,E11\n",
        "name,2023,2024\nAda,1500,1200\n",
        "plan,2024-01,2024-02\ngold,80.00,12\n",
        "member,Q1\nM1,Q3\n",
    ],
)
def test_names_with_digits_are_still_a_header(read, content):
    assert read(content, None) == [tuple(content.splitlines()[1].split(","))]
