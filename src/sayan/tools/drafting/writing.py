"""The text of the drafted files."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from textwrap import wrap
from typing import Any

import yaml

from sayan.contract import INPUT_TABLES
from sayan.sql.quoting import identifier
from sayan.tools.drafting.selection import Selection

_WIDTH = 100
_NUMBERED = re.compile(r".*_(?!1$)\d+")
_NEEDS_QUOTES = ("name", "plan", "result", "type")
_INTRODUCTION = """\
-- {table}: one row per {grain}. Drafted by sayan init.
-- Each REVIEW marks a guess. Correct it or delete the mark, then run: sayan check
"""


def project_text(settings: Mapping[str, Any]) -> str:
    return (
        "# Drafted by sayan init. Models read each source as raw.<name>.\n"
        "# A path may be a pattern, such as claims_*.csv. Columns not under types stay text.\n"
        + yaml.safe_dump(dict(settings), sort_keys=False, allow_unicode=True, width=1000)
    )


def model_text(table: str, selections: Sequence[Selection]) -> str:
    contract = INPUT_TABLES[table]
    # The union fills in what one source lacks, so long runs of numbered nulls are written once.
    numbered = {name for name in contract.types if _NUMBERED.fullmatch(name)}
    mapped = {name for selection in selections for name in selection.sql}
    selects = [
        "\n".join(_select(each, numbered & mapped if each is selections[-1] else numbered))
        for each in selections
    ]
    introduction = _INTRODUCTION.format(table=table, grain=contract.grain)
    return introduction + "\n\nunion all by name\n\n".join(selects) + "\n"


def _select(selection: Selection, omitted: Collection[str]) -> Iterator[str]:
    source, types = selection.proposal.source, INPUT_TABLES[selection.proposal.table].types
    yield "select"
    for column in types:
        if column in selection.sql and column != "data_source":
            yield from _column(selection, column, selection.sql[column] + " as {},")
    if nulls := [name for name in types if name not in selection.sql and name not in omitted]:
        yield "\n    -- Not found. Replace a null if the file has the column."
    for column in nulls:
        yield from _column(selection, column, f"cast(null as {types[column].sql}) as {{}},")
    if leftovers := [field for field in source.fields if field.header not in selection.used]:
        yield "\n    -- Not used. Uncomment a line to carry its column into Core."
    taken: set[str] = set()
    for field in leftovers:
        name = "x_" + ("_".join(re.findall(r"[a-z0-9]+", field.header.lower()))[:50] or "column")
        while name in taken:
            name += "_2"
        taken.add(name)
        yield "    " + _comment(f"{field.sql} as {name},")
    yield ""
    yield from _column(selection, "data_source", selection.sql["data_source"] + " as {}")
    rows = "from " + (selection.rows or source.relation("raw."))
    yield from (part for line in rows.split("\n") for part in _wrapped(line))


def _column(selection: Selection, column: str, template: str) -> Iterator[str]:
    before, _, after = template.rpartition("{}")
    sql = before + (identifier(column) if column in _NEEDS_QUOTES else column) + after
    lines = [part for line in sql.split("\n") for part in _wrapped("    " + line)]
    if note := selection.notes.get(column):
        comment = _comment(f"REVIEW: {note}")
        if len(lines) == 1 and len(lines[0]) + len(comment) < _WIDTH - 1:
            lines[0] += "  " + comment
        else:
            lines[:0] = ("    -- " + part for part in wrap(comment[3:], _WIDTH - 7))
    yield from lines


def _comment(text: str) -> str:
    return "-- " + "".join(each if each.isprintable() else " " for each in text)


def _wrapped(line: str) -> Iterator[str]:
    """Breaks a long line after commas, but never inside quotes."""
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    current = ""
    for piece in re.findall(r"""(?:"[^"]*"|'[^']*'|[^,])+,?|,""", line):
        if current and len(current + piece) > _WIDTH:
            yield current
            current, piece = indent, piece.lstrip()
        current += piece
    yield current
