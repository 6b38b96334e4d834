"""Drafts a project from files."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from sayan.contract import INPUT_TABLES
from sayan.engines import local
from sayan.errors import InputError, SayanError
from sayan.inputs.files.formats import looks_like_data
from sayan.paths import user_path
from sayan.privacy import without_values
from sayan.project.project import PROJECT_FILE
from sayan.project.sources import matching_files
from sayan.sql.quoting import literal
from sayan.tools.drafting.deliveries import draft_delivery
from sayan.tools.drafting.joins import owner_of
from sayan.tools.drafting.lookups import directories_among
from sayan.tools.drafting.mapping import draft_selection
from sayan.tools.drafting.paths import from_project, periods_of, source_paths
from sayan.tools.drafting.planning import ENROLLED_TABLES, plan
from sayan.tools.drafting.profile import RawTable
from sayan.tools.drafting.saving import refuse_existing, save
from sayan.tools.drafting.selection import Selection
from sayan.tools.drafting.sources import profile_files
from sayan.tools.drafting.standard_files import recognise
from sayan.tools.drafting.starter import STARTER
from sayan.tools.drafting.tie_out import Tally, tally_files, tally_model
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
    tie_out: list[Tally] = field(default_factory=list)

    @property
    def connectors(self) -> list[dict[str, Any]]:
        return list(self.settings.get("connectors", ()))


def start_project(folder: Path) -> list[str]:
    save(folder, STARTER)
    return list(STARTER)


def draft_project(folder: Path, patterns: Sequence[str]) -> Draft:
    refuse_existing(folder, [PROJECT_FILE])
    given = {pattern: _find(pattern) for pattern in patterns}
    files = list({file.resolve(): file for found in given.values() for file in found}.values())
    draft = Draft()
    files = _draft_connectors(draft, folder, files, given)
    _draft_mappings(draft, folder, files, given)
    if not draft.settings:
        raise InputError("\n".join(["None of the files can be used.", *draft.left_out]))
    models = {f"models/{table}.sql": text for table, text in draft.models.items()}
    settings = {"terminology_tables": True, "marts": "all", **draft.settings}
    save(folder, models | {PROJECT_FILE: project_text(settings)})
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
    for found in recognise(files, [user_path(pattern) for pattern in given]):
        entry = {
            key: from_project(value, folder) if isinstance(value, Path) else value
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
    with (
        TemporaryDirectory(prefix="sayan-") as temporary,
        local.connect(Path(temporary, "profile-spill"), ordered=True) as connection,
    ):
        scratch = Path(temporary)
        # The files' rows wait on disk, not in memory.
        connection.execute(f"attach {literal(scratch / 'profile.duckdb')}; use profile")
        sources, problems = profile_files(list(filter(looks_like_data, files)), connection, scratch)
        draft.left_out += problems
        selections = _draft_selections(draft, sources, label, folder, scratch)
        entries = {each.name: _entry(each, selections, folder, given) for each in sources}
        if entries:
            draft.settings["sources"] = entries
        for table in INPUT_TABLES:
            if feeding := [each for each in selections if each.proposal.table == table]:
                _draft_table(draft, feeding, sources, folder, scratch)


def _draft_selections(
    draft: Draft, sources: Sequence[RawTable], label: str, folder: Path, scratch: Path
) -> list[Selection]:
    dated = {each.name for each in sources if periods_of(each.files, folder)}
    proposals, reasons = plan(sources, dated)
    directories = directories_among(sources)
    selections = []
    for proposal in proposals:
        is_dated = proposal.source.name in dated
        try:
            selections.append(
                draft_selection(
                    proposal, label, scratch, is_dated=is_dated, directories=directories
                )
            )
        except InputError as error:
            draft.left_out.append(str(error))
    looked_up = {name for each in selections for name in each.looked_up}
    for source in sources:
        if source.name in reasons and source.name not in looked_up:
            first, *others = source.files
            more = f" and {len(others):,} more" if others else ""
            draft.left_out.append(f"{first}{more}, as raw.{source.name}: {reasons[source.name]}.")
    return selections


def _draft_table(
    draft: Draft,
    feeding: Sequence[Selection],
    sources: Sequence[RawTable],
    folder: Path,
    scratch: Path,
) -> None:
    table = feeding[0].proposal.table
    if entry := draft_delivery(feeding, folder):
        draft.settings.setdefault("deliveries", []).append(entry)
    draft.models[table] = model = model_text(table, feeding)
    if table in ENROLLED_TABLES:
        draft.tie_out += [tally for each in feeding for tally in tally_files(each)]
        try:
            draft.tie_out += tally_model(
                table, model, entry, sources=sources, folder=folder, scratch=scratch
            )
        except (SayanError, duckdb.Error) as error:
            cause = str(error) if isinstance(error, SayanError) else without_values(str(error))
            feeding[0].warnings.append(f"no tie-out, and a build will stop too: {cause}")
    draft.mapped += map(_summary, feeding)


def _summary(selection: Selection) -> Mapped:
    source, table = selection.proposal.source, selection.proposal.table
    wanted = [name for name in _WORTH_NAMING if name in INPUT_TABLES[table].types]
    absent = [name for name in wanted if name not in selection.sql]
    used = len(selection.used)
    unused = len(source.fields) - used
    return Mapped(source.label, table, source.rows, used, unused, absent, selection.warnings)


def _entry(
    source: RawTable,
    selections: Sequence[Selection],
    folder: Path,
    given: Mapping[str, Sequence[Path]],
) -> Any:
    paths = source_paths(source.files, folder, given)
    entry: dict[str, Any] = {"path": paths if paths[1:] else paths[0]}
    for each in selections:
        if len(each.paid_fields) == 1 and not each.repeats_paid and "paid_amount" in each.sql:
            owner, header = owner_of(each.proposal.source, each.paid_fields[0])
            if owner is source:
                entry["paid"] = header
    if source.types:
        entry["types"] = source.types
    return entry if len(entry) > 1 else entry["path"]
