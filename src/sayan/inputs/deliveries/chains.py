"""Follows `replaces`. The claims that lead back to one original are a family, and one stands."""

from sayan.inputs.deliveries.facts import NEWEST_VERSION
from sayan.inputs.deliveries.rule import Reason
from sayan.inputs.deliveries.sifting import Sieve
from sayan.sql.expressions import flag, same_or_null

# An earlier version's word on what a claim replaces still counts: a void may not repeat it.
_COUNTS = (
    "record is not null and (reason is null"
    f" or reason in ('{Reason.SENT_AGAIN}', '{Reason.LOWER_VERSION}'))"
)
_LIKELY_PEOPLE = 2
"""A replacement may correct the member, but one claim is not replaced for more people than this."""


def keep_last_of_chains(sieve: Sieve) -> None:
    # A claim that later deliveries leave out replaces nothing, but a chain may pass through it.
    links = sieve.table(f"""
        select distinct data_source, record, replaces, part, person, is_current
        from (
            select *, {flag(_COUNTS)} as is_current,
                max({flag(_COUNTS)}) over (partition by data_source, record) as has_current
            from {sieve.rows} where record is not null
        ) as claims
        where replaces is not null and is_current = has_current""")
    _refuse_placeholders(sieve, links)
    roots = _roots(sieve, links)
    replaced = f"""
        select data_source, replaces as record from {links} where is_current = 1
        union
        select own.data_source, roots.root from {links} as own
        join {roots} as roots on {_same_claim("roots")} where own.is_current = 1"""
    ends = _ends(sieve, roots, replaced)
    sieve.set_aside(
        {Reason.REPLACED: "is_replaced = 1 or place > 1"},
        f"""
        select own.*, roots.root, ends.place, {flag("named.record is not null")} as is_replaced
        from {sieve.rows} as own
        left join {roots} as roots on {_same_claim("roots")}
        left join {ends} as ends on {_same_claim("ends")}
        left join ({replaced}) as named on {_same_claim("named")}""",
        {"family": "coalesce(root, record)"},
    )


def _same_claim(other: str, column: str = "record") -> str:
    return f"{other}.record = own.{column} and {same_or_null('own', other, ['data_source'])}"


def _refuse_placeholders(sieve: Sieve, links: str) -> None:
    """A word such as NONE would make one family of all the originals."""
    found = sieve.ask(f"""
        select min(part), count(distinct person) from {links} group by data_source, replaces
        having count(distinct person) > {_LIKELY_PEOPLE} order by 1, 2 limit 1""")
    for part, people in found:
        raise sieve.deliveries.error(
            [part],
            f"has one value under `replaces` for {people:,} different people, so it is not an id."
            " If it means that nothing is replaced, make it null in a model, as with"
            " nullif(x_original_id, '0').",
        )


def _roots(sieve: Sieve, links: str) -> str:
    """Each replacement with its original. A round doubles how far back each one has looked."""
    roots = sieve.table(f"""
        select data_source, record, min(replaces) as root, 1 as moved from {links}
        group by data_source, record""")
    moving = None
    while True:
        further = sieve.table(f"""
            select own.data_source, own.record, coalesce(back.root, own.root) as root,
                {flag("back.root is not null")} as moved
            from {roots} as own left join {roots} as back on {_same_claim("back", "root")}""")
        sieve.drop(roots)
        roots, moved_before = further, moving
        ((moving,),) = sieve.ask(f"select count(*) from {roots} where moved = 1")
        if not moving:
            return roots
        # Some chain reaches its original in every round, so those that remain have none.
        if moving == moved_before:
            found = sieve.ask(f"""
                select distinct links.part from {roots} as own
                join {links} as links on {_same_claim("links", "root")} where own.moved = 1""")
            parts = [part for (part,) in found]
            source = sieve.deliveries.parts[min(parts)].source
            raise sieve.deliveries.error(
                [part for part in parts if sieve.deliveries.parts[part].source == source],
                "name claims that replace one another in a circle, so none of them is the last."
                " Correct the column under `replaces`, or ask the sender which claim stands.",
            )


def _ends(sieve: Sieve, roots: str, replaced: str) -> str:
    """The replacements that nothing names, each with its place in its family.

    Many payers name the first claim in every adjustment, so the later of two replaces the other.
    """
    family = "partition by data_source, root"
    ends = sieve.table(f"""
        with versions as (
            select own.*, roots.root, dense_rank() over (
                partition by own.data_source, roots.root order by {NEWEST_VERSION}) as version_place
            from (select * from {sieve.rows} where {_COUNTS}) as own
            join {roots} as roots on {_same_claim("roots")}
            left join ({replaced}) as named on {_same_claim("named")}
            where named.record is null),
        claims as (
            select data_source, root, record, min(version_place) as version_place,
                min(part) as part, min(delivery) as delivery, max(paid_on) as paid_on,
                max({flag("reason is null and is_void = 0 and paid >= 0")}) as is_payable
            from versions group by data_source, root, record)
        select *, max(delivery) over ({family}, version_place) as newest,
            dense_rank() over ({family} order by version_place, delivery desc,
                paid_on desc nulls last, is_payable desc) as place
        from claims""")
    matter = "have claims that replace the same one"
    pairs = (
        f"select distinct part, newest from {ends} where version_place = 1 and delivery < newest"
    )
    sieve.deliveries.refuse_unordered(sieve.ask(pairs), matter)
    ties = sieve.ask(f"""
        select min(part), max(part) from {ends} where place = 1 and is_payable = 1
        group by data_source, root having count(*) > 1 order by 1, 2 limit 1""")
    if ties:
        raise sieve.deliveries.error(
            ties[0],
            "cannot show which of two claims stands: they replace the same one, and agree in"
            " version, delivery and paid date. Name the column that orders them under `version`.",
        )
    return ends
