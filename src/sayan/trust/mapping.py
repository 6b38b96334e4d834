"""Accounts for what models leave out of the raw sources that name their `paid` column."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from sayan.contract import CLAIM_TABLES, INPUT_TABLES
from sayan.sql.records import RecordTable
from sayan.store.mappings import Figures, RawFile, RawTrace, total
from sayan.store.receipts import Receipts

Place = tuple[str, str | None]
"""A table and a source."""


@dataclass(frozen=True)
class Account:
    """One file of a raw source or, if its models do not carry `_file`, all of them."""

    raw_source: str
    files: Sequence[RawFile]
    """With amounts in dollars."""
    mapped: Mapping[Place, Figures]
    table: str
    """The one under which its losses are counted."""
    sources: frozenset[str | None]
    """Those that its losses may belong to."""
    has_paid: bool
    in_cents: bool
    is_by_file: bool

    @property
    def in_files(self) -> Figures:
        return total(file.figures for file in self.files)

    @property
    def left_out(self) -> Figures:
        return self.in_files - total(self.mapped.values())

    @property
    def source(self) -> str | None:
        """None if it has several: a row that was left out never got its data_source."""
        return next(iter(self.sources)) if len(self.sources) == 1 else None


@dataclass(frozen=True)
class FileTotal:
    data_source: str | None
    input_table_name: str
    raw_source: str
    file_name: str
    row_count: int
    paid_amount: Decimal
    mapped_row_count: int | None
    mapped_paid_amount: Decimal | None
    in_cents: bool


FILE_TOTALS = RecordTable("data_quality.file_total", "a file of a raw source", FileTotal)


@dataclass(frozen=True)
class Caveat:
    """What a source's own reconciliation does not show, in words that name no file."""

    data_source: str | None
    note: str


CAVEATS = RecordTable("sayan_store.mapping_caveat", "a source and a gap in its counts", Caveat)


def accounts(receipts: Receipts) -> list[Account]:
    """A raw source that feeds both claims tables has one account, so that no row counts twice."""
    by_source: dict[str, dict[str, RawTrace]] = {}
    for table in INPUT_TABLES:
        for name, trace in receipts.mappings.get(table, {}).items():
            if trace.gives_rows:
                by_source.setdefault(name, {})[table] = trace
    found: list[Account] = []
    for name, traces in by_source.items():
        if claims := {table: traces.pop(table) for table in CLAIM_TABLES if table in traces}:
            found += _accounts(name, claims)
        for table, trace in traces.items():
            # Another table that is made of claims, such as encounter, repeats their dollars.
            found += _accounts(name, {table: replace(trace, has_paid=False) if claims else trace})
    return found


def _accounts(name: str, traces: Mapping[str, RawTrace]) -> Iterator[Account]:
    table, first = next(iter(traces.items()))
    scaled = next((each for each in traces.values() if each.in_cents), first)
    is_by_file = all(each.carries_file for each in traces.values())
    groups: dict[str | None, list[RawFile]] = {}
    for file in first.files:
        dollars = scaled.in_dollars(file.figures)
        groups.setdefault(file.name if is_by_file else None, []).append(
            replace(file, figures=dollars)
        )
    for file_name, files in groups.items():
        mapped: dict[Place, Figures] = {}
        for own_table, trace in traces.items():
            for each in trace.mapped:
                if file_name in (None, each.file_name):
                    place = own_table, each.data_source
                    mapped[place] = mapped.get(place, Figures()) + each.figures
        own_table = next((own_table for own_table, _ in mapped), table)
        sources = {source for fed, source in mapped if fed == own_table}
        yield Account(
            raw_source=name,
            files=files,
            mapped=mapped,
            table=own_table,
            sources=frozenset(sources or first.sources()),
            has_paid=first.has_paid,
            in_cents=scaled.in_cents,
            is_by_file=is_by_file,
        )


def file_totals(every: Iterable[Account]) -> Iterator[FileTotal]:
    for account in every:
        mapped = total(account.mapped.values())
        is_known = len(account.files) == 1 or not account.mapped
        for file in account.files if account.has_paid else ():
            yield FileTotal(
                data_source=account.source,
                input_table_name=account.table,
                raw_source=account.raw_source,
                file_name=file.path,
                row_count=file.figures.rows,
                paid_amount=file.figures.paid,
                mapped_row_count=mapped.rows if is_known else None,
                mapped_paid_amount=mapped.paid if is_known else None,
                in_cents=account.in_cents,
            )


def reason_for(account: Account) -> str:
    """Why its files and its mapped rows differ, in words that name no file."""
    lost = account.left_out
    if not account.mapped:
        reason = "the mapping leaves out a whole file"
    elif lost.rows > 0:
        reason = "the mapping leaves them out"
    elif lost.rows < 0:
        reason = "the mapping adds rows, as a join can"
    else:
        reason = "the mapping changes the amounts"
    return reason + (", in files that several sources share" if len(account.sources) > 1 else "")


def caveats(every: Iterable[Account]) -> list[Caveat]:
    found = []
    for account in every:
        for table, source in account.mapped:
            if table in CLAIM_TABLES and not account.has_paid:
                note = (
                    f"What the mapping leaves out of the files of {table} is not counted. To count"
                    " it, name the raw source's paid column in sayan.yml."
                )
                found.append(Caveat(source, note))
        if account.has_paid and account.source is None and account.left_out != Figures():
            note = (
                f"The mapping of {account.table} leaves rows out of files that this source shares"
                f" with others. They are not counted here, but in {FILE_TOTALS.name}."
            )
            found += (Caveat(source, note) for source in sorted(account.sources, key=str))
    return list(dict.fromkeys(found))


def mapping_notices(every: Sequence[Account]) -> Iterator[str]:
    if untied := sorted(
        {a.raw_source for a in every if a.table in CLAIM_TABLES and not a.has_paid}
    ):
        yield (
            f"What the mapping leaves out of {', '.join(f'raw.{name}' for name in untied)} is not"
            " counted. To reconcile from the files, name the column of the paid amount under"
            f" sources in sayan.yml: `{untied[0]}: {{path: ..., paid: COLUMN}}`."
        )
    for name in sorted({each.raw_source for each in every if each.has_paid}):
        own = [each for each in every if each.raw_source == name and each.has_paid]
        lost, whole = total(a.left_out for a in own), total(a.in_files for a in own)
        if abs(lost.paid) >= Decimal("0.01"):
            change = "leaves out" if lost.paid > 0 else "adds"
            yield (
                f"The files of raw.{name} hold {whole.paid:,.2f} paid, and the mapping {change}"
                f" {abs(lost.paid):,.2f}. {FILE_TOTALS.name} has each file."
            )
