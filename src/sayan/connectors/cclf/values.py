"""From the text of a record's fields to their types, with the first fault of each record."""

from collections.abc import Iterator, Sequence

from duckdb import DuckDBPyConnection

from sayan.connectors.cclf.layout import AMOUNT, DATE, INTEGER, TEXT, Field, Layout
from sayan.connectors.roster import bare_mbi
from sayan.sql.quoting import literal

_WANTED = {DATE: "a date such as 2025-01-31", AMOUNT: "a number", INTEGER: "a whole number"}
_REQUIRED = ("cur_clm_uniq_id", "clm_line_num")
_MBIS = ("bene_mbi_id", "crnt_num", "prvs_num")


def written_otherwise(db: DuckDBPyConnection, fields: Sequence[Field], texts: str) -> list[Field]:
    """The dates and numbers that are not as CMS writes them, such as 1/31/2025 or $1,200."""
    typed = [field for field in fields if field.type != TEXT]
    tests = ", ".join(f"bool_or({_is_unreadable(field)})" for field in typed)
    [found] = db.execute(f"select {tests} from ({_cleaned(typed, texts)})").fetchall()
    odd = [field for field, is_odd in zip(typed, found, strict=True) if is_odd]
    # What 1.234 means depends on the decimal mark of the other amounts.
    has_odd_amount = any(field.type == AMOUNT for field in odd)
    return [field for field in typed if field in odd or (has_odd_amount and field.type == AMOUNT)]


def typed_records(layout: Layout, texts: str, start: int) -> str:
    """A query for a layout's table, from one for its fields as text. Records follow `start`."""
    names = [field.name for field in layout.fields]
    faults = " ".join(f"when {test} then {literal(fault)}" for test, fault in _faults(layout))
    return f"""
        select line + {start}, delivery, file_name, file_date, hash({", ".join(names)}),
            case {faults} end, {", ".join(map(_value, layout.fields))}
        from ({_cleaned(layout.fields, texts)})"""


def _cleaned(fields: Sequence[Field], texts: str) -> str:
    names = [field.name for field in fields]
    trimmed = ", ".join(f"trim({name}, ' ') as {name}" for name in names)
    cleaned = ", ".join(f"nullif(nullif({name}, ''), '~') as {name}" for name in names)
    return f"select * replace ({cleaned}) from (select * replace ({trimmed}) from ({texts}))"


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
            yield (
                _is_unreadable(field),
                f"{shown} is not {_WANTED[field.type]}. {advice}",
            )


def _is_unreadable(field: Field) -> str:
    wrong = f"try_cast({field.name} as {field.type}) is null"
    if field.type == DATE:  # The cast alone would take 25-01-31 for the year 25.
        wrong += f" or substr({field.name}, 5, 1) <> '-'"
    return f"{field.name} is not null and ({wrong})"
