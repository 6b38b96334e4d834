"""The 18 Core tables, each assembled from the rows that the enabled domains give it."""

from collections.abc import Iterator

from sayan.sql.model import Model
from sayan.transform.context import Context
from sayan.transform.core import (
    claims,
    condition,
    medication,
    months,
    patient,
    procedure,
    providers,
    reasons,
)
from sayan.transform.core.assemble import core_table, normalized_rows


def models(context: Context) -> Iterator[Model]:
    # The queries that need most memory go first, while the least else is in it.
    for part in (condition, claims, procedure, months, reasons, patient, medication, providers):
        yield from part.models(context)
    for table in ("appointment", "immunization", "lab_result", "observation"):
        yield from core_table(context, table, clinical=normalized_rows(table))
