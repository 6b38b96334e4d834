"""Sums the rows of each line, for payers that reverse a payment and then bill again."""

from collections.abc import Sequence

from sayan.inputs.deliveries.facts import NEWEST_VERSION
from sayan.inputs.deliveries.rule import Reason
from sayan.inputs.deliveries.sifting import STANDS, Sieve, among_standing
from sayan.sql.expressions import all_of, listed
from sayan.sql.model import ROW


def keep_each_transaction_once(sieve: Sieve, amounts: Sequence[str]) -> None:
    """Equal rows within a delivery all count, so the n-th gives way only to a later n-th."""
    same = ("line", "version_text", "version_number", "paid_on", *amounts)
    copies = f"""
        select *, row_number() over ({among_standing(*same, "part")} order by content) as nth
        from {sieve.rows}"""
    sieve.set_aside(
        {Reason.SENT_AGAIN: "line is not null and part < newest"},
        f"""select *, max(part) over ({among_standing(*same, "nth")}) as newest
        from ({copies}) as copies""",
    )


def net_lines(sieve: Sieve, amounts: Sequence[str], summed: Sequence[str]) -> str:
    """Gives a table of the sums, by the `ROW` that stands for each line of several rows."""
    line = among_standing("line")
    weighed = f"""
        select *, sum(paid) over ({line}, abs(paid)) as unreversed from {sieve.rows}"""
    # The line is described by its last bill: not by a reversal, nor by what one has undone.
    last_bill = f"""is_reversal, {NEWEST_VERSION}, paid_on desc nulls last,
        case when unreversed > 0 then 0 else 1 end, delivery desc, is_void, content, part desc"""
    last_word = f"{NEWEST_VERSION}, delivery desc, paid_on desc nulls last, is_void"
    placed = f"""
        select *, row_number() over ({line} order by {last_bill}) as place,
            row_number() over ({line} order by {last_word}) as lateness
        from ({weighed}) as weighed"""
    sums = "".join(f", sum({name}) over ({line}) as net_{name}" for name in summed)
    lines = sieve.table(f"""
        select *, count(*) over ({line}) as row_count,
            max(is_reversal) over ({line}) as has_reversal,
            max(case when lateness = 1 then is_void end) over ({line}) as ends_void{sums}
        from ({placed}) as placed""")
    is_zero = all_of(f"coalesce(net_{name}, 0) = 0" for name in amounts)
    sieve.set_aside(
        {
            Reason.VOID: "case when line is null then is_void else ends_void end = 1",
            Reason.REVERSED: f"line is not null and has_reversal = 1 and {is_zero}",
            Reason.NETTED: "line is not null and place > 1",
        },
        f"select * from {lines}",
    )
    return sieve.table(f"""
        select {listed([ROW, *(f"net_{name}" for name in summed)])} from {lines}
        where {STANDS} and line is not null and place = 1 and row_count > 1""")
