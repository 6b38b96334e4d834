"""A condition that a user wrote about the rows of an input table."""

from sayan.errors import ConfigError, did_you_mean
from sayan.inputs.table import InputTable


def condition(text: str, table: InputTable, where: str) -> tuple[str, list[str]]:
    """One SQL condition, safe to put in a query, and the table's columns that it reads."""
    from sqlglot import exp, parse
    from sqlglot.errors import SqlglotError

    try:
        (tree,) = parse(text, read="duckdb")
    except (SqlglotError, ValueError):
        tree = None
    if not isinstance(tree, exp.Condition):
        raise ConfigError(f"{where} is not one SQL condition, such as paid_amount > 100000.")
    for call in tree.find_all(exp.AggFunc, exp.Explode, exp.Unnest):
        if not call.find_ancestor(exp.Select, exp.Window):
            raise ConfigError(
                f"{where} must give one answer for one record, and {call.sql('duckdb')} does not."
                " Put it in a subquery, or give an aggregate an over (partition by ...)."
            )
    known = {name.lower(): name for name in (*table.contract.types, *table.columns)}
    columns = []
    for column in tree.find_all(exp.Column):
        if column.find_ancestor(exp.Select, exp.Lambda):
            continue
        if column.name.lower() not in known:
            raise ConfigError(
                f"{where}: {table.name} has no column {column.name}."
                + did_you_mean(column.name, known.values())
            )
        columns.append(known[column.name.lower()])
        column.set("this", exp.to_identifier(columns[-1], quoted=True))
    return f"cast(({tree.sql('duckdb', comments=False)}) as boolean)", columns
