"""A line's member month, or why it has none, and whether its amount is in `core.cost`."""

from collections.abc import Iterable
from dataclasses import dataclass

from sayan.engines import Engine
from sayan.sql.expressions import all_of, month_of, year_month
from sayan.sql.quoting import literal
from sayan.tools.explain.lookup import Fields, select
from sayan.transform.claims.enrollment import COVERAGE, LINE_DATES
from sayan.transform.core.reasons import MONTH_EXCEPTIONS, Unenrolled


@dataclass(frozen=True)
class MemberMonth:
    member_month_id: str | None
    year_month: str | None
    """The month in which the line's enrollment was looked for."""
    none_because: str | None = None
    cost_month: str | None = None
    """The month of `core.cost` that has the line's amount, if one does."""
    explained: bool = True
    """False if the build stored no reasons, so that the two fields above are not known."""


def month_columns(table: str) -> str:
    """What `member_month` needs besides a Core line's own columns."""
    enrolled_in, costed_in = map(month_of, LINE_DATES[table])
    return f"""{enrolled_in} as _sayan_enrolled_in, {costed_in} as _sayan_costed_in,
        {year_month(enrolled_in)} as _sayan_year_month"""


def member_month(engine: Engine, line: Fields) -> MemberMonth:
    """What the build decided about a line's month.

    `line` is a row of a Core claims table, with its `month_columns`.
    """
    month_id, month = line["member_month_id"], line["_sayan_year_month"]
    if not engine.find(MONTH_EXCEPTIONS):
        return MemberMonth(month_id, month, explained=False)
    months = {name: line[f"_sayan_{name}"] for name in ("enrolled_in", "costed_in")}
    exceptions = engine.rows(
        f"""select unenrolled, {year_month("cost_month")} from {MONTH_EXCEPTIONS}
        where {_same_as(line | months, (*COVERAGE, *months))}"""
    )
    if not exceptions:
        return MemberMonth(month_id, month, cost_month=month)
    unenrolled, cost_month = exceptions[0]
    return MemberMonth(
        member_month_id=month_id,
        year_month=month,
        none_because=_in_words(engine, Unenrolled(unenrolled), line) if unenrolled else None,
        cost_month=cost_month,
    )


def _same_as(line: Fields, columns: Iterable[str]) -> str:
    return all_of(f"{name} is not distinct from {literal(line[name])}" for name in columns)


def _in_words(engine: Engine, reason: Unenrolled, line: Fields) -> str:
    month = line["_sayan_year_month"]
    match reason:
        case Unenrolled.NO_DATE:
            return "the date that enrollment is judged by is null"
        case Unenrolled.NULL_IN_COVERAGE:
            nulls = [name for name in COVERAGE if line[name] is None]
            return f"{' and '.join(nulls)} {'are' if nulls[1:] else 'is'} null"
        case Unenrolled.OTHER_COVERAGE:
            return f"in {month} the person was enrolled under {_other_coverages(engine, line)}"
        case Unenrolled.AFTER_RUN_DATE:
            return f"{month} is after the run date, where member months end"
        case Unenrolled.UNKNOWN_PERSON:
            return "the person is not in eligibility"
        case Unenrolled.NOT_THAT_MONTH:
            return f"the person was not enrolled in {month}"


def _other_coverages(engine: Engine, line: Fields) -> str:
    """How the person's coverages in the line's month differ from the line's."""
    months = select(
        engine,
        f"""select * from claims_preprocessing.member_month
        where {_same_as(line, ("person_id", "data_source"))}
            and year_month = {literal(line["_sayan_year_month"])}""",
    )
    differences = {
        f"{name} {row[name]!r}, not {line[name]!r}"
        for row in months
        for name in COVERAGE
        if row[name] != line[name]
    }
    return "; ".join(sorted(differences))
