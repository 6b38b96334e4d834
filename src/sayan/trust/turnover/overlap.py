"""How much of a new source's claims another source has too: the one comparison across sources."""

from dataclasses import dataclass, replace
from decimal import Decimal

from sayan.sql.expressions import fingerprint, flag, listed, union_all
from sayan.steps import Steps
from sayan.store.portions import Batches
from sayan.store.state import Store
from sayan.trust.turnover.measuring import changed_sources, sides
from sayan.trust.turnover.queries import SERVICE_DATES

# A copy may have been given new claim ids or new person ids, so either will do.
_IDS = ("claim_id", "person_id")


@dataclass(frozen=True, kw_only=True)
class Overlap:
    """Of the lines on which something was paid."""

    table: str
    lines: int
    paid: Decimal
    repeated_lines: int
    repeated_paid: Decimal
    repeated_amounts: int
    """How many different amounts the repeated lines have."""
    is_in_core: bool
    """Whether any of them repeats a promoted source, and not only another new one."""


def measure(steps: Steps, store: Store, batches: Batches) -> dict[str | None, list[Overlap]]:
    promoted = set(store.snapshots.current)
    found: dict[str | None, list[Overlap]] = {}
    for table in SERVICE_DATES:
        loaded = {each.data_source for each in store.latest_portions(table) if each.has_rows}
        new = loaded - promoted - {None, *store.kept_out}
        if not new or len(new | promoted) == 1:
            continue
        for source, *values in steps.engine.rows(_query(store, batches, table, new)):
            lines, paid, repeated_lines, repeated_paid, amounts, is_in_core = values
            found.setdefault(source, []).append(
                Overlap(
                    table=table,
                    lines=lines,
                    paid=paid,
                    repeated_lines=repeated_lines,
                    repeated_paid=repeated_paid or Decimal(),
                    repeated_amounts=amounts,
                    is_in_core=bool(is_in_core),
                )
            )
    return found


def _query(store: Store, batches: Batches, table: str, new: set[str | None]) -> str:
    columns = (*_IDS, *SERVICE_DATES[table], "paid_amount")
    promoted = store.snapshots.current
    both = list(sides(store, batches, table, now=new, before=promoted))
    # What the others are about to promote counts as theirs, so that the next run finds the same.
    if changed := changed_sources(store, [table]) & promoted.keys():
        arriving = sides(store, batches, table, now=changed, before=())
        both += [replace(side, is_new=False) for side in arriving]
    day = f"coalesce({listed(SERVICE_DATES[table])})"
    keys = (
        f"case when {name} is not null then {fingerprint(name, day, 'paid_amount')} end as {name}"
        for name in _IDS
    )
    shared = " ".join(
        f"""left join (
            select {name}, min(is_new) as is_new from lines
            group by {name} having min(sender) <> max(sender)
        ) as by_{name} on by_{name}.{name} = lines.{name}"""
        for name in _IDS
    )
    other_is_new = f"coalesce({listed(f'by_{name}.is_new' for name in _IDS)})"
    repeated = f"case when {other_is_new} is not null then paid_amount end"
    return f"""
        with lines as (
            select data_source, {fingerprint("data_source")} as sender, is_new, paid_amount,
                {listed(keys)}
            from ({union_all(side.rows(columns) for side in both)}) as supplied
            where paid_amount <> 0
        )
        select data_source, count(*), sum(paid_amount), count({repeated}), sum({repeated}),
            count(distinct {repeated}), max({flag(f"{other_is_new} = 0")})
        from lines {shared}
        where lines.is_new = 1 group by data_source"""
