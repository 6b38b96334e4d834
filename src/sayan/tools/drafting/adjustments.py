"""Drafts the columns by which `deliveries` settles versions, replacements, voids and reversals."""

from collections.abc import Sequence

from sayan.tools.drafting.joins import Joined
from sayan.tools.drafting.markers import Markers, find_markers
from sayan.tools.drafting.selection import Selection
from sayan.tools.drafting.statuses import Statuses, read_statuses
from sayan.tools.drafting.values import as_text

VERSION, REPLACES, VOID = "x_version", "x_replaces", "x_void"
STATUS = "_status"
_SERVICE = ("claim_line_start_date", "claim_start_date", "dispensing_date")
_SERVICE_CODES = ("hcpcs_code", "revenue_center_code", "ndc_code")
_LATENESS = (
    f"case {STATUS} when 'replacement' then 3 when 'void' then 2 when 'paid' then 1 else 0 end"
)


def draft_adjustments(selection: Selection) -> None:
    """Also settles `selection.bill`, by which lines are numbered and totals are placed."""
    if not selection.proposal.has("claim_id"):
        _without_ids(selection)
    else:
        _Adjustments(selection).draft()


def line_of_claim(selection: Selection) -> list[str]:
    """What tells a claim's lines apart: their number, or else their day and service."""
    if "claim_line_number" in selection.proposal.columns and "claim_line_number" in selection.sql:
        return [selection.sql["claim_line_number"]]
    source, sql = selection.proposal.source, selection.sql
    names = [name for name in (*_SERVICE, *_SERVICE_CODES) if name in selection.proposal.columns]
    service = [sql[name] for name in names if name in sql]
    if "ndc_code" in names:
        # A claim is usually one fill, whose reversal may have another date, or no drug.
        drugs = f"select count(distinct {sql['ndc_code']}) as n from {source.table}"
        [most] = source.ask(f"select max(n) from ({drugs} group by {sql['claim_id']})")
        return service if most and most > 1 else []
    return service


def _without_ids(selection: Selection) -> None:
    statuses = read_statuses(selection, find_markers(selection.proposal), is_dated=False)
    if statuses.sql:
        note = "void and denied rows are left out, but without claim ids what they undo stays"
        selection.put(VOID, f"{statuses.sql} in ('void', 'denied')", note, warn=True)


class _Adjustments:
    def __init__(self, selection: Selection) -> None:
        is_dated = selection.is_dated
        self.selection, self.source = selection, selection.proposal.source
        self.markers: Markers = find_markers(selection.proposal)
        self.statuses: Statuses = read_statuses(selection, self.markers, is_dated=is_dated)
        self.claim = selection.sql["claim_id"]
        self.line = [self.claim, *line_of_claim(selection)]
        self.file = [selection.file] if is_dated else []
        is_plain = "paid_amount" in selection.proposal.columns
        self.paid = selection.sql.get("paid_amount") if is_plain else None
        self.paid_on = selection.sql.get("paid_date")
        self.version = as_text(self.markers.version) if self.markers.version else None
        if isinstance(self.source, Joined) and "_version" in self.source.shared:
            self.version = "nullif(_version, '')"
        self.voids: list[str] = []
        self.notes: list[str] = []

    def draft(self) -> None:
        selection = self.selection
        selection.version = [self.claim, *self.file, *filter(None, [self.version])]
        selection.bill = list(selection.version)
        selection.is_netted = self._needs_netting()
        if status := self.statuses.sql:
            selection.derived[STATUS] = status
            selection.used.update(each.header for each in self.statuses.fields)
            # A negative row undoes its own share, which may be less than the whole line.
            unsigned = f" and coalesce({self.paid}, 0) >= 0" if selection.is_netted else ""
            self.voids.append(f"{STATUS} in ('void', 'denied'){unsigned}")
            if rows := self._count(f"{status} in ('void', 'denied'){unsigned}"):
                headers = ", ".join(each.sql for each in self.statuses.fields) or "their sign"
                self.notes.append(
                    f"rows that are void, reversed or denied by {headers} are left out: {rows:,}"
                )
        self._order_versions()
        self._follow_originals()
        if self.paid and self.file and not selection.is_netted:
            same = ", ".join([*self.line, f"abs({self.paid})"])
            self.voids.append(
                f"max({self.paid}) over (partition by {same}) > 0\n"
                f"    and max({self.paid}) over (partition by {same}, {selection.file}) < 0"
            )
        if notes := [*self.notes, *self.statuses.doubts]:
            selection.put(VOID, "\nor ".join(self.voids) or "false", "; ".join(notes), warn=True)
        elif self.voids:
            note = "rows that do not count"
            selection.put(VOID, "\nor ".join(self.voids), note)

    def _count(self, condition: str) -> int:
        return int(
            self.source.ask(f"select count(*) from {self.source.table} where {condition}")[0]
        )

    def _groups(self, by: Sequence[str], having: str) -> int:
        groups = f"select 1 from {self.source.table} group by {', '.join(by)} having {having}"
        return int(self.source.ask(f"select count(*) from ({groups})")[0])

    def _needs_netting(self) -> bool:
        """Whether the rows are a ledger, in which a negative row takes back an earlier one."""
        if not (paid := self.paid) or not self._count(f"{paid} < 0"):
            return False
        if not self._groups(self.line, f"min({paid}) < 0 and max({paid}) > 0"):
            return False
        # A payment that a later file only repeats is one payment.
        payment = ", ".join(filter(None, (paid, self.paid_on, self.version)))
        payments = f"count(distinct ({payment}, 1)) filter ({paid} > 0)"
        restated = self._groups(self.line, f"{payments} - count(*) filter ({paid} < 0) > 1")
        partial = self._groups([*self.line, f"abs({paid})"], f"max({paid}) < 0")
        are_lines_known = self.selection.proposal.has("claim_line_number") or not self.line[1:]
        if restated and not partial and (are_lines_known or self.version):
            # Other lines are billed again without a reversal, and summing would count those twice.
            self.statuses.tests["void"].append(f"{paid} < 0")
            self.selection.bill.append(f"{paid} < 0")
            self.notes.append("a negative row is taken to undo its whole line")
            return False
        note = "negative rows reverse others, so the rows of a line are summed"
        if restated:
            note += f"; {restated:,} lines are paid twice with no reversal, and both payments count"
        self.selection.warnings.append(f"net: {note}")
        self.selection.bill += filter(None, (f"{paid} < 0", self.paid_on))
        return True

    def _order_versions(self) -> None:
        selection = self.selection
        versions = [self.version] if self.version else []
        if self.version and (marker := self.markers.version):
            selection.used.add(marker.header)
            note = f"{marker.sql} orders a claim's versions"
            has_several = self._groups([self.claim], f"count(distinct {self.version}) > 1")
            if selection.is_netted:
                selection.put(VERSION, self.version, note)
            else:
                note += ", and only the highest counts"
                selection.put(VERSION, self.version, note, warn=bool(has_several))
        if selection.is_netted:
            return
        status = self.statuses.sql
        steps = [each for each in (status, self.paid_on) if each]
        if not (status or (self.paid_on and selection.proposal.has("claim_line_number"))):
            return
        line = [*self.line, *versions, *self.file]
        repeats = self._groups(line, f"count(distinct ({', '.join(steps)}, 1)) > 1")
        if repeats:
            selection.bill += [each.sql for each in self.statuses.fields]
            selection.bill += [self.paid_on] if self.paid_on else []
        if not (repeats or self.statuses.tests["void"]):
            return
        is_old = self._is_superseded(line, is_repeated=bool(repeats))
        note = "of the rows of one line, the last by paid date and status counts"
        if self.version:
            self.voids.append(is_old)
            self.notes += [note] if repeats else []
        else:
            is_last = f"case when {is_old} then '0' else '1' end"
            selection.put(VERSION, is_last, note, warn=bool(repeats))

    def _is_superseded(self, line: Sequence[str], *, is_repeated: bool) -> str:
        status, order = self.statuses.sql, []
        if self.paid_on:
            order += [f"({STATUS} = 'void' and {self.paid_on} is null) desc"] if status else []
            order += [f"{self.paid_on} desc nulls last"]
        if self.paid and set(self.statuses.tests["void"]) - {self.statuses.voids_claim}:
            # On one day, a payment that no void matches is the later bill.
            self.selection.derived["_is_undone"] = self._is_undone(line)
            order += ["_is_undone"]
        order += [f"{_LATENESS} desc"] if status else []
        test = (
            f"rank() over (\n    partition by {', '.join(line)}\n"
            f"    order by {', '.join(order)}\n) > 1"
        )
        claim, is_evident = self.selection.version, is_repeated or not self.markers.statuses
        if status and is_evident and self._replaces_whole_claims(status, claim):
            test += (
                f"\nor {STATUS} = 'paid' and max(case when {STATUS} = 'replacement' then 1 end)"
                f"\n    over (partition by {', '.join(claim)}) = 1"
            )
        if voids := self.statuses.voids_claim:
            test += (
                f"\nor {STATUS} <> 'void' and max(case when {voids} then 1 end)"
                f"\n    over (partition by {', '.join(claim)}) = 1"
            )
        return test

    def _is_undone(self, line: Sequence[str]) -> str:
        """Pairs each void row with one other row of its line and amount."""
        same, is_void = ", ".join([*line, f"abs({self.paid})"]), f"{STATUS} = 'void'"
        order = self.paid_on or self.paid
        return (
            f"row_number() over (partition by {same}, {is_void} order by {order})"
            f"\n<= case when {is_void}"
            f"\n    then count(case when not {is_void} then 1 end) over (partition by {same})"
            f"\n    else count(case when {is_void} then 1 end) over (partition by {same})\nend"
        )

    def _replaces_whole_claims(self, status: str, claim: Sequence[str]) -> bool:
        """As frequency 7 does. A status may adjust just one line, and leave the others paid."""
        if any("line" in each.name.words for each in self.statuses.fields):
            return False
        line = self.line[1] if self.selection.proposal.has("claim_line_number") else "1"
        first = f"min({line}) filter ({status} = 'replacement')"
        return not self._groups(claim, f"{first} > min({line})")

    def _follow_originals(self) -> None:
        selection, status = self.selection, self.statuses.sql
        if not (marker := self.markers.original):
            is_change = f"{status} = 'replacement' or {status} = 'void' and {self.paid or 0} <> 0"
            if status and (alone := self._groups([self.claim], f"bool_and({is_change})")):
                self.notes.append(
                    f"claims that have only a replacement or a void: {alone:,}; no column names the"
                    " original, so if it has another id, it still counts"
                )
            return
        text = as_text(marker)
        original = f"case when not regexp_matches(upper({text}), '^(0+|NONE|NULL|N/?A|-1?)$')"
        original += f"\n    then {text} end"
        person = selection.sql["person_id"]
        if self._groups([original], f"count({original}) > 0 and count(distinct {person}) > 2"):
            self.notes.append(f"{marker.sql} is not followed, since many people share a value")
            return
        selection.used.add(marker.header)
        if self.paid and self._are_differences(original, self.paid):
            self.notes.append(f"claims that name another in {marker.sql} are added to it")
            return
        links = self._count(f"{original} <> {self.claim}")
        note = f"the claim that {marker.sql} names is left out"
        selection.put(REPLACES, original, note, warn=bool(links))
        if self.paid and (marker.filled or selection.is_dated):
            self.voids.append(f"{self.paid} < 0 and {original} <> {self.claim}")

    def _are_differences(self, original: str, paid: str) -> bool:
        """Whether a negative claim takes back only a part of the one that it names."""
        [is_partial] = self.source.ask(f"""
            with claims as (
                select {self.claim} as id, min({original}) as original, sum({paid}) as paid
                from {self.source.table} group by 1, {self.selection.file})
            select bool_or(not is_whole) from (
                select bool_or(own.paid = -other.paid) as is_whole
                from claims as own join claims as other
                    on own.original in (other.id, other.original) and own.id <> other.id
                where own.paid < 0 group by own.id)""")
        return bool(is_partial)
