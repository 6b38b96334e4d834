"""How far a source's claims reach: its paid-through and incurred-through dates.

The latest date will not do, since one mistyped claim would move it. So the last few claims are in
doubt, and those just before them set a pace. Picture a slow clock that expects a tenth of that
pace. The through date is the day on which the claims are furthest ahead of the clock: real claims
keep gaining on it, and a stray one cannot make up for the empty days before it. The rule scales
itself to a plan of any size, and follows payments that taper off.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from math import ceil

from sayan.sql.expressions import days_between, listed, month_of, union_all, year_month
from sayan.sql.model import Model
from sayan.sql.quoting import inline_table
from sayan.sql.records import RecordTable
from sayan.sql.run_date import Cutoff
from sayan.transform.quality.catalog.summaries import SERVICE_DATE
from sayan.transform.quality.metrics.totals import FIRST_DAY

_SLOWDOWN = 10
# Strays are few: ten claims, or one in a thousand. More than that is data, however thin.
_FEW_CLAIMS, _FEW_ONE_IN = 10, 1000
# A handful of claims that share a day show no pace, and are taken for a month's.
_HANDFUL, _MONTH_DAYS = 40, 30


@dataclass(frozen=True)
class ThroughDates:
    """The first three are of the medical claims or, if there are none, of the pharmacy claims."""

    data_source: str | None
    paid_through: date | None
    """Null if most claims have no paid date."""
    incurred_through: date | None
    complete_through_month: str | None
    """The last month, as YYYYMM, that has claims and is old enough to have been paid in full."""
    medical_paid_through: date | None
    medical_incurred_through: date | None
    pharmacy_paid_through: date | None
    pharmacy_incurred_through: date | None

    @property
    def worded(self) -> str:
        """As in `paid through 2024-06-30 and incurred through 2024-06-27`."""
        days = {"paid": self.paid_through, "incurred": self.incurred_through}
        return " and ".join(f"{basis} through {day}" for basis, day in days.items() if day)

    def last_month(self, table: str) -> int | None:
        """The month from which a claims table's maturity is counted back, as a month number."""
        day = {
            "medical_claim": self.medical_paid_through or self.medical_incurred_through,
            "pharmacy_claim": self.pharmacy_paid_through or self.pharmacy_incurred_through,
        }[table]
        return day.year * 12 + day.month - 1 if day else None


_GRAIN = "a source with dated claims"
OF_CORE = RecordTable("data_quality.claims_through", _GRAIN, ThroughDates)
OF_INPUT = RecordTable("sayan_store.input_through", _GRAIN, ThroughDates)


def maturity_months(table: str, thresholds: Mapping[str, Decimal]) -> int:
    return ceil(thresholds[f"{table.removesuffix('_claim')}_maturity_months"])


def through_dates(name: str, rows_of: Callable[[str], str], limits: Mapping[str, Decimal]) -> Model:
    """A table of `ThroughDates`. `rows_of` names the relation that has a claims table's lines."""

    def day_of(table: str, basis: str) -> str:
        return f"""max(case when input_table_name = '{table}' and basis = '{basis}'
            then through_date end) as {table.removesuffix("_claim")}_{basis}_through"""

    def leading(medical: object, pharmacy: object) -> str:
        return f"case when medical_incurred_through is null then {pharmacy} else {medical} end"

    by_table = [day_of(table, basis) for table in SERVICE_DATE for basis in ("paid", "incurred")]
    wait = leading(
        medical=maturity_months("medical_claim", limits),
        pharmacy=maturity_months("pharmacy_claim", limits),
    )
    mature = f"{month_of('coalesce(paid_through, incurred_through)')} - wait_months"
    complete = f"least({mature}, {month_of('incurred_through')})"
    query = f"""
        with {_through_days(rows_of)},
        by_table as (select data_source, {listed(by_table)} from through_days group by data_source),
        by_source as (
            select *, {wait} as wait_months,
                {leading("medical_paid_through", "pharmacy_paid_through")} as paid_through,
                coalesce(medical_incurred_through, pharmacy_incurred_through) as incurred_through
            from by_table
        )
        select data_source, paid_through, incurred_through,
            case when incurred_through is not null then {year_month(complete)} end
                as complete_through_month,
            medical_paid_through, medical_incurred_through,
            pharmacy_paid_through, pharmacy_incurred_through
        from by_source"""
    return Model(name, _GRAIN, query)


def _through_days(rows_of: Callable[[str], str]) -> str:
    """Common table expressions that end in `through_days`: a date for each table and basis."""
    series = "data_source, input_table_name, basis"
    few = f"greatest({_FEW_CLAIMS}, total // {_FEW_ONE_IN})"
    # The pace is that of the claims between these two places in date order.
    first, last = f"greatest(total - 3 * {few}, total // 4)", f"(total - least({few}, total // 4))"
    shortest = f"case when total < {_HANDFUL} then {_MONTH_DAYS} else 1 end"
    days = f"greatest({days_between('pace_from', 'pace_until')}, {shortest})"
    elapsed = f"cast({days_between('pace_until', 'claim_date')} as bigint)"
    # Claims so far, less the clock's; multiplied out, so that every engine computes it exactly.
    ahead = f"so_far * {_SLOWDOWN} * {days} - ({last} - {first}) * {elapsed}"
    return f"""
        daily as (
            select {series}, case basis when 'paid' then paid else incurred end as claim_date,
                sum(claims) as claims
            from ({union_all(_dated_claims(table, rows_of(table)) for table in SERVICE_DATE)}) as d
            cross join ({inline_table(["basis"], [["paid"], ["incurred"]])}) as bases
            group by 1, 2, 3, 4
        ),
        counted as (
            select *, sum(claims) over (partition by {series}) as with_undated from daily
        ),
        running as (
            select {series}, claim_date, with_undated,
                cast(sum(claims) over (partition by {series}) as bigint) as total,
                cast(sum(claims) over (
                    partition by {series} order by claim_date
                    rows between unbounded preceding and current row
                ) as bigint) as so_far
            from counted where claim_date is not null
        ),
        paced as (
            select *,
                min(case when so_far >= {first} then claim_date end)
                    over (partition by {series}) as pace_from,
                min(case when so_far >= {last} then claim_date end)
                    over (partition by {series}) as pace_until
            from running where basis = 'incurred' or total * 2 >= with_undated
        ),
        through_days as (
            select {series}, claim_date as through_date from paced where claim_date >= pace_until
            qualify row_number() over (
                partition by {series} order by {ahead} desc, claim_date desc
            ) = 1
        )"""


def _dated_claims(table: str, rows: str) -> str:
    """Claims and not lines, since one mistyped claim may have hundreds."""

    def plausible(value: str) -> str:
        day = f"cast({value} as date)"
        return f"case when {day} between {FIRST_DAY} and {Cutoff(table)} then {day} end"

    return f"""
        select data_source, '{table}' as input_table_name,
            {plausible(SERVICE_DATE[table])} as incurred, {plausible("rec.paid_date")} as paid,
            greatest(count(distinct claim_id), 1) as claims
        from {rows} as rec group by 1, 3, 4"""
