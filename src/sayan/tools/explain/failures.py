"""`sayan failures`: the records behind a failing test, from the input of the last load."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sayan.engines import Engine
from sayan.errors import ConfigError, did_you_mean
from sayan.inputs.files import FILE_COLUMN
from sayan.inputs.table import InputTable
from sayan.sql.expressions import among, any_of, as_text, listed, same_or_null
from sayan.sql.quoting import identifier, literal
from sayan.store import history
from sayan.store.format import require_build
from sayan.store.state import latest_input, read_store
from sayan.transform.quality import metrics, outcomes, structural
from sayan.transform.quality.checked import checked_value

_MOST_COLUMNS_SHOWN = 8

_FREQUENT_VALUES = 10
_DETAILS = {
    "columns_exist": "structural_missing_columns",
    "data_types_correct": "structural_data_type_mismatches",
}


@dataclass(frozen=True)
class Section:
    title: str
    columns: list[str]
    rows: list[Sequence[Any]]


@dataclass(frozen=True)
class Failures:
    test_name: str
    description: str
    run_id: int
    sections: list[Section]


def find_failures(
    engine: Engine, test: str, source: str | None, limit: int, *, all_columns: bool = False
) -> Failures:
    require_build(engine, "data_quality.structural")
    search = _Search(engine, history.latest_load(engine), source, limit, all_columns)
    descriptions = {f"structural__{check}": about[2] for check, about in structural.CHECKS.items()}
    if engine.find(outcomes.TESTS):
        descriptions |= dict(engine.rows(f"select test_name, description from {outcomes.TESTS}"))
    if engine.find(metrics.METRICS.name):
        descriptions |= metrics.DESCRIPTIONS
    name = full_test_name(test, list(descriptions))
    if name.startswith("structural__"):
        sections = search.structure(name.removeprefix("structural__"))
    elif name in metrics.DESCRIPTIONS:
        sections = search.totals(name)
    else:
        sections = search.records(name)
    return Failures(name, descriptions[name], search.load, [s for s in sections if s.rows])


def full_test_name(test: str, names: Sequence[str]) -> str:
    """The full name of the test that a user means.

    The table's name can be left off a test that only one table has.
    """
    found = [name for name in names if test.lower() in (name, name.partition("__")[2])]
    if len(found) > 1:
        raise ConfigError(f"Several tables have a test {test}. Name one of: {', '.join(found)}.")
    if not found:
        advice = did_you_mean(test, names) or " `sayan check` prints the failing tests."
        raise ConfigError(f"The last run had no test {test}.{advice}")
    return found[0]


class _Search:
    def __init__(
        self, engine: Engine, load: int, source: str | None, limit: int, all_columns: bool
    ) -> None:
        self.engine, self.load, self.limit, self.all_columns = engine, load, limit, all_columns
        self.in_source = "true" if source is None else among("data_source", [source])
        found = engine.rows("select distinct data_source from data_quality.structural")
        sources = sorted(name for (name,) in found if name is not None)
        if source is not None and source not in sources:
            raise ConfigError(
                f"The last run had no source {source!r}.{did_you_mean(source, sources)} It had:"
                f" {', '.join(sources)}."
            )

    def _section(self, title: str, query: str) -> Section:
        return Section(title, list(self.engine.columns(query)), list(self.engine.rows(query)))

    def structure(self, check: str) -> Iterator[Section]:
        failing = f"data_quality.structural where {check} = 'fail' and {self.in_source}"
        if check in _DETAILS:
            yield self._section(
                "Columns", f"select * from data_quality.{_DETAILS[check]} order by 1, 2"
            )
        elif check == "table_populated":
            yield self._section(
                "Empty tables", f"select data_source, input_table_name from {failing} order by 1, 2"
            )
        else:
            for (name,) in self.engine.rows(
                f"select distinct input_table_name from {failing} order by 1"
            ):
                table = self._input(name)
                key = table.contract.key
                has_null = any_of(f"{column} is null" for column in key)
                keys = f"""
                    select {listed(key)} from ({table.rows}) as supplied
                    where {self.in_source}
                    group by {listed(key)} having count(*) > 1 or {has_null}"""
                # The check compares keys as they were supplied, even in the wrong type.
                yield from self._records(table, key, keys, key)

    def totals(self, check: str) -> Iterator[Section]:
        yield self._section(
            "Failing totals",
            f"""
            select data_source, input_table_name, category, period, "value",
                lower_limit, upper_limit
            from {metrics.METRICS.name}
            where check_name = {literal(check)} and status = 'fail' and {self.in_source}
            order by 1, 2, 3, 4 limit {self.limit}""",
        )

    def records(self, test: str) -> Iterator[Section]:
        named = f"where test_name = {literal(test)}"
        ((name, flag_table, flag, key),) = self.engine.rows(
            "select input_table_name, flag_table_name, flag_column_name, key_columns"
            f" from {outcomes.TESTS} {named}"
        )
        found = self.engine.rows(f"select input_column_name from {outcomes.TEST_COLUMNS} {named}")
        table, affected = self._input(name), {column for (column,) in found}
        failing = f"data_quality.{flag_table} where {identifier(flag)} = 1 and {self.in_source}"
        is_of_records = tuple(key.split(",")) == table.contract.key
        yield from self._records(
            table,
            [checked_value(table.contract, table.columns, column) for column in key.split(",")],
            f"select distinct {key} from {failing}",
            [column for column in table.columns if column in affected],
            self.engine.scalar(f"select count(*) from {failing}") if is_of_records else None,
        )

    def _input(self, name: str) -> InputTable:
        if table := latest_input(self.engine, read_store(self.engine), name):
            return table
        raise ConfigError(f"The last run did not load {name}. Turn its domain on, and run again.")

    def _records(
        self,
        table: InputTable,
        key: Sequence[str],
        keys: str,
        affected: Sequence[str],
        flagged: int | None = None,
    ) -> Iterator[Section]:
        """The records whose `key` expressions give a row of the query `keys`."""
        joined = [f"_sayan_key_{place}" for place in range(len(key))]
        values = ", ".join(f"{value} as {name}" for value, name in zip(key, joined, strict=True))
        failing = f"""
            (select supplied.*, {values} from ({table.rows}) as supplied) as rec
            join ({keys}) as failing({listed(joined)})
                on {same_or_null("failing", "rec", joined)}"""
        counts = "".join(f", count({identifier(column)})" for column in table.columns)
        total, *filled = self.engine.rows(f"select count(*){counts} from {failing}")[0]
        # Of a long family of columns, such as the 25 diagnoses, only those in use are shown.
        used = {name for name, count in zip(table.columns, filled, strict=True) if count}
        affected = [c for c in affected if c in used or len(affected) <= _MOST_COLUMNS_SHOWN]
        others = table.columns if self.all_columns else (*table.contract.key, "person_id")
        shown = [c for c in dict.fromkeys((*affected, *others)) if c in table.columns]

        def text(columns: Sequence[str]) -> str:
            return ", ".join(f"{as_text(identifier(c))} as {identifier(c)}" for c in columns)

        order = listed((joined[-1], *joined[:-1]), "rec")
        title = f"{table.name}: {min(total, self.limit):,} of {total:,} records"
        if flagged is not None and flagged < total:
            title += (
                f", which share their keys with the {flagged:,} failing. Make the key unique to"
                " see those alone"
            )
        yield self._section(
            title,
            f"select {text(shown)}, {FILE_COLUMN} as _file from {failing}"
            f" order by {order} limit {self.limit}",
        )
        if affected:
            places = listed(str(place + 1) for place in range(len(affected)))
            yield self._section(
                "The most frequent values",
                f"select {text(affected)}, count(*) as _records from {failing}"
                f" group by {places} order by _records desc, {places} limit {_FREQUENT_VALUES}",
            )
