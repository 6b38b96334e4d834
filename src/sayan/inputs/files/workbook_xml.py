"""What a workbook's XML shows, and the library that reads its cells would pass over in silence."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.parsers.expat import ExpatError
from zipfile import ZipFile

from sayan.errors import InputError, printable
from sayan.inputs.files import limits
from sayan.inputs.files.archive import open_zip
from sayan.inputs.files.workbook_extent import check_extents

SAVE_AS_CSV = "Open it in a spreadsheet, and save the sheet as CSV."

_SHEET = re.compile(rb"<(?:[\w.-]+:)?worksheet[\s>]")
_FORMAT = re.compile(rb"<numFmt [^>]*>")
_PADDING = re.compile(rb'formatCode="(00[0\\ -]*)(;[^"]*)?"')
# A formula that gives empty text has an empty value too, but is marked as text.
_NOT_CALCULATED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*>(?:[^<]*</f>)?(?:<v ?/>|<v></v>)?</c>'
)


def check_workbook(file: Path) -> None:
    with open_zip(file, SAVE_AS_CSV) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > limits.MAX_WORKBOOK_BYTES:
            raise InputError(
                f"unpacks to more than {limits.MAX_WORKBOOK_BYTES:,} bytes, the limit "
                f"for a workbook. {SAVE_AS_CSV}",
                file,
            )
        if "xl/styles.xml" in archive.namelist():
            _refuse_padding(file, archive, "xl/styles.xml")
        try:
            check_extents(file, _sheets(archive))
        except (ExpatError, ValueError):
            raise InputError(f"is not a whole .xlsx workbook. {SAVE_AS_CSV}", file) from None
        for xml in _sheets(archive):
            _refuse_uncalculated(file, xml)


def _sheets(archive: ZipFile) -> Iterator[bytes]:
    """Found by their content, since a writer may store a sheet under any name."""
    parts = (archive.read(entry) for entry in archive.infolist())
    return (part for part in parts if _SHEET.search(part, endpos=10_000))


def _refuse_padding(file: Path, archive: ZipFile, name: str) -> None:
    styles = archive.read(name)
    in_use = styles.partition(b"<cellXfs")[2].partition(b"</cellXfs>")[0]
    for declared in _FORMAT.findall(styles):
        padding, number = _PADDING.search(declared), re.search(rb'numFmtId="\d+"', declared)
        if padding and number and number[0] in in_use:
            raise InputError(
                f"has cells in the number format {padding[1].decode()}, whose leading "
                f"zeros are shown but not stored. {SAVE_AS_CSV} That keeps them.",
                file,
            )


def _refuse_uncalculated(file: Path, xml: bytes) -> None:
    if b"<f" in xml and (formula := _NOT_CALCULATED.search(xml)):
        raise InputError(
            "has a formula that was never calculated. "
            "Open the workbook in a spreadsheet, and save it again.",
            file,
            label=f"{printable(file)}, cell {formula[1].decode()}",
        )
