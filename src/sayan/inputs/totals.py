"""Refuses amounts that each fit their type, but whose totals would overflow far into a run."""

from sayan.contract import Type
from sayan.engines import Engine
from sayan.errors import InputError
from sayan.inputs.files import FILE_COLUMN
from sayan.inputs.files.text.numbers import MAX_WHOLE_DIGITS
from sayan.inputs.table import InputTable
from sayan.transform.normalize.casting import cast

# No table has enough rows for smaller amounts to reach the limit.
_WORTH_ADDING = 10**9


def refuse_huge_totals(engine: Engine, table: InputTable) -> None:
    amounts = {
        name: cast(name, table.columns[name], wanted)
        for name, wanted in table.contract.types.items()
        if wanted in (Type.DECIMAL, Type.FLOAT) and name in table.columns
    }
    if not amounts:
        return
    sums = ", ".join(f"coalesce(sum(abs(cast({a} as double))), 0)" for a in amounts.values())
    large = " or ".join(f"abs({amount}) > {_WORTH_ADDING}" for amount in amounts.values())
    by_file = engine.rows(
        f"select {FILE_COLUMN}, {sums} from ({table.rows}) as supplied where {large} group by 1"
    )
    for place, name in enumerate(amounts, 1):
        totals = [(row[place], row[0]) for row in by_file]
        if sum(total for total, _ in totals) >= 10**MAX_WHOLE_DIGITS:
            raise InputError(
                f"the values of {table.name} add up to more than "
                f"{MAX_WHOLE_DIGITS} digits, which is too large for an amount. Check that the "
                "column does not hold ids, and correct its largest values.",
                label=max(totals)[1],
                column=name,
            )
