"""One source's totals, arranged for the checks. A month is a number, as `month_of` gives it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from sayan.transform.quality.metrics import totals

CATEGORIES = {
    "medical_claim": ("acute inpatient", "other institutional", "professional"),
    "pharmacy_claim": ("pharmacy",),
}


@dataclass
class Category:
    claims_by_month: Counter[int] = field(default_factory=Counter)
    claims_by_year: Counter[int] = field(default_factory=Counter)
    unpaid_by_year: Counter[int] = field(default_factory=Counter)
    dated: int = 0
    on_the_first: int = 0


@dataclass
class ClaimTable:
    name: str
    categories: dict[str, Category]
    lines_by_paid_month: Counter[int] = field(default_factory=Counter)
    shares_paid: dict[int, Fraction | None] = field(default_factory=dict)
    """The estimate for each service month, if there is one."""
    users_by_year: Counter[int] = field(default_factory=Counter)
    paid_through: int | None = None
    """The month of its paid-through date or, without one, of its incurred-through date."""

    @property
    def kind(self) -> str:
        return self.name.removesuffix("_claim")


@dataclass
class SourceTotals:
    tables: dict[str, ClaimTable] = field(default_factory=dict)
    """Those in which it has lines."""
    members: dict[int, int] = field(default_factory=dict)
    """By month, in order. Months without members are left out."""
    last_enrollment_event: int = 0
    full_year_members: Counter[int] = field(default_factory=Counter)
    inpatient_codes_by_year: Counter[int] = field(default_factory=Counter)
    persons: int = 0
    most_born_on_one_date: int = 0


def read_sources(rows: Mapping[str, Sequence[Sequence[Any]]]) -> dict[str | None, SourceTotals]:
    sources: dict[str | None, SourceTotals] = defaultdict(SourceTotals)
    for name, table, _, paid_month, lines, _ in rows[totals.PAYMENTS]:
        tables = sources[name].tables
        if table not in tables:
            tables[table] = ClaimTable(table, {each: Category() for each in CATEGORIES[table]})
        if paid_month is not None:
            tables[table].lines_by_paid_month[paid_month] += lines
    for name, table, month, share in rows[totals.COMPLETION]:
        sources[name].tables[table].shares_paid[month] = None if share is None else Fraction(share)
    for name, table, category, month, *counts in rows[totals.CLAIMS]:
        _add_claims(sources[name].tables[table].categories[category], month, *map(int, counts))

    for name, month, _, is_latest in rows[totals.MEMBER_CHANGES]:
        if is_latest:
            sources[name].last_enrollment_event = month
    for name, members in members_by_month(rows[totals.MEMBER_CHANGES]).items():
        sources[name].members = members

    for name, year, persons, medical, pharmacy in rows[totals.USERS]:
        sources[name].full_year_members[year] = int(persons)
        users = {"medical": medical, "pharmacy": pharmacy}
        for table in sources[name].tables.values():
            table.users_by_year[year] = int(users[table.kind])
    for name, year, codes in rows[totals.DIAGNOSES]:
        sources[name].inpatient_codes_by_year[year] = int(codes)
    for name, persons, most in rows[totals.BIRTH_DATES]:
        sources[name].persons, sources[name].most_born_on_one_date = int(persons), int(most)
    return dict(sources)


def members_by_month(changes: Sequence[Sequence[Any]]) -> dict[str | None, dict[int, int]]:
    """Each source's members in each month that has any, from the rows of `MEMBER_CHANGES`."""
    steps: dict[str | None, dict[int, int]] = defaultdict(dict)
    for name, month, step, _ in changes:
        steps[name][month] = int(step)
    return {name: _running_totals(by_month) for name, by_month in steps.items()}


def _add_claims(
    category: Category, month: int | None, claims: int, unpaid: int, dated: int, on_the_first: int
) -> None:
    category.dated += dated
    category.on_the_first += on_the_first
    if month is not None:
        category.claims_by_month[month] += claims
        category.claims_by_year[month // 12] += claims
        category.unpaid_by_year[month // 12] += unpaid


def _running_totals(steps: Mapping[int, int]) -> dict[int, int]:
    found, total = {}, 0
    for month in range(min(steps), max(steps)):
        if total := total + steps.get(month, 0):
            found[month] = total
    return found
