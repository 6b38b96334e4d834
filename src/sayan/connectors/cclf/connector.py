"""The connector's settings, and its steps from files to tables."""

import tempfile
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field

from sayan.connectors.base import Connector, Extract, Workspace, all_present
from sayan.connectors.cclf import accounts
from sayan.connectors.cclf.eligibility import build_spans, eligibility
from sayan.connectors.cclf.enrollment import COLUMNS, roster_from_cclf8, roster_from_file
from sayan.connectors.cclf.finding import Found, candidates, find_files
from sayan.connectors.cclf.identity import resolve_mbis
from sayan.connectors.cclf.medical import gather_claim_details, medical_claims
from sayan.connectors.cclf.pharmacy import PHARMACY_CLAIMS, decide_fills
from sayan.connectors.cclf.reading import Reader
from sayan.connectors.cclf.versions import decide_versions
from sayan.connectors.roster import lists_mbis
from sayan.errors import ConfigError, InputError
from sayan.inputs.files.formats import is_readable
from sayan.sql.quoting import literal

MBI_CHANGES = "cclf_mbi_changes"


class CclfConnector(Connector):
    path: str = Field(
        min_length=1, description="A delivery, or a folder with any number of them at any depth."
    )
    roster: str | None = Field(
        None, min_length=1, description=f"A file that says who is enrolled when: {COLUMNS}."
    )
    enrollment: Literal["roster", "cclf8_presence"] = Field(
        "roster",
        description="`cclf8_presence` approximates a roster: a person counts as enrolled in the"
        " month before each regular delivery whose CCLF8 lists them.",
    )
    data_source: str = Field("medicare cclf", min_length=1, description="Every row's data source.")
    payer: str = Field("medicare", min_length=1, description="Every row's payer.")
    plan: str = Field("medicare", min_length=1, description="Every row's plan.")
    part_d_paid: Literal["none", "patient_share"] = Field(
        "none",
        description="CCLF7 has no plan payment, so `paid_amount` is null. `patient_share` puts"
        " what the patient paid there, as Tuva's connector does.",
    )
    pbp_reduction: bool = Field(
        False,
        description="Adds the extension column `pbp_reduction_amount`: what CMS kept back from a"
        " claim because it pays the ACO in advance.",
    )

    reads_date: ClassVar[Literal["never", "month", "day"]] = "never"

    def files(self, workspace: Workspace) -> Sequence[Path] | None:
        roster = [workspace.path(self.roster)] if self.roster else []
        return all_present(chain(candidates(workspace.path(self.path)), roster))

    def extract(self, workspace: Workspace) -> Extract:
        db = workspace.db
        reader = Reader(workspace)
        path = workspace.path(self.path)
        try:
            found = self._find(path)
            reader.read(found)
        except OSError as error:
            failed = Path(error.filename or path)
            raise InputError(
                f"cannot be read ({error.strerror}). Check its path and permissions, and that"
                " there is room in the temporary folder.",
                failed if failed.is_relative_to(path) else path,
            ) from None
        self._read_enrollment(workspace)
        notices = [*reader.notices, *resolve_mbis(db)]
        decide_versions(db)
        notices += gather_claim_details(db)
        decide_fills(db, pays_patient_share=self.part_d_paid == "patient_share")
        build_spans(db)
        tallies = accounts.tallies(db, self.data_source, reader.counts)
        notices += accounts.notices(db, tallies)
        notices += self._notices(workspace, found, has_fills=reader.counts["7"] > 0)

        reduction = f"{workspace.extension_prefix}pbp_reduction_amount"
        tables = {
            "eligibility": eligibility(Path(self.roster).name if self.roster else None),
            "medical_claim": medical_claims(reduction if self.pbp_reduction else None),
            "pharmacy_claim": PHARMACY_CLAIMS,
        }
        source = f"{literal(self.data_source)} as data_source"
        coverage = f"{literal(self.payer)} as payer, {literal(self.plan)} as plan, {source}"
        return Extract(
            tables={
                name: f"select *, person_id as member_id, {coverage} from ({query})"
                for name, query in tables.items()
            },
            tallies=tallies,
            notices=notices,
            side_tables={MBI_CHANGES: f"select *, {source} from mbi_changes"},
        )

    @classmethod
    def recognise(cls, path: Path) -> dict[str, Any] | None:
        try:
            found = find_files(path)
        except (InputError, OSError):
            # A damaged delivery is still one, and the build will say what is wrong with it.
            names = [path, *path.glob("*")]
            return {"path": path} if any(".ZC" in each.name for each in names) else None
        if not found.delivered and not found.tables:
            return None
        own = {file.path for file in found.tables + found.delivered}
        with tempfile.TemporaryDirectory() as scratch:
            for folder in (path, path.absolute().parent):
                files = [f for f in sorted(folder.glob("*")) if f.is_file() and is_readable(f)]
                rosters = [f for f in files if f not in own and lists_mbis(f, Path(scratch))]
                if rosters:  # Among several, the choice is the user's.
                    return {"path": path} | ({} if rosters[1:] else {"roster": rosters[0]})
        return {"path": path}

    def _find(self, path: Path) -> Found:
        if not path.exists():
            raise InputError(
                "does not exist. Set the cclf connector's path to the deliveries.", path
            )
        found = find_files(path)
        if not found.delivered and not found.tables:
            raise InputError(
                "holds no CCLF files. Keep the names that CMS gave them, such as"
                " P.A1234.ACO.ZC1Y25.D250212.T1000000, or name delimited files like cclf1.csv.",
                path,
            )
        return found

    def _read_enrollment(self, workspace: Workspace) -> None:
        if self.enrollment == "cclf8_presence":
            if self.roster:
                raise ConfigError(
                    "The cclf connector has both a roster and `enrollment: cclf8_presence`."
                    " Remove one."
                )
            roster_from_cclf8(workspace.db)
        elif self.roster:
            roster_from_file(workspace.path(self.roster), workspace)
        else:
            raise ConfigError(
                "The cclf connector has no roster, and CCLF files do not say who is enrolled when."
                f" Add `roster: FILE`, a file with the columns {COLUMNS}. For a rough"
                " first look, set `enrollment: cclf8_presence` instead."
            )

    def _notices(self, workspace: Workspace, found: Found, *, has_fills: bool) -> Iterator[str]:
        for name in found.unknown:
            if not self.roster or name != Path(self.roster).name:
                yield f"{name} was not used: its name does not say which CCLF file it is."
        if has_fills and self.part_d_paid == "none":
            yield (
                "CCLF7 has no plan payment, so pharmacy_claim.paid_amount is null. What patients"
                " paid is in copayment_amount."
            )
        if self.enrollment == "cclf8_presence":
            yield "Enrollment is approximated from presence in CCLF8, so member months are rough."
        if not self.pbp_reduction and (kept_back := accounts.total_reduction(workspace.db)):
            yield (
                f"CMS kept back {kept_back:,.2f} from these claims for payments made in advance."
                " Set `pbp_reduction: true` to have it in a column."
            )
