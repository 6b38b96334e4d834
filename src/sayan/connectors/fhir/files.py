"""Which files an export has, and where in them the JSON breaks."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path

import duckdb

from sayan import gzipped
from sayan.errors import ConfigError, InputError, printable
from sayan.inputs.files.find import files_under
from sayan.inputs.files.text.decoding import as_utf8

_JSON = re.compile(r"\.(json|ndjson|jsonl)(\.gz)?$", re.IGNORECASE)
_MAY_HOLD_RESOURCES = ("", ".zip", ".xml", ".gz", ".tar", ".tgz")
_SAMPLED_FILES = 20
_SAMPLED_BYTES = 1 << 20
_SPACE = re.compile(r"\s*")


def find(path: Path) -> tuple[list[Path], list[str]]:
    """The export's files, and notices of any others that may hold resources."""
    if not path.exists():
        raise ConfigError(
            f"{printable(path)} does not exist. Set the fhir connector's path to the export's"
            " folder or file."
        )
    try:
        found = list(files_under(path))
    except OSError as error:
        raise InputError(
            f"it or a folder in it cannot be listed ({error.strerror}). Check permissions.", path
        ) from None
    files = [file for file in found if _JSON.search(file.name) or file == path]
    if not files:
        raise InputError(
            "has no .ndjson, .jsonl or .json file, gzipped or not. Unpack any archive,"
            " and export FHIR as JSON, not XML.",
            path,
        )
    others = Counter(file.suffix.lower() for file in {*found} - {*files})
    # A file is often named for its patient, so a notice gives only the ending.
    return files, [
        f"FHIR: {others[suffix]:,} file(s) with {suffix or 'no ending'} were not read. Only"
        " .ndjson, .jsonl and .json files are, gzipped or not."
        for suffix in _MAY_HOLD_RESOURCES
        if others[suffix]
    ]


def candidates(path: Path) -> Iterator[Path]:
    """The files that `find` would take or count."""
    for file in files_under(path):
        if file == path or _JSON.search(file.name) or file.suffix.lower() in _MAY_HOLD_RESOURCES:
            yield file


def plain_copy(file: Path, scratch: Path) -> Path:
    try:
        return as_utf8(file, scratch, kind="JSON")
    except OSError as error:
        raise InputError(
            f"cannot be read ({error.strerror}). Check its permissions.", file
        ) from None


@contextmanager
def unnamed(export: Path, files: Sequence[Path], types: Collection[str]) -> Iterator[None]:
    """A file or a subfolder is often named for its patient, so errors give its place and size.

    A name that is only one of the resource `types`, as in a bulk export, is kept.
    """
    folder = export if export.is_dir() else export.parent
    try:
        yield
    except duckdb.IOException as error:
        named = [file for file in files if file.name in str(error)]
        if not named:
            raise
        raise InputError(
            "cannot be read. Copy it again.",
            next(named_in(str(error), named), named[0] if len(named) == 1 else export),
            label=f"A file in {printable(folder)}",
        ) from None
    except InputError as error:
        file = error.file
        if file is None or file not in files:
            raise
        if file.parent == folder and _JSON.sub("", file.name) in types:
            raise
        size = f"{file.stat().st_size} bytes" if file.exists() else "a broken link"
        place = f"file {files.index(file) + 1} of {len(files)} by name"
        label = f"{printable(folder)}, {place} ({size})"
        raise replace(error, label=label) from None


def holds_resources(path: Path) -> bool:
    """Judged by how the first few JSON files begin."""
    json_files = (each for each in files_under(path) if _JSON.search(each.name))
    for file in islice(json_files, _SAMPLED_FILES):
        try:
            with gzipped.open_unpacked(file) as stream:
                if b'"resourceType"' in stream.read(_SAMPLED_BYTES).replace(b"\0", b""):
                    return True
        except (OSError, *gzipped.DAMAGED):
            continue
    return False


def malformed(file: Path, plain: Path) -> InputError:
    """DuckDB names no line and may quote the text, so the file is read again to find the place."""
    with plain.open(encoding="utf-8-sig", newline="\n") as stream:
        first_lines = list(islice(filter(str.strip, stream), 2))
        stream.seek(0)
        by_line = any(line[0] == "{" and not _first_fault([line]) for line in first_lines)
        line = _first_fault(stream if by_line else [stream.read()])
    return InputError(
        "is not valid JSON. It may be cut short: export or download it again.",
        file,
        row=line,
        unit="line",
    )


def _first_fault(texts: Iterable[str]) -> int | None:
    decoder = json.JSONDecoder()
    for line, text in enumerate(texts, 1):
        end = 0
        try:
            while (space := _SPACE.match(text, end)) and space.end() < len(text):
                _, end = decoder.raw_decode(text, space.end())
        except json.JSONDecodeError as error:
            return line + text.count("\n", 0, min(error.pos, len(text.rstrip())))
        except RecursionError:
            return line
    return None


def named_in(message: str, files: Sequence[Path]) -> Iterator[Path]:
    return (file for file in files if f'"{file.absolute()}"' in message)
