"""Each test's counts per source, and the relations that publish them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import Any

from sayan.contract import INPUT_TABLES
from sayan.sql.expressions import as_text, encoded, listed, text_part, union_all
from sayan.sql.model import Model, shared, view
from sayan.sql.quoting import inline_table, typed_table
from sayan.transform.quality.declare import FlagTable, Suite, Test
from sayan.transform.quality.flags import FAILED, PASSED, UNVERIFIED, Pass
from sayan.transform.quality.keys import KEY_FORMAT

OUTCOMES = "data_quality.test_outcome"
TESTS = "data_quality.test_catalog"
TEST_COLUMNS = "data_quality.test_input_columns"


class Status(StrEnum):
    FAILED = "failed"
    PASSED = "passed"
    PARTLY_EVALUATED = "partly evaluated"
    NOT_EVALUATED = "not evaluated"
    NOT_APPLICABLE = "not applicable"


@dataclass(frozen=True)
class Outcome:
    data_source: str | None
    input_table_name: str
    test_name: str
    severity: int
    total_row_count: int
    failed_count: int
    passed_count: int
    unverified_count: int
    """Records that the test applies to but could not judge, as when a code set is absent."""
    persons_affected: int | None
    paid_amount_affected: Decimal | None
    """In absolute amounts, each line once."""

    @property
    def tested_count(self) -> int:
        return self.failed_count + self.passed_count

    @property
    def failure_rate(self) -> float | None:
        """None if nothing was tested, or if only the malformed records could be judged."""
        only_malformed = self.unverified_count and not self.passed_count
        return (
            None
            if only_malformed or not self.tested_count
            else self.failed_count / self.tested_count
        )

    @property
    def judged_count(self) -> int:
        """What an accepted rate is a share of: unverified records count if no others passed."""
        return self.tested_count + (0 if self.passed_count else self.unverified_count)

    @property
    def status(self) -> Status:
        if self.unverified_count:
            return Status.PARTLY_EVALUATED if self.tested_count else Status.NOT_EVALUATED
        if self.failed_count:
            return Status.FAILED
        return Status.PASSED if self.passed_count else Status.NOT_APPLICABLE


OUTCOME_COLUMNS = """data_source, input_table_name, test_name, severity integer,
    total_row_count bigint, failed_count bigint, passed_count bigint, unverified_count bigint,
    persons_affected bigint, paid_amount_affected decimal(28,6)"""


def _with_slots(one_pass: Pass, packings: str) -> tuple[str, str]:
    """A FROM clause that pairs each packing with each test, and the word that holds its result."""
    slots = inline_table(
        ("test_name", "word", "unit"),
        ((s.flag_table.test_name(s.test), s.word, s.unit) for s in one_pass.slots),
    )
    word = " ".join(f"when {n} then packed.{name}" for n, name in enumerate(one_pass.words))
    return f"{packings} as packed cross join ({slots}) as slot", f"case slot.word {word} end"


def count_table(one_pass: Pass) -> Model:
    """Source, test name, and the counts of `Outcome` from `total_row_count` on."""
    words, failing = listed(one_pass.words), one_pass.failing_records()
    merged = ", ".join(f"bit_or({word}) as {word}" for word in one_pass.words)
    packings = f"""(
        select data_source, {words}, count(*) as records, 0 as persons, 0 as paid
        from {one_pass.stored_as} group by data_source, {words}
        union all
        select data_source, {words}, 0, 0, sum(cast(_paid as decimal(28,6)))
        from {failing} as failing group by data_source, {words}
        union all
        select data_source, {words}, 0, count(_person), 0
        from (
            select data_source, _person, {merged} from {failing} as failing
            group by data_source, _person
        ) as persons
        group by data_source, {words}
    )"""
    source, word = _with_slots(one_pass, packings)

    def total(state: int, measure: str) -> str:
        has = f"({word} & (cast(slot.unit as bigint) * {state})) <> 0"
        return f"coalesce(sum(case when {has} then {measure} end), 0)"

    query = f"""
        select data_source, test_name, sum(records) as total_row_count,
            {total(FAILED, "records")} as failed_count, {total(PASSED, "records")} as passed_count,
            {total(UNVERIFIED, "records")} as unverified_count,
            {total(FAILED, "persons")} as persons_affected,
            {total(FAILED, "paid")} as paid_amount_affected
        from {source}
        group by data_source, test_name"""
    return Model(one_pass.counted_in, "a source and a test", query)


def read_outcomes(one_pass: Pass, rows: Iterable[Sequence[Any]]) -> Iterator[Outcome]:
    table = INPUT_TABLES[one_pass.first.table]
    severities = {s.flag_table.test_name(s.test): s.test.severity for s in one_pass.slots}
    for source, name, total, failed, passed, unverified, persons, paid in rows:
        yield Outcome(
            data_source=source,
            input_table_name=table.name,
            test_name=name,
            severity=severities[name],
            total_row_count=int(total),
            failed_count=int(failed),
            passed_count=int(passed),
            unverified_count=int(unverified),
            persons_affected=int(persons) if "person_id" in table.types else None,
            paid_amount_affected=Decimal(paid) if "paid_amount" in table.types else None,
        )


def outcome_table(outcomes: Iterable[Outcome]) -> Model:
    rows = ((*vars(outcome).values(), outcome.status) for outcome in outcomes)
    query = typed_table(f"{OUTCOME_COLUMNS}, status", rows)
    return Model(OUTCOMES, "a source and a test of any suite", query)


def catalog(flag_tables: Sequence[FlagTable]) -> Iterator[Model]:
    tests = [(table, test) for table in flag_tables for test in table.tests]
    yield shared(
        TESTS,
        "a test of any suite",
        typed_table(f"{_CATALOG} integer, suite, code_sets", (_catalog_row(*t) for t in tests)),
    )
    yield shared(
        TEST_COLUMNS,
        "a test of any suite, and a column that may need correcting",
        typed_table(
            "test_name, input_table_name, input_column_name",
            (
                (table.test_name(test), table.table, column)
                for table, test in tests
                for column in test.columns
            ),
        ),
    )


def result_views(flag_tables: Sequence[FlagTable]) -> Iterator[Model]:
    """Tuva's relations, as views of `catalog` and `outcome_table`."""
    extended = f"tests.suite = '{Suite.EXTENDED}'"
    yield from _published("logical", f"not {extended}")
    if any(table.suite is Suite.EXTENDED for table in flag_tables):
        yield from _published("extended", extended)


_CATALOG = """test_name, display_name, description, input_model_name, input_table_name,
    flag_model_name, flag_table_name, flag_column_name, grain, key_columns, test_type, severity"""


def _catalog_row(table: FlagTable, test: Test) -> tuple[Any, ...]:
    return (
        table.test_name(test),
        test.display_name,
        test.description,
        f"input_layer__{table.table}",
        table.table,
        f"data_quality__{table.name}",
        table.name,
        test.flag,
        table.grain,
        ",".join(table.key),
        test.kind,
        test.severity,
        table.suite,
        ",".join(test.code_sets) or None,
    )


def _published(prefix: str, in_suite: str) -> Iterator[Model]:
    yield view(
        f"data_quality.{prefix}_test_catalog",
        "a test",
        f"select {_CATALOG} from {TESTS} as tests where {in_suite}",
    )
    yield view(
        f"data_quality.{prefix}_test_input_columns",
        "a test and a column that may need correcting",
        f"""
        select affected.* from {TEST_COLUMNS} as affected
        join {TESTS} as tests on tests.test_name = affected.test_name where {in_suite}""",
    )
    described = (
        "input_table_name",
        "test_name",
        "display_name",
        "description",
        "grain",
        "flag_table_name",
        "flag_column_name",
        "test_type",
        "severity",
    )
    yield view(
        f"data_quality.{prefix}_test_results",
        "a source and a test",
        f"""
        select data_source, {listed(described, "tests")}, total_row_count,
            failed_count + passed_count as tested_count, failed_count, passed_count,
            total_row_count - failed_count - passed_count as not_applicable_count
        from {OUTCOMES} as outcome
        join {TESTS} as tests on tests.test_name = outcome.test_name where {in_suite}""",
    )


def failure_keys(all_passes: Iterable[Pass]) -> Model:
    selects = []
    for one_pass in all_passes:
        key = encoded(*(text_part(as_text(f"packed.{name}")) for name in one_pass.first.key))
        failing = f"(select * from {one_pass.stored_as} where {one_pass.any_failure()})"
        source, word = _with_slots(one_pass, failing)
        selects.append(f"""
            select packed.data_source, slot.test_name, {key} as key_values
            from {source} where ({word} & (cast(slot.unit as bigint) * {FAILED})) <> 0""")
    return view(
        "data_quality.logical_failure_keys",
        "a test and a key that fails it",
        f"""
        select failure.data_source, tests.input_table_name, tests.test_name, tests.grain,
            tests.key_columns, '{KEY_FORMAT}' as key_values_format, failure.key_values
        from ({union_all(selects)}) as failure
        join {TESTS} as tests on tests.test_name = failure.test_name
        where tests.suite <> '{Suite.EXTENDED}'""",
    )
