"""Sets aside what a later delivery or a higher version has taken the place of."""

from itertools import pairwise

from sayan.inputs.deliveries.facts import NEWEST_VERSION
from sayan.inputs.deliveries.rule import Reason
from sayan.inputs.deliveries.sifting import STANDS, Sieve, among_standing

_HAS_KEY = "record is not null"


def keep_newest_delivery(sieve: Sieve) -> None:
    _keep_newest(sieve, Reason.OLDER_DELIVERY, "true", (), "may each be the newest delivery")


def keep_newest_months(sieve: Sieve) -> None:
    """A row without a month gives way only to its own key, in whichever month that comes again."""
    _keep_newest(sieve, Reason.SENT_AGAIN, f"month_number is null and {_HAS_KEY}", ("line",))
    _keep_newest(
        sieve,
        Reason.MONTH_SENT_AGAIN,
        "month_number is not null",
        ("month_number",),
        "have rows of the same month",
    )


def keep_newest_records(sieve: Sieve) -> None:
    _keep_newest(sieve, Reason.SENT_AGAIN, _HAS_KEY, ("record",))


def keep_highest_versions(sieve: Sieve) -> None:
    place = f"dense_rank() over ({among_standing('record')} order by {NEWEST_VERSION})"
    sieve.set_aside(
        {Reason.LOWER_VERSION: f"{_HAS_KEY} and place > 1"},
        f"select *, {place} as place from {sieve.rows}",
    )


def refuse_rival_parts(sieve: Sieve) -> None:
    """Files of one date are parts of one delivery, unless one is another sent again."""
    numbers = sieve.deliveries.numbers
    if len(set(numbers)) < len(numbers):
        rivals = sieve.ask(f"""
            select min(part), max(part) from {sieve.rows} where {STANDS} and {_HAS_KEY}
            group by data_source, delivery, line having min(part) < max(part)
            order by 1, 2 limit 1""")
        if rivals:
            raise sieve.deliveries.unordered(rivals[0], "have rows with the same key")


def _keep_newest(
    sieve: Sieve,
    reason: Reason,
    applies: str,
    group: tuple[str, ...],
    matter: str = "have rows with the same key",
) -> None:
    rows = f"select *, max(delivery) over ({among_standing(*group)}) as newest from {sieve.rows}"
    is_older = f"{applies} and delivery < newest"
    if _may_be_unordered(sieve):
        pairs = (
            f"select distinct part, newest from ({rows}) as ranked where {STANDS} and {is_older}"
        )
        sieve.deliveries.refuse_unordered(sieve.ask(pairs), matter)
    sieve.set_aside({reason: is_older}, rows)


def _may_be_unordered(sieve: Sieve) -> bool:
    firsts = [sieve.deliveries.parts[number] for number in sorted(set(sieve.deliveries.numbers))]
    by_source = sorted(firsts, key=lambda part: repr(part.source))
    return any(a.source == b.source and not a.comes_before(b) for a, b in pairwise(by_source))
