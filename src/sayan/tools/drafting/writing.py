"""The text of the drafted files."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from textwrap import wrap
from typing import Any

import yaml

from sayan.contract import INPUT_TABLES
from sayan.sql.quoting import identifier
from sayan.tools.drafting.selection import Selection

_WIDTH = 100
_NUMBERED = re.compile(r".*_\d+")
_NEEDS_QUOTES = ("name", "plan", "result", "type")
_INTRODUCTION = """\
-- {table}: one row per {grain}. Drafted by sayan init.
-- Headers were matched by name where no comment says otherwise.
"""
_MOST_LEFTOVERS = 12
_PLAIN_NOTES = ("by name", "translated", "as above")


def project_text(settings: Mapping[str, Any]) -> str:
    return (
        "# Drafted by sayan init. Models read each source as raw.<name>.\n"
        "# A path may be a pattern, such as claims_*.csv. Columns not under types stay text.\n"
        + yaml.safe_dump(dict(settings), sort_keys=False, allow_unicode=True, width=1000)
    )


def model_text(table: str, selections: Sequence[Selection]) -> str:
    contract = INPUT_TABLES[table]
    # The union fills in what one source lacks, so only what all lack is written as null, once.
    mapped = {name for selection in selections for name in selection.sql}
    absent = [name for name in contract.types if name not in mapped]
    selects = ["\n".join(_select(s, absent if s is selections[-1] else ())) for s in selections]
    introduction = _INTRODUCTION.format(table=table, grain=contract.grain)
    return introduction + "\n\nunion all by name\n\n".join(selects) + "\n"


def _select(selection: Selection, absent: Collection[str]) -> Iterator[str]:
    types = INPUT_TABLES[selection.proposal.table].types
    for warning in selection.warnings:
        if re.split("[: ]", warning, maxsplit=1)[0] not in {*types, *selection.sql}:
            yield from _comments(f"REVIEW in sayan.yml, {warning}", indent="")
    yield "select"
    lines: list[str] = []
    packed = None
    for column in dict.fromkeys([*types, *selection.sql]):
        if column == "data_source" or not (column in selection.sql or _note(selection, column)):
            continue
        sql = selection.sql.get(column) or f"cast(null as {types[column].sql})"
        own = list(_column(selection, column, sql + " as {},"))
        is_short = _NUMBERED.fullmatch(column) and len(own) == 1 and not _note(selection, column)
        if is_short and packed == len(lines) and len(lines[-1] + own[0].strip()) < _WIDTH:
            lines[-1] += " " + own[0].strip()
        else:
            lines += own
        packed = len(lines) if is_short else None
    yield from lines
    if nulls := [name for name in absent if not _note(selection, name)]:
        yield "\n    -- Not found. Replace a null if the file has the column."
        yield from _packed(f"cast(null as {types[n].sql}) as {_name(n)}," for n in nulls)
    yield from _leftovers(selection)
    yield ""
    yield from _column(selection, "data_source", selection.sql["data_source"] + " as {}")
    rows = "from " + (selection.rows or selection.relation)
    yield from (part for line in rows.split("\n") for part in _wrapped(line))


def _leftovers(selection: Selection) -> Iterator[str]:
    fields = [
        each for each in selection.proposal.source.fields if each.header not in selection.used
    ]
    if fields[_MOST_LEFTOVERS:]:
        yield "\n    -- Not used. Select one as x_<name> to carry it into Core."
        yield from _comments(", ".join(each.header for each in fields))
        return
    if fields:
        yield "\n    -- Not used. Uncomment a line to carry its column into Core."
    taken = set(selection.sql)
    for field in fields:
        name = "x_" + ("_".join(re.findall(r"[a-z0-9]+", field.header.lower()))[:50] or "column")
        while name in taken:
            name += "_2"
        taken.add(name)
        yield "    " + _comment(f"{field.sql} as {name},")


def _note(selection: Selection, column: str) -> str | None:
    """REVIEW marks just the guesses that the command prints too."""
    prefixes = (f"{column}: ", f"{column} is ")
    warnings = [each for each in selection.warnings if each.startswith(prefixes)]
    if own := [each.removeprefix(prefixes[0]) for each in warnings if each.startswith(prefixes[0])]:
        return "REVIEW: " + "; ".join(dict.fromkeys(own))
    note = selection.notes.get(column)
    # Another warning may quote the file, which a draft never does.
    return f"REVIEW: {note}" if warnings else None if note in _PLAIN_NOTES else note


def _name(column: str) -> str:
    return identifier(column) if column in _NEEDS_QUOTES else column


def _column(selection: Selection, column: str, template: str) -> Iterator[str]:
    before, _, after = template.rpartition("{}")
    sql = before + _name(column) + after
    lines = [part for line in sql.split("\n") for part in _wrapped("    " + line)]
    if note := _note(selection, column):
        comment = _comment(note)
        if len(lines) == 1 and len(lines[0]) + len(comment) < _WIDTH - 1:
            lines[0] += "  " + comment
        else:
            lines[:0] = _comments(note)
    yield from lines


def _packed(items: Iterable[str]) -> Iterator[str]:
    line = "   "
    for item in items:
        if len(line) + len(item) >= _WIDTH:
            yield line
            line = "   "
        line += " " + item
    yield line


def _comments(text: str, indent: str = "    ") -> list[str]:
    return [f"{indent}-- {part}" for part in wrap(_comment(text)[3:], _WIDTH - 7)]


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
