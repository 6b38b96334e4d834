"""How one type of resource becomes rows, and the SQL for that.

There are two passes. Staging parses each resource once, into narrow rows. Linking then joins
those to what their references name.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from duckdb import DuckDBPyConnection

from sayan.connectors.base import NO_TABLE, Tally
from sayan.connectors.fhir.copies import is_current
from sayan.connectors.fhir.datatypes import Shape
from sayan.contract import INPUT_TABLES
from sayan.contract.table import Type
from sayan.errors import InputError
from sayan.sql.quoting import identifier, literal

Columns = Mapping[str, str]
KEPT = "main._counted and main._reason is null"
CURRENT = is_current("main._reason")
SEVERAL_ROWS = "one resource gives several rows"
_PARSERS = {Type.DATE: "as_date", Type.TIMESTAMP: "as_timestamp"}
_PARSERS |= dict.fromkeys((Type.DECIMAL, Type.FLOAT, Type.INTEGER), "as_number")


@dataclass(frozen=True)
class ResourceMapping:
    resource: str
    table: str
    shape: Shape
    """The elements that are read. Expressions see them in the struct `r`."""
    columns: Columns
    """Those that are not in the table are there for `linked` and `facts`."""
    references: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """By alias: the element, and the type that it usually names."""
    listed_keys: str = "[]"
    """The keys of any further references, which staged columns hold in lists."""
    linked: Columns = field(default_factory=dict)
    """Columns that need the references' aliases or `joins`. The staged row is `main`."""
    joins: str = ""
    facts: Columns = field(default_factory=dict)
    """What a reference to such a resource finds: see `links.py`."""
    dropped: Columns = field(default_factory=dict)
    """Conditions, by reason."""
    steps: Sequence[Columns] = ()
    """Named values, each group able to use those before it."""
    only: str = "true"
    """Which resources of the type are meant. It may use the first of `steps`."""
    parts: str = "[1]"
    """A list with one element for each row, which expressions see as `part`, at `_place`."""
    paid: str = "0"
    """For the whole resource."""

    @property
    def staged(self) -> str:
        return identifier(f"{self.resource} for {self.table}")


def statuses(*names: str) -> Columns:
    return {name.replace("-", " "): f"r.status = {literal(name)}" for name in names}


def id_of(alias: str, kind: str) -> str:
    """The id of the resource of type `kind` that a reference names, in the export or not."""
    kinds = "'Practitioner', 'PractitionerRole'" if kind == "Practitioner" else literal(kind)
    return (
        f"if({alias}.type in ({kinds}), {alias}.id,"
        f" written_id(main.{alias}_reference.key, '{kind}'))"
    )


def name_of(alias: str) -> str:
    return f"coalesce({alias}.name, main.{alias}_reference.display)"


def npi_of(alias: str) -> str:
    return f"coalesce({alias}.npi, main.{alias}_reference.npi)"


# Rows of one missing patient must still belong together, so a `urn:uuid:` is kept as their id.
PATIENT_ID = f"""coalesce({id_of("patient", "Patient")},
    nullif(regexp_extract(main.patient_reference.key, '^urn:uuid:(.+)', 1), ''))"""


def select_list(columns: Columns) -> str:
    return ", ".join(f"{value} as {identifier(name)}" for name, value in columns.items())


def stage(db: DuckDBPyConnection, mapping: ResourceMapping) -> None:
    rows = f"""
        select id as _id, scope as _scope, file as _file, counted as _counted, reason as _dropped,
            from_json(body, {literal(json.dumps(mapping.shape))}) as r
        from resource where type = {literal(mapping.resource)}"""
    for step in mapping.steps:
        rows = f"select *, {select_list(step)} from ({rows})"
    cases = "".join(f" when {test} then {literal(why)}" for why, test in mapping.dropped.items())
    references = {
        f"{alias}_reference": f"""{{
            key: reference_key(({element}), _scope, '{kind}'), display: ({element}).display,
            npi: npi_in([({element}).identifier]),
            is_address: ({element}).reference is not null}}"""
        if kind not in ("Patient", "Encounter")
        else f"{{key: reference_key(({element}), _scope, '{kind}')}}"
        for alias, (element, kind) in mapping.references.items()
    }
    db.execute(f"""
        create table {mapping.staged} as
        select _id, _file, _counted, _reason, _place, _paid,
            {select_list({**mapping.columns, **references})}
        from (
            select * exclude (_parts), unnest(_parts) as part,
                generate_subscripts(_parts, 1) as _place
            from (
                select *, {mapping.parts} as _parts, {mapping.paid} as _paid,
                    case when _dropped is not null then _dropped {cases} end as _reason
                from ({rows}) where {mapping.only}
            )
        )""")


def with_references(mapping: ResourceMapping) -> str:
    targets = {kind: f"(from link where type = '{kind}')" for kind in ("Patient", "Encounter")}
    joins = (
        f"left join {targets.get(kind, 'fact')} as {alias}"
        f" on {alias}.key = main.{alias}_reference.key"
        for alias, (_, kind) in mapping.references.items()
    )
    return f"{mapping.staged} as main {' '.join(joins)}"


def table_rows(mapping: ResourceMapping, data_source: str, extensions: Sequence[str]) -> str:
    types = INPUT_TABLES[mapping.table].types
    values = {
        name: f"{_PARSERS.get(types[name], '')}(main.{identifier(name)})"
        for name in mapping.columns
        if name in types
    }
    values |= {"data_source": literal(data_source)}
    values |= {name: f"main.{identifier(name)}" for name in extensions}
    joins = mapping.joins
    if "patient" in mapping.references:
        values["patient_id"] = PATIENT_ID
    if "encounter" in mapping.references:
        values["encounter_id"] = id_of("encounter", "Encounter")
    values |= mapping.linked
    if "person_id" in types:
        joins += f" left join person on person.patient_id = {values['patient_id']}"
        values["person_id"] = f"coalesce(person.person_id, {values['patient_id']})"
    if "file_name" in types:
        joins += " left join file on file.plain = main._file"
        values["file_name"] = "file.name"
    wanted = {name: value for name, value in values.items() if name in (*types, *extensions)}
    return f"select {select_list(wanted)} from {with_references(mapping)} {joins} where {KEPT}"


def tallies(db: DuckDBPyConnection, mapping: ResourceMapping, data_source: str) -> Iterator[Tally]:
    if mapping.table == NO_TABLE:
        return
    counts = db.execute(f"""
        select _reason, count(*) filter (_place = 1), count(*) filter (_place > 1),
            sum(_paid) filter (_place = 1)
        from {mapping.staged} where _counted group by all order by all""")
    for reason, resources, added, paid in counts.fetchall():
        yield Tally(data_source, mapping.table, resources, Decimal(paid or 0))
        if reason:
            yield Tally(data_source, mapping.table, resources, Decimal(paid or 0), reason)
        elif added:
            yield Tally(data_source, mapping.table, -added, reason=SEVERAL_ROWS)


def check_values(db: DuckDBPyConnection, mapping: ResourceMapping) -> Iterator[str]:
    """Refuses dates and numbers that FHIR does not allow, and gives notices of partial dates."""
    types = INPUT_TABLES[mapping.table].types
    failures = ", ".join(
        f"""if({_PARSERS[types[name]]}({name}) is null and {name}::varchar <> '', {{
            name: '{name}',
            is_partial: regexp_full_match({name}::varchar, '[0-9]{{4}}(-[0-9]{{2}})?')
        }}, null)"""
        for name in mapping.columns
        if types.get(name) in _PARSERS
    )
    if not failures:
        return
    found = db.execute(f"""
        select failure.is_partial, failure.name, count(*), min(file.path)
        from (
            select _file, unnest([{failures}]) as failure from {mapping.staged} as main where {KEPT}
        )
        join file on file.plain = _file
        where failure is not null group by all order by all""")
    for is_partial, name, count, path in found.fetchall():
        if not is_partial:
            form = "a number" if _PARSERS[types[name]] == "as_number" else "a date like 2024-01-31"
            raise InputError(
                f"what one {mapping.resource} gives for {mapping.table}.{name} is not"
                f" {form}. The export has {count:,} such value(s). Correct them at the source.",
                Path(path),
            )
        yield (
            f"FHIR: {mapping.table}.{name} is null in {count:,} row(s) whose {mapping.resource}"
            " gives only a year or a month."
        )
