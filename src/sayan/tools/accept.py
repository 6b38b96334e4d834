"""`sayan accept`: checks an acceptance against the last run, and adds it to the project."""

from datetime import date
from decimal import ROUND_CEILING, Decimal
from pathlib import Path
from typing import Any

from sayan.engines import open_engine
from sayan.errors import ConfigError, did_you_mean
from sayan.project import Project
from sayan.project.acceptances import add_acceptance
from sayan.project.settings import as_date
from sayan.store import history
from sayan.store.format import require_build
from sayan.tools.explain.failures import full_test_name
from sayan.transform.quality.structural import CHECKS
from sayan.trust.issues import empty_table_test


def accept(
    project: Project, test: str, source: str, terms: dict[str, Any]
) -> tuple[Path, dict[str, Any]]:
    """Without a `max_failure_rate` among the terms, the present rate is the most allowed."""
    with open_engine(project.target) as engine:
        require_build(engine, history.RUNS.name)
        # With data quality off there is no matrix, but a source can still have faults.
        matrix = (
            engine.rows("select data_source, input_table_name from data_quality.structural")
            if engine.find("data_quality.structural")
            else []
        )
        load = history.latest_load(engine)
        outcomes = history.outcomes_of(engine, [load]).get(load, [])
        faults = engine.read(history.FAULTS, history.of_runs([load]))
    matrix += [(f.data_source, f.input_table_name) for f in faults if f.input_table_name]
    sources = {name for name, _ in matrix if name is not None}
    if source not in sources:
        raise ConfigError(f"The last run had no source {source!r}.{did_you_mean(source, sources)}")
    if test.removeprefix("structural__") in CHECKS:
        raise ConfigError(
            "A structural failure has to be fixed, and cannot be accepted. For a table that the"
            f" source does not supply, accept {empty_table_test('<table>')}."
        )
    rates = {empty_table_test(table): Decimal(1) for name, table in matrix if name == source}
    rates |= {
        fault.test_name: Decimal(fault.failed_count) / fault.tested_count
        for fault in faults
        if fault.data_source == source and fault.failed_count and fault.tested_count
    }
    rates |= {
        outcome.test_name: Decimal(outcome.failed_count) / (outcome.judged_count or 1)
        for outcome in outcomes
        if outcome.data_source == source
    }
    name = full_test_name(test, list(rates))
    if terms["max_failure_rate"] is None:
        present = rates[name].quantize(Decimal("0.0001"), ROUND_CEILING)
        terms = terms | {"max_failure_rate": float(present)}
    _refuse_past(terms["expires_on"], project.timestamp.date())
    entry = {"source": source, "test": name, **terms}
    return add_acceptance(project.folder, entry), entry


def _refuse_past(expires_on: str | None, run_date: date) -> None:
    try:
        last_day = run_date if expires_on is None else as_date(expires_on)
    except ValueError as error:
        raise ConfigError(f"--expires {error}, not {expires_on!r}.") from None
    if last_day < run_date:
        raise ConfigError(
            f"--expires {last_day} is before the run date, {run_date}, so the acceptance would"
            " never count. Give a later day."
        )
