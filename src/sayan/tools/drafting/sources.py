"""Groups files into sources, and settles which of their columns the reader can parse."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import duckdb

from sayan.errors import InputError
from sayan.inputs.files import read_files
from sayan.inputs.files.names import contract_spelling
from sayan.inputs.files.watch import Watch
from sayan.project.sources import is_stored_as, read_typed
from sayan.tools.drafting.joins import Joined
from sayan.tools.drafting.profile import RawTable, profile
from sayan.tools.drafting.table_choice import tables_named_by


def profile_files(
    files: Sequence[Path], connection: duckdb.DuckDBPyConnection, scratch: Path
) -> tuple[list[RawTable], list[str]]:
    """A source for each layout, and why each other file cannot be read."""
    groups: dict[tuple[frozenset[str], ...], list[Path]] = {}
    headers, problems = {}, []
    watches = {file: Watch([file]) for file in files}
    for file in files:
        try:
            headers[file] = list(read_files([file], None, scratch).columns)
        except InputError as error:
            problems.append(str(error))
            continue
        # An EHR's conditions and procedures can have the very same columns.
        clinical = tables_named_by(file) - {"medical_claim", "pharmacy_claim", "eligibility"}
        groups.setdefault((frozenset(map(str.lower, headers[file])), clinical), []).append(file)

    sources: list[RawTable] = []
    for name, group in zip(_names(list(groups.values())), groups.values(), strict=True):
        # A line break in a header could not be written in a comment, so the column is respelled.
        broken = [header for header in headers[group[0]] if re.search(r"[^\S ]", header)]
        source = RawTable(
            name, group, connection, types={" ".join(h.split()): "text" for h in broken}
        )
        try:
            with ExitStack() as reading:
                for file in group:
                    reading.enter_context(watches[file].reading())
                profile(source, read_typed(name, group, source.types, scratch))
            sources.append(source)
        except InputError as error:
            problems.append(str(error))
        except duckdb.Error:
            problems.append(f"{group[0]}: cannot be read to its end. Copy or export it again.")
    return sources, problems


def _names(groups: Sequence[Sequence[Path]]) -> Iterator[str]:
    """The words that a group's file names share, less those that most groups have."""
    shared = []
    for group in groups:
        words = [re.findall(r"[a-z]+", file.name.split(".")[0].lower()) for file in group]
        common = [word for word in words[0] if all(word in other for other in words)]
        shared.append(common or re.findall(r"[a-z]+", group[0].parent.name.lower()))
    counts = Counter(word for words in shared for word in set(words))
    everywhere = {word for word, count in counts.items() if count > max(len(shared) * 0.7, 1)}
    taken: set[str] = set()
    for own in shared:
        kept = [word for word in own if word not in everywhere and word != "to"] or own
        name = stem = "_".join(kept)[:40].strip("_") or "extract"
        while name in taken:
            name = f"{stem}_{len(taken) + 1}" if name == stem else f"{name}_2"
        taken.add(name)
        yield name


def settle_types(source: RawTable, wanted: Mapping[str, str], scratch: Path) -> dict[str, str]:
    """Reads the source as a build will. Gives the error for each column that is refused."""
    if isinstance(source, Joined):
        return _settle_joined(source, wanted, scratch)
    types, refused = dict(wanted), {}
    while True:
        try:
            relation = read_typed(source.name, source.files, source.types | types, scratch)
            break
        except InputError as error:
            at_fault = [h for h in types if contract_spelling(h) == error.column]
            if not at_fault:
                raise
            del types[at_fault[0]]
            refused[at_fault[0]] = str(error)
    source.store(relation)
    stored = {field.header: field.type for field in source.fields}
    source.types |= {
        header: kind
        for header, kind in types.items()
        if stored[header] == "VARCHAR" and is_stored_as(kind, relation.columns[header])
    }
    return refused


def _settle_joined(source: Joined, wanted: Mapping[str, str], scratch: Path) -> dict[str, str]:
    refused: dict[str, str] = {}
    own = {field.header: field.header for field in source.main.fields}
    for part, headers in ((source.main, own), (source.other, source.borrowed)):
        errors = settle_types(
            part, {headers[h]: wanted[h] for h in wanted if h in headers}, scratch
        )
        refused |= {new: errors[old] for new, old in headers.items() if old in errors}
        source.types |= {new: part.types[old] for new, old in headers.items() if old in part.types}
    return refused
