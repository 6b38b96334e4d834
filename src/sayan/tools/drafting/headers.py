"""Joins a file of claim lines to the file of their headers, version by version."""

from sayan.sql.quoting import literal
from sayan.tools.drafting.joins import Joined, has_most_keys, join
from sayan.tools.drafting.markers import find_markers
from sayan.tools.drafting.profile import Field
from sayan.tools.drafting.proposal import Proposal
from sayan.tools.drafting.values import as_text

_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_DATE = rf"((?:\d\d)?(?:{_MONTHS})[a-z]*.?)?(\d{{8}}|\d[\dq/_-]*\d)(.?(?:{_MONTHS}))?"
_DELIVERY = f"coalesce(regexp_extract(lower(_file), {literal(_DATE)}), '')"


def have_same_claims(lines: Proposal, headers: Proposal) -> bool:
    key, other_key = lines.columns["claim_id"], headers.columns["claim_id"]
    return has_most_keys(lines.source, as_text(key), headers.source, as_text(other_key))


def join_headers(lines: Proposal, headers: Proposal, *, are_dated: bool) -> Joined | str:
    """Or the reason that they cannot be joined."""
    main, other = lines.source, headers.source
    keys = lines.columns["claim_id"], headers.columns["claim_id"]
    if keys[0].type != keys[1].type:
        return f"the claim id is {keys[0].type} in one and {keys[1].type} in the other"
    mine, theirs = _steps(lines), _steps(headers)
    shared: dict[str, tuple[str, str]] = {}

    def key(side: int, *more: str) -> str:
        return ", ".join([keys[side].sql, *(each[side] for each in shared.values()), *more])

    def share(name: str, pair: tuple[str, str]) -> None:
        if has_most_keys(main, f"({key(0, pair[0])})", other, f"({key(1, pair[1])})"):
            shared[name] = pair

    if are_dated:
        share("_delivery", (_DELIVERY, _DELIVERY))
    for name in (name for name in mine if name in theirs):
        if name == "_version" or other.count_distinct(key(1)) < other.rows:
            share(name, (mine[name], theirs[name]))
    if other.count_distinct(key(1)) < other.rows:
        # Lines that were sent once go with each of their header's versions, of which one stands.
        line = lines.columns["claim_line_number"].sql
        are_told_apart = other.count_distinct(key(1, *theirs.values())) == other.rows
        if not are_told_apart or main.count_distinct(key(0, line)) < main.rows:
            return "a claim has several headers, and no column tells which one a line belongs to"
    fields = [each for each in other.fields if each is not keys[1]]
    # A full join loses neither a header without lines nor lines without a header.
    return join(main, other, keys, fields, "full", shared=shared)


def _steps(proposal: Proposal) -> dict[str, str]:
    """What may tell a claim's versions apart, as text that is never null."""
    markers = find_markers(proposal)
    found: dict[str, Field | None] = {
        "_version": markers.version,
        "_frequency": markers.frequency or proposal.columns.get("bill_type_code"),
        "_claim_status": next(iter(markers.statuses), None),
        "_paid_on": proposal.columns.get("paid_date"),
    }
    return {
        name: f"coalesce({as_text(each)}, '')"
        if name != "_paid_on"
        else f"coalesce(cast({each.sql} as varchar), '')"
        for name, each in found.items()
        if each
    }
