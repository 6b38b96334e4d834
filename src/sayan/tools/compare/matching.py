"""Matches one table's rows between the sides."""

import re

from duckdb import DuckDBPyConnection

from sayan.sql.expressions import all_of
from sayan.tools.compare.corrections import CORRECTIONS, REACHES
from sayan.tools.compare.outcome import Agreement, Sample
from sayan.tools.compare.selection import count


def match(
    db: DuckDBPyConnection, table: str, columns: list[str], key: list[str], samples: int
) -> Agreement:
    """Equal rows cancel out one for one. The rest are paired by their key, or have no partner."""
    # By position, so that no column of a user's can clash with a name used here.
    aliases = {name: f"c{place}" for place, name in enumerate(columns)}
    listed, keys = ", ".join(aliases.values()), [aliases[name] for name in key]
    db.execute(f"""
        create or replace temp table unequal as
        with surplus as (
            select {listed}, sum(weight) as copies
            from (
                select *, 1 as weight from here_{table}_compared as side({listed})
                union all
                select *, -1 from other_{table}_compared as side({listed})
            )
            group by {listed} having copies <> 0
        )
        select {listed}, copies > 0 as is_here,
            row_number() over (partition by copies > 0, {", ".join(keys)} order by {listed}) as nth
        from (select *, unnest(range(abs(copies)::bigint)) from surplus)""")
    same_key = " and ".join(f"h.{c} is not distinct from o.{c}" for c in (*keys, "nth"))
    pairs = f"""(from unequal where is_here) as h
        full join (from unequal where not is_here) as o on {same_key}"""
    joins, correction = _attribution(table, aliases)
    pairs += joins
    corrected = db.execute(f"""
        select {correction} as number, count(*) from {pairs}
        group by 1 having number is not null order by 1""").fetchall()
    by_column = ", ".join(
        f"count(*) filter (h.nth = o.nth and h.{c} is distinct from o.{c})"
        for c in aliases.values()
    )
    differing, only_here, only_other, *counts = db.execute(f"""
        select count(*) filter (h.nth = o.nth), count(*) filter (o.nth is null),
            count(*) filter (h.nth is null), {by_column}
        from {pairs}""").fetchall()[0]
    return Agreement(
        table=table,
        agreeing=count(db, f"here_{table}_compared") - differing - only_here,
        differing=differing,
        only_here=only_here,
        only_other=only_other,
        columns={name: rows for name, rows in zip(columns, counts, strict=True) if rows},
        samples=_samples(db, pairs, correction, aliases, key=key, limit=samples) if samples else [],
        corrected={CORRECTIONS[number].summary: rows for number, rows in corrected},
    )


def _attribution(table: str, aliases: dict[str, str]) -> tuple[str, str]:
    """Joins for the pairs, and the number of the correction that accounts for a pair in full."""
    joins, choices = "", []
    for reach in REACHES.get(table, ()):
        if not aliases.keys() >= set(reach.key):
            continue
        on_key = all_of(
            f"{reach.relation}.{name} = coalesce(h.{aliases[name]}, o.{aliases[name]})"
            for name in reach.key
        )
        joins += f" left join {reach.relation} on {on_key}"
        rest_agrees = all_of(
            f"h.{c} is not distinct from o.{c}"
            for name, c in aliases.items()
            if not reach.can_move(name)
        )
        fits = f"if(h.nth = o.nth, {rest_agrees}, {reach.adds_rows})"
        choices.append(f"if({fits}, {reach.relation}.correction, null)")
    return joins, f"coalesce({', '.join([*choices, 'null::integer'])})"


def _samples(
    db: DuckDBPyConnection,
    pairs: str,
    correction: str,
    aliases: dict[str, str],
    *,
    key: list[str],
    limit: int,
) -> list[Sample]:
    """Those that no correction explains come first. The three kinds take turns, so that a common
    one does not hide the others."""
    order = ", ".join(f"coalesce(h.{aliases[name]}, o.{aliases[name]})" for name in key)
    cells = ", ".join(
        f"(h.{c}::varchar, o.{c}::varchar, h.{c} is distinct from o.{c}, typeof(h.{c}))"
        for c in aliases.values()
    )
    rows = db.execute(f"""
        select case when o.nth is null then 'only_here' when h.nth is null then 'only_other'
            else 'differing' end as found, {correction} as number, [{cells}]
        from {pairs}
        order by number is not null,
            row_number() over (partition by found, number order by {order}, h.nth, o.nth),
            found, number
        limit {limit}""").fetchall()
    samples = []
    for found, number, row in rows:
        values, unequal = {}, []
        for name, (here, other, differs, kind) in zip(aliases, row, strict=True):
            values[name] = _shown(here, kind), _shown(other, kind)
            if differs and found == "differing":
                unequal.append(name)
        side = 1 if found == "only_other" else 0
        samples.append(
            Sample(
                found,
                key={n: values[n][side] for n in key},
                values={n: values[n] for n in unequal},
                correction=None if number is None else CORRECTIONS[number].summary,
            )
        )
    return samples


def _shown(value: str | None, kind: str) -> str | None:
    """A decimal without the zeros that pad it."""
    if value and kind.startswith("DECIMAL") and "." in value:
        return re.sub(r"\.?0*$", "", value, count=1)
    return value
