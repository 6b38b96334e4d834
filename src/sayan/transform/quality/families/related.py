"""The families that compare a record with other records, always of the same source."""

from collections.abc import Sequence
from datetime import date

from sayan.sql.expressions import flag, listed, month_of, same
from sayan.sql.model import ROW, Model
from sayan.sql.months import covers, merged_runs
from sayan.sql.quoting import literal
from sayan.sql.run_date import Cutoff
from sayan.transform.claims.enrollment import COVERAGE
from sayan.transform.context import Context
from sayan.transform.quality.checked import checked
from sayan.transform.quality.declare import (
    ALWAYS,
    Condition,
    Constancy,
    Kind,
    Logic,
    Test,
    on_records,
    present,
)

_FOREVER = "date '9999-12-31'"
IS_CLOSED = f"rec.enrollment_end_date <> {_FOREVER}"


def constant_in_group(
    flag_name: str,
    column: str | Sequence[str],
    group: str,
    severity: int = 2,
    *,
    scope: Condition = ALWAYS,
    strict: bool = False,
    compared_as: str = "{}",
) -> Test:
    columns = (column,) if isinstance(column, str) else tuple(column)
    subject = columns[0] if len(columns) == 1 else f"One of {columns[0]} to {columns[-1]}"
    description = (
        f"{subject} differs{', or is null on only some records,' if strict else ''} within one"
        f" {group}{on_records(scope)}. Settle one value for the {group} in the mapping, and check"
        " that its id is not reused."
    )
    values = tuple(compared_as.format(f"rec.{name}") for name in columns)
    return Test(
        flag=flag_name,
        kind=Kind.CONSISTENCY,
        severity=severity,
        columns=(*columns, *scope.columns),
        description=description,
        rule=Constancy(values, scope.sql, strict),
    )


def _alias(target: str, columns: Sequence[str]) -> str:
    return "_".join(("in", target, *(name.removesuffix("_id") for name in columns)))


def reference(
    flag_name: str,
    target: str,
    columns: Sequence[str],
    severity: int = 2,
    after: Sequence[tuple[str, Sequence[str]]] = (),
) -> Test:
    """A test that a record's columns name a row of the table `target`.

    `after` names the earlier references that must hold, so that a fault is reported once.
    """
    key = (*columns, "data_source")
    alias = _alias(target, columns)
    holding = [f"{_alias(*earlier)}.data_source is not null" for earlier in after]
    logic = Logic(
        " and ".join(holding) or present(*columns),
        f"{alias}.data_source is null",
        joins=(
            f"left join (select distinct {listed(key)} from {checked(target)}) as {alias}"
            f" on {same(alias, 'rec', key)}",
        ),
    )
    description = (
        f"No {target} record of this source has this {' and '.join(columns)}. Supply the missing"
        f" {target} records, or map the ids alike in both tables."
    )
    return Test(flag_name, Kind.REFERENTIAL, severity, key, description, lambda *_: logic)


def _span_test(flag_name: str, kind: Kind, description: str, applies: str, fails: str) -> Test:
    in_order = f"partition by {listed(COVERAGE)} order by enrollment_start_date, {ROW}"
    last_day = f"coalesce(enrollment_end_date, {_FOREVER})"
    neighbours = Model(
        "work.span_neighbour",
        "an enrollment span that has a start and is not reversed",
        f"""
        select {ROW},
            max({last_day}) over ({in_order} rows between unbounded preceding and 1 preceding)
                as earlier_end,
            min(enrollment_start_date) over ({in_order} rows between 1 following and 1 following)
                as next_start,
            sum({flag(f"{last_day} = {_FOREVER}")}) over (partition by {listed(COVERAGE)})
                as open_spans
        from {checked("eligibility")}
        where enrollment_start_date <= {last_day}""",
    )
    logic = Logic(
        f"{present(*COVERAGE, 'enrollment_start_date')} and {applies}",
        fails,
        joins=(f"left join {neighbours.name} as near on near.{ROW} = rec.{ROW}",),
        models=(neighbours,),
    )
    columns = (*COVERAGE, "enrollment_start_date", "enrollment_end_date")
    return Test(flag_name, kind, 2, columns, description, lambda *_: logic)


def overlapping_spans() -> Test:
    return _span_test(
        "overlapping_enrollment_spans",
        Kind.TEMPORAL,
        "The span shares a day with another of the same person, member, payer and plan. Merge"
        " them, or keep only the latest version of each.",
        f"{IS_CLOSED} and rec.enrollment_start_date <= rec.enrollment_end_date",
        "near.earlier_end >= rec.enrollment_start_date"
        " or near.next_start <= rec.enrollment_end_date",
    )


def several_open_spans() -> Test:
    return _span_test(
        "multiple_open_enrollment_spans",
        Kind.CONSISTENCY,
        "The same person, member, payer and plan have more than one span without an end. Close"
        " all but the latest.",
        f"coalesce(rec.enrollment_end_date, {_FOREVER}) = {_FOREVER}",
        "near.open_spans > 1",
    )


def _covered_runs() -> Model:
    last_month = month_of(f"coalesce(enrollment_end_date, {_FOREVER})")
    spans = f"""
        select {listed(COVERAGE)}, {month_of("enrollment_start_date")} as first_month,
            {last_month} as last_month
        from {checked("eligibility")}"""
    return Model("work.covered_run", "a run of one coverage's months", merged_runs(spans, COVERAGE))


def claim_within_coverage(*dates: str) -> Test:
    day = f"coalesce({listed(dates, 'rec')})" if dates[1:] else f"rec.{dates[0]}"

    def rule(_: Context, table: str) -> Logic:
        runs = _covered_runs()
        return Logic(
            f"{present(*COVERAGE)}"
            f" and {day} between {literal(date(2000, 1, 1))} and {Cutoff(table)}",
            "covered.person_id is null",
            joins=(
                f"left join {runs.name} as covered on {same('covered', 'rec', COVERAGE)}"
                f" and {covers('covered', month_of(day))}",
            ),
            models=(runs,),
        )

    description = (
        f"No span of the same person, member, payer and plan touches the month of {dates[0]}, so"
        " the line may be missing from core.cost. Spell those four alike on claims and in"
        " eligibility, and check for missing enrollment."
    )
    columns = (*COVERAGE, *dates)
    return Test("no_matching_eligibility_span", Kind.REFERENTIAL, 2, columns, description, rule)
