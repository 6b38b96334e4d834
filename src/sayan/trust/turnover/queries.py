"""The queries that set two inputs side by side. They read each once, and only narrow columns."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from sayan.contract import INPUT_TABLES
from sayan.sql.expressions import all_of, bits, fingerprint, flag, listed, month_of, union_all
from sayan.sql.model import Model
from sayan.sql.months import covers, each_month, merged_runs
from sayan.sql.quoting import identifier, literal, literals
from sayan.sql.run_date import RUN_MONTH
from sayan.store.portions import Selection
from sayan.transform.normalize.casting import cast
from sayan.transform.normalize.medical_claim import CLAIM_TYPES
from sayan.trust.turnover.cohorts import Fate

SERVICE_DATES = {
    "medical_claim": ("claim_start_date", "claim_line_start_date", "claim_end_date"),
    "pharmacy_claim": ("dispensing_date", "paid_date"),
}
"""By claims table. A claim's day is the first of these that it has."""

COVERAGE = ("person_id", "member_id", "payer", "plan")
SCALED = ("paid_amount", "allowed_amount")
STEPS_PER_DECADE = 2
"""An amount's size is its logarithm in these steps, since no logarithm is portable."""

_RUNS = "work.compared_run"
_STEPS = range(-2 * STEPS_PER_DECADE, 8 * STEPS_PER_DECADE)
_EARLIEST = date(1900, 1, 1)


@dataclass(frozen=True)
class Side:
    """Some sources' rows of one table, in their promoted input or their new one."""

    selection: Selection
    is_new: bool

    def rows(self, names: Iterable[str]) -> str:
        """In the contract's types, so that both sides hash alike. An absent column is null."""
        batch = self.selection.batch
        columns = []
        for name in dict.fromkeys(names):
            wanted = batch.contract.types.get(name)
            value = f"cast(null as {wanted.sql if wanted else 'varchar'})"
            if wanted and name in batch.columns:
                value = cast(identifier(name), batch.columns[name], wanted)
            columns.append(f"{value} as {name}")
        return f"""
            select {batch.source} as data_source, {int(self.is_new)} as is_new, {listed(columns)}
            from {self.selection.from_where}"""


def watched_columns(table: str) -> list[str]:
    """A table's amounts, dates and ids. A key that empties is a structural failure instead."""
    contract = INPUT_TABLES[table]
    return [
        name
        for name in contract.types
        if (name.endswith(("_amount", "_date", "_id")) or name in COVERAGE)
        and name not in ("file_date", *contract.key)
    ]


def covered_runs(sides: Iterable[Side]) -> Model:
    dates = ("enrollment_start_date", "enrollment_end_date")
    spans = union_all(side.rows((*COVERAGE, *dates)) for side in sides)
    first = month_of(f"greatest(enrollment_start_date, {literal(_EARLIEST)})")
    last = f"least(coalesce({month_of('enrollment_end_date')}, {RUN_MONTH}), {RUN_MONTH})"
    months = f"""
        select data_source, is_new, {fingerprint(*COVERAGE)} as coverage,
            {first} as first_month, {last} as last_month
        from ({spans}) as spans
        where enrollment_start_date <= coalesce(enrollment_end_date, enrollment_start_date)"""
    runs = merged_runs(months, ("data_source", "is_new", "coverage"))
    return Model(_RUNS, "a run of one coverage's months, in either input", runs)


def members_by_month() -> str:
    return f"""
        select data_source, is_new, month_number, count(*) from ({each_month(_RUNS)}) as months
        group by data_source, is_new, month_number"""


def claims(table: str, sides: Iterable[Side]) -> Model:
    watched = watched_columns(table)
    lines = union_all(side.rows(("claim_id", "claim_type", *watched)) for side in sides)
    day = f"coalesce({listed(SERVICE_DATES[table])})"
    may_reach = [f"{name} is not null" for name in COVERAGE]
    kind = "0"
    if "claim_type" in INPUT_TABLES[table].types:
        may_reach.append(f"claim_type in {literals(CLAIM_TYPES)}")
        kind = flag("claim_type = 'institutional'")
    query = f"""
        select line.data_source, line.is_new, line.claim, max(is_institutional) as is_institutional,
            min(person) as person, min(line.coverage) as coverage, min(served_on) as served_on,
            max(paid_date) as paid_on, bit_or(filled) as filled,
            sum(paid_amount) as paid_amount, sum(allowed_amount) as allowed_amount,
            max({flag("deductible_amount > 0")}) as has_deductible,
            max({flag("enrolled.coverage is not null")}) as reached,
            sum(case when enrolled.coverage is null then paid_amount end) as unreached_paid
        from (
            select data_source, is_new, {fingerprint("claim_id")} as claim,
                {kind} as is_institutional, {fingerprint("person_id")} as person,
                {fingerprint(*COVERAGE)} as coverage, {day} as served_on,
                case when {all_of(may_reach)} then {month_of(day)} end as month_number,
                {bits(f"{name} is not null" for name in watched)} as filled,
                paid_date, paid_amount, allowed_amount, deductible_amount
            from ({lines}) as lines where claim_id is not null
        ) as line
        left join {_RUNS} as enrolled
            on enrolled.data_source = line.data_source and enrolled.is_new = line.is_new
                and enrolled.coverage = line.coverage
                and {covers("enrolled", "line.month_number")}
        group by line.data_source, line.is_new, line.claim"""
    return Model(f"work.compared__{table}", "a claim, in either input", query)


def fates(table: str, restatement: Decimal, *, has_promoted: bool) -> Model:
    """Each claim, with what has become of it. With nothing to compare with, all are added."""
    compared = f"work.compared__{table}"
    fated = f"select *, '{Fate.ADDED}' as fate from {compared}"
    query = f"""
        select data_source, is_new, fate, is_institutional, person, filled, {listed(SCALED)},
            has_deductible, reached, unreached_paid,
            {month_of("served_on")} as served_in, {month_of("paid_on")} as paid_in,
            {listed(f"{_size(name)} as {name}_size" for name in SCALED)}
        from ({_paired(compared, restatement) if has_promoted else fated}) as fated"""
    return Model(f"work.fates__{table}", "a claim, in either input", query)


def _paired(compared: str, restatement: Decimal) -> str:
    is_same = all_of(
        f"own.{name} is not distinct from other.{name}"
        for name in ("coverage", "served_on", "filled", *SCALED)
    )
    moved = f"""(own.paid_amount <> 0 and abs(coalesce(other.paid_amount, 0) - own.paid_amount)
            > abs(own.paid_amount) * {restatement})
        or {month_of("own.served_on")} <> {month_of("other.served_on")}"""
    return f"""
        with paired as (
            select own.*, {fingerprint("own.person", "own.served_on")} as visit,
                {fingerprint("own.person", "own.served_on", "own.paid_amount")} as content,
                case when other.claim is null then null
                    when own.is_new = 1 and not {is_same} then '{Fate.CHANGED}'
                    when own.is_new = 0 and ({moved}) then '{Fate.RESTATED}'
                    when own.is_new = 0 and own.reached > other.reached then '{Fate.UNENROLLED}'
                    else '{Fate.KEPT}' end as paired_fate
            from {compared} as own
            left join {compared} as other on other.data_source = own.data_source
                and other.claim = own.claim and other.is_new = 1 - own.is_new
        ),
        added as (
            select distinct data_source, visit from paired where is_new = 1 and paired_fate is null
        ),
        promoted as (
            select distinct data_source, content from paired where is_new = 0 and paid_amount <> 0
        )
        select paired.*,
            case when paired_fate is not null then paired_fate
                when is_new = 0 and added.visit is null then '{Fate.ERASED}'
                when is_new = 0 then '{Fate.KEPT}'
                when promoted.content is null then '{Fate.ADDED}'
                else '{Fate.RESENT}' end as fate
        from paired
        left join added on added.data_source = paired.data_source and added.visit = paired.visit
        left join promoted
            on promoted.data_source = paired.data_source and promoted.content = paired.content"""


def _size(amount: str) -> str:
    steps = " ".join(
        f"when abs(cast({amount} as double)) < {10 ** ((step + 1) / STEPS_PER_DECADE):.3f}"
        f" then {step}"
        for step in _STEPS
    )
    return f"case when {amount} <> 0 then case {steps} else {_STEPS.stop} end end"


def counts(table: str) -> dict[str, str]:
    """What a cohort counts, with the value that each claim adds."""
    found = {
        "claims": "1",
        "unreached": "1 - reached",
        # Under a deductible, a whole month of a small plan may rightly pay nothing.
        "unpaid": flag("coalesce(paid_amount, 0) <= 0 and has_deductible = 0"),
    }
    for place, name in enumerate(watched_columns(table)):
        found[f"{name} empty"] = flag(f"(filled & {1 << place}) = 0")
    for name in SCALED:
        found[f"{name} sized"] = flag(f"{name}_size is not null")
        found[f"{name} size"] = f"{name}_size"
        found[f"{name} size squared"] = f"{name}_size * {name}_size"
        found[f"{name} with cents"] = flag(f"{name} <> floor({name})")
    return found


def cohorts(table: str) -> str:
    key = "data_source, is_new, fate, is_institutional, served_in, paid_in"
    return f"""
        select {key}, sum(paid_amount), sum(unreached_paid),
            {listed(f"sum({value})" for value in counts(table).values())}
        from work.fates__{table} group by {key}"""


def persons(table: str) -> str:
    return f"""
        select data_source, fate, count(distinct person) from work.fates__{table}
        where fate <> '{Fate.KEPT}' group by data_source, fate"""
