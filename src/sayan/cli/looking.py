"""The commands that read what was built."""

import csv
import sys
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sayan.cli import options, streams
from sayan.errors import ConfigError

_SHOWN_ROWS = 100


class FileFormat(StrEnum):
    PARQUET = "parquet"
    CSV = "csv"


def query(
    sql: Annotated[str, Argument(help="A query. The target is opened read-only.")],
    project: options.ProjectOption = None,
    target: options.Target = None,
    terminology: options.Terminology = None,
    vars: options.Vars = None,
    json: options.Json = False,
    as_csv: Annotated[bool, Option("--csv", help="Print the result as CSV.")] = False,
) -> None:
    """Run a query on the target, and print its rows."""
    from sayan.cli import terminal
    from sayan.engines.local import as_spreadsheet_text
    from sayan.project import Options
    from sayan.tools.querying import answer

    if json and as_csv:
        raise ConfigError("Choose --json or --csv, not both.")
    if not sql.strip():
        raise ConfigError("The query is empty. Try: sayan query 'show all tables'")
    given = Options(target=target, terminology=terminology, vars=vars)
    with answer(sql, project, given) as (columns, rows):
        if json:
            names = _distinct(columns)
            terminal.print_json([dict(zip(names, row, strict=True)) for row in rows])
        elif as_csv:
            streams.write_utf_8()
            writer = csv.writer(sys.stdout, lineterminator="\n")
            writer.writerow(map(as_spreadsheet_text, columns))
            for row in rows:
                if streams.output_is_lost():
                    break
                writer.writerow(as_spreadsheet_text(v) if isinstance(v, str) else v for v in row)
        else:
            terminal.print_table(columns, islice(rows, _SHOWN_ROWS))
            if next(rows, None):
                terminal.say(f"The first {_SHOWN_ROWS} rows. For all, add --csv or --json.")


def _distinct(names: list[str]) -> list[str]:
    """A JSON object can hold a name only once, so a repeat gets its position added."""
    keys: list[str] = []
    for place, name in enumerate(names, 1):
        key = name
        while key in keys or (key != name and key in names):
            key += f"_{place}"
        keys.append(key)
    return keys


def export(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write.")],
    file_format: Annotated[
        FileFormat, Option("--format", case_sensitive=False)
    ] = FileFormat.PARQUET,
    only: options.Only = None,
    project: options.ProjectOption = None,
    target: options.Target = None,
    vars: options.Vars = None,
    json: options.Json = False,
) -> None:
    """Write the results as DIR/<schema>/<table>.parquet, or as CSV."""
    from sayan.cli import terminal
    from sayan.tools.export import export as write_files

    with options.engine_for(project, target, vars) as engine:
        files = write_files(engine, folder, f".{file_format}", only or ())
    if json:
        terminal.print_json({"files": files})
    else:
        terminal.say(f"Wrote {len(files)} files under {folder}.")
