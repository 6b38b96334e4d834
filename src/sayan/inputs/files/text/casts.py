"""Casts for the columns of dates and numbers that are not plainly written."""

from collections.abc import Mapping
from datetime import date

from sayan.contract.table import Type
from sayan.inputs.files.text.dates import date_casts
from sayan.inputs.files.text.numbers import number_casts
from sayan.inputs.files.text.values import TextCells, collect_values

TIMES = (Type.DATE, Type.TIMESTAMP)


def parsing_casts(
    cells: TextCells, columns: Mapping[str, tuple[str, Type]], run_date: date
) -> tuple[dict[str, str], bool]:
    """SQL for each field, and whether another run date could change it.

    `columns` gives each field's name and type.
    """
    values = collect_values(cells, columns)
    dates, reads_date = date_casts([each for each in values if each.type in TIMES], run_date)
    return dates | number_casts([each for each in values if each.type not in TIMES]), reads_date
