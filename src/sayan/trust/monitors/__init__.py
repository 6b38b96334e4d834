"""Monitors compare a source's new input with the input that was last promoted."""

from collections.abc import Iterator
from dataclasses import replace

from sayan.store.history import MonitorResult
from sayan.transform.quality.structural import Result
from sayan.trust.monitors import enrollment, new_claims, past_claims, presence, tables, totals
from sayan.trust.monitors.declare import Monitor, Reading, Succession

__all__ = ["MONITORS", "Monitor", "Reading", "Succession", "message", "watch"]

MONITORS = {
    **presence.MONITORS,
    **totals.MONITORS,
    **new_claims.MONITORS,
    **past_claims.MONITORS,
    **enrollment.MONITORS,
    **tables.MONITORS,
}
"""In the order of their messages: a cause before its effects."""


def watch(run_id: int, succession: Succession) -> Iterator[MonitorResult]:
    for name, monitor in MONITORS.items():
        blank = MonitorResult(
            run_id=run_id,
            data_source=succession.source,
            input_table_name=None,
            monitor=name,
            subject=None,
            previous_value=None,
            current_value=None,
            status=Result.NOT_EVALUATED,
        )
        results = [
            replace(
                blank,
                input_table_name=reading.table,
                subject=reading.subject,
                previous_value=None if reading.previous is None else str(reading.previous),
                current_value=None if reading.current is None else str(reading.current),
                status=Result.FAIL if reading.fires else Result.PASS,
            )
            for reading in monitor.read(succession)
        ]
        yield from results or [blank]


def message(result: MonitorResult) -> str:
    wording = MONITORS[result.monitor].message
    if callable(wording):
        return wording(result)
    return wording.format(
        table=result.input_table_name,
        subject=result.subject,
        previous=result.previous_value,
        current=result.current_value,
    )
