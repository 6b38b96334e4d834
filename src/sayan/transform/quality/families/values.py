"""The families that read one record alone."""

from collections.abc import Sequence
from datetime import date

from sayan.contract import INPUT_TABLES, Type
from sayan.sql.expressions import matches, strip
from sayan.sql.quoting import literal, literals
from sayan.sql.run_date import YEAR_AHEAD, Cutoff
from sayan.transform.context import Context
from sayan.transform.quality.declare import (
    Condition,
    Kind,
    Logic,
    Test,
    on_records,
    present,
    simple,
)

_MAP_OR_NOTE = "Map it if the source has it; if not, record that as a limit of the source."


def required(column: str, severity: int = 2) -> Test:
    description = f"{column} is null. {_MAP_OR_NOTE}"
    fails = f"rec.{column} is null"
    return simple(
        f"{column}_null",
        Kind.MISSING,
        severity,
        (column,),
        description,
        applies="true",
        fails=fails,
    )


def required_if(
    flag: str, column: str, condition: Condition, kind: Kind = Kind.MISSING, severity: int = 2
) -> Test:
    return simple(
        flag=flag,
        kind=kind,
        severity=severity,
        columns=(column, *condition.columns),
        description=f"{column} is null{on_records(condition)}. {_MAP_OR_NOTE}",
        applies=condition.sql,
        fails=f"rec.{column} is null",
    )


def having(*columns: str) -> Condition:
    """Records with any of these columns filled."""
    words = columns[0] if len(columns) == 1 else f"any of {columns[0]} to {columns[-1]}"
    sql = " or ".join(f"rec.{column} is not null" for column in columns)
    return Condition(f"({sql})", f"a record with {words}", columns)


def date_range(
    column: str,
    ending: str = "out_of_reasonable_range",
    *,
    since: int = 2000,
    year_ahead: bool = False,
    may_be_open: bool = False,
) -> Test:
    def rule(_: Context, table: str) -> Logic:
        last = YEAR_AHEAD if year_ahead else Cutoff(table, column)
        day = f"rec.{column}"
        if INPUT_TABLES[table].types[column] is Type.TIMESTAMP:
            day = f"cast({day} as date)"
        applies = f"{day} <> date '9999-12-31'" if may_be_open else present(column)
        return Logic(applies, f"{day} < {literal(date(since, 1, 1))} or {day} > {last}")

    limit = "more than a year after the run date" if year_ahead else "after the run date"
    description = (
        f"{column} is before {since} or {limit}. Check how the date is parsed, and map"
        " placeholder dates to null."
    )
    return Test(f"{column}_{ending}", Kind.INVALID, 2, (column,), description, rule)


def date_order(flag: str, earlier: str, later: str, severity: int = 2, also: str = "") -> Test:
    return simple(
        flag=flag,
        kind=Kind.TEMPORAL,
        severity=severity,
        columns=(earlier, later),
        description=f"{earlier} is after {later}. Check that the two are not swapped or misread.",
        applies=present(earlier, later) + (f" and {also}" if also else ""),
        fails=f"rec.{earlier} > rec.{later}",
    )


def allowed_values(
    column: str, values: Sequence[str | int], severity: int = 2, *, any_case: bool = False
) -> Test:
    value = f"lower(rec.{column})" if any_case else f"rec.{column}"
    return simple(
        flag=f"{column}_invalid",
        kind=Kind.INVALID,
        severity=severity,
        columns=(column,),
        description=(
            f"{column} is none of"
            f" {', '.join(map(str, values))}{' in any case' if any_case else ''}. Translate the"
            " source's values to these in the mapping."
        ),
        applies=present(column),
        fails=f"{value} not in {literals(values)}",
    )


def zero_or_one(column: str, severity: int = 2) -> Test:
    return allowed_values(column, (0, 1), severity)


def _number_bound(flag: str, column: str, comparison: str, words: str, severity: int) -> Test:
    return simple(
        flag=flag,
        kind=Kind.INVALID,
        severity=severity,
        columns=(column,),
        description=(
            f"{column} is {words}. Check its sign, and net reversals against their originals in the"
            " mapping."
        ),
        applies=present(column),
        fails=f"rec.{column} {comparison}",
    )


def not_negative(column: str, ending: str = "lt_zero") -> Test:
    return _number_bound(f"{column}_{ending}", column, "< 0", "below zero", 2)


def positive(column: str, severity: int = 2) -> Test:
    return _number_bound(f"{column}_not_positive", column, "<= 0", "zero or below", severity)


def at_most(column: str, limit: str) -> Test:
    return simple(
        flag=f"{column}_gt_{limit}",
        kind=Kind.CONSISTENCY,
        severity=2,
        columns=(column, limit),
        description=(
            f"{column} is above {limit}. Check that they are not swapped, and that neither is a"
            " claim's total repeated on its lines."
        ),
        applies=present(column, limit),
        fails=f"rec.{column} > rec.{limit}",
    )


def contradiction(
    flag: str, condition: Condition, forbidden: Condition, remedy: str, severity: int = 2
) -> Test:
    words = f"{forbidden.words}{on_records(condition)}"
    return simple(
        flag=flag,
        kind=Kind.CONSISTENCY,
        severity=severity,
        columns=(*condition.columns, *forbidden.columns),
        description=f"There is {words}. {remedy}",
        applies=condition.sql,
        fails=forbidden.sql,
    )


def written_as(
    column: str, pattern: str, words: str, severity: int, *, trimmed: bool = False
) -> Test:
    text = strip(f"rec.{column}") if trimmed else f"rec.{column}"
    return simple(
        flag=f"{column}_invalid_format",
        kind=Kind.INVALID,
        severity=severity,
        columns=(column,),
        description=f"{column} is not {words}. Reformat it in the mapping, keeping leading zeros.",
        applies=present(column),
        fails=f"not {matches(text, pattern)}",
    )
