"""Monitors of whether the input ties to the user's files and to the payer's own figures."""

from collections.abc import Iterator

from sayan.trust.mapping_loss import losses
from sayan.trust.monitors.declare import Monitor, Reading, Succession


def _mapping_loss(succession: Succession) -> Iterator[Reading]:
    books, months = succession.books, succession.before.months if succession.before else ()
    limit = succession.thresholds["mapping_loss"]
    for loss in losses(books.mapped_now, books.mapped_before, months, limit):
        yield Reading(
            table=loss.table,
            subject="leaves out" if loss.left_out >= 0 else "adds",
            previous=f"{loss.share_before:.1%}",
            current=f"{abs(loss.left_out):,.2f} of {loss.paid:,.2f}",
            fires=loss.is_alarming,
        )


def _control_total(succession: Succession) -> Iterator[Reading]:
    for each in succession.books.controls:
        if each.was_compared:
            yield Reading(
                table=each.comparison.input_table_name,
                subject=str(each.comparison.control_number),
                previous=each.expected,
                current=each.found,
                fires=each.holds,
            )


MONITORS = {
    "mapping_loss": Monitor(
        _mapping_loss,
        "A model leaves out or adds more dollars than before, by `mapping_loss` of a month's.",
        "The mapping of {table} {subject} {current} paid in the new input; it left out {previous}"
        " before. A filter or a join may not fit the new files: see data_quality.file_total, and"
        " correct the model. If the change is meant, run `sayan promote`.",
        blocks=True,
    ),
    "control_total": Monitor(
        _control_total,
        "The files differ from one of the `control_totals`, or lack what it lists.",
        "Control total {subject} gives {previous} for {table}, but the files hold {current}. Ask"
        " the payer for the whole delivery, or correct the total.",
        blocks=True,
    ),
}
