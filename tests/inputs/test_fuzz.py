"""Damaged text files: each record arrives, or the file is refused by name."""

import csv
import io
import random
import zipfile

import pytest

from sayan.errors import InputError
from tests.inputs.reading import CLAIM, rows_of
from tests.support.damage import damaged, seeds

VALUES = {
    "claim_id": None,
    "note": ["plain", "Doe, Jo", '5" pin', "José", "", "a|b;c"],
    "paid": ["12.50", "-3", "$1,200.00", ""],
    "start_date": ["3/17/2024", "12/1/2023", ""],
}
DELIMITERS = ",\t|;"


def table(draw):
    """The text of a file, and the id of each of its records."""
    names = list(VALUES)[: draw.randint(1, len(VALUES))]
    ids = [f"K{number}Z" for number in range(draw.randint(2, 8))]
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=draw.choice(DELIMITERS),
        lineterminator=draw.choice(["\n", "\r\n"]),
        quoting=draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    writer.writerow(names)
    writer.writerows([key, *(draw.choice(VALUES[name]) for name in names[1:])] for key in ids)
    return text.getvalue().encode(), ids


@pytest.mark.parametrize("seed", seeds(50))
def test_no_record_is_lost(seed, write, tmp_path):
    draw = random.Random(seed)
    whole, ids = table(draw)
    content = damaged(whole, draw)
    file = write(content)
    try:
        rows = rows_of([file], draw.choice([CLAIM, None]), tmp_path)
    except InputError as error:
        refused = error.file
    else:
        # A damaged record may change, but one that is still a whole line must be a row.
        lines = [line for line in content.splitlines() if line in whole.splitlines()[1:]]
        intact = {key for key in ids for line in lines if key.encode() in line}
        assert intact <= {cell for row in rows for cell in row}, content
        return
    assert refused == file


@pytest.mark.parametrize("packing", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_damaged_archive_is_not_blamed_on_the_disk(packing, write, tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", packing) as archive:
        archive.writestr("a.csv", "claim_id\nA\nB\n")
    # In the packed rows, and in the offset of the list of files.
    for place in (45, -5):
        content = bytearray(packed.getvalue())
        content[place] ^= 0xFF
        with pytest.raises(InputError, match="is damaged or cut short"):
            rows_of([write(bytes(content), "a.zip")], CLAIM, tmp_path)
