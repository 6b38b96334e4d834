"""One comparison, from top to bottom."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from duckdb import DuckDBPyConnection

from sayan.contract import CORE_TABLES
from sayan.engines import Target, local
from sayan.errors import ConfigError, InputError, QueryError
from sayan.privacy import owner_only
from sayan.tools.compare import alignment, corrections, rules, selection
from sayan.tools.compare.matching import match
from sayan.tools.compare.outcome import Comparison
from sayan.tools.compare.sides import Side, SideReader
from sayan.tools.compare.totals import totals


def compare(build: Target, other: Target, *, samples: int = 0) -> Comparison:
    """Compare the Core tables of a target with another build's.

    Neither side is changed. `other` may also name a folder of Parquet tables.
    """
    with owner_only(), TemporaryDirectory(prefix="sayan-compare-") as folder:
        scratch = Path(folder)
        with closing(local.connect(scratch / "spill", build.memory_limit)) as db:
            reader = SideReader(db, scratch)
            with _step("Opening the two sides", scratch):
                sides = reader.this_build(build), reader.other(other)
            if sides[0].label == sides[1].label or sides[0].tables == sides[1].tables:
                raise ConfigError(
                    f"Both sides are {sides[0].label}. Name another database, or another schema"
                    " prefix with --other-prefix."
                )
            return _compare(db, sides, samples, scratch)


def _compare(
    db: DuckDBPyConnection, sides: tuple[Side, Side], samples: int, scratch: Path
) -> Comparison:
    with _step("Reading the columns", scratch, reads_rows=False):
        here, other = (alignment.columns_of(db, side) for side in sides)
    with _step("Reading the claim lines", scratch):
        old = alignment.is_0_18(other)
        layouts = {
            t: alignment.align(db, t, sides, (here.get(t, {}), other.get(t, {})), against_0_18=old)
            for t in CORE_TABLES
        }
        selection.name_encounters(db)
        corrections.trace(db)

    tables, rows_left_out, columns_left_out = [], [], []
    for table, layout in layouts.items():
        if not set(rules.KEYS[table]).intersection(layout.shared) - {"data_source"}:
            raise InputError(
                f"{table} of {sides[1].label} is not Core's {table}: it lacks the columns"
                f" {', '.join(rules.KEYS[table])}. Name the output of Tuva or of Sayan."
            )
        with _step(f"Comparing {table}", scratch):
            chosen = selection.select(db, table, layout, against_0_18=old)
            rows_left_out += chosen.rows_left_out
            if any(selection.count(db, f"{side}_{table}_kept") for side in alignment.SIDES):
                key = [name for name in rules.KEYS[table] if name in chosen.columns]
                tables.append(match(db, table, chosen.columns, key, samples))
                columns_left_out += chosen.columns_left_out
    with _step("Adding up the claims", scratch):
        return Comparison(
            here=sides[0].label,
            other=sides[1].label,
            other_version="0.18" if old else "1.0",
            agrees=all(table.is_full for table in tables),
            tables=tables,
            totals=totals(db),
            rows_left_out=rows_left_out,
            columns_left_out=columns_left_out,
            tables_left_out=sides[1].others,
        )


@contextmanager
def _step(doing: str, scratch: Path, *, reads_rows: bool = True) -> Iterator[None]:
    try:
        with local.translated_errors(private=reads_rows, spill=scratch):
            yield
    except QueryError as error:
        raise InputError(
            f"{doing} failed: {str(error).rstrip('.')}. Check that the other side holds Core"
            " tables as Tuva or Sayan wrote them."
        ) from None
