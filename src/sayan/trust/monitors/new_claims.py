"""Monitors of the claims that are new or changed, which may be a thirtieth of the whole."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from math import log10, sqrt

from sayan.store.history import MonitorResult
from sayan.trust.monitors.chance import NEARLY_ALL, STANDARD_ERRORS, margin
from sayan.trust.monitors.declare import (
    Monitor,
    Reading,
    Succession,
    dollars,
    in_dollars,
    named_months,
    quiet,
)
from sayan.trust.turnover.cohorts import FRESH, Calendar, Claims, TableTurnover
from sayan.trust.turnover.queries import COVERAGE, SCALED, STEPS_PER_DECADE, watched_columns

_VITAL = ("paid_amount", "claim_start_date", "dispensing_date", *COVERAGE)
"""Totals rest on these, so it is a fault if even a part of the claims lose them."""

_SEASONAL = ("deductible_amount empty", "coinsurance_amount empty", "copayment_amount empty")
"""Where null stands for zero, these empty by themselves as members meet their yearly limits."""

_NO_ACCIDENT = 1e-5
_LEAST_SPREAD = 0.3
"""In decades. Amounts that were all alike so far need not stay so."""

_FEWEST_MONTHS = 3
_FIX = "Get a corrected file, or correct the mapping, and build again."


@dataclass(frozen=True)
class Sample:
    """Claims that may have come in one file, and those that they should resemble."""

    name: str
    claims: Claims
    usual: Claims
    month: int | None = None
    """Of service, if they are one month's."""

    @property
    def usual_paid(self) -> Decimal:
        """What so many claims of these types would usually come to."""
        return sum(
            (usual.paid * len(own) / len(usual) for own, usual in self.by_type() if usual),
            Decimal(),
        )

    def by_type(self) -> Iterator[tuple[Claims, Claims]]:
        return zip(self.claims.by_type, self.usual.by_type, strict=True)

    def usual_share(self, name: str) -> float:
        """Of a count, among claims of these types."""
        expected = (len(own) * (usual or self.usual).share(name) for own, usual in self.by_type())
        return sum(expected) / len(self.claims)


def _samples(
    succession: Succession, turnover: TableTurnover, rank: Callable[[Claims], float]
) -> Iterator[Sample]:
    """The widest first. On a first load, a month is set beside the middle ones by `rank`."""
    fresh, before = turnover.fresh, turnover.before
    samples = [Sample("new or changed claims", fresh, before)] if before else []
    for calendar in Calendar:
        months = {
            month: own
            for month, own in fresh.by_month(calendar).items()
            if 4 * len(own) >= turnover.now.usual_month
        }
        if not before and len(months) < _FEWEST_MONTHS:
            continue
        usual = before
        if not before:
            ranked = sorted(months, key=lambda month: rank(months[month]))
            outer = (len(ranked) + 1) // 4
            usual = fresh.within(calendar, ranked[outer : len(ranked) - outer])
        for month, own in months.items():
            name = f"{'new ' if before else ''}claims {calendar} in {named_months([month])}"
            samples.append(Sample(name, own, usual, month if calendar is Calendar.SERVED else None))
    for sample in list(samples):
        for kind, (own, usual) in zip(
            ("institutional", "other than institutional"), sample.by_type(), strict=True
        ):
            if len(own) < len(sample.claims):
                samples.append(Sample(f"{sample.name} ({kind})", own, usual, sample.month))
    least = succession.limit("min_judged_claims")
    return (each for each in samples if min(len(each.claims), len(each.usual)) >= max(least, 1))


def _is_sizeable(sample: Sample, turnover: TableTurnover) -> bool:
    """A few corrections between two deliveries need not look like a month."""
    return 20 * len(sample.claims) >= turnover.now.usual_month


def _has_emptied(succession: Succession, sample: Sample, count: str, *, is_vital: bool) -> bool:
    share, usual, size = sample.claims.share(count), sample.usual_share(count), len(sample.claims)
    if is_vital and share - usual > succession.limit("emptied_share") + margin(size):
        return True
    # One more empty claim is supposed, since a short history does not show that there are none.
    likelihood = min(usual + 1 / len(sample.usual), 1) ** size
    is_expected = usual <= (1 - NEARLY_ALL if count in _SEASONAL else 1 / 2)
    return share >= NEARLY_ALL and is_expected and likelihood < _NO_ACCIDENT


def _emptied(succession: Succession) -> Iterator[Reading]:
    for table, turnover in succession.turnover.tables.items():
        # On a first load, a column that totals do not need may simply have begun in some month.
        columns = [name for name in watched_columns(table) if turnover.before or name in _VITAL]
        found: dict[str, Reading] = {}
        for column, count in (*((n, f"{n} empty") for n in columns), ("paid_amount", "unpaid")):
            if column in found or not turnover.now.count(count):
                continue
            is_vital = column in _VITAL and count != "unpaid"
            for sample in _samples(succession, turnover, partial(Claims.share, name=count)):
                if _is_sizeable(sample, turnover) and _has_emptied(
                    succession, sample, count, is_vital=is_vital
                ):
                    subject = f"{column}: {sample.claims.count(count):,} {sample.name}"
                    found[column] = in_dollars(
                        table, subject, sample.usual_paid, sample.claims.paid
                    )
                    break
        yield from found.values() or [quiet(table)]


def _say_emptied(result: MonitorResult) -> str:
    column, _, claims = (result.subject or "").partition(": ")
    usual, paid = dollars(result.previous_value), dollars(result.current_value)
    where = f"{result.input_table_name}.{column}"
    if column == "paid_amount":
        found = (
            f"{where} is empty, or not above zero, on {claims}: {paid} was paid where about"
            f" {usual} is usual."
        )
    else:
        found = f"{where} is empty on {claims}, with up to {paid} paid."
    return f"{found} The column was probably dropped, renamed or moved. {_FIX}"


def _mean_size(claims: Claims, amount: str) -> float:
    """The mean logarithm, which one huge claim hardly moves."""
    sized = claims.count(f"{amount} sized")
    return claims.count(f"{amount} size") / sized / STEPS_PER_DECADE if sized else 0


def _variance(claims: Claims, amount: str) -> float:
    squares = claims.count(f"{amount} size squared") / claims.count(f"{amount} sized")
    return squares / STEPS_PER_DECADE**2 - _mean_size(claims, amount) ** 2


def _change_of_scale(succession: Succession, sample: Sample, amount: str) -> float | None:
    """In decades, if it is past the limit and past chance."""
    sized = f"{amount} sized"
    size, shift, variance = 0, 0.0, 0.0
    for own, usual in sample.by_type():
        if (count := own.count(sized)) and usual.count(sized):
            spread = max(_variance(own, amount), _variance(usual, amount), _LEAST_SPREAD**2)
            size += count
            shift += count * (_mean_size(own, amount) - _mean_size(usual, amount))
            variance += spread * (count + count**2 / usual.count(sized))
    if size < max(succession.limit("min_judged_claims"), 1):
        return None
    shift, error = shift / size, sqrt(variance) / size
    # Amounts that grow just as they lose their cents need no further proof.
    usually_whole = 1 - sample.usual.count(f"{amount} with cents") / (sample.usual.count(sized) + 1)
    has_cents = sample.claims.count(f"{amount} with cents")
    if shift > 0 and not has_cents and usually_whole**size < _NO_ACCIDENT:
        error = 0
    limit = log10(max(succession.limit("scale_factor"), 1))
    return shift if abs(shift) - STANDARD_ERRORS * error > limit else None


def _rescaled(succession: Succession) -> Iterator[Reading]:
    for table, turnover in succession.turnover.tables.items():
        readings = (
            in_dollars(
                table,
                f"{amount}: {'larger' if shift > 0 else 'smaller'}: {sample.name}",
                sample.usual_paid,
                sample.claims.paid,
            )
            for amount in SCALED
            for sample in _samples(succession, turnover, partial(_mean_size, amount=amount))
            if (shift := _change_of_scale(succession, sample, amount))
        )
        yield next(readings, quiet(table))


def _say_rescaled(result: MonitorResult) -> str:
    column, direction, claims = (result.subject or "").split(": ")
    cause = "be in cents" if direction == "larger" else "have been divided by 100 once too often"
    return (
        f"{result.input_table_name}.{column} is many times {direction} than usual on the {claims}."
        f" They paid {dollars(result.current_value)}, where about"
        f" {dollars(result.previous_value)} is usual. The amounts may {cause}. {_FIX}"
    )


def _misses_cost(succession: Succession, turnover: TableTurnover, sample: Sample) -> bool:
    """Judged by claims, so that one large claim of someone who has left decides nothing."""
    share, usual = sample.claims.share("unreached"), sample.usual_share("unreached")
    is_all_lost = share >= NEARLY_ALL and usual <= 1 / 2
    if not turnover.before:
        # On a first load, eligibility may simply cover fewer months than the claims.
        members = succession.turnover.members_now
        is_covered = 2 * members.get(sample.month or 0, 0) > max(members.values(), default=0)
        return is_all_lost and is_covered and 4 * len(sample.claims) >= turnover.now.usual_month
    persons = max(turnover.persons.get(fate, 0) for fate in FRESH)
    room = succession.limit("unreached_share") + margin(min(len(sample.claims), persons))
    is_large = 4 * len(sample.claims) >= turnover.now.usual_month
    return (is_all_lost and is_large) or (share - usual > room and _is_sizeable(sample, turnover))


def _unreached(succession: Succession) -> Iterator[Reading]:
    for table, turnover in succession.turnover.tables.items():
        readings = (
            in_dollars(table, sample.name, sample.claims.paid, sample.claims.unreached_paid)
            for sample in _samples(succession, turnover, partial(Claims.share, name="unreached"))
            if _misses_cost(succession, turnover, sample)
        )
        yield next(readings, quiet(table))


def _say_unreached(result: MonitorResult) -> str:
    return (
        f"{dollars(result.current_value)} of the {dollars(result.previous_value)} on the"
        f" {result.subject} in {result.input_table_name} has no member month, and would not reach"
        " cost. Check that person_id, member_id, payer and plan are written as in eligibility,"
        " leading zeros included, and that eligibility for these months has arrived. Then build"
        " again."
    )


MONITORS = {
    "claims_emptied": Monitor(
        _emptied,
        "An amount, date or id that claims usually have is missing from nearly all new ones, or"
        " nearly none of them pays anything. For the paid amount, the service date and the member's"
        " ids, a rise of `emptied_share` is enough.",
        _say_emptied,
        blocks=True,
    ),
    "amounts_rescaled": Monitor(
        _rescaled,
        "The typical paid or allowed amount of new claims is over `scale_factor` times larger or"
        " smaller than usual.",
        _say_rescaled,
        blocks=True,
    ),
    "cost_unreached": Monitor(
        _unreached,
        "The share of new claims without a member month is over `unreached_share` above the usual.",
        _say_unreached,
        blocks=True,
    ),
}
