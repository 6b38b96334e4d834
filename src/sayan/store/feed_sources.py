"""Which sources each of the user's files fed, for the day on which one cannot be read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from sayan.errors import printable
from sayan.sql.records import RecordTable
from sayan.store.receipts import Receipts


@dataclass(frozen=True)
class FeedSource:
    path: str
    """A file or a connector's folder: from the project's folder, or its address if remote."""
    data_source: str | None
    is_readable: bool = True


FEED_SOURCES = RecordTable(
    "sayan_store.feed_source", "a file and a source that it feeds", FeedSource
)


def of_files(receipts: Receipts, raw_files: Mapping[str, list[Path]]) -> Iterator[FeedSource]:
    """For the files that a load read, directly or as one of `raw_files`."""
    for table in receipts.tables.values():
        for key, feed in table.feeds.items():
            if feed.is_file and key not in receipts.connectors:
                yield from (FeedSource(key, source) for source in feed.sources)
    for raw_source, files in raw_files.items():
        for path in map(printable, files):
            yield from (FeedSource(path, s) for s in receipts.sources_fed_by(raw_source, path))
