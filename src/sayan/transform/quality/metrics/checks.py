"""The aggregate checks: what each measures in one source, and between which limits it passes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import ceil

from sayan.transform.quality.metrics.source import ClaimTable, SourceTotals

Limits = Mapping[str, Fraction]

_MIN_BASELINE_MONTHS = 6
_MIN_SERVICE_MONTHS = 12
_NEIGHBOURS = 3


@dataclass(frozen=True)
class Reading:
    table: str
    category: str | None
    period: str | None
    value: Fraction | None
    has_volume: bool
    """Whether there is enough data to judge the value."""
    lower: Fraction | None = None
    upper: Fraction | None = None


@dataclass(frozen=True)
class Check:
    read: Callable[[SourceTotals, Limits], Iterator[Reading]]
    severity: int
    grain: str
    description: str
    """What fails, and what to do about it."""
    thresholds: tuple[str, ...]


def _label(month: int) -> str:
    return f"{month // 12}{month % 12 + 1:02}"


def _ratio(part: Fraction | int, whole: Fraction | int) -> Fraction | None:
    return Fraction(part, whole) if whole else None


def _median(values: Iterable[Fraction | int]) -> Fraction:
    """Exact. Fractions themselves are slow to compare."""
    ordered = sorted(values, key=float)
    middle = len(ordered) // 2
    return Fraction(ordered[middle] + ordered[~middle], 2)


def _mature(months: Iterable[int], table: ClaimTable, limits: Limits) -> list[int]:
    through, wait = table.paid_through, ceil(limits[f"{table.kind}_maturity_months"])
    return [] if through is None else sorted(month for month in months if month <= through - wait)


def _missing_service_months(source: SourceTotals, limits: Limits) -> Iterator[Reading]:
    for table in source.tables.values():
        months = _mature(source.members, table, limits)
        member_months = sum(source.members[month] for month in months)
        for name, category in table.categories.items():
            claims = category.claims_by_month
            total = sum(claims[month] for month in months)
            for month in months:
                expected = Fraction(source.members[month] * total, member_months)
                enough = total > 0 and expected >= limits["min_expected_claims"]
                found = Fraction(claims[month])
                yield Reading(table.name, name, _label(month), found, enough, lower=Fraction(1))


def _volume_outliers(source: SourceTotals, limits: Limits) -> Iterator[Reading]:
    members, bounds = source.members, (limits["volume_ratio_low"], limits["volume_ratio_high"])
    for table in source.tables.values():
        for name, category in table.categories.items():
            claims = category.claims_by_month
            rates = {month: Fraction(claims[month], count) for month, count in members.items()}
            for month in _mature({*members, *claims}, table, limits):
                past = [earlier for earlier in range(month - 12, month) if earlier in rates]
                value = None
                if month in rates and len(past) >= _MIN_BASELINE_MONTHS:
                    value = _ratio(rates[month], _median(rates[earlier] for earlier in past))
                enough = sum(claims[m] for m in past) >= limits["min_monthly_claims"] * len(past)
                yield Reading(table.name, name, _label(month), value, enough, *bounds)


def _missing_paid_months(source: SourceTotals, limits: Limits) -> Iterator[Reading]:
    for table in source.tables.values():
        lines = table.lines_by_paid_month
        first, last = min(lines, default=0), max(lines, default=0)
        last_served = max(table.shares_paid, default=last)
        for month in range(first + 1, last):
            around = range(max(first, month - _NEIGHBOURS), min(last, month + _NEIGHBOURS) + 1)
            usual = _median(lines[other] for other in around if other != month)
            value, enough = _ratio(lines[month], usual), usual >= limits["min_paid_lines"]
            # Once services stop, payments taper off. A lost file breaks the taper.
            if month > last_served and lines[month - 1] > lines[month] >= lines[month + 1] > 0:
                enough = False
            yield Reading(
                table.name, None, _label(month), value, enough, limits["paid_month_ratio"]
            )


def _incomplete_months(source: SourceTotals, limits: Limits) -> Iterator[Reading]:
    for table in source.tables.values():
        enough = len(table.shares_paid) >= _MIN_SERVICE_MONTHS
        for month, share in sorted(table.shares_paid.items()):
            yield Reading(table.name, None, _label(month), share, enough, limits["min_completion"])


def _enrollment_steps(source: SourceTotals, limits: Limits) -> Iterator[Reading]:
    members, last = source.members, source.last_enrollment_event
    for month in range(min(members, default=last + 1), last + 1):
        before = members.get(month - 1, 0)
        change = _ratio(members.get(month, 0) - before, before)
        step = limits["enrollment_step" if month % 12 else "january_enrollment_step"]
        enough = before >= limits["min_members"]
        yield Reading("eligibility", None, _label(month), change, enough, -step, step)


def _shares_of_users(source: SourceTotals, limits: Limits) -> Iterator[Reading]:
    decembers = {month // 12 * 12 + 11 for month in source.members}
    for table in source.tables.values():
        bounds = limits[f"min_{table.kind}_users"], limits["max_users"]
        for december in _mature(decembers, table, limits):
            year = december // 12
            persons = source.full_year_members[year]
            share = _ratio(table.users_by_year[year], persons)
            enough = persons >= limits["min_members"]
            yield Reading(table.name, None, str(year), share, enough, *bounds)


def _shares_unpaid(source: SourceTotals, limits: Limits) -> Iterator[Reading]:
    for table in source.tables.values():
        for name, category in table.categories.items():
            for year, claims in sorted(category.claims_by_year.items()):
                share = _ratio(category.unpaid_by_year[year], claims)
                enough = claims >= limits["min_yearly_claims"]
                yield Reading(
                    table.name, name, str(year), share, enough, upper=limits["max_unpaid_share"]
                )


def _inpatient_diagnoses(source: SourceTotals, limits: Limits) -> Iterator[Reading]:
    if table := source.tables.get("medical_claim"):
        name = "acute inpatient"
        for year, claims in sorted(table.categories[name].claims_by_year.items()):
            mean = _ratio(source.inpatient_codes_by_year[year], claims)
            enough = claims >= limits["min_yearly_claims"]
            yield Reading(
                table.name, name, str(year), mean, enough, limits["min_inpatient_diagnoses"]
            )


def _heaped_dates(source: SourceTotals, limits: Limits) -> Iterator[Reading]:
    def reading(table: str, category: str | None, heaped: int, total: int, limit: str) -> Reading:
        enough = total >= limits["min_heaping_records"]
        return Reading(table, category, None, _ratio(heaped, total), enough, upper=limits[limit])

    if source.persons:
        counts = source.most_born_on_one_date, source.persons
        yield reading("eligibility", None, *counts, "max_birth_date_share")
    for table in source.tables.values():
        # Facilities bill by the month, so their claims do start on the 1st.
        name = "professional" if table.kind == "medical" else "pharmacy"
        counts = table.categories[name].on_the_first, table.categories[name].dated
        yield reading(table.name, name, *counts, "max_first_of_month_share")


CHECKS = {
    "missing_service_month": Check(
        _missing_service_months,
        2,
        "category and mature month with members",
        "A month has members but no claims of a category that is otherwise in regular use. Look for"
        " a file that was not loaded, or for enrollment that reaches back further than the claims.",
        ("min_expected_claims",),
    ),
    "monthly_volume_outlier": Check(
        _volume_outliers,
        2,
        "category and mature month",
        "Claims per member are far from their median over the 12 months before, of which 6 must"
        " have members. Look for a partial file, a file loaded twice or a gap in eligibility.",
        ("volume_ratio_low", "volume_ratio_high", "min_monthly_claims"),
    ),
    "missing_paid_month": Check(
        _missing_paid_months,
        2,
        "table and paid month, except the first and last",
        "Few lines were paid in a month, against the median of up to 3 months on each side. Ask"
        " the source for that month's delivery. Payments that taper off after the last service"
        " month are not judged.",
        ("paid_month_ratio", "min_paid_lines"),
    ),
    "paid_lag_completion": Check(
        _incomplete_months,
        2,
        "table and service month",
        "Going by how earlier months were paid, too much of this month is still to come. That is"
        " normal for the latest months: leave them out of trends, or divide their amounts by the"
        " value. It takes 12 service months to judge.",
        ("min_completion",),
    ),
    "enrollment_step_change": Check(
        _enrollment_steps,
        2,
        "month",
        "The number of members moved sharply from the month before. Unless a group joined or left,"
        " look for a missing eligibility file or for wrong span dates.",
        ("enrollment_step", "january_enrollment_step", "min_members"),
    ),
    "share_of_members_with_claims": Check(
        _shares_of_users,
        2,
        "table and mature year",
        "Of the persons enrolled all year, too few or nearly all have a claim. If few, check that"
        " person_id agrees between the tables. If nearly all, eligibility may have been derived"
        " from claims: ask for the full roster.",
        ("min_medical_users", "min_pharmacy_users", "max_users", "min_members"),
    ),
    "share_of_claims_unpaid": Check(
        _shares_unpaid,
        2,
        "category and service year",
        "Too many claims have a total paid amount that is null or 0. Check the mapping of"
        " paid_amount, and whether denied or capitated claims are mixed in.",
        ("max_unpaid_share", "min_yearly_claims"),
    ),
    "diagnoses_per_inpatient_claim": Check(
        _inpatient_diagnoses,
        3,
        "service year",
        "Acute inpatient claims average few distinct diagnosis codes, which lowers risk scores. Map"
        " every diagnosis column, or ask the source for the full list.",
        ("min_inpatient_diagnoses", "min_yearly_claims"),
    ),
    "date_heaping": Check(
        _heaped_dates,
        3,
        "table",
        "Too many persons share a birth date, or too many professional or pharmacy claims are dated"
        " on the 1st of a month. Map a default date to null, and ask for exact dates.",
        ("max_birth_date_share", "max_first_of_month_share", "min_heaping_records"),
    ),
}
