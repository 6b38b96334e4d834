"""Fixed-width and delimited files into one typed table for each layout, `cclf1` to `cclfb`.

Besides its fields, a row has its `delivery` key, `file_name`, `file_date`, a `record` number that
is unique in its table, and a `fingerprint` of its values to break ties whatever the rows' order.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb

from sayan.connectors.base import Workspace
from sayan.connectors.cclf.deliveries import FETCH_AGAIN, Delivery, group_deliveries, listed
from sayan.connectors.cclf.finding import CMS_NAME, File, Found, Unit
from sayan.connectors.cclf.layout import AMOUNT, DATE, INTEGER, LAYOUTS, Field
from sayan.connectors.cclf.values import typed_records, written_otherwise
from sayan.contract.table import Column, Table, Type
from sayan.errors import InputError
from sayan.inputs.files import limits, read_files
from sayan.inputs.files.formats import format_suffix, is_readable
from sayan.inputs.files.text.decoding import as_utf8
from sayan.inputs.files.text.lost_rows import has_last_line_end, refuse_long_line
from sayan.sql.quoting import exact_path, literal

_CONTRACT_TYPES = {DATE: Type.DATE, AMOUNT: Type.DECIMAL, INTEGER: Type.INTEGER}
_NEEDED_FILES = "123456789"
_HEADER_BYTES = 20_000


class Reader:
    """Loads the files that were found, and keeps their record counts and its notices."""

    def __init__(self, workspace: Workspace) -> None:
        self.db = workspace.db
        self.scratch = workspace.scratch
        self.run_date = workspace.run_date
        self.counts = dict.fromkeys(LAYOUTS, 0)
        self.notices: list[str] = []
        self._uncounted: set[str] = set()
        self._overlong: dict[str, int] = {}

    def read(self, found: Found) -> None:
        deliveries = list(group_deliveries(found.delivered, self.scratch))
        for layout in LAYOUTS.values():
            fields = ", ".join(f"{field.name} {field.type}" for field in layout.fields)
            self.db.execute(
                f"""create table {layout.relation} (record bigint, delivery varchar,
                file_name varchar, file_date date, fingerprint ubigint, fault varchar, {fields})"""
            )
        for delivery in deliveries:
            for file in delivery.files:
                self._read_delivered(file, delivery)
        for file in found.tables:
            with self._opened(file) as path:
                self._read_delimited(file, path, None)
            self._uncounted.add(file.number)
        if self._uncounted:
            self._check_uncounted([*found.tables, *found.delivered][0])
        self.notices += [
            f"CCLF{number} has records of {length} characters. Sayan knows the first"
            f" {LAYOUTS[number].lengths[-1]}, and did not read the rest."
            for number, length in sorted(self._overlong.items())
        ]

    def _check_uncounted(self, example: File) -> None:
        if absent := [number for number in _NEEDED_FILES if number not in self._uncounted]:
            raise InputError(
                f"the delimited CCLF files are incomplete: there is no"
                f" {listed(absent)}. Add a file such as {LAYOUTS[absent[0]].table}.csv for each,"
                " with only its header row if it has no records.",
                example.path if example.member else example.path.parent,
            )
        self.notices.append("Delimited CCLF files came without a CCLF0 to check their counts.")

    @contextmanager
    def _opened(self, file: File) -> Iterator[Path]:
        with file.unpacked(self.scratch) as path:
            try:
                yield path
            except duckdb.InvalidInputException:
                raise file.error(f"cannot be read as lines of text. {FETCH_AGAIN}") from None

    def _read_delivered(self, file: File, delivery: Delivery) -> None:
        with self._opened(file) as path:
            if self._is_delimited(file, path):
                records = self._read_delimited(file, path, delivery)
                if delivery.promises is None:
                    self._uncounted.add(file.number)
            elif delivery.promises is None:
                raise delivery.incomplete("it has no CCLF0, which holds the record counts")
            else:
                length = delivery.promises[file.number].length
                records = self._read_fixed(file, path, delivery, length)
        delivery.check_count(file, records)

    def _is_delimited(self, file: File, path: Path) -> bool:
        if not is_readable(path) or not path.stat().st_size:
            return False
        if not format_suffix(path).startswith(".txt"):
            return True
        with as_utf8(path, self.scratch).open("rb") as text:
            return LAYOUTS[file.number].fields[0].name.encode() in text.read(_HEADER_BYTES).lower()

    def _read_fixed(self, file: File, path: Path, delivery: Delivery, promised_length: int) -> int:
        layout, text = LAYOUTS[file.number], as_utf8(path, self.scratch)
        if not text.stat().st_size:
            return 0
        refuse_long_line(path, text)
        # Stored first: DuckDB cuts text much faster once it knows that all of it is ASCII.
        self.db.execute(
            f"""create or replace table lines as
            select ordinality as line, text
            from read_csv({exact_path(text)}, columns = {{'text': 'varchar'}}, header = false,
                auto_detect = false, delim = chr(1), quote = '', escape = '', strict_mode = false,
                compression = 'none', hive_partitioning = false,
                max_line_size = {limits.MAX_ROW_BYTES}) with ordinality
            where ltrim(text, ' ' || chr(26)) <> ''"""
        )
        self._check_lengths(file, text, promised_length)
        fields = ", ".join(
            f"substr(text, {field.start}, {field.end - field.start + 1}) as {field.name}"
            for field in layout.fields
        )
        records = self._store(
            file, f"select line, {_origin(file, delivery)}, {fields} from lines", "line"
        )
        self.db.execute("drop table lines")
        return records

    def _check_lengths(self, file: File, text: Path, promised: int) -> None:
        layout = LAYOUTS[file.number]
        whole = set(layout.lengths)
        if promised >= layout.filled_to:
            whole.add(promised)
        newest = layout.lengths[-1]
        found = self.db.execute(
            f"""select length(text), min(line), max(line), bool_or(ends_with(text, ' ')),
                max(case when length(text) > {newest} then length(rtrim(text)) else 0 end)
            from lines group by 1 order by 2"""
        ).fetchall()
        # Editors and transfers strip trailing blanks from every record, which loses nothing.
        is_padded = any(padded for *_, padded, _ in found)
        cut_line = None if has_last_line_end(text) else max((r[2] for r in found), default=0)
        for length, first, last, _, filled in found:
            if filled > newest:
                self._overlong[file.number] = max(filled, self._overlong.get(file.number, 0))
            if length in whole or length > newest:
                continue
            is_short = is_padded or length < layout.filled_to
            if is_short or last == cut_line:
                raise file.error(
                    f"the record is short. It has"
                    f" {length} characters, and a CCLF{file.number} record has"
                    f" {' or '.join(map(str, sorted(whole)))}. {FETCH_AGAIN}",
                    row=first if is_short else last,
                )

    def _read_delimited(self, file: File, path: Path, delivery: Delivery | None) -> int:
        rows = self._delimited_texts(file, path, parsed=())
        # A database or a spreadsheet may have written them anew. If so, the usual rules apply.
        if odd := written_otherwise(self.db, LAYOUTS[file.number].fields, rows):
            rows = self._delimited_texts(file, path, parsed=odd)
        origin = _origin(file, delivery) if delivery else _origin_from_columns(file)
        query = f"select * exclude (file_name, file_date), {origin} from ({rows}) as given"
        return self._store(file, query, "record")

    def _delimited_texts(self, file: File, path: Path, parsed: Sequence[Field]) -> str:
        layout = LAYOUTS[file.number]
        names = [*(field.name for field in layout.fields), "file_name", "file_date"]
        types = {field.name: _CONTRACT_TYPES[field.type] for field in parsed}
        columns = tuple(Column(name, types.get(name, Type.STRING), "") for name in names)
        contract = Table(layout.table, "record", key=(), domains=(), columns=columns)
        relation = read_files([path], contract, self.scratch, run_date=self.run_date)
        for field in layout.fields:
            if field.name not in relation.columns and field.end <= layout.lengths[0]:
                raise file.error(
                    f"has no column {field.name.upper()}, which CCLF{file.number} always"
                    " has. Export it again with all its columns, under CMS's names."
                )
        texts = ", ".join(
            f"cast({name if name in relation.columns else 'null'} as varchar) as {name}"
            for name in names
        )
        return f"select row_number() over () as line, {texts} from ({relation.query})"

    def _store(self, file: File, texts: str, unit: Unit) -> int:
        layout, before = LAYOUTS[file.number], self.counts[file.number]
        # Blank lines leave gaps, so each file's numbers start after the last one used.
        [(start,)] = self.db.execute(
            f"select coalesce(max(record), 0) from {layout.relation}"
        ).fetchall()
        [(records,)] = self.db.execute(
            f"insert into {layout.relation} {typed_records(layout, texts, start)}"
        ).fetchall()
        faults = self.db.execute(
            f"""select record - {start}, fault from {layout.relation}
            where record > {start} and fault is not null order by record limit 1"""
        ).fetchall()
        for line, fault in faults:
            raise file.error(fault, row=line, unit=unit)
        self.counts[file.number] = before + records
        return int(records)


def _origin(file: File, delivery: Delivery) -> str:
    # A copy's name may have gained a suffix, which must not change the result.
    name = file.name[: next(re.finditer(CMS_NAME, file.name)).end()]
    return (
        f"{literal(delivery.key)} as delivery, {literal(name)} as file_name,"
        f" {literal(delivery.day)} as file_date"
    )


def _origin_from_columns(file: File) -> str:
    """Times are left out of the key, because they can differ among a delivery's files."""
    kind, digits = (f"regexp_extract(given.file_name, {literal(CMS_NAME)}, {n})" for n in (2, 3))
    written = "case when substr(given.file_date, 5, 1) = '-' then given.file_date end"
    day = f"coalesce(cast(try_strptime({digits}, '%y%m%d') as date), try_cast({written} as date))"
    return (
        f"{day} || 'T0000000 ' || coalesce(upper({kind}), '') as delivery,"
        f" coalesce(given.file_name, {literal(file.name)}) as file_name, {day} as file_date"
    )
