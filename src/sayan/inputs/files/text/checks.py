"""Rows and cells that parse, but are not data."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sayan.contract.table import Type
from sayan.inputs.files.names import contract_spelling
from sayan.inputs.files.text.cells import Cells, is_null_word
from sayan.inputs.files.text.layout import STRAY_QUOTES
from sayan.inputs.files.text.lost_rows import holds_records
from sayan.sql.quoting import literal

_ID_OR_CODE = re.compile(
    r"(^|_)(id|code|cd|npi|tin|number|num|no|ndc|mbi|mrn|ssn|zip|phone|modifier)(_?\d+)?$"
)
# The sign is what tells a spreadsheet's 1.23E+11 from the ICD-10-PCS code 3E02340.
_SCIENTIFIC = r"\s*\d([.,]\d+)?[Ee]\+\d{2,3}\s*"
# Contract columns whose values never have a decimal point, as diagnosis codes do.
_NEVER_A_QUANTITY = re.compile(
    r"(person|member|patient|claim|encounter)_id|(.*_)?(npi|tin)"
    r"|(ndc|hcpcs|drg|revenue_center|bill_type|place_of_service|discharge_disposition)_code"
)
_AS_A_QUANTITY = "\\s*(\\d+[.,]0+|\\d{1,3}([,\u00a0\u202f]\\d{3})+|\\d{1,3}(\\.\\d{3}){3})\\s*"
_TOTAL = r"(?i)\s*(grand |sub-? ?)?totals?( (rows|records|count|amount))?[\s:=\d,.]*"
_ONLY_NUMBERS = r"(NULL|[\s\d.,$€£()+-])*"
_COLUMNS_THAT_A_RECORD_FILLS_ONE_OF = 8


@dataclass(frozen=True)
class Check:
    condition: str
    """True for a faulty row of `Cells.verbatim`."""
    problem: str
    column: str = "null"
    """SQL for the name of the column at fault."""


def row_checks(
    cells: Cells, names: Mapping[str, str], types: Mapping[str, Type], texts: Sequence[str]
) -> list[Check]:
    """`names` and `types` are by field, and `texts` are the fields of the contract's text columns.

    Conditions start with a test that is cheap per row.
    """
    written = dict(zip(cells.fields, cells.layout.header, strict=True))
    checks = [_repeated_header({field: written[field] for field in names if written[field]})]
    if cells.layout.may_have_stray_quotes:
        checks.append(Check(holds_records(cells.fields, cells.layout), STRAY_QUOTES))
    if len(cells.fields) > 1:
        checks += [_labelled_total(cells.fields), _only_dashes(cells.fields)]
    numbers = [field for field in types if types[field] in (Type.DECIMAL, Type.FLOAT, Type.INTEGER)]
    others = [field for field in names if field not in numbers]
    if numbers and len(others) >= _COLUMNS_THAT_A_RECORD_FILLS_ONE_OF:
        checks.append(_bare_total(numbers, others))
    codes = {
        field: name
        for field, name in names.items()
        if field not in types and _ID_OR_CODE.search(contract_spelling(name))
    }
    if codes:
        checks.append(_scientific_code(codes))
    if ids := {field: names[field] for field in texts if _NEVER_A_QUANTITY.fullmatch(names[field])}:
        checks.append(_id_as_quantity(ids))
    if unnamed := [field for field in cells.fields if field not in names]:
        checks.append(_unnamed_value(unnamed, cells.fields))
    return checks


def _then(cheap: str, costly: str) -> str:
    return f"case when {cheap} then {costly} else false end"


def _repeated_header(header: Mapping[str, str]) -> Check:
    # The first cell of a header that was appended may start with a byte-order mark and a quote.
    sample = list(header.items())[1:4] or list(header.items())
    same = [f"lower(trim({field})) = lower({literal(name)})" for field, name in sample]
    field, name = sample[0]
    return Check(
        _then(f"strlen({field}) >= {len(name.encode())}", " and ".join(same)),
        "repeats the header, as when files are joined end to end. Remove the row.",
    )


def _labelled_total(fields: list[str]) -> Check:
    label = "coalesce(" + ", ".join(f"nullif({field}, '')" for field in fields[:4]) + ", '')"
    joined = f"concat_ws(' ', {', '.join(fields)})"
    return Check(
        _then(
            f"regexp_full_match({label}, {literal(_TOTAL)})",
            f"regexp_full_match({joined}, {literal(_TOTAL + _ONLY_NUMBERS)})",
        ),
        "is a total, not a record. Remove the row.",
    )


def _only_dashes(fields: list[str]) -> Check:
    return Check(
        _then(f"{fields[0]} < '.'", f"regexp_full_match(concat({', '.join(fields)}), ' *-[ -]*')"),
        "holds nothing but dashes, as the line under a header does. Remove the row.",
    )


def _bare_total(numbers: list[str], others: list[str]) -> Check:
    return Check(
        _then(
            f"{others[0]} = ''",
            f"concat({', '.join(others)}) = '' and trim(concat({', '.join(numbers)})) <> ''",
        ),
        "holds nothing but numbers, as a total does. Remove the row.",
    )


def _first_match(names: Mapping[str, str], pattern: str) -> str:
    cases = " ".join(
        f"when regexp_full_match({field}, {literal(pattern)}) then {literal(name)}"
        for field, name in names.items()
    )
    return f"case {cases} end"


def _id_as_quantity(ids: Mapping[str, str]) -> Check:
    column = _first_match(ids, _AS_A_QUANTITY)
    has_mark = literal("[.,\u00a0\u202f]")
    return Check(
        _then(f"regexp_matches(concat({', '.join(ids)}), {has_mark})", f"{column} is not null"),
        "this id or code is written as a number, like 999.0 or 9,999, so it would not match "
        "and may have lost leading zeros. Export the file again with the column as text.",
        column,
    )


def _scientific_code(codes: Mapping[str, str]) -> Check:
    column = _first_match(codes, _SCIENTIFIC)
    return Check(
        _then(f"contains(concat({', '.join(codes)}), '+')", f"{column} is not null"),
        "a spreadsheet has turned this id or code into a number like 9.99E+99, and its digits "
        "are lost. Export the file again with the column as text.",
        column,
    )


def _unnamed_value(unnamed: list[str], fields: list[str]) -> Check:
    cases = " ".join(
        f"when not {is_null_word(f'trim({field})')} then '{fields.index(field) + 1}'"
        for field in unnamed
    )
    column = f"case {cases} end"
    return Check(
        _then(f"concat({', '.join(unnamed)}) <> ''", f"{column} is not null"),
        "has a value, but no name in the header. Name the column, or put quotes around values "
        "that hold the delimiter.",
        column,
    )
