"""The S1 tests that have got so much worse that the default gate holds their source.

Any real feed has the odd bad record. That keeps a source from being ready, but holds nothing up.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import sqrt

from sayan.engines import Engine
from sayan.sql.quoting import literals
from sayan.store import history
from sayan.store.state import Store
from sayan.transform.quality.outcomes import Outcome
from sayan.trust.comparison import Change, TestChange
from sayan.trust.monitors.chance import STANDARD_ERRORS

_HANDFUL = 12
"""Among so few records, no failure is a stray."""


@dataclass(frozen=True)
class Standing:
    """A test's result in an input that was promoted."""

    failed: int
    tested: int
    paid: Decimal = Decimal()

    @property
    def rate(self) -> Fraction:
        return Fraction(self.failed, self.tested or 1)


Standings = Mapping[str, Sequence[Standing]]
"""By test, oldest first. The last is that of the promoted input."""


def relapses(
    outcomes: Iterable[Outcome],
    standings: Standings,
    paid: Mapping[str, Decimal],
    thresholds: Mapping[str, Decimal],
) -> Iterator[TestChange]:
    """Each with the standing that it fell from. `paid` is each table's absolute total."""
    for outcome in outcomes:
        if outcome.severity != 1 or not outcome.failed_count:
            continue
        if not (earlier := standings.get(outcome.test_name)):
            continue
        last = earlier[-1]
        now = Standing(
            outcome.failed_count, outcome.tested_count, outcome.paid_amount_affected or Decimal()
        )
        total = paid.get(outcome.input_table_name)
        candidates = []
        if now.failed > last.failed and total and _costs_more(last, now, total, thresholds):
            candidates = [last]
        elif now.rate > last.rate:
            if total is not None and _fails_in_new_records(last, now, thresholds):
                candidates = [last]
            tested = (each for each in earlier if each.tested or each is last)
            candidates += [each for each in tested if _has_risen(each, now, thresholds)]
        if candidates:
            best = last if last in candidates else min(candidates, key=lambda each: each.rate)
            yield TestChange(
                data_source=outcome.data_source,
                test_name=outcome.test_name,
                severity=outcome.severity,
                change=Change.WORSE if last.failed else Change.NEW,
                failed_before=best.failed,
                tested_before=best.tested,
                failed_after=now.failed,
                tested_after=now.tested,
            )


def _excess(before: Standing, now: Standing) -> Fraction:
    return now.failed - before.rate * now.tested


def _is_past_chance(before: Standing, now: Standing, thresholds: Mapping[str, Decimal]) -> bool:
    """The earlier records are mostly among today's, so only the added ones bring chance in."""
    added = max(now.tested - before.tested, 0)
    variance = (
        now.rate * (1 - now.rate) * added * now.tested / before.tested if before.tested else 0
    )
    excess = _excess(before, now)
    return excess > thresholds["stray_records"] and excess > STANDARD_ERRORS * sqrt(variance)


def _has_risen(before: Standing, now: Standing, thresholds: Mapping[str, Decimal]) -> bool:
    rise = now.rate - before.rate
    is_telling = now.tested <= _HANDFUL or rise >= 1 / 4 or _is_past_chance(before, now, thresholds)
    return rise >= thresholds["s1_rise"] and is_telling


def _fails_in_new_records(
    before: Standing, now: Standing, thresholds: Mapping[str, Decimal]
) -> bool:
    added = now.tested - before.tested
    is_large = added > 0 and _excess(before, now) >= thresholds["s1_new_share"] * added
    return is_large and _is_past_chance(before, now, thresholds)


def _costs_more(
    before: Standing, now: Standing, total: Decimal, thresholds: Mapping[str, Decimal]
) -> bool:
    """A single claim may be large enough to matter."""
    usual = before.paid * now.tested / before.tested if before.tested else 0
    return now.paid - max(usual, before.paid) > thresholds["s1_paid_share"] * total


def read_standings(
    engine: Engine, store: Store, outcomes: Iterable[Outcome]
) -> dict[str | None, Standings]:
    """Of the S1 tests that fail now, in each source's promoted inputs.

    A person who overrides the gate has agreed to the rates of that input, so earlier ones are left.
    """
    failing = {each.test_name for each in outcomes if each.severity == 1 and each.failed_count}
    current = store.snapshots.current
    if not failing or not current or not engine.find(history.OUTCOME_HISTORY):
        return {}
    loads: dict[str | None, set[int]] = {source: {load} for source, load in current.items()}
    for each in sorted(engine.read(history.PROMOTIONS), key=lambda promotion: promotion.run_id):
        if each.data_source not in current:
            continue
        load = max((run for run in store.load_dates if run <= each.run_id), default=0)
        if load <= current[each.data_source]:
            if each.decision is history.Ruling.OVERRIDDEN:
                loads[each.data_source] = {load, current[each.data_source]}
            elif each.decision is history.Ruling.PROMOTED:
                loads[each.data_source].add(load)

    found: dict[tuple[str | None, int], dict[str, Standing]] = {}
    for source, load, test, failed, passed, paid in engine.rows(f"""
        select data_source, run_id, test_name, failed_count, passed_count, paid_amount_affected
        from {history.OUTCOME_HISTORY}
        where severity = 1 and {history.of_runs(set().union(*loads.values()))}
            and test_name in {literals(sorted(failing))}"""):
        standing = Standing(failed, failed + passed, paid or Decimal())
        found.setdefault((source, load), {})[test] = standing
    tested_runs = {run.run_id for run in history.loads(engine) if run.catalog_hash}
    untested = Standing(0, 0)
    return {
        source: {
            test: [
                found.get((source, n), {}).get(test, untested) for n in sorted(own & tested_runs)
            ]
            for test in failing
        }
        for source, own in loads.items()
        if current[source] in tested_runs
    }
