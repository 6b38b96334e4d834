"""pandas, Polars and Arrow tables, written as the Parquet files that a folder would hold.

Types are judged as they are, except where a library gave its user no choice.
"""

import sys
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from numbers import Integral
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from sayan.contract import INPUT_TABLES, Table, Type
from sayan.engines import local
from sayan.engines.base import UNTYPED
from sayan.errors import InputError, QueryError, did_you_mean
from sayan.inputs.files.names import column_names
from sayan.privacy import without_values
from sayan.sql.quoting import identifier, literal, parquet_rows

_VIEW = "frame"
_FLOATS = ("FLOAT", "DOUBLE")
_LOCAL_TIMES = ("TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS")


def write_frames(frames: Mapping[Any, Any], folder: Path) -> None:
    """Write each as `<table>.parquet` in a private `folder`."""
    if not frames:
        raise InputError("The mapping is empty. Give it a table, such as {'medical_claim': frame}.")
    for name in frames:
        if name not in INPUT_TABLES:
            raise InputError(
                f"{name!r} is not an Input Layer table."
                + (did_you_mean(str(name), INPUT_TABLES) or f" Use: {', '.join(INPUT_TABLES)}.")
            )
    scratch = folder / ".scratch"
    scratch.mkdir()
    for name, frame in frames.items():
        contract = INPUT_TABLES[name]
        try:
            with (
                local.connect(scratch / "spill", ordered=True) as db,
                local.translated_errors(private=True, spill=scratch),
            ):
                names = _register(db, frame, contract, scratch)
                query = _typed(db, names, contract)
                db.execute(f"copy ({query}) to {literal(folder / f'{name}.parquet')}")
        except QueryError as error:
            raise InputError(
                f"the table cannot be read ({error}). Give each column one plain type.", label=name
            ) from None


def _is(frame: Any, library: str, *classes: str) -> bool:
    """A library that was never imported cannot have made `frame`."""
    module = sys.modules.get(library)
    return module is not None and isinstance(frame, tuple(getattr(module, c) for c in classes))


def _register(db: DuckDBPyConnection, frame: Any, contract: Table, scratch: Path) -> list[str]:
    """Show `frame` as the view, and give the names that its columns are to have."""

    def checked(written: Any) -> list[str]:
        if not len(written):
            raise InputError(
                "has no columns. Add them, or leave the table out.", label=contract.name
            )
        try:
            return column_names(Path(contract.name), list(map(str, written)), contract)
        except InputError as error:
            raise replace(error, file=None, label=contract.name) from None

    if _is(frame, "pandas", "DataFrame"):
        # A named index, as `set_index` makes, holds columns of the table.
        levels = [n for n in frame.index.names if n is not None and n not in frame.columns]
        frame = frame.reset_index(levels) if levels else frame
        names = checked(frame.columns)
        # By default, a column of objects is typed by a sample of its values.
        db.execute(f"set pandas_analyze_sample = {max(len(frame), 1)}")
        plain = _plain_pandas(frame.set_axis(names, axis="columns"))
        db.register(_VIEW, plain)
        _refuse_rounded_objects(db, plain, contract)
    elif _is(frame, "polars", "DataFrame", "LazyFrame"):
        names = checked(frame.collect_schema().names())
        # DuckDB would need pyarrow to read it in place.
        file = scratch / f"{contract.name}.parquet"
        try:
            frame.lazy().sink_parquet(file)
        except sys.modules["polars"].exceptions.PolarsError as error:
            raise QueryError(without_values(str(error))) from None
        db.execute(f"create view {_VIEW} as from {parquet_rows(file)}")
    elif _is(frame, "pyarrow", "Table", "RecordBatch", "RecordBatchReader"):
        names = checked(frame.schema.names)
        db.register(_VIEW, sys.modules["pyarrow"].table(frame))
    else:
        raise InputError(
            f"{contract.name} is given as {type(frame).__name__}. Give a pandas or Polars "
            "DataFrame or an Arrow Table; for files, pass their folder instead of a mapping."
        )
    return names


def _plain_pandas(frame: Any) -> Any:
    """Objects with None for each of pandas' ways to be missing, and no categories."""
    columns = {}
    for name, column in frame.reset_index(drop=True).items():
        if column.dtype.name in ("object", "category"):
            column = column.astype(object)
            column = column.where(column.notna(), None)
        columns[name] = column
    return sys.modules["pandas"].DataFrame(columns, copy=False)


def _refuse_rounded_objects(db: DuckDBPyConnection, frame: Any, contract: Table) -> None:
    """DuckDB rounds a column of Python's numbers to whichever one type comes nearest."""
    for name, kind in local.describe(db, f"from {_VIEW}").items():
        may_round = kind in _FLOATS or kind.startswith("DECIMAL(38,")
        if not may_round or frame[name].dtype.name != "object":
            continue
        read = db.execute(f"select {identifier(name)} from {_VIEW}").fetchall()
        for row, (given, (value,)) in enumerate(zip(frame[name], read, strict=True), 1):
            is_exact = isinstance(given, Integral | Decimal) and not isinstance(given, bool)
            if is_exact and (value is None or Decimal(str(value)) != Decimal(str(given))):
                raise InputError(
                    "would be rounded, as no one type "
                    "holds all the column's numbers. Make them all Decimals of one scale, or text.",
                    label=contract.name,
                    row=row,
                    column=name,
                )


def _typed(db: DuckDBPyConnection, names: list[str], contract: Table) -> str:
    source = f"{_VIEW} as supplied({', '.join(map(identifier, names))})"
    types = local.describe(db, f"from {source}")
    values = {name: identifier(name) for name in names}
    values |= {
        name: f"case when not isnan({values[name]}) then {values[name]} end"
        for name in names
        if types[name] in _FLOATS
    }
    lossless = {
        name: _is_lossless(values[name], types[name], contract.types.get(name)) for name in names
    }
    tests = ", ".join(f"count({values[name]}) = 0 or {lossless[name]}" for name in names)
    [may_cast] = db.execute(f"select {tests} from {source}").fetchall()
    columns = []
    for name, is_allowed in zip(names, may_cast, strict=True):
        value = values[name]
        if is_allowed and (name in contract.types or types[name] == UNTYPED):
            kept = "null" if lossless[name] == "false" else value
            value = f"cast({kept} as {contract.types.get(name, Type.STRING).sql})"
        elif types[name] in ("HUGEINT", "UHUGEINT"):
            # Parquet has no such type, and DuckDB would write a double.
            value = f"cast({value} as decimal(38,0))"
        columns.append(f"{value} as {identifier(name)}")
    return f"select {', '.join(columns)} from {source}"


def _is_lossless(value: str, held: str, wanted: Type | None) -> str:
    """pandas has no type for dates, and makes floats of whole numbers when one is missing."""
    if wanted is Type.INTEGER and held in _FLOATS:
        return f"bool_and({value} is not distinct from try_cast({value} as integer)::double)"
    if wanted is Type.DATE and held in _LOCAL_TIMES:
        return f"bool_and(cast({value} as time) = time '00:00:00')"
    return "false"
