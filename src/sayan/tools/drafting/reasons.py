"""Why a source feeds no table."""

from collections.abc import Collection

from sayan.tools.drafting.matching import Proposal, match, tables_named_by
from sayan.tools.drafting.profile import RawTable
from sayan.tools.drafting.signs import SIGNS


def why_no_table(source: RawTable, person_headers: Collection[str]) -> str:
    """Names the table that it comes nearest to, and what that table lacks."""
    named = frozenset.intersection(*map(tables_named_by, source.files))
    proposals = [match(source, table, table in named, person_headers) for table in SIGNS]
    nearest = max(
        proposals, key=lambda each: (len(each.columns) + each.is_named, -len(_lacks(each)))
    )
    if len(nearest.columns) + nearest.is_named <= 1:
        return "its columns fit no Input Layer table"
    if lacking := _lacks(nearest):
        return f"it is nearest to {nearest.table}, but {'; '.join(lacking)}"
    return (
        f"it has some columns of {nearest.table}, but neither its name nor its codes show that its"
        f" rows belong there. If they do, write models/{nearest.table}.sql"
    )


def _lacks(proposal: Proposal) -> list[str]:
    lacking = []
    for group in SIGNS[proposal.table].needs:
        if not proposal.has(group):
            names = group.split()
            doubt = next((proposal.doubts[n] for n in names if n in proposal.doubts), None)
            lacking.append(f"no header was found for {names[0]}" + (f" ({doubt})" if doubt else ""))
    return lacking
