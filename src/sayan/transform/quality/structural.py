"""Structural checks: whether each table has its columns, types, rows and key, per source.

They assume nothing about the input, since their purpose is to describe what cannot be built.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sayan.contract import Domain, Table, Type
from sayan.contract.families import Family, family_of, satisfies
from sayan.errors import did_you_mean, some_of
from sayan.sql.expressions import flag, listed
from sayan.sql.model import Model
from sayan.sql.quoting import typed_table
from sayan.transform.quality.checked import checked_value, has_source


class Result(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    NOT_EVALUATED = "not evaluated"


CHECKS = {
    "columns_exist": (
        "column_presence",
        "Every contract column exists",
        "Add each absent column, as a typed null if the source has no such value.",
    ),
    "data_types_correct": (
        "data_type",
        "Every column has its contract type",
        "Cast each listed column to the contract's type in the mapping.",
    ),
    "table_populated": (
        "row_population",
        "The table has records of this source",
        "Check the mapping and the spelling of data_source, or accept that the source has none.",
    ),
    "primary_key_correct": (
        "primary_key",
        "The key is complete and unique",
        "Fill the null key columns, and keep one record for each key.",
    ),
}
"""Each check's type, name for display, and what to do when it fails."""


@dataclass(frozen=True)
class Shape:
    """An input table's columns as supplied, with their types."""

    contract: Table
    columns: Mapping[str, str]
    label: str
    missing: Sequence[str]
    """The contract's columns that it lacks."""

    @property
    def mistyped(self) -> list[str]:
        return [
            name
            for name, wanted in self.contract.types.items()
            if name in self.columns and not satisfies(self.columns[name], wanted)
        ]

    @property
    def key_is_testable(self) -> bool:
        return has_source(self.columns) and all(
            name in self.columns and family_of(self.columns[name]) is not Family.NONE
            for name in self.contract.key
        )

    def counts(self, rows: str) -> str:
        """Per source: its records and, where the key can be tested, its `key_failures`."""
        if not self.key_is_testable:
            source = checked_value(self.contract, self.columns, "data_source")
            return f"""select data_source, count(*)
                from (select {source} as data_source from ({rows}) as supplied) as sources
                group by data_source"""
        key = self.contract.key
        nulls = ", ".join(f"sum(copies * {flag(f'{name} is null')})" for name in key)
        return f"""
            select cast(data_source as varchar), sum(copies), {nulls},
                sum(copies * {flag("copies > 1")})
            from (
                select {listed(key)}, count(*) as copies from ({rows}) as supplied
                group by {listed(key)}
            ) as key_values
            group by data_source"""

    @property
    def key_failures(self) -> list[tuple[str, str]]:
        key = self.contract.key
        return [*(("null_value", name) for name in key), ("duplicate_value", ", ".join(key))]


@dataclass(frozen=True)
class Structure:
    """One row of the readiness matrix."""

    data_source: str | None
    table: str
    results: dict[str, Result]
    row_count: int
    key_failures: list[tuple[str, str, int]]
    """Failure type, key columns and records."""
    problems: dict[str, str]
    """For each check that fails: what is wrong, and what to do."""


def judge(counted: Sequence[tuple[Shape, Sequence[Sequence[Any]]]]) -> list[Structure]:
    """The matrix, from each table's shape and the rows of its `counts`."""
    rosters: dict[bool, set[str]] = {}
    for shape, rows in counted:
        roster = rosters.setdefault(Domain.CLINICAL in shape.contract.domains, set())
        roster.update(row[0] for row in rows if row[0] is not None)
    matrix = []
    for shape, rows in counted:
        by_source = {row[0]: [int(count) for count in row[1:]] for row in rows}
        sources: list[str | None] = [*sorted(rosters[Domain.CLINICAL in shape.contract.domains])]
        if None in by_source or not sources:
            sources.append(None)
        matrix += [_judge(shape, source, *by_source.get(source, [0])) for source in sources]
    return matrix


def _judge(shape: Shape, source: str | None, rows: int, *failed: int) -> Structure:
    key_failures = [
        (*failure, count)
        for failure, count in zip(shape.key_failures, failed, strict=False)
        if count
    ]

    def result(*, evaluated: bool, fails: object) -> Result:
        return (Result.FAIL if fails else Result.PASS) if evaluated else Result.NOT_EVALUATED

    results = {
        "columns_exist": result(evaluated=True, fails=shape.missing),
        "data_types_correct": result(evaluated=not shape.missing, fails=shape.mistyped),
        "table_populated": result(evaluated=has_source(shape.columns), fails=not rows),
        "primary_key_correct": result(
            evaluated=shape.key_is_testable and rows > 0, fails=key_failures
        ),
    }
    name = shape.contract.name
    problems = {
        "columns_exist": shape.missing and _missing_columns(shape),
        "data_types_correct": shape.mistyped and _mistyped_columns(shape),
        "table_populated": results["table_populated"] is Result.FAIL and f"{name} has no records.",
        "primary_key_correct": key_failures and _bad_keys(shape.label, key_failures),
    }
    found = {check: problem for check, problem in problems.items() if isinstance(problem, str)}
    return Structure(source, name, results, rows, key_failures, found)


def _some(names: Sequence[str]) -> str:
    return some_of(names, most=8)


def _missing_columns(shape: Shape) -> str:
    keys = [name for name in shape.missing if name in shape.contract.key]
    missing = keys or shape.missing
    surplus = [name for name in shape.columns if name not in shape.contract.types]
    near = "".join(
        hint.replace("Did you mean", f"For {name}, did you mean")
        for name in missing[:8]
        if (hint := did_you_mean(name, surplus))
    )
    remedy = (
        "A key column cannot be filled with nulls: add it to the input."
        if keys
        else "Add what is missing, or pass --fill-missing to supply nulls."
    )
    return (
        f"{shape.label} lacks the {'key ' if keys else ''}column"
        f"{'s' if missing[1:] else ''} {_some(missing)}.{near} {remedy}"
    )


def _mistyped_columns(shape: Shape) -> str:
    wrong = [
        f"{name} is {shape.columns[name]}, not {expected_type(shape.contract.types[name])}"
        for name in shape.mistyped
    ]
    return f"In {shape.label}, {_some(wrong)}. Cast in the mapping."


def _bad_keys(table: str, failures: Iterable[tuple[str, str, int]]) -> str:
    faults = (
        f"a null {columns} on {count:,} records"
        if kind == "null_value"
        else f"duplicate keys ({columns}) on {count:,} records"
        for kind, columns, count in failures
    )
    return (
        f"{table} has {' and '.join(faults)}. See them with"
        " `sayan failures structural__primary_key_correct`."
    )


def expected_type(wanted: Type) -> str:
    return "varchar" if wanted is Type.STRING else wanted.value


def relations(shapes: Sequence[Shape], matrix: Sequence[Structure]) -> Iterator[Model]:
    def table(name: str, grain: str, columns: str, rows: Iterable[Sequence[Any]]) -> Model:
        return Model(f"data_quality.{name}", grain, typed_table(columns, rows))

    yield table(
        "structural",
        "a source and an input table",
        f"data_source, input_table_name, {listed(CHECKS)}, row_count bigint",
        ((row.data_source, row.table, *row.results.values(), row.row_count) for row in matrix),
    )
    yield table(
        "structural_test_results",
        "a source, an input table and a structural check",
        """data_source, input_table_name, test_name, display_name, description, grain, test_type,
        check_category, severity integer, total_row_count bigint, tested_count integer,
        failed_count integer, passed_count integer, not_evaluated_count integer""",
        (_test_result(row, check) for row in matrix for check in CHECKS),
    )
    yield table(
        "structural_missing_columns",
        "an absent contract column",
        "input_table_name, column_name, expected_data_type",
        (
            (shape.contract.name, name, expected_type(shape.contract.types[name]))
            for shape in shapes
            for name in shape.missing
        ),
    )
    yield table(
        "structural_data_type_mismatches",
        "a contract column of the wrong type",
        "input_table_name, column_name, expected_data_type, actual_data_type",
        (
            (s.contract.name, name, expected_type(s.contract.types[name]), s.columns[name])
            for s in shapes
            for name in s.mistyped
        ),
    )
    yield table(
        "structural_primary_key_failure_counts",
        "a source, an input table and a way in which its key fails",
        """data_source, input_table_name, failure_type, primary_key_columns,
        failed_record_count bigint""",
        ((row.data_source, row.table, *failure) for row in matrix for failure in row.key_failures),
    )


def _test_result(row: Structure, check: str) -> tuple[Any, ...]:
    test_type, display_name, remedy = CHECKS[check]
    passed, failed, skipped = (int(row.results[check] is result) for result in Result)
    return (
        row.data_source,
        row.table,
        f"structural__{check}",
        display_name,
        f"{display_name}. If not: {remedy}",
        "structural",
        test_type,
        "structural",
        failed or None,
        row.row_count,
        passed + failed,
        failed,
        passed,
        skipped,
    )
