"""The project's own tests, from `tests` in `sayan.yml`, in the form of the built-in ones."""

from collections.abc import Iterator, Sequence

from sayan.errors import ConfigError
from sayan.inputs.conditions import condition
from sayan.inputs.table import InputTable
from sayan.project.project import PROJECT_FILE, Project
from sayan.project.settings import OwnTest
from sayan.sql.model import ROW, Model
from sayan.sql.quoting import identifier
from sayan.transform.quality.checked import checked_columns, supplied
from sayan.transform.quality.declare import FlagTable, Kind, Logic, Suite, Test
from sayan.transform.quality.suites import EXTENDED, TUVA


def own_flag_tables(project: Project, inputs: Sequence[InputTable]) -> Iterator[FlagTable]:
    taken = {table.test_name(test) for table in (*TUVA, *EXTENDED) for test in table.tests}
    for table in inputs:
        tests = []
        for declared in project.settings.tests:
            if declared.table == table.name:
                name = f"{table.name}__{declared.name.lower()}"
                where = f"{project.folder / PROJECT_FILE}, test {declared.name}"
                if name in taken or declared.name.lower() in table.contract.key:
                    raise ConfigError(f"{where}: the name {name} is taken. Choose another.")
                taken.add(name)
                tests.append(_test(declared, table, where))
        if tests:
            grain = next(t.grain for t in TUVA if t.table == table.name and not t.group)
            yield FlagTable(
                f"project_{table.name}_flags", table.name, grain, tuple(tests), None, Suite.PROJECT
            )


def _test(declared: OwnTest, table: InputTable, where: str) -> Test:
    flag = declared.name.lower()
    applies, scope_columns = condition(declared.applies_when, table, f"{where}, applies_when")
    fails, columns = condition(declared.fails_when, table, f"{where}, fails_when")
    others = "".join(f", {identifier(n)}" for n in table.columns if n not in table.contract.types)
    results = Model(
        f"work.own__{table.name}__{flag}",
        "a record that the test applies to",
        f"""
        select {ROW}, {fails} as fails
        from (
            select {checked_columns(table.contract, table.columns)}{others}, {ROW}
            from {supplied(table.name)}
        ) as {identifier(table.name)}
        where {applies}""",
        written_in=where,
    )
    alias = f"own_{flag}"
    logic = Logic(
        f"{alias}.{ROW} is not null",
        f"{alias}.fails",
        joins=(f"left join {results.name} as {alias} on {alias}.{ROW} = rec.{ROW}",),
        models=(results,),
    )
    return Test(
        flag=flag,
        kind=Kind(declared.type),
        severity=declared.severity,
        columns=tuple(dict.fromkeys(columns or scope_columns)),
        description=declared.description
        or f"The record fails this project's rule: {declared.fails_when}",
        rule=lambda *_: logic,
    )


def own_tests_are_repeatable(project: Project) -> bool:
    """Whether each result depends on its record alone, and so stands until the record changes."""
    if not project.settings.tests:
        return True
    from sayan.project.repeatable import reads_more_than_its_row

    return not any(
        reads_more_than_its_row(condition)
        for each in project.settings.tests
        for condition in (each.applies_when, each.fails_when)
    )
