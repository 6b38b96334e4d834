"""The source and the months that all of its figures describe."""

from collections.abc import Mapping
from dataclasses import dataclass

from sayan.engines import Engine
from sayan.sql.expressions import among, month_of
from sayan.tools.report.months import month_label, month_number
from sayan.tools.report.population.suppression import FEWEST_SHOWN, suppressed
from sayan.transform.through_dates import ThroughDates

YEAR = 12
NO_CLAIMS = "No claim of this source falls in a month with members."


@dataclass(frozen=True, kw_only=True)
class Scope:
    engine: Engine
    own: str
    """The condition that a row is the source's."""
    members: Mapping[int, int]
    """People by month number."""
    member_months: Mapping[int, int]
    """The same, with a person counted in each of their plans."""
    complete: range
    """Up to 24 complete months."""
    last_month: int
    """The last with claims, complete or not."""
    has_medical_claims: bool

    @property
    def years(self) -> list[range]:
        """The last 12 complete months, after those before them if there are any."""
        return [months for months in (self.complete[:-YEAR], self.complete[-YEAR:]) if months]

    @property
    def months(self) -> range:
        """The complete ones, and up to a year after them."""
        end = self.complete.stop if self.complete else self.last_month + 1 - YEAR
        first = self.complete.start if self.complete else max(end, min(self.members))
        return range(first, min(max(self.last_month + 1, end), end + YEAR))

    @property
    def hidden_months(self) -> set[int]:
        """An amount and its PMPM give a month's members, and a rate gives a year's total."""
        later = [month for month in self.months if month not in self.complete]
        hidden = set()
        for months in (*self.years, later):
            newest_first = months[::-1]
            people = [self.members.get(month, 0) for month in newest_first]
            hidden |= {newest_first[place] for place in suppressed(people)}
        return hidden

    def member_months_in(self, months: range) -> int:
        return sum(self.member_months.get(month, 0) for month in months)

    def enrolled(self, months: range) -> str:
        """A query for each person's `year_month`s among these."""
        return f"""
            select distinct person_id, year_month from core.member_month
            where {self.own} and {within(months)}"""

    def people_in(self, months: range) -> int:
        query = f"select count(distinct person_id) from ({self.enrolled(months)}) as enrolled"
        return int(self.engine.scalar(query))


def within(months: range) -> str:
    """The condition that `year_month` is one of these."""
    first, last = (month_label(month).replace("-", "") for month in (months[0], months[-1]))
    return f"year_month between '{first}' and '{last}'"


def worded(months: range) -> str:
    return f"{month_label(months[0])} to {month_label(months[-1])}"


def read_scope(engine: Engine, source: str | None, through: ThroughDates | None) -> Scope | str:
    """The scope, or the reason that the source has no figures."""
    own = among("data_source", [source])
    counts = []
    if "core.member_month" in engine.own(["core"]):
        counts = engine.rows(f"""
            select year_month, count(distinct person_id), count(*)
            from core.member_month where {own} group by year_month""")
    if not counts:
        return "Core has no member months of this source. They come from its eligibility."
    members = {month_number(month): people for month, people, _ in counts}
    if max(members.values()) < FEWEST_SHOWN:
        return "This source has too few members for any figure to be shown."
    if not (through and through.incurred_through):
        return "Core has no claims of this source, or an older Sayan built it. Run `sayan build`."
    last_day = through.incurred_through
    return Scope(
        engine=engine,
        own=own,
        members=members,
        member_months={month_number(month): rows for month, _, rows in counts},
        complete=_complete(engine, own, through, min(members))[-2 * YEAR :],
        last_month=last_day.year * YEAR + last_day.month - 1,
        has_medical_claims=through.medical_incurred_through is not None,
    )


def _complete(engine: Engine, own: str, through: ThroughDates, first_enrolled: int) -> range:
    """The finance mart knows best, since it also sees how slowly a source pays."""
    if "finance.pmpm" in engine.own(["finance"]):
        ((first, last),) = engine.rows(f"""
            select min(year_month), max(year_month)
            from finance.pmpm where {own} and complete_flag = 1""")
        return range(month_number(first), month_number(last) + 1) if first else range(0)
    first = engine.scalar(f"""
        select min({month_of("encounter_start_date")}) from core.encounter
        where {own} and encounter_source_type = 'claim'""")
    if first is None or through.complete_through_month is None:
        return range(0)
    return range(max(first, first_enrolled), month_number(through.complete_through_month) + 1)
