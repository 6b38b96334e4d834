import gzip

import pytest

from sayan.contract import INPUT_TABLES
from sayan.inputs.files import limits, read_files
from sayan.inputs.files.text import tidy
from tests.inputs.reading import CLAIM

PLAIN = "claim_id,note,x_tag\n007,José\u2019s,a\n3E02340,,b\n"
ROWS = [("007", "José\u2019s", "a"), ("3E02340", None, "b")]

SAME_TABLE = {
    "tabs": PLAIN.replace(",", "\t"),
    "spaces after delimiters": PLAIN.replace(",", ", "),
    "declared delimiter": "sep=;\r\n" + PLAIN.replace(",", ";"),
    "carriage returns": PLAIN.replace("\n", "\r"),
    "mixed line ends": PLAIN.replace("a\n", "a\r\n"),
    "no last line end": PLAIN.rstrip(),
    "end-of-file mark": PLAIN + "\x1a",
    "titles": "Claims,,\nRun on 3/7/2024\n\n" + PLAIN,
    "title with quotes": '"Gold" plan\n' + PLAIN,
    "blank rows": PLAIN.replace("a\n", "a\n\n,,\n , , \n") + "  \n,\n",
    "trailing delimiters": PLAIN.replace("\n", ",,\n"),
    "trailing in header only": PLAIN.replace("tag", "tag,"),
    "trailing in rows only": PLAIN.replace("a\n", "a,\n").replace("b\n", "b,\n"),
    "empty first column": "," + PLAIN.replace("\n", "\n,", 2),
    "quoted null": PLAIN.replace(",,", ',"",'),
    "word null": PLAIN.replace(",,", ",NULL,"),
    "escaped null": PLAIN.replace(",,", ",\\N,"),
    "gzip": gzip.compress(PLAIN.encode("utf-16")),
    **{name: PLAIN.encode(name) for name in ("utf-8-sig", "utf-16-le", "utf-16-be", "cp1252")},
}


@pytest.mark.parametrize("contract", [CLAIM, None], ids=["contract", "raw"])
@pytest.mark.parametrize("form", SAME_TABLE)
def test_ways_to_save_a_table(read, form, contract):
    assert read(SAME_TABLE[form], contract) == ROWS


def test_text_is_not_changed(read):
    assert read('x_note,claim_id\n a ,Null\n#b,5" x\n"c\r\n\n,""d",NA\r\n') == [
        (" a ", "Null"),
        ("#b", '5" x'),
        ('c\r\n\n,"d', "NA"),
    ]


def test_quoted_values_survive_any_chunk_boundary(read, monkeypatch):
    for size in range(1, 12):
        monkeypatch.setattr(tidy, "_CHUNK_CHARACTERS", size)
        content = 'note,claim_id,x\r\n"a\r\n ,\n""\nb",,\n \nc,"d\n",\r\n'
        assert read(content) == [('a\r\n ,\n"\nb', None, None), ("c", "d\n", None)]


def test_names(write, tmp_path):
    file = write(', Claim-ID ,START DATE, My "Tag" ,filename\n0,A,,,\n')
    assert read_files([file], CLAIM, tmp_path).columns == {
        "unnamed_1": "VARCHAR",
        "claim_id": "VARCHAR",
        "start_date": "DATE",
        'My "Tag"': "VARCHAR",
        "filename": "VARCHAR",
    }


def test_header_alone_is_an_empty_table(read):
    assert read("claim_id,paid") == []


def test_without_a_contract_all_is_text(read):
    assert read("paid,start_date\n1.50,3/7/24\n", None) == [("1.50", "3/7/24")]


def test_records_that_resemble_faults(read):
    assert read("note,claim_id,x_result\nTotal,C1,1.2E+05\n") == [("Total", "C1", "1.2E+05")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("A,x\nB,y\n", "no header row"),
        ("A,x,1\nclaim_id,note,paid\nz,y,2\n", "row 1: looks like a record"),
        ("claim_id,note\nA,x\0y\n", "NUL bytes"),
        ("claim_id,Claim ID\n", "columns 1 and 2 count as the same name, claim_id"),
        ("claim_id,_Sayan_file\n", "reserved"),
        ("claim_id,note\nA,x\n\nB\n", "row 4: has fewer fields"),
        ("Title\nclaim_id,note\nA,x\nB,y,z\n", "row 4: has more fields"),
        ("claim_id,note,paid\nA,x,\nB,Doe, Jo,\n", "row 3: has more fields"),
        ("claim_id,note,\nA,x,\nB,y,z\n", "row 3, column 3: has a value, but no name"),
        ('claim_id,note\nA,"x\nB,y\n', "row 2: a quote is not closed"),
        ('claim_id,"note\nA,x\n', "row 1: a quote is not closed"),
        ("claim_id,note\nA,x\n\ufeffclaim_id,note\n", "row 3: repeats the header"),
        ('claim_id,paid\n"A\n",1\n\nTotal,1\n', "row 4: is a total"),
        ("claim_id,note\nA,x\n1.23E+11,y\n", "row 3, column claim_id: a spreadsheet"),
        ("claim_id,note\n--------,----\nA,x\n", "row 2: holds nothing but dashes"),
        ("claim_id\nA\n\n1E+11\n", "row 4, column claim_id: a spreadsheet"),
        ("note\né\n".encode() + b"\xe9\n", "line 3: is not UTF-8"),
        (b"PK\x03\x04", "workbook"),
        (gzip.compress(b"note\nx\n", mtime=0)[:-9], "cut short"),
        pytest.param("note" + ",c" * limits.MAX_COLUMNS, "the limit is 2,000", id="wide"),
        pytest.param("note," + "c" * limits.MAX_ROW_BYTES, "row 1: is longer", id="long header"),
        pytest.param("note\n" + "c" * 3_000_000 + "\n", "row 2: is longer", id="long row"),
    ],
)
def test_refused(refusal, content, message):
    assert message in refusal(content)


def test_total_without_a_label(refusal):
    table = INPUT_TABLES["medical_claim"]
    header = ",".join([*(f"diagnosis_code_{n}" for n in range(1, 9)), "paid_amount"])
    assert "row 3: holds nothing but numbers" in refusal(
        f"{header}\nI10,,,,,,,,5\n,,,,,,,,5\n", table
    )


def test_packed_file_past_the_limit(refusal, monkeypatch):
    monkeypatch.setattr(limits, "PACKING_RATIO_APPLIES_FROM_BYTES", 1000)
    assert "unpacks to more than" in refusal(gzip.compress(b"note\n" + b"\n" * 2_000_000, mtime=0))
