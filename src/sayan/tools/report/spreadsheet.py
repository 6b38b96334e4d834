"""The failures as lines of CSV. The page joins those that its filters show."""

import csv
import io
from collections.abc import Iterable

from sayan.tools.report.failures import Failure

_COLUMNS = """data_source input_table_name test_name severity failed_count tested_count failure_rate
    persons_affected paid_amount_affected paid_share accepted outputs description"""


def header() -> str:
    return _line(_COLUMNS.split())


def line_of(failure: Failure) -> str:
    rate = None if failure.failure_rate is None else round(failure.failure_rate, 8)
    return _line(
        (
            failure.data_source,
            failure.table,
            failure.test_name,
            failure.severity,
            failure.failed_count,
            failure.tested_count,
            rate,
            failure.persons_affected,
            failure.paid_amount_affected,
            failure.paid_share,
            failure.accepted,
            " ".join(failure.outputs),
            failure.description,
        )
    )


def _line(cells: Iterable[object]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="").writerow(map(_inert, cells))
    return text.getvalue()


def _inert(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
