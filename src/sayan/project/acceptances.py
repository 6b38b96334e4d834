"""`accepted.yml`: the failures that a person has looked into and decided to live with."""

from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import Field

from sayan.errors import ConfigError
from sayan.project.settings import Date
from sayan.strict import Strict, parse_yaml, validate
from sayan.trust.issues import Acceptance

ACCEPTED_FILE = "accepted.yml"
_HEADER = "# Failures that were accepted with `sayan accept`. A later entry replaces an earlier.\n"


class _Entry(Strict):
    source: str
    test: str
    cause: Literal["mapping", "source", "rule"]
    note: str = Field(min_length=1)
    max_failure_rate: float = Field(ge=0, le=1)
    expires_on: Date | None = None
    owner: str | None = None


def read_acceptances(folder: Path) -> list[Acceptance]:
    file = folder / ACCEPTED_FILE
    entries = (validate(_Entry, e, f"{file}, entry {n}") for n, e in enumerate(_entries(file), 1))
    latest = {
        (e.source, e.test): Acceptance(
            e.source,
            e.test,
            e.cause,
            e.note,
            Decimal(str(e.max_failure_rate)),
            e.expires_on,
            e.owner,
        )
        for e in entries
    }
    return list(latest.values())


def add_acceptance(folder: Path, entry: dict[str, Any]) -> Path:
    """Appends, so that the file's comments and history stay as they are."""
    file = folder / ACCEPTED_FILE
    checked = validate(_Entry, entry, "accept").model_dump(exclude_none=True)
    earlier = _entries(file)
    before = file.read_bytes().rstrip() + b"\n" if file.exists() else _HEADER.encode()
    text = before + yaml.safe_dump([checked], sort_keys=False, allow_unicode=True).encode()
    if parse_yaml(text, f"{file}, with the new entry at its end,") != [*earlier, checked]:
        raise ConfigError(f"{file} cannot be added to. Make it a plain YAML list, in UTF-8.")
    try:
        draft = file.with_name(f".{file.name}")
        draft.write_bytes(text)
        draft.replace(file)
    except OSError as error:
        raise ConfigError(f"Cannot write {file}: {error.strerror}.") from None
    return file


def _entries(file: Path) -> list[Any]:
    try:
        entries = parse_yaml(file.read_bytes(), str(file)) if file.exists() else []
    except OSError as error:
        raise ConfigError(f"{file} cannot be read: {error.strerror}.") from None
    if entries and not isinstance(entries, list):
        raise ConfigError(f"{file} must be a YAML list, with each entry starting `- source:`.")
    return entries or []
