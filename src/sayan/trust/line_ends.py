"""Counts each source's text files by whether they end as a whole file does."""

from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath

from sayan.engines import Engine
from sayan.inputs.rereading import FeedReceipt, TableReceipt
from sayan.inputs.table import InputTable
from sayan.store.history import LineEnds
from sayan.transform.quality.checked import checked_value


def count_line_ends(
    engine: Engine, run_id: int, table: InputTable, receipt: TableReceipt
) -> Iterator[LineEnds]:
    counts: dict[str | None, Counter[bool]] = {}
    for feed in receipt.feeds.values():
        named_by = _sources_by_file(engine, table, feed)
        for name, has_end in feed.line_ends:
            for source in named_by.get(name) or feed.sources:
                counts.setdefault(source, Counter())[has_end] += 1
    for source, own in counts.items():
        yield LineEnds(run_id, source, table.name, complete=own[True], lacking=own[False])


def _sources_by_file(
    engine: Engine, table: InputTable, feed: FeedReceipt
) -> dict[str, set[str | None]]:
    """A model may read several payers' files. Only its `file_name` tells whose each one is."""
    is_whole = all(has_end for _, has_end in feed.line_ends)
    if is_whole or feed.is_file or len(feed.sources) < 2 or "file_name" not in table.contract.types:
        return {}
    file = checked_value(table.contract, table.columns, "file_name")
    found: dict[str, set[str | None]] = {}
    for source, name in engine.rows(
        f"select distinct {table.source}, {file} from ({table.rows}) as supplied"
    ):
        if name:
            found.setdefault(PurePath(name).name, set()).add(source)
    return found
