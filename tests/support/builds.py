"""Builds for behaviour tests, on whichever engine the `engine` fixture gives.

A build takes a second or two however few its rows, so a test usually declares its rows with
`@given_rows` and reads them through the `built` fixture. All tests with equal settings then
share one build, each under a data source of its own.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import pytest

import sayan
from sayan.contract import INPUT_TABLES
from sayan.engines import Target
from sayan.sql.quoting import literal
from tests.support.code_sets import USUAL_SETS, write_code_sets
from tests.support.reading import LAST_FILE
from tests.support.rows import write_inputs

RUN_DATE = "2025-01-15"

given_rows = pytest.mark.given_rows
"""Takes input tables by name, and any of the settings of `build_rows`."""


@dataclass
class Built:
    target: Target
    result: sayan.BuildResult
    source: str | None = None
    """Set where the build is shared with other tests."""
    fetch: Callable | None = None
    """A quicker way to query a target that no longer changes."""

    def query(self, sql):
        """Rows of any portable query. Schemas go by their names without a prefix."""
        if self.fetch:
            return self.fetch(sql)
        with LAST_FILE.open(self.target) as engine:
            return engine.rows(sql)

    def columns(self, relation):
        with LAST_FILE.open(self.target) as engine:
            return engine.columns(f"select * from {relation}")

    def rows(self, relation, columns, *, where="true", order=None):
        """This test's rows, sorted by `order` or else by all `columns`, nulls last.

        A bare table name is in `core`. One column gives plain values, not tuples.
        """
        relation = relation if "." in relation else f"core.{relation}"
        own = f"data_source = {literal(self.source)}" if self.source else "true"
        order_by = f"order by {order}" if order else ""
        found = self.query(f"select {columns} from {relation} where {own} and ({where}) {order_by}")
        if not order:
            found.sort(key=lambda row: [(value is None, value) for value in row])
        return [row[0] if len(row) == 1 else row for row in found]


def build_rows(folder, target, *, as_of=RUN_DATE, code_sets=USUAL_SETS, types=None, **given):
    """Write the input tables in `given`, and build them with its other entries as options."""
    tables = {name: given.pop(name) for name in list(given) if name in INPUT_TABLES}
    # Most tests are of what Core makes of any input, however bad.
    given.setdefault("gate", "off")
    given["vars"] = {"data_quality_enabled": False, **given.get("vars", {})}
    result = sayan.build(
        write_inputs(folder / "input", tables, types),
        target=target,
        terminology=write_code_sets(folder / "terminology", code_sets),
        as_of=as_of,
        **given,
    )
    prefix = given.get("vars", {}).get("tuva_schema_prefix")
    return Built(Target(target, prefix), result)


def batch_of(item):
    """Equal for the tests that share a build, and empty for the others."""
    if marker := item.get_closest_marker("given_rows"):
        return repr(sorted(each for each in marker.kwargs.items() if each[0] not in INPUT_TABLES))
    return ""


class SharedBuilds:
    def __init__(self, items, build, fetcher):
        self._build = build
        self._fetcher = fetcher
        self._batches = {}
        self._places = {}
        for item in items:
            if marker := item.get_closest_marker("given_rows"):
                self._add(item, dict(marker.kwargs))

    def _add(self, item, given):
        tables = {name: given.pop(name) for name in list(given) if name in INPUT_TABLES}
        key = batch_of(item)
        batch = self._batches.setdefault(key, given)
        source = f"s{len(self._places)}"
        self._places[item.nodeid] = key, source
        for name, rows in tables.items():
            batch.setdefault(name, []).extend({**row, "data_source": source} for row in rows)

    def of(self, item):
        key, source = self._places[item.nodeid]
        if not isinstance(self._batches[key], Built):
            built = self._build(**self._batches[key])
            self._batches[key] = replace(built, fetch=self._fetcher(built.target))
        return replace(self._batches[key], source=source)
