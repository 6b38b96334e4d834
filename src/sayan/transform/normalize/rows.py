"""How normalized relations read their input and list their columns."""

from collections.abc import Iterable, Mapping, Sequence

from sayan.contract import INPUT_TABLES
from sayan.sql.expressions import any_of, union_all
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
    stems = {"code": "procedure_code", "procedure_date": "procedure_date"}
    return _sparse_slots(lines, carried, stems, POSITIONS, condition)


def diagnosis_slots(lines: str, carried: str) -> str:
    """A row for each position in which a line has a diagnosis code."""
    stems = {"code": "diagnosis_code", "present_on_admit_code": "diagnosis_poa"}
    usual, rare = POSITIONS[:_USUAL_DIAGNOSES], POSITIONS[_USUAL_DIAGNOSES:]
    passes = [
        f"select {carried}, {n} as code_position, diagnosis_code_{n} as code,"
        f" diagnosis_poa_{n} as present_on_admit_code"
        f" from {lines} as rec where diagnosis_code_{n} is not null"
        for n in usual
    ]
    later = f"{_sparse_slots(lines, carried, stems, rare)} and code is not null"
    return union_all([*passes, later])


def _sparse_slots(
    lines: str,
    carried: str,
    stems: Mapping[str, str],
    positions: Sequence[int],
    condition: str = "true",
) -> str:
    """For positions that few lines fill, one pass is cheaper than a pass for each."""

    def at_position(stem: str) -> str:
        cases = " ".join(f"when {n} then rec.{stem}_{n}" for n in positions)
        return f"case slot.code_position {cases} end"

    values = ", ".join(f"{at_position(stem)} as {name}" for name, stem in stems.items())
    has_any = any_of(f"{stem}_{n} is not null" for stem in stems.values() for n in positions)
    return f"""
        select * from (
            select {carried}, slot.code_position, {values}
            from (select * from {lines} where {condition} and {has_any}) as rec
            cross join ({inline_table(["code_position"], ([n] for n in positions))}) as slot
        ) as slots
        where {any_of(f"{name} is not null" for name in stems)}"""
