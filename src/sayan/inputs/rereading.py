"""Reads as few of a table's feeds as will give the rows that reading them all would.

A feed whose digest is the last load's is read again only if it shares a source with one that
changed, since a source's rows are stored together.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from sayan.inputs.destination import Arrival, Destination
from sayan.inputs.feed import Feed, Query
from sayan.inputs.files import FileRelation

Columns = dict[str, str]


@dataclass(frozen=True)
class FeedReceipt:
    digest: str | None
    shape: int | None
    """The place of its columns in the table's `shapes`. None if they cannot be told apart."""
    only_on: date | None
    """The run date, if another could give other rows."""
    is_file: bool
    arrivals: list[Arrival]
    line_ends: tuple[tuple[str, bool], ...] = ()
    """As in `FileShape`."""

    @property
    def sources(self) -> set[str | None]:
        return {each.data_source for each in self.arrivals}


@dataclass(frozen=True)
class TableReceipt:
    """What reading a table's feeds gave."""

    feeds: dict[str, FeedReceipt]
    shapes: list[Columns]
    filled: tuple[str, ...]
    notices: tuple[str, ...] = ()
    upstream_columns: dict[str, Columns] = field(default_factory=dict)
    rules: str | None = None
    """How its deliveries were combined."""

    def columns_of(self, key: str) -> Columns | None:
        shape = self.feeds[key].shape
        return None if shape is None else self.shapes[shape]

    def sources_of(self, keys: Collection[str]) -> set[str | None]:
        return {source for key in keys if key in self.feeds for source in self.feeds[key].sources}


@dataclass(frozen=True)
class TableReading:
    receipt: TableReceipt
    stored: set[str | None] | None
    """The sources in the new batch, or None if no batch was needed."""
    kept: set[str | None]
    """The sources whose rows stay where the last load had them."""


def read_table(
    into: Destination, feeds: Sequence[Feed], before: TableReceipt | None
) -> TableReading:
    if before and before.rules == _rules(into):
        same = {feed.key for feed in feeds if _is_same(feed, before, into.run_date)}
        if same == before.feeds.keys() == {feed.key for feed in feeds}:
            return TableReading(before, stored=None, kept=before.sources_of(same))
        if reading := _read_changed(into, feeds, before, same):
            return reading
    receipt = _combined(_read_all(into, feeds), into, feeds)
    return TableReading(receipt, stored=receipt.sources_of(receipt.feeds), kept=set())


def _rules(into: Destination) -> str | None:
    return into.combiner.basis if into.combiner else None


def _combined(receipt: TableReceipt, into: Destination, read: Sequence[Feed]) -> TableReceipt:
    """With what the rules set aside. The feeds that were `read` have all their sources' rows."""
    numbers = {feed: number for number, feed in enumerate(_files(read))}
    numbered = {numbers.get(feed): feed for feed in read}
    set_aside, feeds = into.combine(numbered), dict(receipt.feeds)
    for number, feed in numbered.items():
        arrivals = [
            replace(each, set_aside=tuple(set_aside.get((number, each.data_source), ())))
            for each in feeds[feed.key].arrivals
        ]
        feeds[feed.key] = replace(feeds[feed.key], arrivals=arrivals)
    return replace(receipt, feeds=feeds, rules=_rules(into))


def _is_same(feed: Feed, before: TableReceipt, run_date: date) -> bool:
    known = before.feeds.get(feed.key)
    if known is None or known.only_on not in (None, run_date):
        return False
    return feed.digest is not None and feed.digest == known.digest


def _read_all(into: Destination, feeds: Sequence[Feed]) -> TableReceipt:
    files = _files(feeds)
    relation = into.read_files(list(files.values())) if files else None
    for feed in feeds:
        if isinstance(query := feed.rows, Query):
            filled = into.store_query(feed, query, relation)
            arrivals = into.arrivals()
            shapes = relation.shapes if relation else ()
            receipts = {
                each.key: FeedReceipt(
                    digest=each.digest,
                    shape=None,
                    only_on=into.run_date if query.reads_date else None,
                    is_file=each is not feed,
                    arrivals=arrivals.get(number, []),
                    line_ends=(query if number is None else shapes[number]).line_ends,
                )
                for number, each in [*enumerate(files), (None, feed)]
            }
            return TableReceipt(
                feeds=receipts,
                shapes=[],
                filled=query.filled + filled,
                notices=query.notices,
                upstream_columns=dict(query.upstream_columns),
            )
    if relation is None:
        into.store_nothing()
        return TableReceipt(feeds={}, shapes=[], filled=())
    filled = into.store_files(relation, relation.columns)
    return _with_files(TableReceipt({}, [], filled), into, list(files), relation)


def _files(feeds: Sequence[Feed]) -> dict[Feed, Path]:
    return {feed: rows for feed in feeds if isinstance(rows := feed.rows, Path)}


def _with_files(
    receipt: TableReceipt, into: Destination, feeds: Sequence[Feed], relation: FileRelation
) -> TableReceipt:
    """With the files that have just been stored."""
    receipts, shapes, arrivals = dict(receipt.feeds), list(receipt.shapes), into.arrivals()
    for number, (feed, shape) in enumerate(zip(feeds, relation.shapes, strict=True)):
        # Equal dictionaries may differ in order.
        known = [list(columns.items()) for columns in shapes]
        place = None
        if shape.columns is not None:
            listed = list(shape.columns.items())
            place = known.index(listed) if listed in known else len(shapes)
            shapes[place : place + 1] = [shape.columns]
        receipts[feed.key] = FeedReceipt(
            digest=feed.digest,
            shape=place,
            only_on=into.run_date if shape.reads_date else None,
            is_file=True,
            line_ends=shape.line_ends,
            arrivals=arrivals.get(number, []),
        )
    return replace(receipt, feeds=receipts, shapes=shapes)


def _read_changed(
    into: Destination, feeds: Sequence[Feed], before: TableReceipt, same: set[str]
) -> TableReading | None:
    """None if all the feeds have to be read, as when the table's columns have changed."""
    layout = _layout(into, [before.columns_of(key) for key in before.feeds])
    if layout is None:
        return None
    changed = before.sources_of(before.feeds.keys() - same)
    while unread := _untouched(before, same, changed):
        reading = [feed for feed in feeds if feed.key not in unread]
        files = _files(reading)
        if len(files) < len(reading):
            return None
        relation = into.read_files(list(files.values())) if files else None
        shapes = {key: before.columns_of(key) for key in unread}
        if relation:
            shapes |= {f.key: s.columns for f, s in zip(files, relation.shapes, strict=True)}
        now = _layout(into, [shapes[feed.key] for feed in feeds])
        if now is None or list(now.items()) != list(layout.items()):
            return None

        receipt, stored = before, None
        if relation:
            into.store_files(relation, layout)
            receipt = _with_files(before, into, reading, relation)
            stored = receipt.sources_of([feed.key for feed in reading])
        kept = before.sources_of(unread)
        if kept.isdisjoint(stored or ()):
            if not kept:
                return None
            if relation:
                receipt = _combined(receipt, into, reading)
            current = {feed.key: receipt.feeds[feed.key] for feed in feeds}
            return TableReading(replace(receipt, feeds=current), stored, kept)
        # A new file turned out to be for a source that has other files.
        changed |= stored or set()
    return None


def _untouched(before: TableReceipt, same: set[str], changed: set[str | None]) -> set[str]:
    """The unchanged feeds that share no source with a changed one, even through others."""
    untouched, sources = set(same), set(changed)
    while touched := {key for key in untouched if before.feeds[key].sources & sources}:
        untouched -= touched
        sources |= before.sources_of(touched)
    return untouched


def _layout(into: Destination, shapes: Sequence[Mapping[str, str] | None]) -> Columns | None:
    """The columns that files of these shapes give together, unless only their values can tell."""
    layout: Columns = {}
    for shape in shapes:
        if shape is None or any(layout.setdefault(n, kind) != kind for n, kind in shape.items()):
            return None
    if len({name.lower() for name in layout}) < len(layout):
        return None
    needed = () if into.fill_missing else layout.keys() & into.contract.types.keys()
    return layout if all(name in (shape or ()) for shape in shapes for name in needed) else None
