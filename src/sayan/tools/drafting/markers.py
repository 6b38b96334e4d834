"""Finds the headers that tell a claim's versions apart: its sequence, original and status."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sayan.tools.drafting.profile import Field
from sayan.tools.drafting.proposal import Proposal

_VERSION = r"version|vrsn|\bver\b|revision|iteration|adj\w* ?(seq|n[ou]|nbr|cnt|count|#)|seq\w* adj"
_ORIGINAL = (
    r"(\borig|\borgnl|\bprior|\bprev|\bparent|\bformer|\breplace|\badjusted|\badj\w* from)"
    r".*(cla?i?m|[idt]cn)|(cla?i?m|[idt]cn).*\b(orig|prior|prev|parent|replaces)"
)
_STATUS = (
    r"status|\b(stat|stus|sts)\b|\baction\b|(claim|clm) disp"
    r"|\b(trans\w*|txn|trx|adj\w*|record|rec|entry) ?(typ|c[od]|ind|flag)"
)
_FLAG = r"void|revers|rvrs|rvsl|\bden(y|ied|ial)|delet|cancel|reject"
_FINAL = r"\b(final|fnl|latest|current)\b"
_OF_ANOTHER_THING = frozenset(
    {"diagnosis", "icd", "drg", "grouper", "hcpcs", "procedure", "discharge", "patient", "member"}
    | {"marital", "network", "provider", "coverage", "dual", "formulary", "reason", "auth", "by"}
    | {"amount", "date", "file", "layout", "admit", "employment", "generic", "par", "authorization"}
    | {"revenue", "plan", "pricing"}
)
YES, NO = ("Y", "YES", "1", "T", "TRUE"), ("N", "NO", "0", "F", "FALSE")


@dataclass(frozen=True)
class Markers:
    version: Field | None
    original: Field | None
    """The id of the claim that this one replaces."""
    frequency: Field | None
    statuses: list[Field]
    flags: list[Field]
    """Yes means that the row does not count."""
    finals: list[Field]
    """No means that the row does not count."""


def find_markers(proposal: Proposal) -> Markers:
    mapped = {field.header for field in proposal.columns.values()}
    free = [
        field
        for field in proposal.source.fields
        if field.header not in mapped and field.name.words.isdisjoint(_OF_ANOTHER_THING)
    ]

    def named(pattern: str) -> Iterator[Field]:
        return (field for field in free if re.search(pattern, _spaced(field.header)))

    flags = [field for field in named(_FLAG) if _is_yes_or_no(field)]
    finals = [field for field in named(_FINAL) if _is_yes_or_no(field)]
    others = [*flags, *finals]
    originals = (f for f in named(_ORIGINAL) if not f.name.words & {"line", "status", "flag"})
    return Markers(
        version=next((f for f in named(_VERSION) if f not in others and _is_ordered(f)), None),
        original=next(originals, None),
        frequency=next((f for f in named("freq") if f.looks_like("small")), None),
        statuses=[f for f in named(f"{_STATUS}|{_FLAG}") if f not in others and f.values],
        flags=flags,
        finals=[field for field in finals if field.values & {*YES, "F"}],
    )


def _spaced(header: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[^\w#]+|_", " ", header).lower()


def _is_yes_or_no(field: Field) -> bool:
    return bool(field.values or not field.filled) and field.values <= {*YES, *NO}


def _is_ordered(field: Field) -> bool:
    if field.values:
        return all(re.fullmatch(r"[A-Z]|[A-Z]*[ _-]?\d+(\.\d+)?", each) for each in field.values)
    return not field.filled or field.shares.get("digits") == 1
