"""The part of a load that starts at the users' files: mappings, and the payers' own totals."""

from collections.abc import Sequence
from dataclasses import dataclass

from sayan.project.control_totals import read_control_totals
from sayan.run.session import Session
from sayan.sql.model import Model
from sayan.store.history import MappingTotal
from sayan.store.receipts import Receipts
from sayan.trust import control_totals, mapping
from sayan.trust.books import SourceBooks
from sayan.trust.mapping_loss import mapping_totals


@dataclass(frozen=True, kw_only=True)
class Books:
    mapping_totals: Sequence[MappingTotal]
    controls: Sequence[control_totals.Checked]
    models: Sequence[Model]
    notices: Sequence[str]

    @property
    def sources_with_failing_totals(self) -> set[str | None]:
        """The payer may list one that has no rows at all."""
        return {source for each in self.controls if each.holds for source in each.sources}

    def of(
        self, source: str | None, baseline: int | None, recorded: Sequence[MappingTotal]
    ) -> SourceBooks:
        """`recorded` has the totals of the load that is the source's `baseline`."""
        return SourceBooks(
            mapped_now=[each for each in self.mapping_totals if each.data_source == source],
            mapped_before=[t for t in recorded if (t.run_id, t.data_source) == (baseline, source)],
            controls=[each for each in self.controls if source in each.sources],
        )


def keep_books(session: Session, receipts: Receipts) -> Books:
    """Done in every load, so that an edited control total counts although no data has changed."""
    accounts = mapping.accounts(receipts)
    given = [
        each
        for each in read_control_totals(session.project, session.models.copies)
        if each.table not in session.project.turned_off_tables
    ]
    controls = control_totals.check_totals(given, receipts, accounts)
    models = []
    if by_file := list(mapping.file_totals(accounts)):
        models.append(mapping.FILE_TOTALS.model(by_file))
    if caveats := mapping.caveats(accounts):
        models.append(mapping.CAVEATS.model(caveats))
    if controls:
        models.append(control_totals.COMPARISONS.model(each.comparison for each in controls))
    return Books(
        mapping_totals=list(mapping_totals(session.run_id, accounts)),
        controls=controls,
        models=models,
        notices=[*mapping.mapping_notices(accounts), *control_totals.control_notices(controls)],
    )
