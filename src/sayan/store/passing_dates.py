"""Which of the run date's parameters can give a source other rows on a new date."""

from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import date

from sayan.contract import INPUT_TABLES, Type
from sayan.engines import Engine
from sayan.sql.expressions import among, any_of, flag, listed
from sayan.sql.quoting import literal
from sayan.sql.run_date import DAILY, RUN_MONTH, Cutoff

Move = tuple[date, date]
"""The date as of which a source was built, and the one as of which it is wanted."""


def changed_parameters(
    engine: Engine,
    parameters: Collection[str],
    moves: Mapping[str | None, Move],
    dated_rows: Callable[[str], str | None],
) -> dict[str | None, set[str]]:
    changed: dict[str | None, set[str]] = {source: set() for source in moves}
    cutoffs = [found for name in sorted(parameters) if (found := Cutoff.named_by(name))]
    for old, new in {move for move in moves.values() if move[0] != move[1]}:
        sources = [source for source, move in moves.items() if move == (old, new)]
        for source in sources:
            changed[source] |= DAILY
            if (old.year, old.month) != (new.year, new.month):
                changed[source].add(RUN_MONTH)
        for table in {cutoff.table for cutoff in cutoffs}:
            if rows := dated_rows(table):
                own = [cutoff for cutoff in cutoffs if cutoff.table == table]
                for source, cutoff in _passed(engine, rows, own, sources, (old, new)):
                    changed[source].add(str(cutoff))
    return changed


def _passed(
    engine: Engine, rows: str, cutoffs: list[Cutoff], sources: list[str | None], move: Move
) -> Iterator[tuple[str | None, Cutoff]]:
    """The sources that have a date on which the two run dates disagree whether it has come."""
    earlier, later = map(literal, sorted(move))

    def days(cutoff: Cutoff) -> list[str]:
        types = INPUT_TABLES[cutoff.table].types
        dates = [name for name, kind in types.items() if kind is Type.DATE]
        return [f"cast({name} as date)" for name in ([cutoff.column] if cutoff.column else dates)]

    def has_passed(cutoff: Cutoff) -> str:
        return any_of(f"{day} > {earlier} and {day} <= {later}" for day in days(cutoff))

    passed = ", ".join(f"max({flag(has_passed(cutoff))})" for cutoff in cutoffs)
    # This lets an engine skip whatever is wholly older.
    latest = (
        f"greatest({listed(sorted({day for each in cutoffs for day in days(each)}))}, {earlier})"
    )
    query = f"""
        select data_source, {passed} from {rows}
        where {among("data_source", sources)} and {latest} > {earlier} group by data_source"""
    for source, *flags in engine.rows(query):
        yield from ((source, cutoff) for cutoff, hit in zip(cutoffs, flags, strict=True) if hit)
