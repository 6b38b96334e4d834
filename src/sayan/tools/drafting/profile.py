"""What the columns of a source hold. The engine counts; no row comes to Python."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from sayan.inputs.files import FILE_COLUMN, FileRelation
from sayan.sql.quoting import identifier, literal, literals
from sayan.tools.drafting.listed_codes import LISTED, load_listed_codes
from sayan.tools.drafting.words import Name, read_name

_SAMPLE_ROWS = 20_000
_FEW_VALUES = 30
MOST = 0.8
_MOST_ROWS_OF_AN_ID = 50
_PLACEHOLDERS = ("U", "UNK", "UNKNOWN", "NA", "N/A", "NULL", "NONE", "-", "--", "~", "*", "?", ".")
_DAY = r"(19|20|99)\d\d(0[1-9]|1[0-2])[0-3]\d"
_ICD_9 = r"\d{3}(\.?\d\d?)?|V\d\d(\.?\d\d?)?|E\d{3}(\.?\d)?"
_ICD_10 = r"[A-Z]\d[0-9A-Z](\.?[0-9A-Z]{1,4})?"
_PATTERNS = {
    "date": rf"(\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d\d?[-/ ]?[A-Z]{{3,9}}[-/, ]*\d{{2,4}}"
    rf"|[A-Z]{{3,9}}\.? +\d\d?,? \d{{2,4}}|{_DAY}(\d{{6}}|\.0)?)([T ,:].*)?|[1-5]\d{{4}}(\.\d+)?",
    "iso_date": r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d+)?Z?)?",
    "compact_date": _DAY,
    "month": r"(19|20)\d\d[-/]?(0[1-9]|1[0-2])",
    "year": r"(19|20)\d\d",
    "number": r"[-+($€£ ]*([\d.,' ]*\d\.?(E[-+]?\d+)?|-)[-) $€£]*",
    "plain_number": r"-?\d{1,9}(\.\d+)?",
    "whole_number": r"[-+]?\d+(\.0)?",
    "zero": r"[-$ ]*0*\.?0*",
    "zero_padded": r"[-+]?0\d{3,}",
    "full_date": rf"{_DAY}|\d{{1,4}}[-/]\w{{1,3}}[-/]\d{{1,4}}",
    "token": r"[^\s.]+",
    "counter": r"0*\d{1,3}",
    "character": r"\w",
    "two_digits": r"\d\d",
    "common_place": r"11|2[123]|81",
    "common_bill": r"0?1[13][17]",
    "padded_revenue": r"0[1-9]\d\d",
    "npi": r"\d{10}",
    "diagnosis": f"{_ICD_9}|{_ICD_10}",
    "icd_10": _ICD_10,
    "dotted": r"\w{3}\.\w+",
    "surely_icd_9": r"\d{3}(\.?\d\d?)?",
    "surely_icd_10": r"[A-DF-UW-Z]\d[0-9A-Z](\.?[0-9A-Z]{1,4})?",
    "procedure": r"[0-9A-HJ-NP-Z]{7}|\d\d\.?\d\d?",
    "icd_10_pcs": r"[0-9A-HJ-NP-Z]{7}",
    "hcpcs": r"\d{4}[0-9A-Z]|[A-V]\d{4}",
    "office_visit": r"992[01][1-5]",
    "ndc": r"\d{8,11}|\d{4,5}-\d{3,4}-\d\d?",
    "full_ndc": r"0\d{10}|\d{4,5}-\d{3,4}-\d\d?",
    "loinc": r"\d{1,6}-\d",
    "snomed": r"\d{3,15}[01]0\d",
    "digits": r"\d{1,7}",
    "small": r"\d{1,3}|[A-Z]",
    "drg": r"\d{1,4}(-\d)?",
    "bill": r"0?\d\d[0-9A-Z]?",
    "revenue": r"\d{1,4}",
    "state": r"\D+",
    "words": r"\D{2,}",
    "flag": r"[YN01TF]|YES|NO|TRUE|FALSE|IN|OUT|INN|OON",
    "sex": r"[MFU]|MALE|FEMALE|UNKNOWN",
}
# Luhn's sum, to which the prefix 80840 of every NPI adds 24.
_LUHN = " + ".join(
    f"[0, 2, 4, 6, 8, 1, 3, 5, 7, 9][ascii(value[{place}]) - 47]"
    if place % 2
    else f"ascii(value[{place}]) - 48"
    for place in range(1, 11)
)
_TESTS = {name: f"regexp_full_match(value, {literal(text)})" for name, text in _PATTERNS.items()}
_TESTS["checked_npi"] = f"{_TESTS['npi']} and (24 + {_LUHN}) % 10 = 0"
_TESTS |= LISTED


@dataclass(frozen=True)
class Field:
    header: str
    name: Name
    type: str
    filled: int
    is_padded: bool
    shares: dict[str, float]
    """For each shape, the share of sampled values that have it."""
    values: frozenset[str] = field(repr=False)
    """In upper case, and only if there are few. They choose a translation and are never written."""
    placeholders: frozenset[str] = frozenset()
    """The fillers for "no value" that it holds. They count towards no share."""
    parts: tuple["Field", ...] = ()
    expression: str = ""
    """SQL on `parts`, for a field that is made from the file's own."""

    @property
    def sql(self) -> str:
        return self.expression or identifier(self.header)

    def looks_like(self, shape: str) -> bool:
        return self.shares.get(shape, 0) >= MOST

    @property
    def stored(self) -> tuple["Field", ...]:
        """The file's own columns that this reads."""
        return self.parts or (self,)

    @property
    def has_id_values(self) -> bool:
        is_varied = not self.values or self.filled <= len(self.values) * _MOST_ROWS_OF_AN_ID
        is_other = self.looks_like("small") or self.looks_like("full_date")
        return self.looks_like("token") and is_varied and not is_other

    @property
    def could_identify(self) -> bool:
        return self.has_id_values and not self.name.words.isdisjoint({"id", "number", "unique"})


@dataclass
class RawTable:
    name: str
    files: list[Path]
    connection: DuckDBPyConnection
    rows: int = 0
    fields: list[Field] = field(default_factory=list)
    types: dict[str, str] = field(default_factory=dict)
    """What `sayan.yml` will ask the reader to parse."""
    composed: list[Field] | None = None
    """Kept by `composed_fields`, which asks the engine once."""

    @property
    def table(self) -> str:
        return identifier(self.name)

    @property
    def label(self) -> str:
        return self.name

    def relation(self, schema: str) -> str:
        return schema + identifier(self.name)

    def store(self, relation: FileRelation) -> None:
        rows = f"select *, {FILE_COLUMN} as _file from ({relation.query})"
        self.connection.execute(f"create or replace table {self.table} as {rows}")

    def ask(self, query: str) -> tuple[Any, ...]:
        return self.connection.execute(query).fetchall()[0]

    def count_distinct(self, *columns: str, per_file: bool = False) -> int:
        listed = ", ".join((*columns, FILE_COLUMN) if per_file else columns)
        return int(
            self.ask(f"select count(*) from (select distinct {listed} from {self.table})")[0]
        )


def profile(source: RawTable, relation: FileRelation) -> None:
    source.store(relation)
    texts = [f"cast({identifier(header)} as varchar)" for header in relation.columns]
    counts = ", ".join(
        f"count(nullif(trim({text}), '')), bool_or({text} <> trim({text}) or {text} = '')"
        for text in texts
    )
    source.rows, *counted = source.ask(f"select count(*), {counts} from {source.table}")
    load_listed_codes(source.connection)
    tests = ", ".join(f"{test} as is_{shape}" for shape, test in _TESTS.items())
    shares = ", ".join(
        f"coalesce(sum(n) filter (is_{shape} and not is_filler) / sum(n) filter (not is_filler), 0)"
        for shape in _TESTS
    )
    sampled = source.connection.execute(f"""
        with cells as (
            select unnest(range({len(texts)})) as place, unnest([{", ".join(texts)}]) as cell
            from (from {source.table} using sample reservoir({_SAMPLE_ROWS} rows) repeatable (1))
        ), tallies as (
            select place, upper(trim(cell)) as value, count(*) as n
            from cells where trim(cell) <> '' group by all
        )
        select place, case when count(*) <= {_FEW_VALUES} then list(value) else [] end,
            list(value) filter (is_filler), {shares}
        from (select *, value in {literals(_PLACEHOLDERS)} as is_filler, {tests} from tallies)
        group by place
    """).fetchall()
    found = {
        place: (values, fillers or [], dict(zip(_TESTS, rest, strict=True)))
        for place, values, fillers, *rest in sampled
    }
    for place, (header, type_name) in enumerate(relation.columns.items()):
        values, fillers, shapes = found.get(place, ([], [], {}))
        filled, padded = counted[2 * place : 2 * place + 2]
        source.fields.append(
            Field(
                header=header,
                name=read_name(header),
                type=type_name,
                filled=filled,
                is_padded=bool(padded),
                shares=shapes,
                values=frozenset(values),
                placeholders=frozenset(fillers),
            )
        )
