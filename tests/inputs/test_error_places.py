import gzip
import io
import pickle
import zipfile

import pytest

from sayan.errors import InputError
from sayan.inputs.files import read_files
from tests.inputs.reading import CLAIM

BAD_AMOUNT = "claim_id,paid\nC1,1\nC2,lots\n"


def zipped(member, content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(member, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("b.csv", BAD_AMOUNT, (None, 3, "paid")),
        ("b.csv", BAD_AMOUNT.encode("utf-16"), (None, 3, "paid")),
        ("b.csv.gz", gzip.compress(BAD_AMOUNT.encode()), (None, 3, "paid")),
        ("b.zip", zipped("may/c.csv", BAD_AMOUNT), ("may/c.csv", 3, "paid")),
        ("b.zip", zipped("c.csv", "claim_id\nC1\n"), ("c.csv", None, None)),
        ("b.zip", zipped("c.xlsx", "no workbook"), ("c.xlsx", None, None)),
        ("b.zip", b"PK", (None, None, None)),
        ("b.csv.gz", gzip.compress(BAD_AMOUNT.encode())[:-9], (None, None, None)),
        ("b.csv", "claim_id,paid\nC1,1\nC2,1,2\n", (None, 3, None)),
        ("b.jsonl", '{"claim_id": "C1"}\n[', (None, 2, None)),
        ("b.parquet", b"PAR1", (None, None, None)),
        ("b.ods", b"", (None, None, None)),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("b.") else "",
)
def test_a_refusal_carries_the_users_own_file(write, tmp_path, name, content, place):
    good, bad = write("claim_id,paid\nC0,1\n", "a.csv"), write(content, name)
    with pytest.raises(InputError) as raised:
        read_files([good, bad], CLAIM, tmp_path)
    error = raised.value
    assert error.file == bad
    assert (error.member, error.row, error.column) == place
    assert str(error).startswith(str(bad))


def test_the_text_is_made_of_the_place_and_survives_pickling(tmp_path):
    error = InputError("is odd.", tmp_path / "a.zip", member="b.csv", row=2, column="npi")
    copy = pickle.loads(pickle.dumps(error))
    assert str(copy) == f"{tmp_path}/a.zip/b.csv, row 2, column npi: is odd."
    assert vars(copy) == vars(error)
    assert str(InputError("Nothing to read.")) == "Nothing to read."
