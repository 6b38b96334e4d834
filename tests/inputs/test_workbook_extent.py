import io
import zipfile

import openpyxl
import pytest

from sayan.errors import InputError
from sayan.inputs.files import limits
from tests.inputs.reading import CLAIM, rows_of


@pytest.fixture
def read_with(write, tmp_path):
    """The rows of a small workbook, with more XML after them and a size declared as given."""

    def read_with(more, declared="A1:A2"):
        book, saved, changed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
        book.active.append(["claim_id"])
        book.active.append(["A"])
        book.save(saved)
        with zipfile.ZipFile(saved) as old, zipfile.ZipFile(changed, "w") as new:
            for name in old.namelist():
                xml = old.read(name).decode().replace('ref="A1:A2"', f'ref="{declared}"')
                new.writestr(name, xml.replace("</sheetData>", f"{more}</sheetData>"))
        return rows_of([write(changed.getvalue(), "claim.xlsx")], CLAIM, tmp_path)

    return read_with


@pytest.mark.parametrize(
    ("more", "corner"),
    [
        ('<row r="1048576"><c r="CQ1048576"><v>1</v></c></row>', "CQ1048576"),
        ("<row><c t='n' r='j1048576'><v>1</v></c></row>", "J1048576"),
        (f'<row r="900000">{"<c/>" * 26}<c><v>1</v></c></row>', "AA900000"),
        ('<row><c r="XFD3"><v>1</v></c></row><row r="999"><c><v>1</v></c></row>', "XFD999"),
    ],
)
def test_a_far_cell_is_refused_whatever_size_the_sheet_declares(read_with, more, corner):
    with pytest.raises(InputError, match=rf"claim\.xlsx: a sheet reaches to cell {corner},"):
        read_with(more)


def test_a_far_cell_that_has_only_a_format_does_not_count(read_with):
    more = '<row r="1048576"><c r="XFD1048576" s="0"/></row>'
    assert read_with(more, declared="A1:XFD1048576") == [("A",)]


def test_a_large_sheet_is_read_if_it_is_filled(read_with, monkeypatch):
    monkeypatch.setattr(limits, "SPARSENESS_APPLIES_FROM_CELLS", 1)
    assert read_with('<row r="300"><c><v>7</v></c></row>') == [("A",), ("7",)]
    with pytest.raises(InputError, match="fewer than one cell in 100 has a value"):
        read_with('<row r="301"><c><v>7</v></c></row>')


@pytest.mark.parametrize("more", ["<row>", '<row r="x"/>', '<row><c r="3"><v>1</v></c></row>'])
def test_a_damaged_sheet_is_refused(read_with, more):
    with pytest.raises(InputError, match=r"is not a whole \.xlsx workbook"):
        read_with(more)
