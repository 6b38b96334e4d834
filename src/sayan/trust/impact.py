"""Which outputs each failure bears on, and whether a source's part of an output can be used."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from enum import StrEnum

from sayan.contract import INPUT_TABLES
from sayan.engines import Engine
from sayan.store.history import IMPACT, OUTPUT_STATUSES, Impact, OutputStatus
from sayan.transform.quality.checked import checked
from sayan.transform.quality.declare import FlagTable
from sayan.transform.quality.outcomes import Outcome
from sayan.trust.gate import Evidence
from sayan.trust.outputs import Reads

_CAUTION_SHARE = Decimal("0.01")


class Usability(StrEnum):
    USABLE = "usable"
    CAUTION = "use with caution"
    NOT_USABLE = "not usable"


def record(
    engine: Engine,
    run_id: int,
    evidence: Sequence[Evidence],
    flag_tables: Iterable[FlagTable],
    outputs: Mapping[str, Reads],
) -> None:
    columns = {t.test_name(test): test.columns for t in flag_tables for test in t.tests}
    totals = _absolute_paid(engine, [o for each in evidence for o in each.outcomes])
    impacts, statuses = [], []
    for each in evidence:
        supplied = {row.table for row in each.matrix if row.row_count}
        for output, reads in outputs.items():
            causes = list(_structural_failures(each, reads))
            for o in each.outcomes:
                if o.failed_count and _bears_on(reads, o.input_table_name, columns[o.test_name]):
                    total = totals.get((o.data_source, o.input_table_name))
                    share = (o.paid_amount_affected or Decimal()) / total if total else None
                    impacts.append(
                        Impact(
                            *(run_id, o.data_source, output, o.test_name, o.failed_count),
                            *(
                                o.persons_affected,
                                o.paid_amount_affected,
                                share and round(share, 6),
                            ),
                        )
                    )
                    causes += _judged(o, share)
            if causes or supplied.intersection(reads):
                status, _, test = max(causes, key=_gravity, default=(Usability.USABLE, 0, None))
                statuses.append(OutputStatus(run_id, each.source, output, status, test))
    engine.append(IMPACT.model(impacts))
    engine.append(OUTPUT_STATUSES.model(statuses))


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


def _absolute_paid(
    engine: Engine, outcomes: Iterable[Outcome]
) -> dict[tuple[str | None, str], Decimal | None]:
    """By source and table, for the tables in which something fails."""
    tables = {
        o.input_table_name
        for o in outcomes
        if o.failed_count and o.paid_amount_affected is not None
    }
    return {
        (source, table): total
        for table in sorted(tables)
        for source, total in engine.rows(f"""
            select data_source, sum(cast(abs(paid_amount) as decimal(28,6)))
            from {checked(table)} group by data_source""")
    }
