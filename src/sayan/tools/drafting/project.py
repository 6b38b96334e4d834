"""Drafts a project from files, and writes it without replacing anything."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sayan.contract import INPUT_TABLES
from sayan.engines import local
from sayan.errors import ConfigError, InputError
from sayan.inputs.files.formats import looks_like_data
from sayan.project.project import PROJECT_FILE
from sayan.project.sources import matching_files
from sayan.sql.quoting import literal
from sayan.tools.drafting.mapping import draft_selection
from sayan.tools.drafting.planning import plan
from sayan.tools.drafting.profile import RawTable
from sayan.tools.drafting.selection import Selection
from sayan.tools.drafting.sources import profile_files
from sayan.tools.drafting.standard_files import recognise
from sayan.tools.drafting.starter import STARTER
from sayan.tools.drafting.writing import model_text, project_text

_WORTH_NAMING = (
    "paid_amount",
    "allowed_amount",
    "diagnosis_code_1",
    "hcpcs_code",
    "bill_type_code",
    "revenue_center_code",
    "place_of_service_code",
    "birth_date",
    "sex",
    "days_supply",
    "paid_date",
)


@dataclass(frozen=True)
class Mapped:
    source: str
    table: str
    rows: int
    used: int
    """How many of the source's columns."""
    unused: int
    absent: list[str]
    """Columns that matter to most analyses, and are null."""
    warnings: list[str]


@dataclass
class Draft:
    settings: dict[str, Any] = field(default_factory=dict)
    """The keys of `sayan.yml`."""
    models: dict[str, str] = field(default_factory=dict)
    mapped: list[Mapped] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """A sentence for each file or source that feeds no table."""

    @property
    def connectors(self) -> list[dict[str, Any]]:
        return list(self.settings.get("connectors", ()))


def start_project(folder: Path) -> list[str]:
    _write(folder, STARTER)
    return list(STARTER)


def draft_project(folder: Path, patterns: Sequence[str]) -> Draft:
    _refuse_existing(folder, [PROJECT_FILE])
    given = {pattern: _find(pattern) for pattern in patterns}
    files = list({file.resolve(): file for found in given.values() for file in found}.values())
    draft = Draft()
    files = _draft_connectors(draft, folder, files, given)
    _draft_mappings(draft, folder, files, given)
    if not draft.settings:
        raise InputError("\n".join(["None of the files can be used.", *draft.left_out]))
    models = {f"models/{table}.sql": text for table, text in draft.models.items()}
    _write(
        folder,
        models | {PROJECT_FILE: project_text({"terminology_tables": True, **draft.settings})},
    )
    return draft


def _find(pattern: str) -> list[Path]:
    try:
        found = matching_files(Path(), pattern) if pattern.strip() else []
    except OSError as error:
        raise InputError(f"{error.filename} cannot be listed: {error.strerror}.") from None
    if not found:
        raise InputError(f"No file matches {pattern}. Give --from files, folders or patterns.")
    return found


def _draft_connectors(
    draft: Draft, folder: Path, files: Sequence[Path], given: Iterable[str]
) -> list[Path]:
    """Gives the files that are left to map."""
    taken: set[Path] = set()
    companions: dict[Path, str] = {}
    for found in recognise(files, [Path(pattern).expanduser() for pattern in given]):
        entry = {
            key: _from_project(value, folder) if isinstance(value, Path) else value
            for key, value in found.settings.items()
        }
        draft.settings.setdefault("connectors", []).append({"kind": found.kind, **entry})
        taken |= found.files
        companions |= dict.fromkeys(filter(looks_like_data, found.companions), found.kind)
    draft.left_out += [
        f"{file}: lies among the {kind} files. Name it after --from to have it mapped."
        for file, kind in companions.items()
        if file not in taken
    ]
    return [file for file in files if file not in taken and file not in companions]


def _draft_mappings(
    draft: Draft, folder: Path, files: Sequence[Path], given: Mapping[str, Sequence[Path]]
) -> None:
    label = "_".join(re.findall(r"[a-z0-9]+", folder.resolve().name.lower())) or "extract"
    draft.left_out += [
        f"{file}: is not a kind of file that Sayan reads."
        for file in files
        if not looks_like_data(file)
    ]
    selections: list[Selection] = []
    with (
        TemporaryDirectory(prefix="sayan-") as temporary,
        local.connect(Path(temporary, "profile-spill"), ordered=True) as connection,
    ):
        scratch = Path(temporary)
        # The files' rows wait on disk, not in memory.
        connection.execute(f"attach {literal(scratch / 'profile.duckdb')}; use profile")
        sources, problems = profile_files(list(filter(looks_like_data, files)), connection, scratch)
        proposals, reasons = plan(sources)
        for proposal in proposals:
            try:
                selections.append(draft_selection(proposal, label, scratch))
            except InputError as error:
                problems.append(str(error))
    draft.left_out += [*problems, *(f"raw.{name}: {why}." for name, why in reasons.items())]
    for table in INPUT_TABLES:
        if feeding := [each for each in selections if each.proposal.table == table]:
            draft.models[table] = model_text(table, feeding)
            draft.mapped += map(_summary, feeding)
    if sources:
        draft.settings["sources"] = {each.name: _entry(each, folder, given) for each in sources}


def _summary(selection: Selection) -> Mapped:
    source, table = selection.proposal.source, selection.proposal.table
    wanted = [name for name in _WORTH_NAMING if name in INPUT_TABLES[table].types]
    absent = [name for name in wanted if name not in selection.sql]
    used = len(selection.used)
    unused = len(source.fields) - used
    return Mapped(source.label, table, source.rows, used, unused, absent, selection.warnings)


def _entry(source: RawTable, folder: Path, given: Mapping[str, Sequence[Path]]) -> Any:
    """A folder or pattern that gave just these files is kept, so that later ones are read too."""
    whole = [Path(pattern) for pattern, found in given.items() if list(found) == source.files]
    whole = [path for path in whole if not folder.resolve().is_relative_to(path.resolve())]
    paths = [_from_project(path.expanduser(), folder) for path in whole[:1] or source.files]
    path = paths if paths[1:] else paths[0]
    return {"path": path, "types": source.types} if source.types else path


def _from_project(path: Path, folder: Path) -> str:
    if path.is_absolute():
        return str(path)
    whole = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    relative = Path(os.path.relpath(whole, folder.resolve()))
    return relative.as_posix()


def _refuse_existing(folder: Path, names: Sequence[str]) -> None:
    for name in names:
        # Subfolders of models/ mean nothing, so a model of the name anywhere is in the way.
        others = folder.glob(name.replace("models/", "models/**/"))
        if found := next(others, None):
            raise ConfigError(f"{found} exists, and init replaces nothing. Name a new folder.")


def _write(folder: Path, texts: Mapping[str, str]) -> None:
    _refuse_existing(folder, list(texts))
    try:
        for name, text in texts.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("x", encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        raise ConfigError(
            f"{error.filename} cannot be written: {error.strerror}. Name another folder."
        ) from None
