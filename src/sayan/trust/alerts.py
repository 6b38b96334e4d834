"""The monitors that fired, grouped and totalled for a reader."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

from sayan.store.history import MonitorResult
from sayan.trust import monitors

# The history keeps a reading as text: an amount with two places, and a month as YYYYMM.
_AMOUNT = re.compile(r"-?\d+\.\d\d")
_MONTH = re.compile(r"\d{6}")


@dataclass(frozen=True, kw_only=True)
class Alert:
    """All that one monitor found in one source."""

    monitor: str
    blocks: bool
    messages: list[str]
    totals: list[str]
    """A sentence for each table in which it found amounts for several months."""


def alerts_of(source: str | None, fired: Iterable[MonitorResult]) -> list[Alert]:
    """Those that block come first."""
    own = sorted(
        (result for result in fired if result.data_source == source),
        key=lambda result: (result.input_table_name or "", result.subject or ""),
    )
    found = [
        Alert(
            monitor=name,
            blocks=monitor.blocks,
            messages=list(dict.fromkeys(map(_worded, results))),
            totals=list(_totals(results)),
        )
        for name, monitor in monitors.MONITORS.items()
        if (results := [result for result in own if result.monitor == name])
    ]
    return sorted(found, key=lambda alert: not alert.blocks)


def dollars(amount: Decimal | float) -> str:
    return f"{'-' * (amount < 0)}${abs(amount):,.2f}"


def _amounts(result: MonitorResult) -> list[str]:
    values = (result.previous_value, result.current_value)
    return [value for value in values if value and _AMOUNT.fullmatch(value)]


def _worded(result: MonitorResult) -> str:
    """The monitor's message. Amounts that it quotes as they are stored become dollars."""
    text = monitors.message(result)
    # A blocking monitor's words are also the gate's reason, and stay the same in both places.
    for amount in () if monitors.MONITORS[result.monitor].blocks else _amounts(result):
        text = re.sub(rf"(?<= ){re.escape(amount)}(?![\d%])", dollars(Decimal(amount)), text)
    return text


def _totals(results: Sequence[MonitorResult]) -> Iterator[str]:
    monthly = (r for r in results if len(_amounts(r)) == 2 and _MONTH.fullmatch(r.subject or ""))
    for table, group in groupby(monthly, lambda result: result.input_table_name):
        if len(months := list(map(_amounts, group))) > 1:
            before = sum(Decimal(previous) for previous, _ in months)
            after = sum(Decimal(current) for _, current in months)
            yield (
                f"In all, {len(months)} months of {table} moved from {dollars(before)} to"
                f" {dollars(after)}, by {dollars(after - before)}."
            )
