"""How normalized relations read their input and list their columns."""

from collections.abc import Iterable, Mapping

from sayan.contract import INPUT_TABLES
from sayan.sql.expressions import any_of, listed, union_all
from sayan.sql.quoting import inline_table

CLAIM = ("data_source", "claim_id")
POSITIONS = range(1, 26)
MODIFIERS = range(1, 6)
_USUAL_DIAGNOSES = 4


def promoted(table: str) -> str:
    """The rows that Core is built from: cast to the contract, with extensions and `ROW`."""
    return f"sayan_store.promoted__{table}"


def copied(table: str, alias: str) -> dict[str, str]:
    """Every contract column of an input table, as it is."""
    return {name: f"{alias}.{name}" for name in INPUT_TABLES[table].types}


def inserted(values: Mapping[str, str], after: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    """`values` with further columns placed after the ones named."""
    result: dict[str, str] = {}
    for name, value in values.items():
        result |= {name: value, **after.get(name, {})}
    return result


def moved_last(values: Mapping[str, str], names: Iterable[str]) -> dict[str, str]:
    result = dict(values)
    for name in names:
        result[name] = result.pop(name)
    return result


def select_list(values: Mapping[str, str]) -> str:
    return ",\n".join(f"{value} as {name}" for name, value in values.items())


def procedure_slots(lines: str, carried: str, condition: str = "true") -> str:
    """A row for each position in which a line has a procedure code or date."""

    def at_position(stem: str) -> str:
        cases = " ".join(f"when {n} then rec.{stem}_{n}" for n in POSITIONS)
        return f"case slot.code_position {cases} end"

    stems = ("procedure_code", "procedure_date")
    has_any = any_of(f"{stem}_{n} is not null" for stem in stems for n in POSITIONS)
    return f"""
        select * from (
            select {carried}, slot.code_position, {at_position("procedure_code")} as code,
                {at_position("procedure_date")} as procedure_date
            from (select * from {lines} where {condition} and {has_any}) as rec
            cross join ({inline_table(["code_position"], ([n] for n in POSITIONS))}) as slot
        ) as slots
        where code is not null or procedure_date is not null"""


def diagnosis_slots(lines: str, carried: Mapping[str, str]) -> str:
    """A row for each position in which a line has a diagnosis code.

    Few lines fill the later positions, so those lines are picked out once.
    """
    usual, later = POSITIONS[:_USUAL_DIAGNOSES], POSITIONS[_USUAL_DIAGNOSES:]

    def at_position(n: int, source: str, columns: str) -> str:
        return f"""
            select {columns}, {n} as code_position, diagnosis_code_{n} as code,
                diagnosis_poa_{n} as present_on_admit_code
            from {source} as rec where diagnosis_code_{n} is not null"""

    passes = [
        *(at_position(n, lines, select_list(carried)) for n in usual),
        *(at_position(n, "long_lists", listed(carried)) for n in later),
    ]
    return f"""
        with long_lists as (
            select {select_list(carried)},
                {listed(f"diagnosis_code_{n}, diagnosis_poa_{n}" for n in later)}
            from {lines} as rec where {any_of(f"diagnosis_code_{n} is not null" for n in later)}
        )
        {union_all(passes)}"""
