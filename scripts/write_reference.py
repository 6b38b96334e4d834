"""Write the reference pages and impact's lineage: `python scripts/write_reference.py`."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from pydantic import BaseModel

from sayan.contract import CORE_TABLES, INPUT_TABLES, Column, Table, Type
from sayan.project.deliveries import DeliverySetting
from sayan.project.destinations import PushSetting
from sayan.project.settings import OwnTest, ProjectFile, Variables
from sayan.transform.claims.categories.rules import CATEGORIES
from sayan.transform.claims.encounters.types import ENCOUNTER_TYPES, METHOD_DESCRIPTIONS
from sayan.transform.marts import BUILT_IN
from sayan.transform.marts.declare import Mart
from sayan.transform.quality import structural, suites
from sayan.transform.quality.declare import FlagTable, Test
from sayan.transform.quality.metrics import CHECKS
from sayan.transform.quality.thresholds import DEFAULT_THRESHOLDS, THRESHOLD_MEANINGS
from sayan.trust.monitors import MONITORS
from sayan.trust.tracing import lineage_file

ROOT = Path(__file__).resolve().parents[1]
NOTICE = "<!-- Written by scripts/write_reference.py. Change the declarations, then run it. -->"


def page(title: str, *blocks: str) -> str:
    return "\n\n".join((NOTICE, f"# {title}", *blocks)) + "\n"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |"
        for row in (header, ["---"] * len(header), *rows)
    )


def code_list(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def column_rows(columns: Iterable[Column]) -> Iterator[tuple[str, str, str]]:
    """One row per column, but one for a whole run of columns that differ only in number."""

    def family(column: Column) -> tuple[str, Type, str]:
        return re.sub(r"_\d+$", "", column.name), column.type, column.description

    for (_, type_, description), members in groupby(columns, family):
        first, *others = (f"`{column.name}`" for column in members)
        yield f"{first} to {others[-1]}" if others else first, type_, description


def table_blocks(tables: Iterable[Table], domain_heading: str) -> Iterator[str]:
    """An index of the tables, then a section for each."""
    tables = list(tables)
    yield markdown_table(
        ("Table", "One row per", domain_heading, "Columns"),
        (
            (f"[{t.name}](#{t.name})", t.grain, code_list(t.domains), str(len(t.columns)))
            for t in tables
        ),
    )
    for table in tables:
        yield f"## {table.name}"
        yield f"One row per {table.grain}. Key: {code_list(table.key)}."
        yield markdown_table(("Column", "Type", "Meaning"), column_rows(table.columns))


def input_layer() -> str:
    return page(
        "Input Layer",
        f"Sayan reads these {len(INPUT_TABLES)} tables and builds the "
        "[Core tables](core-tables.md) from them. A table is read when its domain is on, which "
        "the variable `<domain>_enabled` controls; `provider_attribution` also needs `claims`. "
        f"Both `decimal` and `float` values are stored as `{Type.DECIMAL.sql}`.",
        *table_blocks(INPUT_TABLES.values(), "Domain"),
    )


def core_tables() -> str:
    return page(
        "Core tables",
        f"Sayan builds these {len(CORE_TABLES)} tables from the [Input Layer](input-layer.md). "
        "A table is built when any domain that feeds it is on, and its columns do not depend on "
        f"which. `decimal` is `{Type.DECIMAL.sql}`.",
        "In `medical_claim`, a line of type `undetermined` has no say in its claim's dates, codes "
        "or facility. It keeps its own where the other lines settle none, and it keeps NPIs that "
        "the provider directory lacks.",
        *table_blocks(CORE_TABLES.values(), "Fed by"),
    )


def mart_blocks(mart: Mart) -> Iterator[str]:
    yield f"## {mart.name}"
    yield mart.summary
    selectors = [f"tag:{tag}" for tag in (mart.name, *mart.tags)]
    yield markdown_table(
        ("Domains", "Code sets", "Selectors"),
        [
            (
                code_list(mart.domains) or "Any",
                code_list(mart.code_sets) or "None",
                code_list([*selectors, *([f"package:{mart.package}"] if mart.package else [])]),
            )
        ],
    )
    for table in mart.tables:
        yield f"### {table.name}"
        yield f"One row is {table.grain}. Its model is `{table.dbt_name}`."
        yield markdown_table(("Column", "Type", "Meaning"), column_rows(table.columns))


def marts() -> str:
    return page(
        "Mart tables",
        "[Marts](../marts.md) says how to turn them on. Their variables are among the "
        f"[settings](settings.md#variables). `decimal` is `{Type.DECIMAL.sql}`.",
        *(block for mart in BUILT_IN.values() for block in mart_blocks(mart)),
    )


def setting_rows(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, str, str]]:
    for name, field in model.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            yield from setting_rows(field.annotation, f"{prefix}{name}.")
        elif field.is_required():
            yield f"`{prefix}{name}`", "required", field.description or ""
        else:
            default = "" if field.default in (None, [], {}) else f"`{str(field.default).lower()}`"
            yield f"`{prefix}{name}`", default, field.description or ""


def settings() -> str:
    header = ("Name", "Default", "Meaning")
    return page(
        "Settings",
        "An unknown name or a value of the wrong type is an error. Write booleans without quotes.",
        "## sayan.yml",
        "Paths are relative to the file. An option on the command line overrides its setting.",
        markdown_table(header, setting_rows(ProjectFile)),
        "## Variables",
        "Set them under `vars` in `sayan.yml`, or with `--vars`.",
        markdown_table(header, setting_rows(Variables)),
        "## Deliveries",
        "The keys of each entry under `deliveries`. See [Deliveries](../deliveries.md).",
        markdown_table(header, setting_rows(DeliverySetting)),
        "## Own tests",
        "The keys of each entry under `tests`. See the "
        "[example](../data-quality.md#your-own-tests).",
        markdown_table(header, setting_rows(OwnTest)),
        "## Push",
        "The keys under `push`. See [Pushing to a warehouse](../push.md#after-every-run).",
        markdown_table(header, setting_rows(PushSetting)),
        "## Thresholds",
        "Set them under `thresholds`. They hold for every source. A share is written as `0.05`.",
        markdown_table(
            header,
            (
                (f"`{name}`", f"`{value}`", THRESHOLD_MEANINGS[name])
                for name, value in DEFAULT_THRESHOLDS.items()
            ),
        ),
        "## Monitors",
        "They compare a source's new input with the input that was last promoted. The limits"
        " leave [room for chance](../gate.md#small-plans).",
        markdown_table(
            ("Name", "Fires when", "Holds the source"),
            (
                (f"`{name}`", monitor.fires_when, "yes" if monitor.blocks else "no")
                for name, monitor in MONITORS.items()
            ),
        ),
    )


def test_rows(tests: Iterable[Test]) -> Iterator[tuple[str, ...]]:
    """One row per test, but one for a whole run of tests that differ only in a column's number."""

    def family(test: Test) -> tuple[str, ...]:
        flag, description = (
            re.sub(r"_\d+(?![a-z\d])", "_N", t) for t in (test.flag, test.description)
        )
        return flag, description, test.kind, str(test.severity)

    for (_, shared_description, kind, severity), members in groupby(tests, family):
        first, *others = members
        name = f"`{first.flag}`" + (f" to `{others[-1].flag}`" if others else "")
        description = shared_description if others else first.description
        yield name, f"S{severity}", kind, description, code_list(first.code_sets)


def flag_table_blocks(tables: Iterable[FlagTable]) -> Iterator[str]:
    for table in tables:
        yield f"### {table.name}"
        yield f"Names start with `{table.table}__`. One flag per {table.grain}."
        header = ("Test", "Severity", "Type", "What fails, and what to do", "Code sets")
        yield markdown_table(header, test_rows(table.tests))


def tests() -> str:
    def total(tables: Iterable[FlagTable]) -> int:
        return sum(len(table.tests) for table in tables)

    return page(
        "Tests",
        f"Sayan runs {len(structural.CHECKS)} [structural checks](#structural-checks) on each "
        f"table, Tuva's {total(suites.TUVA)} [logical tests](#logical-tests), "
        f"{total(suites.EXTENDED)} [further tests of records](#further-tests-of-records) and "
        f"{len(CHECKS)} [checks of totals](#checks-of-totals). "
        "[Data quality](../data-quality.md) says how to read their results.",
        "## Structural checks",
        markdown_table(
            ("Check", "If it fails"),
            ((f"`structural__{name}`", about[2]) for name, about in structural.CHECKS.items()),
        ),
        "## Logical tests",
        "Each heading is a flag table in the schema `data_quality`.",
        *flag_table_blocks(suites.TUVA),
        "## Further tests of records",
        *flag_table_blocks(suites.EXTENDED),
        "## Checks of totals",
        "See the [terms](../data-quality.md#extended-checks) that they use, and the defaults of "
        "their [thresholds](settings.md#thresholds).",
        markdown_table(
            ("Check", "Severity", "One row per", "What fails, and what to do", "Thresholds"),
            (
                (f"`{name}`", f"S{c.severity}", c.grain, c.description, code_list(c.thresholds))
                for name, c in CHECKS.items()
            ),
        ),
    )


def groupers() -> str:
    return page(
        "Categories and encounter types",
        "[Claims logic](../claims-logic.md) says how they are used. The lowest priority wins.",
        "## Service categories",
        "The rules are in [`rules.py`](../../src/sayan/transform/claims/categories/rules.py).",
        markdown_table(
            ("Priority", "Level 1", "Level 2", "Level 3"),
            ((str(category.priority), *category.labels) for category in CATEGORIES),
        ),
        "## Encounter types",
        markdown_table(
            ("Priority", "Type", "Group", "Method"),
            ((str(kind.priority), kind.name, kind.group, kind.method) for kind in ENCOUNTER_TYPES),
        ),
        markdown_table(("Method", "An encounter is"), METHOD_DESCRIPTIONS.items()),
    )


PAGES: dict[str, Callable[[], str]] = {
    "docs/reference/input-layer.md": input_layer,
    "docs/reference/core-tables.md": core_tables,
    "docs/reference/marts.md": marts,
    "docs/reference/settings.md": settings,
    "docs/reference/groupers.md": groupers,
    "docs/reference/tests.md": tests,
    "src/sayan/trust/outputs.json": lineage_file,
}


def main() -> None:
    for name, render in PAGES.items():
        path = ROOT / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(render(), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
