"""Which outputs each failure bears on, and whether a source's part of an output can be used."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from sayan.contract import INPUT_TABLES
from sayan.store.history import Impact, OutputStatus, Usability
from sayan.transform.quality.declare import FlagTable
from sayan.transform.quality.outcomes import Outcome
from sayan.transform.quality.structural import CHECKS
from sayan.trust.evidence import Evidence
from sayan.trust.faults import Fault, faults_of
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
        faults = [
            (fault, _outputs_hit(fault, columns.get(fault.test_name, fault.columns), outputs))
            for fault in faults_of(each)
        ]
        for output, reads in outputs.items():
            causes = {fault.test_name: _cause(fault) for fault, hit in faults if output in hit}
            for outcome in failing:
                if _bears_on(reads, outcome.input_table_name, columns[outcome.test_name]):
                    total = absolute_paid.get((each.source, outcome.input_table_name))
                    share = (outcome.paid_amount_affected or Decimal()) / total if total else None
                    impacts.append(_impact(run_id, output, outcome, share))
                    weight = max(
                        Decimal(outcome.failed_count) / outcome.judged_count, share or Decimal()
                    )
                    name = outcome.test_name
                    if name in causes:
                        causes[name] = causes[name]._replace(share=weight)
                    elif outcome.severity == 2 and weight > _CAUTION_SHARE:
                        causes[name] = _Cause(Usability.CAUTION, weight, name)
            if causes or supplied.intersection(reads):
                status, _, test = max(causes.values(), key=_gravity, default=_NO_CAUSE)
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


class _Cause(NamedTuple):
    """The status that a failure calls for, the share that it touches, and its test."""

    status: Usability
    share: Decimal
    test_name: str | None


_NO_CAUSE = _Cause(Usability.USABLE, Decimal(), None)


def _cause(fault: Fault) -> _Cause:
    status = Usability.CAUTION if fault.accepted else Usability.NOT_USABLE
    return _Cause(status, fault.share, fault.test_name)


def _gravity(cause: _Cause) -> tuple[int, bool, Decimal, str]:
    # Of equals, a structural failure explains the others.
    name = cause.test_name or ""
    return list(Usability).index(cause.status), name.endswith(tuple(CHECKS)), cause.share, name


def _bears_on(reads: Reads, table: str, columns: Sequence[str]) -> bool:
    # A test that names no contract column but `data_source` is about the record as a whole.
    known = (INPUT_TABLES[table].types.keys() - {"data_source"}) & set(columns)
    return table in reads and (not known or not known.isdisjoint(reads[table]))


def _outputs_hit(fault: Fault, columns: Sequence[str], outputs: Mapping[str, Reads]) -> list[str]:
    """Never none, or a source could be not ready while all its outputs are usable."""
    if fault.table is None:
        return list(outputs)
    return (
        [name for name, reads in outputs.items() if _bears_on(reads, fault.table, columns)]
        or [name for name, reads in outputs.items() if fault.table in reads]
        or list(outputs)
    )
