"""Runs all the tests of one table and grain in a single pass.

Each record's results are stored packed, three bits a test, beside its key. The flag tables are
views that unpack them, and the counts come from the few distinct packings.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from sayan.contract import INPUT_TABLES
from sayan.sql.expressions import listed, same, same_or_null
from sayan.sql.model import Model, view
from sayan.transform.context import Context
from sayan.transform.normalize.claim_codes import with_lookup_date
from sayan.transform.quality.checked import checked
from sayan.transform.quality.declare import Constancy, FlagTable, Listing, Logic, Test
from sayan.transform.quality.families.lookups import unlisted_values
from sayan.transform.quality.groups import group_models

PASSED, FAILED, UNVERIFIED = 1, 2, 4
_TESTS_PER_WORD = 20


@dataclass(frozen=True)
class Slot:
    """Where one test's result is packed."""

    flag_table: FlagTable
    test: Test
    word: int
    unit: int

    def has(self, state: int, alias: str = "packed") -> str:
        return f"({alias}.word_{self.word} & {state * self.unit}) <> 0"


@dataclass(frozen=True)
class Pass:
    """The flag tables that share an input table and a grain."""

    flag_tables: tuple[FlagTable, ...]

    @property
    def first(self) -> FlagTable:
        return self.flag_tables[0]

    @property
    def stored_as(self) -> str:
        return f"sayan_store.flags__{self.first.name.removesuffix('_flags')}"

    @property
    def counted_in(self) -> str:
        return f"sayan_store.counts__{self.first.name.removesuffix('_flags')}"

    @cached_property
    def slots(self) -> list[Slot]:
        tests = [(table, test) for table in self.flag_tables for test in table.tests]
        return [
            Slot(table, test, place // _TESTS_PER_WORD, 8 ** (place % _TESTS_PER_WORD))
            for place, (table, test) in enumerate(tests)
        ]

    @property
    def words(self) -> list[str]:
        return [f"word_{number}" for number in range(self.slots[-1].word + 1)]

    def any_failure(self) -> str:
        failed = sum(FAILED * 8**place for place in range(_TESTS_PER_WORD))
        return " or ".join(f"({word} & {failed}) <> 0" for word in self.words)

    def failing_records(self) -> str:
        """The records with any failure, with their person, paid amount and packed results."""
        failing = f"(select * from {self.stored_as} where {self.any_failure()})"
        if not self.first.group:
            return failing
        return f"""(
            select rec.data_source, {_weights(self.first.table)}, {listed(self.words, "packed")}
            from {checked(self.first.table)} as rec
            join {failing} as packed on {same_or_null("packed", "rec", self.first.key)}
        )"""


def passes(flag_tables: Iterable[FlagTable]) -> list[Pass]:
    together: dict[tuple[str, str | None], list[FlagTable]] = {}
    for table in flag_tables:
        together.setdefault((table.table, table.group), []).append(table)
    return [Pass(tuple(tables)) for tables in together.values()]


def flag_models(
    context: Context, all_passes: Iterable[Pass], absent: Mapping[str, Collection[str]]
) -> Iterator[Model]:
    """The models that flag each record with the tests that it fails.

    `absent` gives each table's missing columns. Tests of those are not evaluated.
    """
    sought: dict[Listing, list[str]] = {}
    for one_pass in all_passes:
        logic = list(_logic(context, one_pass))
        for listing, query in (pair for each in logic for pair in each.looks_up):
            sought.setdefault(listing, []).append(query)
        yield from (model for each in logic for model in each.models)
        yield _packed(one_pass, logic, absent[one_pass.first.table])
        for flag_table in one_pass.flag_tables:
            yield _unpacked(one_pass, flag_table)
    for listing, queries in sought.items():
        yield unlisted_values(context, listing, queries)


def _logic(context: Context, one_pass: Pass) -> Iterator[Logic]:
    table, group = one_pass.first.table, one_pass.first.group
    rules = [slot.test.rule for slot in one_pass.slots]
    constancies = [rule for rule in rules if isinstance(rule, Constancy)]
    models = group_models(table, group or "person_id", constancies) if constancies else ()
    for rule in rules:
        if not isinstance(rule, Constancy):
            yield rule(context, table)
            continue
        # At the grain of a record, each record takes the result of its person.
        alias, bit = "rec" if group else "grouped", 1 << constancies.index(rule)
        join = (
            f"left join work.group__{table} as grouped"
            f" on {same('grouped', 'rec', ('person_id', 'data_source'))}"
        )
        yield Logic(
            f"({alias}.applies & {bit}) <> 0",
            f"({alias}.fails & {bit}) <> 0",
            joins=() if group else (join,),
            models=models,
        )


def _weights(table: str) -> str:
    """What a failure is weighed by, where the table has it."""
    types = INPUT_TABLES[table].types
    person = "rec.person_id" if "person_id" in types else "cast(null as varchar)"
    paid = "abs(rec.paid_amount)" if "paid_amount" in types else "cast(null as integer)"
    return f"{person} as _person, {paid} as _paid"


def _packed(one_pass: Pass, logic: list[Logic], absent: Collection[str]) -> Model:
    words: dict[int, list[str]] = {}
    for slot, each in zip(one_pass.slots, logic, strict=True):
        unverified = f"when {each.unverified} then {UNVERIFIED * slot.unit}"
        state = f"""case when {each.applies} then case when {each.fails} then {FAILED * slot.unit}
            {unverified if each.unverified else ""} else {PASSED * slot.unit} end else 0 end"""
        if not set(absent).isdisjoint(slot.test.columns):
            state = str(UNVERIFIED * slot.unit)
        words.setdefault(slot.word, ["cast(0 as bigint)"]).append(state)
    first = one_pass.first
    columns = [listed(first.key, "rec"), *(() if first.group else [_weights(first.table)])]
    columns += [f"{' + '.join(states)} as word_{number}" for number, states in words.items()]
    source = checked(first.table)
    if first.group:
        source = f"work.group__{first.table}"
    elif first.table == "medical_claim":
        source = with_lookup_date(source)
    joins = dict.fromkeys(join for each in logic for join in each.joins)
    query = "\n".join([f"select {', '.join(columns)}", f"from {source} as rec", *joins])
    return Model(one_pass.stored_as, f"{first.grain}, with its test results packed", query)


def _unpacked(one_pass: Pass, flag_table: FlagTable) -> Model:
    flags = ", ".join(
        f"case when {slot.has(FAILED)} then 1 when {slot.has(PASSED)} then 0 end"
        f' as "{slot.test.flag}"'
        for slot in one_pass.slots
        if slot.flag_table is flag_table
    )
    return view(
        f"data_quality.{flag_table.name}",
        f"{flag_table.grain}; 1 fails, 0 passes, and null does not apply or cannot be verified",
        f"select {listed(flag_table.key)}, {flags} from {one_pass.stored_as} as packed",
    )
