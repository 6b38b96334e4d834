"""Compares the payer's own figures with what the files hold, before mapping and combining."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from sayan.errors import did_you_mean
from sayan.sql.records import RecordTable
from sayan.store.mappings import Figures, total
from sayan.store.receipts import Receipts
from sayan.trust.mapping import Account

_HALF_A_CENT = Decimal("0.005")


@dataclass(frozen=True)
class ControlTotal:
    number: int
    """Its place in the file, from 1. The history has this instead of a file's name."""
    table: str
    data_source: str | None
    file_name: str | None
    row_count: int | None
    paid_amount: Decimal | None


class Status(StrEnum):
    AGREES = "agrees"
    DIFFERS = "differs"
    MISSING = "missing"
    NOT_COMPARED = "not compared"


@dataclass(frozen=True)
class Comparison:
    control_number: int
    data_source: str | None
    input_table_name: str
    file_name: str | None
    control_row_count: int | None
    control_paid_amount: Decimal | None
    row_count: int | None
    paid_amount: Decimal | None
    status: Status


COMPARISONS = RecordTable("data_quality.control_total", "one of the payer's totals", Comparison)


@dataclass(frozen=True)
class Checked:
    comparison: Comparison
    sources: frozenset[str | None]
    """Those that it speaks of."""
    advice: str = ""

    @property
    def holds(self) -> bool:
        return self.comparison.status in (Status.DIFFERS, Status.MISSING)

    @property
    def was_compared(self) -> bool:
        return self.comparison.status is not Status.NOT_COMPARED

    @property
    def expected(self) -> str:
        return _figures(self.comparison.control_row_count, self.comparison.control_paid_amount)

    @property
    def found(self) -> str:
        each = self.comparison
        if each.status is Status.MISSING:
            return "nothing that matches it"
        rows = None if each.control_row_count is None else each.row_count
        paid = None if each.control_paid_amount is None else each.paid_amount
        gap = _figures(
            rows=None if rows is None else rows - (each.control_row_count or 0),
            paid=None if paid is None else paid - (each.control_paid_amount or 0),
            sign="+",
        )
        return _figures(rows, paid) + (f" (a gap of {gap})" if self.holds else "")


@dataclass(frozen=True)
class _Part:
    """What a file, a connector or a query holds."""

    table: str
    sources: frozenset[str | None]
    names: tuple[str, ...]
    figures: Figures
    has_paid: bool = True
    in_cents: bool = False
    only_by_name: bool = False
    """True of a file that is only joined to those which give the table's rows."""
    account: Account | None = None

    def is_named(self, name: str) -> bool:
        """By its own name, or by that of its archive or folder."""
        wanted = name.replace("\\", "/").removeprefix("./").strip("/").casefold()
        return any(f"/{wanted}/" in f"/{own}/".casefold() for own in self.names)


def check_totals(
    controls: Sequence[ControlTotal], receipts: Receipts, accounts: Sequence[Account]
) -> list[Checked]:
    parts = [*_unmapped_parts(receipts), *_raw_parts(receipts, accounts)] if controls else []
    return [_check(control, parts) for control in controls]


def control_notices(checked: Sequence[Checked]) -> Iterator[str]:
    if checked:
        agreeing = sum(each.comparison.status is Status.AGREES for each in checked)
        yield (
            f"Control totals that agree with the files: {agreeing:,} of {len(checked):,}."
            f" {COMPARISONS.name} has each."
        )
    for each in checked:
        if each.advice:
            yield f"Control total {each.comparison.control_number} {each.advice}"


def _unmapped_parts(receipts: Receipts) -> Iterator[_Part]:
    for table, receipt in receipts.tables.items():
        for key, feed in receipt.feeds.items():
            if key in receipts.connectors or (not feed.is_file and receipts.mappings.get(table)):
                continue
            names = (key.replace("\\", "/"),) if feed.is_file else ()
            for each in feed.arrivals:
                figures = Figures(each.row_count, each.paid_amount)
                yield _Part(table, frozenset([each.data_source]), names, figures)
            if not feed.arrivals:
                yield _Part(table, frozenset(), names, Figures())
    for connector in receipts.connectors.values():
        for tally in connector.tallies:
            if not tally.reason:
                figures = Figures(tally.rows, tally.paid)
                yield _Part(tally.table, frozenset([tally.data_source]), (), figures)


def _raw_parts(receipts: Receipts, accounts: Sequence[Account]) -> Iterator[_Part]:
    for account in accounts:
        for table in {account.table, *(table for table, _ in account.mapped)}:
            fed = {source for own, source in account.mapped if own == table}
            for file in account.files:
                yield _Part(
                    table=table,
                    sources=frozenset(fed or account.sources),
                    names=(file.path, file.name),
                    figures=file.figures,
                    has_paid=account.has_paid,
                    in_cents=account.in_cents,
                    account=account,
                )
    for table, traces in receipts.mappings.items():
        for trace in traces.values():
            for file in () if trace.gives_rows else trace.files:
                yield _Part(
                    table=table,
                    sources=frozenset(trace.sources(file.path)),
                    names=(file.path, file.name),
                    figures=trace.in_dollars(file.figures),
                    has_paid=trace.has_paid,
                    in_cents=trace.in_cents,
                    only_by_name=True,
                )


def _check(control: ControlTotal, parts: Sequence[_Part]) -> Checked:
    source, name = control.data_source, control.file_name
    of_table = [each for each in parts if each.table == control.table]
    matching = [
        each
        for each in of_table
        if (each.is_named(name) if name else not each.only_by_name)
        and (source is None or source in each.sources or (name and not each.sources))
    ]
    fed = frozenset(own for each in matching for own in each.sources)
    everyone = frozenset(own for each in of_table for own in each.sources)
    # With nothing in its table, a total that names no source may be anyone's.
    unnamed = fed or everyone or frozenset(own for each in parts for own in each.sources)
    sources = frozenset([source]) if source else unnamed
    found = total(each.figures for each in matching)
    has_paid = all(each.has_paid for each in matching)
    status, advice = Status.AGREES, ""
    if not matching and (name or control.row_count or control.paid_amount):
        status, advice = Status.MISSING, _why_missing(control, of_table, everyone)
    elif not _agrees(control, found, matching):
        status, found = _compare_share(control, found, matching)
        if status is Status.NOT_COMPARED:
            advice = (
                "was not compared: it is for a part of a file, and the rows that the mapping leaves"
                " out may be of any part. Give the whole file's figures, without a data_source."
            )
    elif control.paid_amount is not None and not has_paid:
        status = Status.NOT_COMPARED
        advice = "has a paid amount that was not compared. Give its raw source a `paid` column."
    comparison = Comparison(
        control_number=control.number,
        data_source=next(iter(sources)) if len(sources) == 1 else None,
        input_table_name=control.table,
        file_name=name,
        control_row_count=control.row_count,
        control_paid_amount=control.paid_amount,
        row_count=found.rows if matching else None,
        paid_amount=found.paid if matching and has_paid else None,
        status=status,
    )
    return Checked(comparison, sources, advice)


def _agrees(control: ControlTotal, found: Figures, parts: Sequence[_Part]) -> bool:
    if control.row_count not in (None, found.rows):
        return False
    if control.paid_amount is None or not all(each.has_paid for each in parts):
        return True
    # A payer whose files are in cents may give its total in either unit.
    units = (1, 100) if parts and all(each.in_cents for each in parts) else (1,)
    return any(abs(control.paid_amount / unit - found.paid) < _HALF_A_CENT for unit in units)


def _compare_share(
    control: ControlTotal, whole: Figures, parts: Sequence[_Part]
) -> tuple[Status, Figures]:
    """A total may be of one table or source of raw files that only their model divides."""
    own, left_out = whole, Figures()
    for account in {id(p.account): p.account for p in parts if p.account}.values():
        others = [
            figures
            for (table, source), figures in account.mapped.items()
            if table != control.table or control.data_source not in (None, source)
        ]
        if others and sum(each.account is account for each in parts) < len(account.files):
            is_possible = (control.row_count or 0) < whole.rows and control.data_source
            return Status.NOT_COMPARED if is_possible else Status.DIFFERS, whole
        if others:
            own -= total(others) + account.left_out
            left_out += account.left_out
    for share in (own, own + left_out):
        if _agrees(control, share, parts):
            return Status.AGREES, share
    if left_out.rows > 0 and _lies_between(control, own, own + left_out):
        return Status.NOT_COMPARED, own
    return Status.DIFFERS, own


def _lies_between(control: ControlTotal, least: Figures, most: Figures) -> bool:
    if control.row_count is not None:
        return least.rows < control.row_count < most.rows
    return least.paid < (control.paid_amount or 0) < most.paid


def _why_missing(
    control: ControlTotal, of_table: Sequence[_Part], sources: frozenset[str | None]
) -> str:
    if not sources:
        return f"is for {control.table}, which has no rows. Supply them, or remove the total."
    if control.data_source and control.data_source not in sources:
        near = did_you_mean(control.data_source, sorted(filter(None, sources)))
        return f"is for the source {control.data_source!r}, which has no {control.table}.{near}"
    if not any(each.names for each in of_table):
        return f"names a file, but {control.table} is counted only as a whole. Leave file_name out."
    return f"is for {control.file_name}, which is not among the files of {control.table}."


def _figures(rows: int | None, paid: Decimal | None, sign: str = "") -> str:
    given = [] if rows is None else [f"{rows:{sign},} {'row' if abs(rows) == 1 else 'rows'}"]
    given += [] if paid is None else [f"{paid:{sign},.2f} paid"]
    return " and ".join(given) or "a file"
