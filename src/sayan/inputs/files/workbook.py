"""One sheet of an .xlsx workbook, written out as text and read like any other text file."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from sayan.contract import INPUT_TABLES, Table
from sayan.errors import InputError
from sayan.inputs.files.names import contract_spelling
from sayan.inputs.files.parsed import ParsedFile, Reading
from sayan.inputs.files.text.decoding import path_for_copy
from sayan.inputs.files.text.layout import find_layout
from sayan.inputs.files.text.reader import read_cells
from sayan.inputs.files.workbook_xml import SAVE_AS_CSV, check_workbook


def read_workbook(file: Path, reading: Reading) -> ParsedFile:
    check_workbook(file)
    copy = path_for_copy(file, reading.scratch)
    try:
        with CalamineWorkbook.from_path(file) as book:
            sheets = [
                book.get_sheet_by_name(sheet.name, load_merged_cells=True)
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet
                and sheet.visible == SheetVisibleEnum.Visible
            ]
    except CalamineError:
        raise InputError(f"is not a whole .xlsx workbook. {SAVE_AS_CSV}", file) from None
    sheet = _sheet_with_table(file, sheets, reading.contract)
    with copy.open("w", encoding="utf-8", newline="") as text:
        csv.writer(text).writerows(_rows(file, sheet))
    layout = find_layout(file, copy, reading.contract, is_converted=True)
    return read_cells(file, copy, layout, reading)


def _sheet_with_table(
    file: Path, sheets: Sequence[CalamineSheet], contract: Table | None
) -> CalamineSheet:
    """Notes and summaries are narrow. A second wide sheet may continue the table or repeat it."""
    sheets = [sheet for sheet in sheets if sheet.height]
    if contract and any(contract_spelling(sheet.name) == contract.name for sheet in sheets):
        others = INPUT_TABLES.keys() - {contract.name}
        sheets = [sheet for sheet in sheets if contract_spelling(sheet.name) not in others]
    if not sheets:
        raise InputError("is empty. A table without rows still needs its header row.", file)
    widest = max(sheet.width for sheet in sheets)
    wide = [sheet for sheet in sheets if 2 * sheet.width > widest]
    if len(wide) > 1:
        raise InputError(
            f"the sheets {' and '.join(repr(sheet.name) for sheet in wide)} could each "
            "hold the table. Hide or delete the others, or save each sheet that belongs to the "
            "table as a file of its own, in one folder.",
            file,
        )
    return wide[0]


def _rows(file: Path, sheet: CalamineSheet) -> Iterator[list[str]]:
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    # Cells that are merged downwards show one value for all their rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    for number, row in enumerate(rows, 1):
        for position, cell in enumerate(row, 1):
            if isinstance(cell, CellError):
                raise InputError(
                    f"holds the error {cell.value}. Correct the cell, or empty it.",
                    file,
                    row=number,
                    column=position,
                )
        yield list(map(_text, row))


def _text(cell: Any) -> str:
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, int | float):
        # A spreadsheet keeps 15 digits. A longer id comes out as 1.2e+15, which is refused.
        return f"{cell:.15g}"
    return str(cell)
