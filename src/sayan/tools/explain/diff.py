"""`sayan diff`: what changed between two runs."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from sayan.engines import Engine
from sayan.errors import ConfigError
from sayan.sql.expressions import among
from sayan.store import history
from sayan.store.format import require_build
from sayan.trust import profile
from sayan.trust.comparison import Change, TestChange, compare_tests

_STRUCTURE = "data_quality.structural_history"


@dataclass(frozen=True)
class Movement:
    table: str
    month: str | None
    """None for the table as a whole."""
    rows_before: int
    rows_after: int
    paid_before: Decimal | None
    paid_after: Decimal | None


@dataclass(frozen=True)
class StructureChange:
    table: str
    test_name: str
    change: Change


@dataclass(frozen=True)
class SourceDiff:
    data_source: str | None
    before: int
    after: int
    caveats: list[str]
    """What differed between the runs besides the input."""
    structure: list[StructureChange]
    tests: list[TestChange]
    volumes: list[Movement]
    months: list[Movement]


def diff_runs(engine: Engine, before: int | None, after: int | None) -> list[SourceDiff]:
    """By default, the last load against each source's last promoted input before it."""
    require_build(engine, history.RUNS.name)
    runs = {run.run_id: run for run in history.loads(engine)}
    loads = sorted(runs)
    for named in (before, after):
        if named is not None and named not in loads:
            raise ConfigError(
                f"Run {named} loaded no input, or does not exist. Choose among:"
                f" {', '.join(map(str, loads[-10:]))}."
            )
    after = after or loads[-1]
    earlier = [n for n in loads if n < after]
    if before is None and not earlier:
        raise ConfigError(f"Run {after} is the first, so there is nothing to compare it with.")
    baselines = {
        each.data_source: each.previous_input_run_id
        for each in engine.read(history.BASELINES, f"run_id = {after}")
    }
    fallback = before or earlier[-1]
    involved = {after, fallback, *baselines.values()}
    profiles, outcomes = profile.recorded(engine, involved), history.outcomes_of(engine, involved)
    diffs = []
    sources = {v.data_source for v in profiles.volumes if v.run_id in (after, fallback)}
    for source in sorted(sources.union(() if before else baselines), key=lambda name: name or ""):
        start = before or baselines.get(source, fallback)
        tests = []
        if start in outcomes and after in outcomes:
            own = ([o for o in outcomes[n] if o.data_source == source] for n in (start, after))
            tests = [c for c in compare_tests(*own) if c.change is not Change.UNCHANGED]
        tests.sort(key=lambda c: (list(Change).index(c.change), c.severity, c.test_name))
        sides = profiles.of(start, source), profiles.of(after, source)
        caveats = list(_caveats(runs[start], runs[after]))
        months = [
            m
            for m in _movements(*sides, by_month=True)
            if (m.rows_before, m.paid_before) != (m.rows_after, m.paid_after)
        ]
        diffs.append(
            SourceDiff(
                data_source=source,
                before=start,
                after=after,
                caveats=caveats,
                structure=list(_structure_changes(engine, source, start, after)),
                tests=tests,
                volumes=list(_movements(*sides, by_month=False)),
                months=months,
            )
        )
    return diffs


def _structure_changes(
    engine: Engine, source: str | None, before: int, after: int
) -> Iterator[StructureChange]:
    if not engine.find(_STRUCTURE):
        return
    query = f"""
        select input_table_name, test_name, failed_count from {_STRUCTURE}
        where tested_count > 0 and {among("data_source", [source])}"""
    earlier, later = (
        {(table, test): failed for table, test, failed in engine.rows(f"{query} and run_id = {n}")}
        for n in (before, after)
    )
    for key in sorted(earlier | later):
        if later.get(key) and not earlier.get(key):
            yield StructureChange(*key, Change.NEW)
        elif earlier.get(key) and not later.get(key):
            yield StructureChange(
                *key, Change.RESOLVED if key in later else Change.NO_LONGER_TESTED
            )


def _caveats(before: history.Run, after: history.Run) -> Iterator[str]:
    if not (before.catalog_hash and after.catalog_hash):
        yield "The logical tests did not run both times."
    elif before.catalog_hash != after.catalog_hash:
        yield "The tests or their thresholds differed."
    earlier, later = (json.loads(run.terminology_versions) for run in (before, after))
    if changed := sorted(name for name in earlier | later if earlier.get(name) != later.get(name)):
        yield f"These code sets differed: {', '.join(changed)}."


def _movements(
    before: profile.Profile, after: profile.Profile, *, by_month: bool
) -> Iterator[Movement]:
    def totals(side: profile.Profile) -> dict[tuple[str, str | None], tuple[int, Decimal | None]]:
        if by_month:
            return {
                (m.input_table_name, m.year_month): (m.row_count, m.paid_amount)
                for m in side.months
            }
        return {(v.input_table_name, None): (v.row_count, v.paid_amount) for v in side.volumes}

    earlier, later = totals(before), totals(after)
    for key in sorted(earlier | later):
        (rows, paid), (new_rows, new_paid) = (side.get(key, (0, None)) for side in (earlier, later))
        yield Movement(*key, rows, new_rows, paid, new_paid)
