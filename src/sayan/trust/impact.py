"""Which outputs each failure bears on, and whether a source's part of an output can be used."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from sayan.contract import INPUT_TABLES
from sayan.store.history import Impact, OutputStatus, Usability
from sayan.transform.quality.declare import FlagTable
from sayan.transform.quality.outcomes import Outcome
from sayan.trust.gate import Evidence
from sayan.trust.outputs import Reads

_CAUTION_SHARE = Decimal("0.01")


@dataclass(frozen=True)
class Impacts:
    by_test: list[Impact]
    by_output: list[OutputStatus]


def trace(
    run_id: int,
    evidence: Sequence[Evidence],
    flag_tables: Iterable[FlagTable],
    outputs: Mapping[str, Reads],
    absolute_paid: Mapping[tuple[str | None, str], Decimal],
) -> Impacts:
    """Follows each failure to the outputs that read its columns."""
    columns = {t.test_name(test): test.columns for t in flag_tables for test in t.tests}
    impacts, statuses = [], []
    for each in evidence:
        supplied = {row.table for row in each.matrix if row.row_count}
        failing = [outcome for outcome in each.outcomes if outcome.failed_count]
        for output, reads in outputs.items():
            causes = list(_structural_failures(each, reads))
            for outcome in failing:
                if _bears_on(reads, outcome.input_table_name, columns[outcome.test_name]):
                    total = absolute_paid.get((each.source, outcome.input_table_name))
                    share = (outcome.paid_amount_affected or Decimal()) / total if total else None
                    impacts.append(_impact(run_id, output, outcome, share))
                    causes += _judged(outcome, share)
            if causes or supplied.intersection(reads):
                status, _, test = max(causes, key=_gravity, default=(Usability.USABLE, 0, None))
                statuses.append(OutputStatus(run_id, each.source, output, status, test))
    return Impacts(impacts, statuses)


def _impact(run_id: int, output: str, outcome: Outcome, paid_share: Decimal | None) -> Impact:
    return Impact(
        run_id=run_id,
        data_source=outcome.data_source,
        output=output,
        test_name=outcome.test_name,
        failed_count=outcome.failed_count,
        persons_affected=outcome.persons_affected,
        paid_amount_affected=outcome.paid_amount_affected,
        paid_share=paid_share and round(paid_share, 6),
    )


_Cause = tuple[Usability, Decimal, str]
"""The status that a failure calls for, the share that it touches, and its test."""


def _gravity(cause: _Cause) -> tuple[int, Decimal, str]:
    status, share, test = cause
    return list(Usability).index(status), share, test


def _bears_on(reads: Reads, table: str, columns: Sequence[str]) -> bool:
    # A test that names no contract column but `data_source` is about the record as a whole.
    known = (INPUT_TABLES[table].types.keys() - {"data_source"}) & set(columns)
    return table in reads and (not known or not known.isdisjoint(reads[table]))


def _structural_failures(evidence: Evidence, reads: Reads) -> Iterator[_Cause]:
    for row in evidence.matrix:
        not_supplied = evidence.acceptances.allow_empty(evidence.source, row.table)
        for check in row.problems if row.table in reads else ():
            if not (check == "table_populated" and not_supplied):
                yield Usability.NOT_USABLE, Decimal(1), f"{row.table}__{check}"


def _judged(outcome: Outcome, paid_share: Decimal | None) -> Iterator[_Cause]:
    share = max(Decimal(outcome.failed_count) / outcome.judged_count, paid_share or Decimal())
    if outcome.severity == 1:
        yield Usability.NOT_USABLE, share, outcome.test_name
    elif outcome.severity == 2 and share > _CAUTION_SHARE:
        yield Usability.CAUTION, share, outcome.test_name
