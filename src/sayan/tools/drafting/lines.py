"""Numbers a claim's lines, and sees that each amount counts once."""

from sayan.contract import Type
from sayan.tools.drafting.joins import Joined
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
    claim = sql["claim_id"]
    claims = source.count_distinct(claim)
    # Lines are numbered within a file, so that a claim sent twice fails the key, not counts twice.
    order = [each.sql for name, each in proposal.columns.items() if name != "claim_id"]
    order = list(dict.fromkeys(order + [SLOT] * bool(proposal.slots)))
    within = f"over (\n    partition by {claim}, _file\n    order by {', '.join(order)}\n)"
    if "claim_line_number" in sql:
        is_first = (
            f"row_number() over (partition by {claim} order by {sql['claim_line_number']}) = 1"
        )
        if repeats := source.rows - source.count_distinct(claim, sql["claim_line_number"]):
            note = f"{repeats:,} rows repeat a claim and line; keep only each claim's final version"
            selection.put("claim_line_number", sql["claim_line_number"], note, warn=True)
        elif isinstance(source, Joined):
            number = f"coalesce({sql['claim_line_number']}, 1)"
            selection.put("claim_line_number", number, "1 for a header without lines")
    elif claims == source.rows:
        is_first = "true"
        number = f"cast({SLOT} as integer)" if proposal.slots else "1"
        selection.put("claim_line_number", number, "the file has one row for each claim")
    else:
        is_first = f"row_number() {within} = 1"
        note = "the file has none, so lines are numbered here"
        if copies := source.rows - source.count_distinct(*(each.sql for each in source.fields)):
            note += f"; {copies:,} rows are copies of others, and their amounts count too"
        number = f"cast(row_number() {within} as integer)"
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
    elif (
        column == "paid_amount" and other and (total := _differing_total(selection, amount, other))
    ):
        note = f"{field.sql} does not add up to {other.sql}, which is placed on the first line"
        placed = f"case when {total} is null then {amount} when {is_first} then {total} end"
        selection.put(column, placed, note, warn=True)
        selection.used = selection.used - {field.header} | {other.header}
    elif not _is_named_for_line(field) and claims and same / claims >= _NEARLY_ALL:
        note = (
            f"{field.sql} is the same on every line of {same:,} of {claims:,} claims with several"
            " lines; if it is the claim's total, place it on one line only"
        )
        selection.put(column, None if is_evident else selection.sql[column], note, warn=True)
        if is_evident:
            selection.used.discard(field.header)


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
            from {source.table} group by {selection.sql["claim_id"]}
            having count(*) > 1 and bool_or({amount} <> 0) and {is_mixed}
        )
    """)
    return same, claims, lines


def _differing_total(selection: Selection, amount: str, other: Field) -> str | None:
    """SQL for `other`, if it is the claim's total and the lines do not add up to it."""
    source = selection.proposal.source
    total = as_type(source, other, Type.DECIMAL)
    if not total or not _is_named_for_claim(other):
        return None
    [differs] = source.ask(f"""
        select bool_and(same) and bool_or(abs(gap) > 0.01) from (
            select min({total}) = max({total}) as same,
                max({total}) - coalesce(sum({amount}), 0) as gap
            from {source.table} group by {selection.sql["claim_id"]}
        )
    """)
    return total if differs else None


def _unfold(selection: Selection) -> None:
    """Makes a row of each line that a row holds. The row's own amounts go on the first."""
    proposal, sql = selection.proposal, selection.sql
    for name in proposal.columns:
        if name.endswith("_amount") and name in sql:
            note = selection.notes[name] + "; once for each row"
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
        f"(\n    -- REVIEW: a row holds up to {most} lines. Empty ones are dropped."
        f"\n    select\n        *{lists}\n    from {proposal.source.relation('raw.')}\n"
        f"    cross join generate_series(1, {most}) as slots({SLOT})\n) as lines\n"
        "where " + "\n    or ".join(tests)
    )
