"""The entries under `deliveries` in `sayan.yml`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import Field

from sayan.contract import INPUT_TABLES
from sayan.errors import ConfigError
from sayan.inputs.deliveries.rule import Combine, Rule, amounts_of, record_key
from sayan.strict import Strict, one_of

_Text = Annotated[str, Field(min_length=1)]


class DeliverySetting(Strict):
    table: Annotated[str, one_of(INPUT_TABLES)] = Field(description="An Input Layer table.")
    data_source: _Text | None = Field(
        None, description="By default, every source that has no entry of its own for the table."
    )
    combine: Annotated[str, one_of([each.value for each in Combine])] = Field(
        "append", description="What to keep: `append`, `newest`, `by_key` or `by_month`."
    )
    month_of: _Text | None = Field(None, description="For `by_month`: the column with the month.")
    version: _Text | None = Field(None, description="A column. A claim's highest version stands.")
    replaces: _Text | None = Field(
        None, description="A column that names the claim which this one replaces."
    )
    void: _Text | None = Field(None, description="SQL: the standing rows to leave out.")
    net: bool = Field(False, description="Sums the rows that have one line key.")


def delivery_rules(entries: Sequence[DeliverySetting], file: Path) -> dict[str, list[Rule]]:
    """By table."""
    rules: dict[str, list[Rule]] = {}
    for number, entry in enumerate(entries, 1):
        where = f"{file}, deliveries entry {number}"
        own = rules.setdefault(entry.table, [])
        if any(rule.data_source == entry.data_source for rule in own):
            whose = f"source {entry.data_source!r}" if entry.data_source else "every source"
            raise ConfigError(
                f"{where}: an earlier entry is also for {entry.table} of {whose}. Merge the two,"
                " or give each its own data_source."
            )
        if problem := _problem(entry):
            raise ConfigError(f"{where}: {problem}")
        own.append(
            Rule(
                where=where,
                data_source=entry.data_source,
                combine=Combine(entry.combine),
                month_of=entry.month_of,
                version=entry.version,
                replaces=entry.replaces,
                void=entry.void,
                net=entry.net,
            )
        )
    return {name: own for name, own in rules.items() if not all(r.keeps_every_row for r in own)}


def _problem(entry: DeliverySetting) -> str | None:
    table = INPUT_TABLES[entry.table]
    if entry.combine == Combine.BY_MONTH and not entry.month_of:
        return "by_month needs month_of. Name the column with each row's month, such as paid_date."
    if entry.month_of and entry.combine != Combine.BY_MONTH:
        return "month_of is only for `combine: by_month`. Add that, or remove month_of."
    if entry.replaces and len(record_key(table)) > 1:
        return f"a record of {table.name} has no one id for `replaces` to name. Remove it."
    if entry.net and not amounts_of(table):
        return f"{table.name} has no amounts for `net` to sum. Remove it."
    if not entry.void:
        return None
    from sayan.project.repeatable import reads_more_than_its_row

    if reads_more_than_its_row(entry.void):
        return (
            "void must depend on the row alone, not on other rows, other tables or the clock."
            " Work it out in a model, and test that column."
        )
    return None
