"""What a source lacks as a whole, so that its totals mislead although its records may pass.

These are measured in every run, with data quality on or off.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from itertools import groupby
from math import ceil
from typing import Any

from sayan.contract.shortfall import Shortfall
from sayan.sql.expressions import flag, month_of, strip, union_all
from sayan.sql.model import Model
from sayan.transform.quality.catalog.shared import INSTITUTIONAL
from sayan.transform.quality.catalog.summaries import SERVICE_DATE
from sayan.transform.quality.checked import checked
from sayan.transform.through_dates import ThroughDates, maturity_months
from sayan.trust.monitors.declare import month_name

SUPPLIED = "sayan_store.input_supplied"

TITLES = {
    "bill_types_supplied": "Institutional lines have no bill type",
    "paid_amounts_supplied": "Claims have no paid amount",
    "amounts_read": "Claims have amounts that were not read",
    "enrolled_months_have_claims": "Enrolled months have no claims",
}
"""By check. A shortfall is accepted as `<table>__<check>`."""

_NEARLY_ALL = Fraction(9, 10)
_NEARLY_NONE = Fraction(1, 20)
_THINLY_ENROLLED = Fraction(1, 10)
_STRETCHES_NAMED = 3


@dataclass
class _Supply:
    """What one claims table of one source holds."""

    claims_by_month: Counter[int | None] = field(default_factory=Counter)
    paid_claims: int = 0
    institutional_lines: int = 0
    billed_lines: int = 0


def supplied_table() -> Model:
    """The counts that `find` reads."""
    grain = "a source, a claims table and a service month"
    return Model(SUPPLIED, grain, union_all(map(_counts, SERVICE_DATE)))


def _counts(table: str) -> str:
    institutional = billed = "false"
    if table == "medical_claim":
        institutional = INSTITUTIONAL.sql
        billed = f"{institutional} and {strip('rec.bill_type_code')} <> ''"
    # By claim, since many payers put the whole amount on a claim's first line.
    return f"""
        select data_source, '{table}' as input_table_name, month_number, count(*) as claims,
            count(is_paid) as paid_claims, sum(institutional) as institutional_lines,
            sum(billed) as billed_lines
        from (
            select data_source, {month_of(SERVICE_DATE[table])} as month_number,
                coalesce(rec.claim_id, '') as claim,
                max(case when rec.paid_amount <> 0 then 1 end) as is_paid,
                sum({flag(institutional)}) as institutional, sum({flag(billed)}) as billed
            from {checked(table)} as rec group by 1, 2, 3
        ) as claims
        group by data_source, month_number"""


def find(
    rows: Iterable[Sequence[Any]],
    members: Mapping[str | None, Mapping[int, int]],
    through: Mapping[str | None, ThroughDates],
    thresholds: Mapping[str, Decimal],
) -> Iterator[Shortfall]:
    """Every source's shortfalls, from the rows of `SUPPLIED` and its members by month."""
    supplies: dict[tuple[str | None, str], _Supply] = defaultdict(_Supply)
    for source, table, month, claims, paid, institutional, billed in rows:
        supply = supplies[source, table]
        supply.claims_by_month[month] += claims
        supply.paid_claims += paid
        supply.institutional_lines += int(institutional)
        supply.billed_lines += int(billed)
    for source, table in sorted(supplies, key=str):
        supply = supplies[source, table]
        yield from _without_bill_types(source, table, supply)
        yield from _without_paid_amounts(source, table, supply)
        if source in through:
            settled = _settled_months(members.get(source, {}), through[source], thresholds)
            enough = Fraction(thresholds["min_expected_claims"])
            yield from _without_claims(source, table, supply, settled, enough)


def _without_bill_types(source: str | None, table: str, supply: _Supply) -> Iterator[Shortfall]:
    lines = supply.institutional_lines
    lacking = lines - supply.billed_lines
    if lacking and lacking >= _NEARLY_ALL * lines:
        yield Shortfall(
            data_source=source,
            table=table,
            check="bill_types_supplied",
            columns=("bill_type_code",),
            failed_count=lacking,
            tested_count=lines,
            reason=f"{lacking:,} of {lines:,} institutional lines have no bill type, so stays and"
            " facility visits cannot be told apart. Map bill_type_code.",
        )


def _without_paid_amounts(source: str | None, table: str, supply: _Supply) -> Iterator[Shortfall]:
    claims = supply.claims_by_month.total()
    lacking = claims - supply.paid_claims
    if lacking >= _NEARLY_ALL * claims:
        yield Shortfall(
            data_source=source,
            table=table,
            check="paid_amounts_supplied",
            columns=("paid_amount",),
            failed_count=lacking,
            tested_count=claims,
            reason=f"{lacking:,} of {claims:,} claims in {table} have no paid amount, or one of 0,"
            " so cost is understated. Map paid_amount.",
        )


def _settled_months(
    members: Mapping[int, int], through: ThroughDates, thresholds: Mapping[str, Decimal]
) -> dict[int, int]:
    """The members of each month whose claims should have come by now, in every table."""
    reached = max(through.last_month(table) or 0 for table in SERVICE_DATE)
    last = reached - max(maturity_months(table, thresholds) for table in SERVICE_DATE)
    # One mistyped span would otherwise bring years of months without claims.
    peak = max(members.values(), default=0)
    fewest = max(ceil(_THINLY_ENROLLED * peak), min(2, peak))
    return {month: count for month, count in members.items() if month <= last and count >= fewest}


def _without_claims(
    source: str | None, table: str, supply: _Supply, members: Mapping[int, int], enough: Fraction
) -> Iterator[Shortfall]:
    if not members:
        return
    claims = supply.claims_by_month
    # Later months' claims count too, or a source with only those would expect none.
    later = [month for month in claims if month is not None and month > max(members)]
    rate = Fraction(
        sum(claims[month] for month in (*members, *later)),
        sum(members.values()) + len(later) * members[max(members)],
    )

    def is_empty(month: int) -> bool:
        return month in members and claims[month] <= _NEARLY_NONE * rate * members[month]

    calendar = range(min(members), max(members) + 1)
    empty = (list(months) for is_gap, months in groupby(calendar, is_empty) if is_gap)
    # A few members can go without a claim by chance, however many claims they have otherwise.
    gaps = [gap for gap in empty if sum(members[m] for m in gap) * min(rate, Fraction(1)) >= enough]
    if gaps:
        count = sum(map(len, gaps))
        named = ", ".join(map(_stretch, gaps[:_STRETCHES_NAMED]))
        yield Shortfall(
            data_source=source,
            table=table,
            check="enrolled_months_have_claims",
            columns=("paid_amount", "claim_start_date", "dispensing_date"),
            failed_count=count,
            tested_count=len(members),
            reason=f"{table} has no claims, or next to none, in {count:,} enrolled"
            f" month{'s' * (count > 1)} ({named}{' and more' * (len(gaps) > _STRETCHES_NAMED)}),"
            " so PMPM is understated. Load the missing claims, or limit eligibility to the months"
            " that the claims cover.",
        )


def _stretch(months: Sequence[int]) -> str:
    ends = sorted({months[0], months[-1]})
    return " to ".join(map(month_name, ends))
