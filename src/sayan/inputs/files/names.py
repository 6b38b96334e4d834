"""The names of files, and from the column names in a file to the names in the relation."""

import re
from collections.abc import Sequence
from pathlib import Path

from sayan.contract.table import Table
from sayan.errors import InputError
from sayan.inputs.files.limits import MAX_COLUMNS
from sayan.inputs.table import OWN_PREFIX

_IGNORED = (".", "~$", "_SUCCESS", "_temporary", "_committed_", "_started_", "__MACOSX")


def is_ignored(entry: Path) -> bool:
    """Whether it is hidden, or is a marker or a lock that some writer left."""
    return entry.name.startswith(_IGNORED)


def refuse_undecodable_name(file: Path) -> None:
    """The engine takes a path as UTF-8 text, so it cannot open such a file."""
    if re.search("[\ud800-\udfff]", str(file.absolute())):
        raise InputError(
            "the name of this file, or of a folder above it, is not UTF-8. Rename it.", file
        )


def contract_spelling(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def column_names(file: Path, written: Sequence[str], contract: Table | None) -> list[str]:
    """Contract columns get the contract's name; others keep their own, trimmed."""
    if len(written) > MAX_COLUMNS:
        raise InputError(
            f"has {len(written):,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Leave out the columns that are not needed.",
            file,
        )
    known = contract.types if contract else {}
    names = []
    positions: dict[str, int] = {}
    for position, text in enumerate(written, 1):
        name = contract_spelling(text) if contract_spelling(text) in known else text.strip()
        if not name:
            raise InputError(f"column {position} has no name. Name it or remove it.", file)
        if name.lower().startswith(OWN_PREFIX):
            raise InputError(
                f"names that start with {OWN_PREFIX} are reserved. Rename the column.",
                file,
                column=name,
            )
        if (first := positions.setdefault(name.lower(), position)) != position:
            # Any other name may be a value, from the first row of a file without a header.
            shown = f", {name}" if name in known else ""
            raise InputError(
                f"columns {first} and {position} count as the same name{shown}. "
                "Rename or remove one, or add a header row if there is none.",
                file,
            )
        names.append(name)
    return names
