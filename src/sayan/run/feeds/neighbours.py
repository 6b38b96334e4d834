"""Notices for the files that lie beside a raw source's, and that nothing reads."""

import calendar
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path, PurePath

from sayan.contract import INPUT_TABLES
from sayan.copies import lasting_path
from sayan.errors import printable
from sayan.inputs.copies import Copies
from sayan.inputs.deliveries.dates import date_of_path
from sayan.inputs.files.formats import looks_like_data
from sayan.inputs.files.names import is_ignored
from sayan.project.project import PROJECT_FILE

_MOST_NAMED = 5
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+|\d+")
_PLAIN_WORDS = frozenset(
    re.findall(
        "[a-z]+",
        " ".join([*INPUT_TABLES, *calendar.month_abbr, *calendar.month_name]).lower()
        + """ claims rx member members roster enrollment elig dental vision providers header
        headers line lines detail inpatient outpatient professional institutional facility
        adjustments adjusted reversals voids paid denied corrected correction corrections fixed
        final new old copy backup resend resent revised late extra supplemental runout full part
        history extract data file totals control v q""",
    )
)


def unread_neighbours(
    sources: Mapping[str, Sequence[Path]], known: Collection[Path], copies: Copies
) -> Iterator[str]:
    """One notice for each folder. `known` has the resolved paths that need none."""
    folders: dict[Path, list[str]] = {}
    for name, files in sources.items():
        for folder in dict.fromkeys(file.parent for file in files):
            folders.setdefault(folder if lasting_path(folder) else folder.resolve(), []).append(
                name
            )
    own = (file.name for files in sources.values() for file in files)
    words = _PLAIN_WORDS | {w.lower() for name in own for w in _WORD.findall(name) if w.isalpha()}
    for folder, names in folders.items():
        if not (unread := _unread_in(folder, known, copies)):
            continue
        # The files that can be named in full are the likeliest to be a delivery.
        shown = sorted({_shown(file, words) for file in unread}, key=lambda n: ("*" in n, n))
        listed = ", ".join(shown[:_MOST_NAMED]) + (" and others" if shown[_MOST_NAMED:] else "")
        files_are = f"{len(unread):,} files" if unread[1:] else "1 file"
        yield (
            f"Nothing reads {files_are} beside those of the source {names[0]}: {listed}. To read"
            f" a file, make a source's path in {PROJECT_FILE} match it."
        )


def _files_in(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            return [Path(entry) for entry in entries if entry.is_file()]
    except OSError:
        # A file can be read in a folder that cannot be listed.
        return []


def _unread_in(folder: Path, known: Collection[Path], copies: Copies) -> list[Path]:
    files = copies.listed_in(folder) if lasting_path(folder) else _files_in(folder)
    if any(each in known for each in (folder, *folder.parents)):
        return []
    data = (file for file in files if looks_like_data(file) and not is_ignored(file))
    return [file for file in data if file not in known and file.resolve() not in known]


def _shown(file: Path, words: Collection[str]) -> str:
    """With * for whatever may be a person's name, id or birth date."""
    stem = printable(Path(file.stem))
    is_plain = all(w.isdigit() or w.lower() in words for w in _WORD.findall(stem))

    def masked(found: re.Match[str]) -> str:
        word = found[0]
        if word.isdigit():
            return word if is_plain and (not word[2:] or date_of_path(PurePath(word))) else "*"
        return word if word.lower() in words else "*"

    return re.sub(r"\*[\W_]*\*", "*", _WORD.sub(masked, stem)) + file.suffix
