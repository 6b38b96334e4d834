"""A line's member month, or why it has none, and whether its amount is in `core.cost`."""

from dataclasses import dataclass

from sayan.engines import Engine
from sayan.sql.expressions import month_of, year_month
from sayan.sql.quoting import literal
from sayan.store import history
from sayan.tools.explain.lookup import Fields, select
from sayan.transform.claims.enrollment import COVERAGE, LINE_DATES
from sayan.transform.normalize.rows import promoted


@dataclass(frozen=True)
class MemberMonth:
    member_month_id: str | None
    year_month: str | None
    """The month in which the line's enrollment was looked for."""
    none_because: str | None
    cost_month: str | None
    """The month of `core.cost` that has the line's amount, if one does."""


def month_columns(table: str) -> str:
    """What `member_month` needs besides a Core line's own columns."""
    enrolled_on, costed_on = (year_month(month_of(day)) for day in LINE_DATES[table])
    return f"{enrolled_on} as _sayan_enrolled_in, {costed_on} as _sayan_costed_in"


def member_month(engine: Engine, line: Fields) -> MemberMonth:
    month, costed_in = line["_sayan_enrolled_in"], line["_sayan_costed_in"]
    person = " and ".join(f"{n} = {literal(line[n])}" for n in ("person_id", "data_source"))
    months = select(engine, f"select * from claims_preprocessing.member_month where {person}")
    covered = {
        row["year_month"]
        for row in months
        if all(line[name] is not None and row[name] == line[name] for name in COVERAGE)
    }
    cost_month = next((each for each in (costed_in, month) if each in covered), None)
    if line["member_month_id"]:
        return MemberMonth(line["member_month_id"], month, None, cost_month)

    if month is None:
        reason = "the date that enrollment is judged by is null"
    elif nulls := [name for name in COVERAGE if line[name] is None]:
        reason = f"{' and '.join(nulls)} {'are' if nulls[1:] else 'is'} null"
    elif others := [row for row in months if row["year_month"] == month]:
        differences = {
            f"{name} {row[name]!r}, not {line[name]!r}"
            for row in others
            for name in COVERAGE
            if row[name] != line[name]
        }
        reason = f"in {month} the person was enrolled under {'; '.join(sorted(differences))}"
    elif int(month) > _run_month(engine):
        reason = f"{month} is after the run date, where member months end"
    elif not engine.scalar(f"select count(*) from {promoted('eligibility')} where {person}"):
        reason = "the person is not in eligibility"
    else:
        reason = f"the person was not enrolled in {month}"
    return MemberMonth(None, month, reason, cost_month)


def _run_month(engine: Engine) -> int:
    builds = engine.read(history.RUNS, "status = 'succeeded' and command <> 'check'")
    day = max(builds, key=lambda run: run.run_id).as_of_date
    return day.year * 100 + day.month
