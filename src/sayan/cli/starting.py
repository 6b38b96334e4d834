"""The command that starts a project."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sayan.cli import options
from sayan.errors import ConfigError

if TYPE_CHECKING:
    from sayan.tools.drafting import Draft


def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write the project.")],
    more: Annotated[
        list[str] | None, Argument(metavar="[FILES]...", help="More for --from.")
    ] = None,
    files: Annotated[
        list[str] | None,
        Option("--from", metavar="FILES", help="Files, folders or patterns to draft a mapping of."),
    ] = None,
    json: options.Json = False,
) -> None:
    """Start a project. With --from, draft the mapping of your files."""
    from sayan.cli import terminal
    from sayan.tools.drafting import draft_project, start_project

    if more and not files:
        raise ConfigError(f"Put --from before the files: sayan init DIR --from {more[0]}")
    where = shlex.quote(str(folder))
    if not files:
        written = start_project(folder)
        if json:
            return terminal.print_json({"files": written})
        terminal.say(f"Wrote {', '.join(written)} in {folder}.")
        return terminal.say(f"Put in your own files and columns, then run: sayan check {where}")

    draft = draft_project(folder, [*files, *(more or ())])
    if json:
        return terminal.print_json(
            {
                "connectors": draft.connectors,
                "mapped": draft.mapped,
                "left_out": draft.left_out,
                "tie_out": draft.tie_out,
            }
        )
    _print_draft(draft)
    if draft.connectors and not draft.models:
        return terminal.say(f"\nLook over {folder / 'sayan.yml'}, then run: sayan build {where}")
    task = "Look over" if draft.models else "Write a model for each table in"
    if any(each.warnings for each in draft.mapped):
        task = "Read each REVIEW in"
    return terminal.say(f"\n{task} {folder / 'models'}, then run: sayan check {where}")


def _print_draft(draft: "Draft") -> None:
    from sayan.cli.terminal import count, money, print_table, say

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
