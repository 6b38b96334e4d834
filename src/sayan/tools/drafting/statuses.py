"""Reads a claim's statuses, flags and frequency code as void, denied or a replacement."""

import re
from dataclasses import dataclass, field

from sayan.sql.quoting import literal, literals
from sayan.tools.drafting.markers import NO, YES, Markers
from sayan.tools.drafting.profile import Field
from sayan.tools.drafting.selection import Selection
from sayan.tools.drafting.values import as_text

_WORDS = {
    "void": r"VOID|CANCEL|DELET|REVERS|BACK.?OUT|^(V|VD|REV|RVSL|B2)$",
    "denied": r"DENY|DENI|REJECT|^PEND|SUSPEN|UNPAID|NOT PAID|^(D|DEN|REJ)$",
    "replacement": r"REPLACE|CORRECT|REBILL|ADJUST|^(ADJ|B3)$",
}
_STANDING = r"PAID|APPROV|ACCEPT|ORIG|FINAL|PROCESSED|COMPLETE|CLOSED|ACTIVE|^(P|PD|O|A|B1)$"
# A claim that is denied in part is paid in part.
_IN_PART = r"PARTIAL|PARTLY|IN PART\b"
# The claim status of a remittance, which all-payer databases use too.
_REMITTANCE = {"void": "^22$", "denied": "^0?4$"}
_REMITTANCE_PAID = r"^(0?[123]|19|20|21)$"


@dataclass
class Statuses:
    tests: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in _WORDS})
    """Conditions on a row, by what they show it to be."""
    fields: list[Field] = field(default_factory=list)
    voids_claim: str | None = None
    """The condition under which a row voids all of its claim, whatever lines it repeats."""
    doubts: list[str] = field(default_factory=list)

    @property
    def sql(self) -> str | None:
        cases = "".join(
            f"\n    when {test} then '{name}'" for name, own in self.tests.items() for test in own
        )
        return f"case{cases}\n    else 'paid'\nend" if cases else None


def read_statuses(selection: Selection, markers: Markers, *, is_dated: bool) -> Statuses:
    found = Statuses()
    for each in markers.statuses:
        _read_status(found, selection, each)
    for flags, values in ((markers.flags, YES), (markers.finals, NO)):
        for each in flags:
            is_denial = values is NO or re.search("(?i)den|reject", each.header)
            # F is for final, as in CMS's files, unless T shows it to be for false.
            own = [value for value in values if value != "F" or "T" in each.values]
            test = f"upper({as_text(each)}) in {literals(own)}"
            found.tests["denied" if is_denial else "void"].append(test)
            found.fields.append(each)
    if code := markers.frequency or selection.proposal.columns.get("bill_type_code"):
        # A bill type of two digits has no frequency.
        lead = "^" if markers.frequency else "^0?[1-9][0-9]"
        source, text = selection.proposal.source, as_text(code)
        [is_seen] = source.ask(f"select bool_or({_has(text, lead + '[78]$')}) from {source.table}")
        if is_seen or is_dated:
            found.voids_claim = _has(text, lead + "8$")
            found.tests["void"].append(found.voids_claim)
            found.tests["replacement"].append(_has(text, lead + "7$"))
            found.fields.append(code)
    return found


def _read_status(found: Statuses, selection: Selection, status: Field) -> None:
    words, standing = dict(_WORDS), _STANDING
    remittance = "|".join([*_REMITTANCE.values(), _REMITTANCE_PAID])
    is_of_claim = {"status"} <= status.name.words <= {"status", "claim", "line", "code", "header"}
    if is_of_claim and all(re.search(remittance, value) for value in status.values):
        words, standing = dict(_REMITTANCE), _REMITTANCE_PAID
        found.doubts.append(f"{status.sql} is read as in an 835: 4 is denied, and 22 reversed")
    elif "R" in status.values:
        meaning = "replacement" if status.values & {"O", "V"} else "void"
        words[meaning] += "|^R$"
        found.doubts.append(f"R in {status.sql} is read as {meaning}: ask the payer")
    known, text = "|".join([*words.values(), standing]), f"upper({as_text(status)})"
    source = selection.proposal.source
    read, unread = source.ask(f"""
        select count(*) filter ({_has(text, known)}), count(*) filter (not {_has(text, known)})
        from {source.table}""")
    if unread and (read or len(status.values) > 1):
        found.doubts.append(
            f"{status.sql} has codes of the payer's own on {unread:,} rows, which count as paid;"
            " add those that mean void, reversed or denied"
        )
    if read or len(status.values) > 1:
        found.fields.append(status)
        for name, pattern in words.items():
            test = _has(text, pattern)
            if pattern == _WORDS["denied"]:
                test += f"\n        and not {_has(text, _IN_PART)}"
            found.tests[name].append(test)


def _has(text: str, pattern: str) -> str:
    return f"regexp_matches({text}, {literal(pattern)})"
