"""Refuses a workbook whose sheets would not fit in memory.

The library that reads cells holds a sheet's whole rectangle, however few of them are filled, and
aborts the process if it cannot. The size that a sheet declares may be absent or wrong, so the
cells themselves are measured.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from xml.parsers import expat

from sayan.errors import InputError
from sayan.inputs.files import limits

_REFERENCE = re.compile(r"([A-Za-z]{1,7})([0-9]{1,10})")
_ADVICE = "Delete the rows and columns past the table, or save the sheet as CSV."


class _Extent:
    """From A1 to the last row and column that hold a value."""

    def __init__(self) -> None:
        self.height = self.width = self.values = 0
        self._row = self._column = 0

    @property
    def cells(self) -> int:
        return self.height * self.width

    @property
    def corner(self) -> str:
        letters, rest = "", self.width
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{letters}{self.height}"

    def start_element(self, name: str, attributes: dict[str, str]) -> None:
        # A row or a cell that does not give its place follows the one before.
        match name.rpartition(":")[2]:
            case "c":
                self._column += 1
                if "r" in attributes:
                    self._row, self._column = _place(attributes["r"])
            case "v" | "is":
                self.values += 1
                self.height = max(self.height, self._row)
                self.width = max(self.width, self._column)
            case "row":
                self._row, self._column = int(attributes.get("r", self._row + 1)), 0


def _place(reference: str) -> tuple[int, int]:
    if not (match := _REFERENCE.fullmatch(reference)):
        raise ValueError("not a cell's place")
    column = 0
    for letter in match[1].upper():
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(match[2]), column


def check_extents(file: Path, sheets: Iterable[bytes]) -> None:
    """Raises `ValueError` or `ExpatError` for XML that is not a sheet's."""
    extents = []
    for xml in sheets:
        extents.append(extent := _Extent())
        parser = expat.ParserCreate()
        parser.StartElementHandler = extent.start_element
        parser.Parse(xml, True)
    cells = sum(extent.cells for extent in extents)
    if cells <= limits.SPARSENESS_APPLIES_FROM_CELLS:
        return
    largest = max(extents, key=lambda extent: extent.cells)
    reach = f"a sheet reaches to cell {largest.corner}"
    if cells > limits.MAX_WORKBOOK_CELLS:
        raise InputError(
            f"{reach}, beyond the limit of {limits.MAX_WORKBOOK_CELLS:,} cells. {_ADVICE}", file
        )
    if cells > limits.MAX_CELLS_PER_VALUE * sum(extent.values for extent in extents):
        raise InputError(
            f"{reach}, but fewer than one cell in {limits.MAX_CELLS_PER_VALUE} has a value. "
            f"{_ADVICE}",
            file,
        )
