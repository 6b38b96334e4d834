"""Where each supplied column went, or why it went nowhere. `sayan explain column` reads it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from sayan.contract import CORE_TABLES, INPUT_TABLES
from sayan.contract.extensions import Extension, find_extensions, has_prefix
from sayan.inputs.table import InputTable
from sayan.project.settings import Passthrough
from sayan.sql.records import RecordTable


@dataclass(frozen=True)
class Route:
    found_in: str
    column_name: str
    bare_name: str
    prefixed_name: str
    column_type: str
    goes_to: str | None
    """`schema.table.column` in Core."""
    note: str
    is_stranded: bool = False
    """Whether it has the extension prefix and yet reaches no Core table."""


ROUTES = RecordTable("sayan_store.column_route", "a supplied column", Route)


def routes(
    passthrough: Passthrough,
    core_schema: str,
    *,
    inputs: Iterable[InputTable],
    turned_off: Mapping[str, Mapping[str, str]],
    upstream: Mapping[str, Mapping[str, str]],
) -> Iterator[Route]:
    """`turned_off` has the columns of unused tables, and `upstream` those that models read."""
    prefix = passthrough.prefix

    def route(
        place: str, name: str, kind: str, goes_to: str | None, note: str, stranded: bool = False
    ) -> Route:
        bare = name[len(prefix) :] if has_prefix(name, prefix) else name
        return Route(place, name, bare, prefix + bare, kind, goes_to, note, stranded)

    supplied = set()
    for table in inputs:
        extensions = find_extensions(table.name, table.columns, prefix, passthrough.strip)
        for name, kind in table.columns.items():
            supplied.add(name.lower())
            goes_to, note = _outcome(extensions, prefix, table, name)
            stranded = has_prefix(name, prefix) and not goes_to and name not in table.contract.types
            destination = f"{core_schema}.{table.name}.{goes_to}" if goes_to else None
            yield route(f"{table.name} ({table.origin})", name, kind, destination, note, stranded)
    for table_name, columns in turned_off.items():
        (domain,) = INPUT_TABLES[table_name].domains
        for name, kind in columns.items():
            supplied.add(name.lower())
            note = f"The {domain} domain is turned off. Set {domain}_enabled to true."
            if table_name not in CORE_TABLES and has_prefix(name, prefix):
                note = _no_core_table(table_name)
            yield route(table_name, name, kind, None, note, has_prefix(name, prefix))
    for place, columns in upstream.items():
        for name, kind in columns.items():
            wanted = name if has_prefix(name, prefix) else prefix + name
            if supplied.isdisjoint((name.lower(), wanted.lower())):
                note = (
                    "No Input Layer table has a column of this name. Unless a model renames it,"
                    f" select it as {wanted} in the model that supplies the table."
                )
                yield route(place, name, kind, None, note)


def _outcome(
    extensions: Iterable[Extension], prefix: str, table: InputTable, name: str
) -> tuple[str | None, str]:
    in_core = CORE_TABLES[table.name].types if table.name in CORE_TABLES else {}
    if name in table.contract.types:
        if name in in_core:
            return name, "It is a standard column."
        return None, "It is a standard column, which Core uses but not under this name and table."
    for extension in extensions:
        if extension.name == name:
            note = "It is an extension column."
            if extension.core_name != name:
                note += " passthrough.strip removes its prefix in Core."
            if len(CORE_TABLES[table.name].domains) > 1:
                note += " It is null on the rows that come from claims."
            return extension.core_name, note + " It reaches no other Core table."
    if not in_core:
        return None, _no_core_table(table.name)
    return None, (
        f"It is not a standard column and lacks the prefix {prefix}, so it stops at the Input"
        f" Layer. To keep it, name it {prefix}{name}."
    )


def _no_core_table(table: str) -> str:
    return (
        f"{table} has no Core table of its own, so it carries no extension columns."
        " Join to it in a downstream model."
    )


def stranded(found: Iterable[Route]) -> Iterator[str]:
    for route in found:
        if route.is_stranded:
            yield f"{route.column_name} in {route.found_in} does not reach Core. {route.note}"
