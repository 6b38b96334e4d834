"""The command that starts a project."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sayan.cli import options
from sayan.errors import ConfigError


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
    from sayan.cli.draft import print_draft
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
    print_draft(draft)
    if draft.connectors and not draft.models:
        return terminal.say(f"\nLook over {folder / 'sayan.yml'}, then run: sayan build {where}")
    task = "Look over" if draft.models else "Write a model for each table in"
    if any(each.warnings for each in draft.mapped):
        task = "Read each REVIEW in"
    return terminal.say(f"\n{task} {folder / 'models'}, then run: sayan check {where}")
