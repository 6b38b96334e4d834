"""Numbers a claim's lines, and sees that each amount counts once."""

from sayan.contract import Type
from sayan.tools.drafting.adjustments import STATUS, line_of_claim
from sayan.tools.drafting.cents import is_in_cents
from sayan.tools.drafting.joins import Joined, owner_of
from sayan.tools.drafting.profile import Field
from sayan.tools.drafting.selection import Selection
from sayan.tools.drafting.values import as_type

SLOT = "_slot"
_ENOUGH_CLAIMS = 5
_NEARLY_ALL = 0.8


def draft_lines(selection: Selection) -> None:
    proposal, sql = selection.proposal, selection.sql
    source = proposal.source
    if not proposal.has("claim_id"):
        selection.put("claim_line_number", "1", "each row is a claim of its own")
        if proposal.slots:
            _unfold(selection)
        return
    bill = ", ".join(selection.bill)
    claims = source.count_distinct(bill)
    order = [each.sql for name, each in proposal.columns.items() if name != "claim_id"]
    ordered = ", ".join(dict.fromkeys(order + [SLOT] * bool(proposal.slots)))

    # A claim's total must not go on a line that is left out.
    paid_first = f"{STATUS} in ('void', 'denied'), " if STATUS in selection.derived else ""

    def numbered_within(values: list[str], first: str = "") -> str:
        # Within a file, so that a claim sent twice meets its own key, and does not count twice.
        listed = ", ".join(dict.fromkeys([*values, selection.file]))
        return f"row_number() over (\n    partition by {listed}\n    order by {first}{ordered}\n)"

    is_first = f"{numbered_within(selection.bill, paid_first)} = 1"
    if "claim_line_number" in sql:
        line = sql["claim_line_number"]
        is_first = f"row_number() over (partition by {bill} order by {paid_first}{line}) = 1"
        if isinstance(source, Joined):
            selection.put(
                "claim_line_number", f"coalesce({line}, 1)", "1 for a header without lines"
            )
        repeats = source.rows - source.count_distinct(bill, line)
        if repeats and not selection.is_netted:
            note = f"{repeats:,} rows repeat a claim and line, and nothing tells which is final"
            selection.put("claim_line_number", sql["claim_line_number"], note, warn=True)
    elif selection.is_netted and not proposal.slots:
        number = "1"
        if service := ", ".join(line_of_claim(selection)):
            rank = f"dense_rank() over (\n    partition by {sql['claim_id']} order by {service}\n)"
            number = f"cast({rank} as integer)"
        selection.put("claim_line_number", number, "a reversal has the number of what it reverses")
    elif source.count_distinct(*selection.version) == source.rows:
        number = f"cast({SLOT} as integer)" if proposal.slots else "1"
        selection.put("claim_line_number", number, "the file has one row for each claim")
    else:
        note = "the file has none, so lines are numbered here"
        if copies := source.rows - source.count_distinct(*(each.sql for each in source.fields)):
            note += f"; {copies:,} rows are copies of others, and their amounts count too"
        number = f"cast({numbered_within(selection.version)} as integer)"
        selection.put("claim_line_number", number, note, warn=bool(copies))

    for column in [name for name in sql if name.endswith("_amount") and name in proposal.columns]:
        if claims < source.rows:
            _place_once(selection, column, is_first)
    if proposal.slots:
        _unfold(selection)


def _place_once(selection: Selection, column: str, is_first: str) -> None:
    proposal = selection.proposal
    field, other = proposal.columns[column], proposal.runners_up.get(column)
    amount = as_type(proposal.source, field, Type.DECIMAL) or field.sql
    same, claims, lines = _repeats(selection, field, amount)
    is_evident = claims >= _ENOUGH_CLAIMS or (claims > 1 and lines >= 2 * _ENOUGH_CLAIMS)
    if (
        not _is_named_for_line(field)
        and claims
        and same == claims
        and (is_evident or _is_named_for_claim(field))
    ):
        note = f"{field.sql} repeats on every line of a claim, so it is placed on the first only"
        selection.put(column, f"case when {is_first} then {amount} end", note, warn=True)
        if column == "paid_amount":
            selection.repeats_paid = _is_on_every_line(selection, field)
    elif (
        column == "paid_amount" and other and (total := _differing_total(selection, amount, other))
    ):
        note = f"{field.sql} does not add up to {other.sql}, which is placed on the first line"
        placed = f"case when {total} is null then {amount} when {is_first} then {total} end"
        selection.put(column, placed, note, warn=True)
        selection.used = selection.used - {field.header} | {other.header}
        selection.paid_fields = [other]
        selection.repeats_paid = _is_on_every_line(selection, other)
    elif not _is_named_for_line(field) and claims and same / claims >= _NEARLY_ALL:
        note = (
            f"{field.sql} is the same on every line of {same:,} of {claims:,} claims with several"
            " lines; if it is the claim's total, place it on one line only"
        )
        selection.put(column, None if is_evident else selection.sql[column], note, warn=True)
        if is_evident:
            selection.used.discard(field.header)


def _is_on_every_line(selection: Selection, field: Field) -> bool:
    """In the file itself, and not only once its header is joined to it."""
    source = selection.proposal.source
    return not isinstance(source, Joined) or owner_of(source, field)[0] is source.main


def _is_named_for_line(field: Field) -> bool:
    return bool(field.name.words & {"line", "revenue"})


def _is_named_for_claim(field: Field) -> bool:
    return bool(field.name.words & {"claim", "header", "total"}) and not _is_named_for_line(field)


def _repeats(selection: Selection, field: Field, amount: str) -> tuple[int, int, int]:
    """Of the claims with several rows and an amount: those where it never varies, all, and rows."""
    source = selection.proposal.source
    # One service on several days has one price, which says nothing about totals.
    codes = selection.proposal.columns
    code = codes.get("hcpcs_code") or codes.get("revenue_center_code")
    is_mixed = "true"
    if code and not _is_named_for_claim(field):
        is_mixed = f"(count(distinct {code.sql}) > 1 or count({code.sql}) < count(*))"
    same, claims, lines = source.ask(f"""
        select count(*) filter (same), count(*), coalesce(sum(n), 0) from (
            select min({amount}) = max({amount}) and count({amount}) = count(*) as same,
                count(*) as n
            from {source.table} group by {", ".join(selection.bill)}
            having count(*) > 1 and bool_or({amount} <> 0) and {is_mixed}
        )
    """)
    return same, claims, lines


def _differing_total(selection: Selection, amount: str, other: Field) -> str | None:
    """SQL for `other`, if it is the claim's total and the lines do not add up to it."""
    source = selection.proposal.source
    total = as_type(source, other, Type.DECIMAL)
    is_same_unit = is_in_cents(other) == ("paid_amount" in selection.proposal.in_cents)
    if not (total and is_same_unit and _is_named_for_claim(other)):
        return None
    [differs] = source.ask(f"""
        select bool_and(same) and bool_or(abs(gap) > 0.01) from (
            select min({total}) = max({total}) as same,
                max({total}) - coalesce(sum({amount}), 0) as gap
            from {source.table} group by {", ".join(selection.bill)}
        )
    """)
    return total if differs else None


def _unfold(selection: Selection) -> None:
    """Makes a row of each line that a row holds. The row's own amounts go on the first."""
    proposal, sql = selection.proposal, selection.sql
    for name in proposal.columns:
        if name.endswith("_amount") and name in sql:
            note = selection.notes.get(name, "by name") + "; once for each row"
            selection.put(name, f"case when {SLOT} = 1 then {sql[name]} end", note)
    names = [name for name in proposal.slots if name in sql]
    lists = "".join(f",\n        {sql[name]} as _{name}" for name in names)
    sql |= {name: f"_{name}" for name in names}
    tests = [f"{SLOT} = 1"] + [
        sql[name] + (" <> 0" if name.endswith("_amount") else " is not null")
        for name in names
        if name.endswith(("_amount", "_code"))
    ]
    most = max(max(each) for each in proposal.slots.values())
    selection.rows = (
        f"(\n    -- A row holds up to {most} lines. Empty ones are dropped."
        f"\n    select\n        *{lists}\n    from {selection.relation}\n"
        f"    cross join generate_series(1, {most}) as slots({SLOT})\n) as lines\n"
        "where " + "\n    or ".join(tests)
    )
