"""Code sets from the user's folder, each checked before a run relies on it."""

import zlib
from collections.abc import Collection, Mapping
from pathlib import Path

import duckdb

from sayan.errors import TerminologyError
from sayan.terminology.cache import Receipt
from sayan.terminology.catalog import CODE_SETS
from sayan.terminology.code_set import CodeSet, Origin, SetInForce, Terminology
from sayan.terminology.file_names import release_of
from sayan.terminology.file_query import is_parquet, reading, set_query
from sayan.terminology.scans import verify_gzip


class _RepeatedKeyError(TerminologyError):
    pass


def folder_sets(
    db: duckdb.DuckDBPyConnection, files: Mapping[str, Path], partial: Collection[str]
) -> Terminology:
    """The sets whose files have rows."""
    return {
        name: found
        for name, path in files.items()
        if (found := _checked_set(db, CODE_SETS[name], path, closed=name not in partial))
    }


def _checked_set(
    connection: duckdb.DuckDBPyConnection, code_set: CodeSet, path: Path, closed: bool
) -> SetInForce | None:
    with reading(code_set, path):
        query = set_query(connection, code_set, path)
        receipts = {each: Receipt(path, each) for each in (query, _merged(query))}
        if passed := [each for each, receipt in receipts.items() if receipt.exists()]:
            query = passed[0]
        else:
            verify_gzip(path)
            query, codes = checked_query(connection, code_set, path, query)
            if not codes:
                return None
            receipts[query].write()
        return SetInForce(code_set, Origin.FOLDER, _version(path), closed, None, query)


def checked_query(
    connection: duckdb.DuckDBPyConnection,
    code_set: CodeSet,
    path: Path,
    query: str,
    shown_as: str | None = None,
) -> tuple[str, int]:
    """A query that repeats no key, and its number of codes. Equal rows count as one."""
    shown_as = shown_as or str(path)
    try:
        return query, count_checked_codes(connection, code_set, path, query, shown_as)
    except _RepeatedKeyError:
        # Only now, because comparing whole rows is slow on a large set.
        merged = _merged(query)
        return merged, count_checked_codes(connection, code_set, path, merged, shown_as)


def _merged(query: str) -> str:
    return f"select distinct * from ({query})"


def count_checked_codes(
    connection: duckdb.DuckDBPyConnection, code_set: CodeSet, path: Path, query: str, shown_as: str
) -> int:
    """One pass that counts the codes, meets any value that cannot be read, and spots repeats."""
    keys = _keys(code_set)
    # Parquet's text needs no proof, and reading it would be most of the cost.
    read_in_full = code_set.types if is_parquet(path) else code_set.columns
    # Distinct hashes are cheaper to count than distinct texts; a match is confirmed afterwards.
    may_repeat = [f"count(distinct hash({key})) < count(*)" for key in keys.values()]
    measures = [
        f"count({code_set.columns[0]})",
        " or ".join(may_repeat) or "false",
        *(f"max({column})" for column in read_in_full),
    ]
    [(codes, suspect, *_)] = connection.execute(
        f"select {', '.join(measures)} from ({query})"
    ).fetchall()
    if suspect:
        for label, key in keys.items():
            _refuse_repeats(connection, shown_as, query, label, key)
    return int(codes)


def _keys(code_set: CodeSet) -> dict[str, str]:
    """The SQL of everything that must be unique, by its name in messages."""
    keys = {alias: alias for alias in code_set.aliases}
    if code_set.key:
        keys = {" / ".join(code_set.key): " || ' / ' || ".join(code_set.key), **keys}
    if code_set.ignores_case:
        return {label: f"lower(trim({key}))" for label, key in keys.items()}
    return keys


def _refuse_repeats(
    connection: duckdb.DuckDBPyConnection, shown_as: str, query: str, label: str, key: str
) -> None:
    [(count, examples)] = connection.execute(f"""
        select count(*), min(repeated, 3)
        from (
            select {key} as repeated from ({query})
            where {key} is not null group by 1 having count(*) > 1
        )
    """).fetchall()
    if count:
        others = f" and {count - len(examples):,} more" if count > len(examples) else ""
        raise _RepeatedKeyError(
            f"{shown_as} has more than one row for {label} {', '.join(map(repr, examples))}"
            f"{others}, which would multiply every record that has it. Keep one row for each."
        )


def _version(path: Path) -> str:
    # Not by content: a provider file takes seconds to read.
    status = path.stat()
    stamp = f"{zlib.crc32(f'{status.st_size} {status.st_mtime_ns}'.encode()):08x}"
    return f"{release}+{stamp}" if (release := release_of(path)) else stamp
