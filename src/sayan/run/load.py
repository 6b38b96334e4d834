"""The first stage: store what has changed of the input, and show all of it in the Input Layer."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from sayan.contract import INPUT_TABLES, Domain
from sayan.contract.shortfall import Shortfall
from sayan.errors import ConfigError, InputError, ModelError, QueryError, did_you_mean
from sayan.inputs.feed import Feed
from sayan.inputs.rereading import TableReading
from sayan.inputs.table import InputTable, input_layer_views
from sayan.project import columns
from sayan.run.accounts import Books, keep_books
from sayan.run.feeds import Supply, find_supply
from sayan.run.feeds.connectors import load_side_tables
from sayan.run.reading import Reader
from sayan.run.session import Session
from sayan.run.stage import Written
from sayan.run.unreadable import Unreadable, blame, diagnose
from sayan.schedule import side_by_side
from sayan.store.feed_sources import FEED_SOURCES
from sayan.store.ownership import Stage
from sayan.store.portions import Batches, Portion
from sayan.store.receipts import Receipts, receipts_table
from sayan.store.state import Store
from sayan.trust import profile
from sayan.trust.line_ends import count_line_ends
from sayan.trust.reconciliation import FILE_ENTRIES, file_entries


@dataclass(frozen=True, kw_only=True)
class Loaded(Written):
    stage = Stage.LOAD
    store: Store
    """With this load as its latest."""
    batches: Batches
    domains: frozenset[Domain]
    tables: Sequence[InputTable]
    """Those of the enabled domains."""
    profile: profile.Profile
    """Without its months, which `assess` adds."""
    books: Books
    unreadable: Mapping[str | None, Sequence[Unreadable]]
    """By source, the files that were left out."""
    shortfalls: Sequence[Shortfall]
    """Those that connectors found."""
    notices: Sequence[str]


def load(session: Session) -> Loaded:
    """A file that cannot be read is left out, and the load goes on with what it has not read."""
    reader = Reader(session)
    unreadable: list[Unreadable] = []
    while True:
        try:
            return _load_without(session, reader, unreadable)
        except (InputError, ConfigError, ModelError, QueryError) as error:
            fault = None
            if isinstance(error, InputError):
                fault = diagnose(session, reader.connectors, error, unreadable)
            if fault is None:
                # Any later error may come only of leaving a file out.
                raise (unreadable[0].error if unreadable else error) from None
            unreadable.append(fault)


def _load_without(session: Session, reader: Reader, unreadable: Sequence[Unreadable]) -> Loaded:
    project, steps = session.project, session.steps
    left_out = {path for each in unreadable for path in each.paths}
    supply = find_supply(session, reader.connectors, reader.before, left_out)
    domains = _enabled_domains(session, supply)
    enabled = [name for name, table in INPUT_TABLES.items() if domains.intersection(table.domains)]

    side_tables = load_side_tables(session, supply.connectors, reader.before)
    read = {name: reader.read(supply, name) for name in enabled}
    readings = {name: each.reading for name, each in read.items()}
    receipts = Receipts(
        tables={name: reading.receipt for name, reading in readings.items()},
        connectors={run.key: run.receipt for run in supply.connectors},
        mappings={name: each.traces for name, each in read.items() if each.traces is not None},
    )
    if not unreadable:
        _refuse_rules_for_nobody(session, receipts)
    books = keep_books(session, receipts)
    portions = {name: _portions(session, name, reading) for name, reading in readings.items()}
    every_portion = (*session.before.portions, *(p for own in portions.values() for p in own))
    batches = Batches(session.engine, every_portion)
    tables = [
        replace(
            batches.table(portions[name]),
            origin=_origin(supply.feeds.get(name, ())),
            filled=receipts.tables[name].filled,
        )
        for name in enabled
    ]

    steps.start("measuring the input", 0.04)
    measured = _profile(session, batches, portions)
    for table in tables:
        ends = count_line_ends(session.engine, session.run_id, table, receipts.tables[table.name])
        measured += profile.Profile(line_ends=list(ends))
    store = replace(
        session.before,
        latest_load=session.run_id,
        load_dates={**session.before.load_dates, session.run_id: project.timestamp.date()},
        portions=every_portion,
        volumes=(*session.before.volumes, *measured.volumes),
    )
    blamed = blame(session, unreadable, receipts, store)
    turned_off = {name: feeds for name, feeds in supply.feeds.items() if name not in enabled}
    routes = list(
        columns.routes(
            project.variables.passthrough,
            session.engine.schema("core"),
            inputs=tables,
            turned_off=dict(_columns_without_loading(session, turned_off)),
            upstream={
                p: c for r in receipts.tables.values() for p, c in r.upstream_columns.items()
            },
        )
    )
    models = [
        *(view for table in tables for view in input_layer_views(session.engine, table)),
        columns.ROUTES.model(routes),
        FILE_ENTRIES.model(file_entries(receipts)),
        *books.models,
        receipts_table(receipts, reader.basis),
        FEED_SOURCES.model(blamed.feed_sources),
    ]
    return Loaded(
        relations=steps.build(models, 0.01) | side_tables,
        store=store,
        batches=batches,
        domains=domains,
        tables=tables,
        profile=measured,
        books=books,
        unreadable=blamed.held,
        shortfalls=[
            each
            for receipt in receipts.connectors.values()
            for each in receipt.shortfalls
            if each.table in enabled
        ],
        notices=[
            *columns.stranded(routes),
            *supply.notices,
            *books.notices,
            *_retired_with_input(store),
            *(notice for receipt in receipts.tables.values() for notice in receipt.notices),
            *(f"{name} was not used, because its domain is turned off." for name in turned_off),
        ],
    )


def _retired_with_input(store: Store) -> Iterator[str]:
    for source in sorted(store.kept_out, key=str):
        if store.volumes_of(source, store.latest_load):
            yield f"Source {source!r} is retired, and stays out. `sayan promote` brings it back."


def _enabled_domains(session: Session, supply: Supply) -> frozenset[Domain]:
    if domains := session.project.domains(supply.feeds):
        return domains
    raise ConfigError(
        "Every domain is turned off, so there is nothing to build. Set claims_enabled or"
        " clinical_enabled to true."
    )


def _refuse_rules_for_nobody(session: Session, receipts: Receipts) -> None:
    """A misspelt source would be appended. One that has only gone missing is for the gate."""
    read = {s for table in receipts.tables.values() for s in table.sources_of(table.feeds)}
    expected = session.project.settings.expected_sources
    known = sorted(filter(None, {*read, *session.before.snapshots.stacks, *expected}))
    for rules in session.project.delivery_rules.values():
        for rule in rules:
            if rule.data_source is not None and rule.data_source not in known:
                raise ConfigError(
                    f"{rule.where}: no input has the data_source {rule.data_source!r}."
                    f"{did_you_mean(rule.data_source, known)} Correct it, or list it under"
                    " expected_sources if its files are still to come."
                )


def _portions(session: Session, name: str, reading: TableReading) -> list[Portion]:
    run_id, earlier = session.run_id, session.before.latest_portions(name)
    kept = [replace(p, run_id=run_id) for p in earlier if p.data_source in reading.kept]
    new = [
        Portion(run_id, name, source, run_id) for source in sorted(reading.stored or (), key=str)
    ]
    stored_by = earlier[0].stored_by if reading.stored is None else run_id
    return [*new, *kept] or [Portion(run_id, name, None, stored_by, has_rows=False)]


def _origin(feeds: Sequence[Feed]) -> str:
    if not feeds:
        return "no file"
    return feeds[0].origin + (f" and {len(feeds) - 1} more" if feeds[1:] else "")


def _profile(
    session: Session, batches: Batches, portions: Mapping[str, Sequence[Portion]]
) -> profile.Profile:
    """New rows are measured. Those that were kept have the last load's figures."""
    run_id, prefix = session.run_id, session.project.variables.passthrough.prefix
    earlier = profile.recorded(session.engine, [session.before.latest_load])

    def of_table(name: str) -> profile.Profile:
        kept = [each.data_source for each in portions[name] if each.stored_by != run_id]
        found = earlier.carried_over(run_id, name, kept)
        if new := [each for each in portions[name] if each.stored_by == run_id]:
            found = profile.measure(session.engine, run_id, batches.table(new), prefix) + found
        return found

    return sum(side_by_side(of_table, portions, session.engine.workers), profile.Profile())


def _columns_without_loading(
    session: Session, feeds: Mapping[str, Sequence[Feed]]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Of the tables that are turned off, where they can be read."""
    for name, own in feeds.items():
        with suppress(InputError, ModelError, QueryError):
            yield name, {n: kind for f in own for n, kind in f.columns(session.engine).items()}
