"""Takes plans through two years of months, and gives what the blocking monitors said.

The gate's own queries and rules run, but Core is not built: it has no say in the decision.
"""

from dataclasses import replace
from datetime import datetime

from sayan.contract import INPUT_TABLES
from sayan.engines import Target, open_engine
from sayan.engines.base import Numbered
from sayan.inputs.table import InputTable
from sayan.steps import Steps
from sayan.store.portions import Selection
from sayan.transform.quality.thresholds import DEFAULT_THRESHOLDS
from sayan.trust import profile
from sayan.trust.monitors import MONITORS, Succession, message, watch
from sayan.trust.turnover.measuring import compare
from sayan.trust.turnover.queries import Side
from tests.gate.plans import first_day, scan

MONTHS = 24


def store(engine, folder, plans):
    """Gives the columns of each table."""
    found = {}
    for name in plans[0].versions:
        rows = [row | {"data_source": p.prefix} for p in plans for row in p.versions[name]]
        types = {column: kind.sql for column, kind in INPUT_TABLES[name].types.items()}
        casts = (f"cast({each} as {types.get(each, 'integer')}) as {each}" for each in rows[0])
        engine.load(f"work.{name}", f"select {', '.join(casts)} from {scan(folder / name, rows)}")
        found[name] = {each: types[each] for each in rows[0] if each in types}
    return found


def as_of(month, name, columns):
    rows = f"select * from work.{name} where since <= {month} and {month} < until"
    return InputTable(INPUT_TABLES[name], Numbered(f"({rows})"), columns)


def alarms(folder, plans, *, first_loads=()):
    """Each month follows the one before, but those in `first_loads` follow nothing."""
    found, before = [], None
    with open_engine(Target(str(folder / "replay.duckdb")), write=True) as engine:
        tables = store(engine, folder, plans)
        for month in range(MONTHS):
            now = profile.Profile()
            for name, columns in tables.items():
                now += profile.measure(engine, 0, as_of(month, name, columns), "x_")
            found += _judge(engine, tables, month, now, before)
            if month in first_loads:
                found += _judge(engine, tables, month, now, None)
            before = now
    return found


def _judge(engine, tables, month, now, before):
    today = first_day(month + 1)
    inputs = {
        name: [
            Side(Selection(as_of(each, name, columns), (), is_whole=True), is_new=each == month)
            for each in ((month, month - 1) if before else (month,))
        ]
        for name, columns in tables.items()
    }
    steps = Steps(engine, {}, datetime(today.year, today.month, 1), None, profile=False)
    for source, turnover in compare(steps, inputs, DEFAULT_THRESHOLDS["restatement"]).items():
        succession = Succession(
            source=source,
            now=now.of(0, source),
            before=None,
            changes=None,
            is_expected=False,
            is_first_run=True,
            run_date=today,
            thresholds=DEFAULT_THRESHOLDS,
            turned_off=(),
            turnover=turnover,
        )
        if before:
            succession = replace(
                succession, before=before.of(0, source), promoted_on=first_day(month)
            )
        results = list(watch(0, succession))
        assert any(each.monitor == "amounts_rescaled" and each.input_table_name for each in results)
        yield from (
            (source, month, message(each))
            for each in results
            if each.status == "fail" and MONITORS[each.monitor].blocks
        )
