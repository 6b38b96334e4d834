"""Runs the comparison, for the sources whose claims or eligibility are not the promoted ones."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial

from sayan.engines import Engine
from sayan.schedule import side_by_side
from sayan.steps import Steps
from sayan.store.portions import Batches, Portion
from sayan.store.state import Store
from sayan.trust.turnover import queries
from sayan.trust.turnover.cohorts import Calendar, Claims, Cohort, Fate, TableTurnover, Turnover


def measure(
    steps: Steps, store: Store, batches: Batches, restatement: Decimal
) -> dict[str | None, Turnover]:
    # Eligibility decides which claims reach cost, so a change in it bears on both claims tables.
    wanted = {
        table: changed_sources(store, (table, "eligibility")) for table in queries.SERVICE_DATES
    }
    sources = set().union(*wanted.values())
    if not sources or not store.latest_portions("eligibility"):
        return {}
    inputs = {
        table: list(sides(store, batches, table, now=own, before=own))
        for table, own in (wanted | {"eligibility": sources}).items()
        if own
    }
    return compare(steps, inputs, restatement)


def compare(
    steps: Steps, inputs: Mapping[str, Sequence[queries.Side]], restatement: Decimal
) -> dict[str | None, Turnover]:
    """`inputs` has eligibility, and any of the claims tables."""
    engine, runs = steps.engine, queries.covered_runs(inputs["eligibility"])
    models, kept = [runs], [runs.name]
    claims_tables = [name for name in queries.SERVICE_DATES if name in inputs]
    for table in claims_tables:
        has_promoted = not all(side.is_new for side in inputs[table])
        fates = queries.fates(table, restatement, has_promoted=has_promoted)
        models += [queries.claims(table, inputs[table]), fates]
        kept.append(fates.name)
    steps.build(models, 0.025, keep=kept)

    members: dict[tuple[str | None, int], dict[int, int]] = {}
    for source, is_new, month, count in engine.rows(queries.members_by_month()):
        members.setdefault((source, is_new), {})[month] = count
    tables: dict[str | None, dict[str, TableTurnover]] = {source: {} for source, _ in members}
    read = side_by_side(partial(_read, engine), claims_tables, engine.workers)
    for table, by_source in zip(claims_tables, read, strict=True):
        for source, turnover in by_source.items():
            tables.setdefault(source, {})[table] = turnover
    for name in kept:
        engine.drop(name)
    return {
        source: Turnover(
            tables=own,
            members_before=members.get((source, 0), {}),
            members_now=members.get((source, 1), {}),
        )
        for source, own in tables.items()
    }


def changed_sources(store: Store, tables: Collection[str]) -> set[str | None]:
    """Those of the latest load in which one of these tables differs from the promoted one."""
    loaded = {
        each.data_source
        for each in store.volumes
        if each.run_id == store.latest_load and each.data_source is not None
    }
    changed: set[str | None] = set()
    for source in loaded.difference(store.kept_out):
        now = store.content(source, store.latest_load)
        before = store.content(source, store.snapshots.current.get(source, 0))
        if any(now.get(table) != before.get(table) for table in tables):
            changed.add(source)
    return changed


def sides(
    store: Store,
    batches: Batches,
    table: str,
    *,
    now: Collection[str | None],
    before: Collection[str | None],
) -> Iterator[queries.Side]:
    """The new rows of the sources in `now`, and the promoted rows of those in `before`."""

    def is_wanted(portion: Portion, sources: Collection[str | None]) -> bool:
        is_of_table = portion.input_table_name == table
        return is_of_table and portion.has_rows and portion.data_source in sources

    latest = store.latest_portions(table)
    new = [each for each in latest if is_wanted(each, now)]
    # With no rows at all, a query still needs the table's columns.
    empty = Portion(latest[0].run_id, table, None, latest[0].stored_by, has_rows=False)
    for selection in batches.select(new or [empty]):
        yield queries.Side(selection, is_new=True)
    for selection in batches.select(p for p in store.promoted_portions() if is_wanted(p, before)):
        yield queries.Side(selection, is_new=False)


def _read(engine: Engine, table: str) -> dict[str, TableTurnover]:
    names = list(queries.counts(table))
    found: dict[str, tuple[list[Cohort], list[Cohort]]] = {}
    for row in engine.rows(queries.cohorts(table)):
        source, is_new, fate, is_institutional, served_in, paid_in, paid, unreached, *counts = row
        cohort = Cohort(
            fate=Fate(fate),
            is_institutional=bool(is_institutional),
            months={Calendar.SERVED: served_in, Calendar.PAID: paid_in},
            paid=Decimal(paid or 0),
            unreached_paid=Decimal(unreached or 0),
            counts={name: int(count or 0) for name, count in zip(names, counts, strict=True)},
        )
        found.setdefault(source, ([], []))[is_new].append(cohort)
    persons: dict[str, dict[Fate, int]] = {}
    for source, fate, count in engine.rows(queries.persons(table)):
        persons.setdefault(source, {})[Fate(fate)] = count
    return {
        source: TableTurnover(
            before=Claims(tuple(before)), now=Claims(tuple(now)), persons=persons.get(source, {})
        )
        for source, (before, now) in found.items()
    }
