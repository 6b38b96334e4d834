"""Measures the new input per source, so that the next run has something to compare with."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from typing import Any

from sayan.contract import Type
from sayan.contract.extensions import has_prefix
from sayan.engines import Engine
from sayan.inputs.table import InputTable
from sayan.sql.expressions import fingerprint, listed, month_of, union_all, year_month
from sayan.sql.model import Model
from sayan.sql.quoting import identifier, literal, literals, typed_table
from sayan.store.history import (
    LINE_ENDS,
    MONTHS,
    NULLS,
    VOLUMES,
    LineEnds,
    MonthTotal,
    NullCounts,
    Volume,
    digest,
    of_runs,
)
from sayan.transform.normalize.casting import cast
from sayan.transform.quality.catalog.summaries import SERVICE_DATE
from sayan.transform.quality.checked import checked
from sayan.transform.through_dates import maturity_months

INPUT_MONTHS = "sayan_store.input_month"

_MAIN_DATE = {
    "eligibility": "enrollment_start_date",
    "medical_claim": "claim_start_date",
    "pharmacy_claim": "dispensing_date",
    "appointment": "start_datetime",
    "condition": "recorded_date",
    "encounter": "encounter_start_date",
    "immunization": "occurrence_date",
    "lab_result": "result_datetime",
    "medication": "prescribing_date",
    "observation": "observation_date",
    "procedure": "procedure_date",
}
_PYTHON_DATES = f"between {literal(date.min)} and {literal(date.max)}"


@dataclass(frozen=True)
class Profile:
    volumes: list[Volume] = field(default_factory=list)
    nulls: list[NullCounts] = field(default_factory=list)
    months: list[MonthTotal] = field(default_factory=list)
    line_ends: list[LineEnds] = field(default_factory=list)

    def __add__(self, other: "Profile") -> "Profile":
        return Profile(
            self.volumes + other.volumes,
            self.nulls + other.nulls,
            self.months + other.months,
            self.line_ends + other.line_ends,
        )

    def of(self, run_id: int, source: str | None) -> "Profile":
        wanted = (run_id, source)
        return Profile(
            [row for row in self.volumes if (row.run_id, row.data_source) == wanted],
            [row for row in self.nulls if (row.run_id, row.data_source) == wanted],
            [row for row in self.months if (row.run_id, row.data_source) == wanted],
            [row for row in self.line_ends if (row.run_id, row.data_source) == wanted],
        )

    def nulls_of(self, table: str) -> dict[str, int]:
        """By column, in one source's profile."""
        found = (json.loads(row.null_counts) for row in self.nulls if row.input_table_name == table)
        return next(found, {})

    def line_ends_of(self, table: str) -> LineEnds | None:
        return next((row for row in self.line_ends if row.input_table_name == table), None)

    def carried_over(self, run_id: int, table: str, sources: Collection[str | None]) -> "Profile":
        """What `measure` would find again in a later run, for rows that have not changed."""

        def is_kept(row: Volume | NullCounts) -> bool:
            return row.input_table_name == table and row.data_source in sources

        return Profile(
            [replace(row, run_id=run_id) for row in self.volumes if is_kept(row)],
            [replace(row, run_id=run_id) for row in self.nulls if is_kept(row)],
        )


def recorded(engine: Engine, run_ids: Iterable[int]) -> Profile:
    where = of_runs(run_ids)
    return Profile(
        engine.read(VOLUMES, where),
        engine.read(NULLS, where),
        engine.read(MONTHS, where),
        engine.read(LINE_ENDS, where),
    )


def first_seen(engine: Engine, volumes: Collection[Volume]) -> dict[Volume, int]:
    """The first run that loaded each of these contents, if an earlier one did."""
    if not volumes or not engine.find(VOLUMES.name):
        return {}
    rows = engine.rows(f"""
        select data_source, input_table_name, content_hash, min(run_id) from {VOLUMES.name}
        where content_hash in {literals(sorted({each.content_hash for each in volumes}))}
        group by data_source, input_table_name, content_hash""")
    runs = {(source, table, content): run_id for source, table, content, run_id in rows}
    return {
        each: run_id
        for each in volumes
        if (run_id := runs.get((each.data_source, each.input_table_name, each.content_hash)))
    }


def measure(engine: Engine, run_id: int, table: InputTable, extension_prefix: str) -> Profile:
    """Each source's volume and nulls, in one pass."""
    names = sorted(table.columns)
    # Any other name may be a patient's value, as in a file without a header.
    known = [n for n in names if n in table.contract.types or has_prefix(n, extension_prefix)]
    content = fingerprint(*(identifier(name) for name in names if name != "ingest_datetime"))
    exact = fingerprint("_sayan_content", *({"ingest_datetime"} & set(names)))
    day = _value(table, _MAIN_DATE.get(table.name), Type.DATE)
    totals = {
        "row_count": "count(*)",
        "person_count": f"count(distinct {_value(table, 'person_id', Type.STRING)})",
        "paid_amount": f"sum({_value(table, 'paid_amount', Type.DECIMAL)})",
        "min_date": f"min({day})",
        "max_date": f"max({day})",
        "max_file_date": f"max({_value(table, 'file_date', Type.DATE)})",
        "content_hash": "sum(cast(_sayan_content as decimal(38,0)))",
        "exact_hash": f"sum(cast({exact} as decimal(38,0)))",
    }
    filled = (f"count({identifier(name)})" for name in known)
    profile = Profile()
    for source, *values in engine.rows(f"""
        select {table.source}, {listed([*totals.values(), *filled])}
        from (select *, {content} as _sayan_content from ({table.rows}) as supplied) as hashed
        group by 1"""):
        found: dict[str, Any] = dict(zip(totals, values, strict=False))
        rows = found["row_count"]
        for name in ("content_hash", "exact_hash"):
            found[name] = digest(names, rows, int(found[name]))
        if "person_id" not in table.contract.types:
            found["person_count"] = None
        schema_hash = digest(sorted(table.columns.items()))
        profile.volumes.append(Volume(run_id, source, table.name, schema_hash=schema_hash, **found))
        nulls = {name: rows - n for name, n in zip(known, values[len(totals) :], strict=True)}
        profile.nulls.append(NullCounts(run_id, source, table.name, json.dumps(nulls)))
    return profile


def _value(table: InputTable, name: str | None, wanted: Type) -> str:
    if name not in table.contract.types or name not in table.columns:
        return f"cast(null as {wanted.sql})"
    value = cast(identifier(name), table.columns[name], wanted)
    return f"case when {value} {_PYTHON_DATES} then {value} end" if wanted is Type.DATE else value


def months_table(tables: Iterable[InputTable]) -> Model:
    """The lines and paid amount of each service month, which `month_totals` reads."""
    columns = """data_source, input_table_name, year_month, month_number integer,
        line_count bigint, paid_amount decimal(28,6)"""
    selects = [_months(table) for table in tables if table.name in SERVICE_DATE]
    query = union_all([typed_table(columns, []), *selects])
    return Model(INPUT_MONTHS, "a source, a claims table and a service month", query)


def _months(table: InputTable) -> str:
    day = SERVICE_DATE[table.name]
    kind = table.columns.get("paid_amount", "")
    paid = cast("rec.paid_amount", kind if "(" in kind else "double", Type.DECIMAL)
    return f"""
        select data_source, '{table.name}', {year_month("month_number")}, month_number, lines,
            cast(paid as decimal(28,6))
        from (
            select data_source, {month_of(day)} as month_number, count(*) as lines,
                sum({paid}) as paid
            from {checked(table.name)} as rec group by 1, 2
        ) as months"""


def month_totals(
    run_id: int,
    rows: Iterable[Sequence[Any]],
    last_months: Mapping[tuple[str | None, str], int | None],
    thresholds: Mapping[str, Decimal],
) -> Iterator[MonthTotal]:
    for source, table, label, month, lines, paid in rows:
        if month is not None:
            through, lag = last_months.get((source, table)), maturity_months(table, thresholds)
            yield MonthTotal(
                run_id=run_id,
                data_source=source,
                input_table_name=table,
                year_month=label,
                row_count=lines,
                paid_amount=paid or Decimal(),
                mature=through is not None and month <= through - lag,
            )
