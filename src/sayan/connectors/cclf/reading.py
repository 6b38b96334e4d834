"""Fixed-width and delimited files into one typed table for each layout, `cclf1` to `cclfb`.

Besides its fields, a row has its `delivery` key, `file_name`, `file_date`, a `record` number that
is unique in its table, and a `fingerprint` of its values to break ties whatever the rows' order.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from sayan.connectors.base import Workspace
from sayan.connectors.cclf.deliveries import FETCH_AGAIN, Delivery, group_deliveries, listed
from sayan.connectors.cclf.finding import CMS_NAME, File, Found, Unit
from sayan.connectors.cclf.layout import AMOUNT, DATE, INTEGER, LAYOUTS, TEXT, Field, Layout
from sayan.connectors.roster import bare_mbi
from sayan.contract.declare import string
from sayan.contract.table import Table
from sayan.errors import InputError
from sayan.inputs.files import limits, read_files
from sayan.inputs.files.formats import format_suffix, is_readable
from sayan.inputs.files.text.decoding import as_utf8
from sayan.inputs.files.text.lost_rows import refuse_long_line
from sayan.sql.quoting import exact_path, literal

_WANTED = {DATE: "a date such as 2025-01-31", AMOUNT: "a number", INTEGER: "a whole number"}
_REQUIRED = ("cur_clm_uniq_id", "clm_line_num")
_MBIS = ("bene_mbi_id", "crnt_num", "prvs_num")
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
                records = (
                    self._read_fixed(file, path, delivery, length) if path.stat().st_size else 0
                )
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
        cut_line = None if _ends_with_line_break(text) else max((r[2] for r in found), default=0)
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
        layout = LAYOUTS[file.number]
        names = [*(field.name for field in layout.fields), "file_name", "file_date"]
        contract = Table(
            layout.table,
            "record",
            key=(),
            domains=(),
            columns=tuple(string(name, "") for name in names),
        )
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
        rows = f"select row_number() over () as line, {texts} from ({relation.query})"
        origin = _origin(file, delivery) if delivery else _origin_from_columns(file)
        query = f"select * exclude (file_name, file_date), {origin} from ({rows}) as given"
        return self._store(file, query, "record")

    def _store(self, file: File, texts: str, unit: Unit) -> int:
        layout, before = LAYOUTS[file.number], self.counts[file.number]
        # Blank lines leave gaps, so each file's numbers start after the last one used.
        [(start,)] = self.db.execute(
            f"select coalesce(max(record), 0) from {layout.relation}"
        ).fetchall()
        [(records,)] = self.db.execute(
            f"insert into {layout.relation} {_typed(layout, texts, start)}"
        ).fetchall()
        faults = self.db.execute(
            f"""select record - {start}, fault from {layout.relation}
            where record > {start} and fault is not null order by record limit 1"""
        ).fetchall()
        for line, fault in faults:
            raise file.error(fault, row=line, unit=unit)
        self.counts[file.number] = before + records
        return int(records)


def _ends_with_line_break(text: Path) -> bool:
    with text.open("rb") as stream:
        stream.seek(-1, os.SEEK_END)
        return stream.read() in b"\r\n\x1a"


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


def _typed(layout: Layout, texts: str, start: int) -> str:
    names = [field.name for field in layout.fields]
    cleaned = ", ".join(f"nullif(nullif({name}, ''), '~') as {name}" for name in names)
    trimmed = ", ".join(f"trim({name}, ' ') as {name}" for name in names)
    faults = " ".join(f"when {test} then {literal(fault)}" for test, fault in _faults(layout))
    return f"""
        select line + {start}, delivery, file_name, file_date, hash({", ".join(names)}),
            case {faults} end, {", ".join(map(_value, layout.fields))}
        from (select * replace ({cleaned}) from (select * replace ({trimmed}) from ({texts})))"""


def _value(field: Field) -> str:
    if field.type == TEXT:
        return bare_mbi(field.name) if field.name in _MBIS else field.name
    value = f"try_cast({field.name} as {field.type})"
    if field.type == DATE:
        return f"nullif(nullif({value}, date '1000-01-01'), date '9999-12-31')"
    return value


def _faults(layout: Layout) -> Iterator[tuple[str, str]]:
    """Conditions with their messages. A shifted record puts ids in any field, so none is quoted."""
    advice = "Correct it, or get the file again as CMS sent it."
    yield (
        "delivery is null",
        "nothing says which delivery it came in. Add a column file_name with CMS's name for the"
        " file, or file_date with a date such as 2025-01-31.",
    )
    for field in layout.fields:
        name, shown = field.name, field.name.upper()
        if name in _REQUIRED:
            yield f"{name} is null", f"{shown} is blank. {advice}"
        if name == "clm_adjsmt_type_cd":
            yield (
                f"coalesce({_value(field)}, -1) not in (0, 1, 2)",
                f"{shown} is not 0, 1 or 2. {advice}",
            )
        elif field.type != TEXT:
            wrong = f"try_cast({name} as {field.type}) is null"
            if field.type == DATE:  # The cast alone would take 25-01-31 for the year 25.
                wrong += f" or substr({name}, 5, 1) <> '-'"
            yield (
                f"{name} is not null and ({wrong})",
                f"{shown} is not {_WANTED[field.type]}. {advice}",
            )
