"""Streams a PostgreSQL query's rows through ADBC, which gives them as Arrow."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.compute
from sqlalchemy.dialects.postgresql.base import RESERVED_WORDS

from sayan.inputs.remote.spool import Column, write_spool
from sayan.inputs.remote.statements import Quoting

QUOTING = Quoting('"', '"', frozenset(RESERVED_WORDS))
_CENT = Decimal("0.01")
_FIRST_DAY = pyarrow.scalar(date.min, pyarrow.date32())
_LAST_DAY = pyarrow.scalar(date.max, pyarrow.date32())


def connect(uri: str) -> Any:
    from adbc_driver_postgresql import dbapi

    return dbapi.connect(uri)


def spool_rows(connection: Any, read_only: str | None, sql: str, spool: Path) -> list[Column]:
    with connection.cursor() as cursor:
        cursor.execute(read_only)
        cursor.execute(sql)
        reader = cursor.fetch_record_batch()
        converters = list(map(_converter, reader.schema))
        types = [
            convert(pyarrow.nulls(0, each.type)).type
            for convert, each in zip(converters, reader.schema, strict=True)
        ]
        batches = (
            [convert(array) for convert, array in zip(converters, batch.columns, strict=True)]
            for batch in reader
        )
        write_spool(spool, types, batches)
        return [
            Column(each.name, kinds={Decimal} if _type_name(each) == "numeric" else None)
            for each in reader.schema
        ]


def _type_name(column: Any) -> str:
    named: bytes = (column.metadata or {}).get(b"POSTGRESQL:type", b"")
    return named.decode() or getattr(column.type, "type_name", "")


def _converter(column: Any) -> Callable[[Any], Any]:
    if _type_name(column) == "money":
        # It comes as a whole number of cents.
        return lambda cents: pyarrow.compute.multiply(cents.cast(pyarrow.decimal128(19)), _CENT)
    if _type_name(column) == "uuid" or pyarrow.types.is_interval(column.type):
        return lambda array: Column(column.name).as_text(array.to_pylist())
    if pyarrow.types.is_date32(column.type):
        return _finite_dates
    if isinstance(column.type, pyarrow.BaseExtensionType):
        # Such as numeric, whose digits come as text.
        return lambda array: array.storage
    return lambda array: array


def _finite_dates(days: Any) -> Any:
    """The driver passes on `infinity` as a day millions of years from now, or before it."""
    compute = pyarrow.compute
    is_outside = compute.or_(compute.less(days, _FIRST_DAY), compute.greater(days, _LAST_DAY))
    if compute.any(is_outside).as_py():
        raise ValueError("a date is infinite or out of range; make it null in a query")
    return days
