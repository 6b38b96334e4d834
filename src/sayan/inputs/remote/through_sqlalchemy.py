"""Streams a query's rows through SQLAlchemy, which gives them as Python's values."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow
import sqlalchemy
from sqlalchemy import Connection

from sayan.contract import Type
from sayan.inputs.remote.spool import Column, write_spool
from sayan.inputs.remote.statements import NamePart, Quoting

_CELLS_IN_BATCH = 500_000
# A Float may also be a Numeric, so it comes first.
_DECLARED = {
    sqlalchemy.Float: Type.FLOAT,
    sqlalchemy.Numeric: Type.DECIMAL,
    sqlalchemy.Integer: Type.INTEGER,
    sqlalchemy.DateTime: Type.TIMESTAMP,
    sqlalchemy.Date: Type.DATE,
    sqlalchemy.String: Type.STRING,
}
_GROUPS = {
    "STRING": Type.STRING,
    "NUMBER": Type.DECIMAL,
    "DATE": Type.DATE,
    "DATETIME": Type.TIMESTAMP,
}


def quoting(connection: Connection) -> Quoting:
    names = connection.dialect.identifier_preparer
    return Quoting(names.initial_quote, names.final_quote, frozenset(names.reserved_words))


def spool_rows(
    connection: Connection, read_only: str | None, sql: str, spool: Path
) -> tuple[list[Column], list[Type | None]]:
    """Also gives the rough type that the driver reports for each column."""
    if read_only:
        connection.exec_driver_sql(read_only)
    # Without parameters, the driver leaves each % and : of the query alone.
    options = {"stream_results": True, "no_parameters": True}
    with connection.exec_driver_sql(sql, execution_options=options) as result:
        columns = [Column(str(name)) for name in result.keys()]  # noqa: SIM118
        rough = [_group(connection, each[1]) for each in result.cursor.description]
        batches = (
            [c.as_text(values) for c, values in zip(columns, zip(*rows, strict=True), strict=True)]
            for rows in result.partitions(_CELLS_IN_BATCH // max(len(columns), 10))
        )
        write_spool(spool, [pyarrow.string()] * len(columns), batches)
    return columns, rough


def _group(connection: Connection, code: Any) -> Type | None:
    driver = connection.dialect.loaded_dbapi
    groups = (kind for name, kind in _GROUPS.items() if code == getattr(driver, name, None))
    return None if code is None else next(groups, None)


def declared_types(connection: Connection, table: Sequence[NamePart]) -> dict[str, Type]:
    """By lower-cased name. Empty for a query, or if the catalog will not say."""
    if not table:
        return {}
    *schema, name = (part.text if part.is_exact else part.text.lower() for part in table)
    try:
        with warnings.catch_warnings(action="ignore"):
            found = sqlalchemy.inspect(connection).get_columns(name, ".".join(schema) or None)
    except Exception:  # Each dialect has errors of its own.
        return {}
    declared: dict[str, Type] = {}
    for column in found:
        # Snowflake's every integer is a NUMBER(38,0).
        if getattr(column["type"], "scale", None) == 0:
            declared[column["name"].lower()] = Type.INTEGER
        for family, kind in _DECLARED.items():
            if isinstance(column["type"], family):
                declared.setdefault(column["name"].lower(), kind)
    return declared
