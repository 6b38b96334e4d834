"""Prints what `sayan init` made of a user's files."""

from sayan.cli.terminal import count, money, print_table, say
from sayan.tools.drafting import Draft


def print_draft(draft: Draft) -> None:
    for entry in draft.connectors:
        say(f"The {entry['kind']} connector will read {entry['path']}, as seen from the project.")
    if draft.mapped:
        say("Mapped", "bold")
        print_table(
            ("source", "table", "rows", "columns used", "not used"),
            [(m.source, m.table, count(m.rows), m.used, m.unused) for m in draft.mapped],
            indent="  ",
        )
    absent = [f"{m.source}: {', '.join(m.absent)}" for m in draft.mapped if m.absent]
    warnings = [f"{m.source}, {warning}" for m in draft.mapped for warning in m.warnings]
    for title, lines in (
        ("Not mapped", draft.left_out),
        ("Not found, so null", absent),
        ("Review these first", warnings),
    ):
        if lines:
            say(f"\n{title}", "bold")
            say("\n".join(f"  {line}" for line in lines))
    if draft.tie_out:
        say("\nTie-out", "bold")
        labels = {"file": "{}", "set aside": "set aside: {}", "draft": "in the draft"}
        rows = [
            (
                each.table,
                labels[each.stage].format(each.name) + " (totals repeat)" * each.repeats_paid,
                count(each.rows),
                None if each.claims is None else count(each.claims),
                None if each.paid is None else money(each.paid),
            )
            for each in draft.tie_out
        ]
        print_table(("table", "file", "rows", "claims", "paid"), rows, null="", indent="  ")
