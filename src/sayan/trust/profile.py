"""Measures the new input per source, so that the next run has something to compare with."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from sayan.contract import Type
from sayan.engines import Engine
from sayan.inputs.store import InputTable, Loan, loans_of, own_rows
from sayan.sql.expressions import fingerprint, month_of, year_month
from sayan.sql.quoting import identifier, literal
from sayan.store.history import (
    MONTHS,
    NULLS,
    VOLUMES,
    MonthTotal,
    NullCounts,
    Volume,
    digest,
    of_runs,
)
from sayan.transform.context import Context
from sayan.transform.normalize.casting import cast
from sayan.transform.quality.catalog.summaries import SERVICE_DATE
from sayan.transform.quality.checked import checked, checked_value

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
    volumes: list[Volume]
    nulls: list[NullCounts]
    months: list[MonthTotal]

    def of(self, run_id: int, source: str | None) -> "Profile":
        wanted = (run_id, source)
        return Profile(
            [row for row in self.volumes if (row.run_id, row.data_source) == wanted],
            [row for row in self.nulls if (row.run_id, row.data_source) == wanted],
            [row for row in self.months if (row.run_id, row.data_source) == wanted],
        )

    def record(self, engine: Engine) -> None:
        engine.append(VOLUMES.model(self.volumes))
        engine.append(NULLS.model(self.nulls))
        engine.append(MONTHS.model(self.months))


def recorded(engine: Engine, run_ids: Iterable[int]) -> Profile:
    where = of_runs(run_ids)
    return Profile(
        engine.read(VOLUMES, where), engine.read(NULLS, where), engine.read(MONTHS, where)
    )


def measure(
    engine: Engine,
    context: Context,
    run_id: int,
    inputs: Sequence[InputTable],
    extension_prefix: str,
) -> Profile:
    profile = Profile([], [], [])
    for table in inputs:
        if loans := loans_of(engine, table.contract, run_id):
            own = own_rows(engine, table.contract, run_id)
            measured = [*_volumes(engine, run_id, own), *_as_measured_before(engine, loans)]
        else:
            measured = list(_volumes(engine, run_id, table))
        for volume, nulls in measured:
            profile.volumes.append(volume)
            profile.nulls.append(_of_known_columns(nulls, table, extension_prefix))
        if table.name in SERVICE_DATE:
            profile.months.extend(_months(engine, context, run_id, table))
    return profile


def _of_known_columns(nulls: NullCounts, table: InputTable, extension_prefix: str) -> NullCounts:
    """Any other name may be a patient's value, as in a file without a header."""
    counts = {
        name: count
        for name, count in json.loads(nulls.null_counts).items()
        if name in table.contract.types or name.lower().startswith(extension_prefix.lower())
    }
    return replace(nulls, null_counts=json.dumps(counts))


def _as_measured_before(
    engine: Engine, loans: Sequence[Loan]
) -> Iterator[tuple[Volume, NullCounts]]:
    before = recorded(engine, {loan.lender for loan in loans})
    for loan in loans:
        found = before.of(loan.lender, loan.data_source)
        (volume,) = (v for v in found.volumes if v.input_table_name == loan.input_table_name)
        (nulls,) = (n for n in found.nulls if n.input_table_name == loan.input_table_name)
        yield replace(volume, run_id=loan.run_id), replace(nulls, run_id=loan.run_id)


def _volumes(engine: Engine, run_id: int, table: InputTable) -> Iterator[tuple[Volume, NullCounts]]:
    def value(name: str | None, wanted: Type) -> str:
        if name not in table.contract.types or name not in table.columns:
            return f"cast(null as {wanted.sql})"
        supplied = cast(identifier(name), table.columns[name], wanted)
        is_date = wanted is Type.DATE
        return f"case when {supplied} {_PYTHON_DATES} then {supplied} end" if is_date else supplied

    names = sorted(table.columns)
    content = fingerprint(*(identifier(name) for name in names if name != "ingest_datetime"))
    exact = fingerprint("_sayan_content", *({"ingest_datetime"} & set(names)))
    source = checked_value(table.contract, table.columns, "data_source")
    day = value(_MAIN_DATE.get(table.name), Type.DATE)
    found = engine.rows(f"""
        select {source}, count(*), count(distinct {value("person_id", Type.STRING)}),
            sum({value("paid_amount", Type.DECIMAL)}), min({day}), max({day}),
            max({value("file_date", Type.DATE)}),
            sum(cast(_sayan_content as decimal(38,0))), sum(cast({exact} as decimal(38,0))),
            {", ".join(f"count({identifier(name)})" for name in names)}
        from (select *, {content} as _sayan_content from ({table.rows}) as supplied) as hashed
        group by 1""")
    schema = digest(sorted(table.columns.items()))
    for data_source, rows, persons, paid, first, last, filed, *sums in found:
        persons = persons if "person_id" in table.contract.types else None
        where = (run_id, data_source, table.name)
        hashes = (digest(names, rows, int(total)) for total in sums[:2])
        nulls = {name: rows - count for name, count in zip(names, sums[2:], strict=True)}
        yield (
            Volume(*where, rows, persons, paid, first, last, filed, schema, *hashes),
            NullCounts(*where, json.dumps(nulls)),
        )


def _months(
    engine: Engine, context: Context, run_id: int, table: InputTable
) -> Iterator[MonthTotal]:
    day = SERVICE_DATE[table.name]
    kind = table.columns.get("paid_amount", "")
    paid = cast("rec.paid_amount", kind if "(" in kind else "double", Type.DECIMAL)

    def latest(column: str) -> str:
        return f"max(case when {column} <= {context.run_date} then {month_of(column)} end)"

    found = engine.rows(f"""
        select data_source, {year_month("month_number")}, month_number, lines, paid,
            coalesce(max(paid_through) over (partition by data_source),
                max(served_through) over (partition by data_source))
        from (
            select data_source, {month_of(day)} as month_number, count(*) as lines,
                sum({paid}) as paid, {latest("rec.paid_date")} as paid_through,
                {latest(day)} as served_through
            from {checked(table.name)} as rec group by 1, 2
        ) as months""")
    lag = context.thresholds[f"{table.name.removesuffix('_claim')}_maturity_months"]
    for source, label, month, lines, amount, through in found:
        if month is not None:
            mature = through is not None and month <= through - lag
            yield MonthTotal(run_id, source, table.name, label, lines, amount or Decimal(), mature)
