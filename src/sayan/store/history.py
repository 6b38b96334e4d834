"""What each run leaves on record. These tables only grow, and hold no record's key."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum

from sayan import errors
from sayan.engines import Engine
from sayan.sql.model import Model
from sayan.sql.quoting import column_types, literals
from sayan.sql.records import RecordTable
from sayan.transform.quality.outcomes import OUTCOME_COLUMNS, OUTCOMES, Outcome
from sayan.transform.quality.structural import Result
from sayan.transform.through_dates import OF_INPUT


class Command(StrEnum):
    BUILD = "build"
    CHECK = "check"
    PROMOTE = "promote"
    ROLLBACK = "rollback"
    RETIRE = "retire"


class RunStatus(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"


class Ruling(StrEnum):
    """What was decided about a source."""

    PROMOTED = "promoted"
    HELD = "held"
    OVERRIDDEN = "overridden"
    ROLLED_BACK = "rolled_back"
    RETIRED = "retired"


class IssueStatus(StrEnum):
    OPEN = "open"
    ACCEPTED = "accepted"
    RESOLVED = "resolved"


class Usability(StrEnum):
    USABLE = "usable"
    CAUTION = "use with caution"
    NOT_USABLE = "not usable"


@dataclass(frozen=True)
class Run:
    run_id: int
    started_at: datetime
    finished_at: datetime
    status: RunStatus
    as_of_date: date
    sayan_version: str
    catalog_hash: str | None
    """Null if the logical tests did not run."""
    terminology_versions: str
    settings: str
    label: str | None
    command: Command
    error: str | None
    """From `cause_of`."""


@dataclass(frozen=True)
class Volume:
    run_id: int
    data_source: str | None
    input_table_name: str
    row_count: int
    person_count: int | None
    paid_amount: Decimal | None
    min_date: date | None
    max_date: date | None
    max_file_date: date | None
    schema_hash: str
    content_hash: str
    exact_hash: str
    """The same, with `ingest_datetime`."""


@dataclass(frozen=True)
class MonthTotal:
    run_id: int
    data_source: str | None
    input_table_name: str
    year_month: str
    row_count: int
    paid_amount: Decimal
    mature: bool
    """Whether the service month was old enough to have been paid in full."""


@dataclass(frozen=True)
class MappingTotal:
    run_id: int
    data_source: str | None
    input_table_name: str
    file_hash: str | None
    """Tells one raw file from another. Null for all the files of a raw source together."""
    paying_rows: int
    """Those with an amount other than zero."""
    paid_amount: Decimal
    rows_left_out: int
    paid_left_out: Decimal


@dataclass(frozen=True)
class NullCounts:
    run_id: int
    data_source: str | None
    input_table_name: str
    null_counts: str
    """A JSON object of column names and counts."""


@dataclass(frozen=True)
class LineEnds:
    """Counts of text files, by whether their last line has its end."""

    run_id: int
    data_source: str | None
    input_table_name: str
    complete: int
    lacking: int


@dataclass(frozen=True)
class MonitorResult:
    run_id: int
    data_source: str | None
    input_table_name: str | None
    monitor: str
    subject: str | None
    previous_value: str | None
    current_value: str | None
    status: Result


@dataclass(frozen=True)
class Promotion:
    run_id: int
    data_source: str | None
    decision: Ruling
    reasons: str | None
    """One to a line."""
    actor: str
    at: datetime


@dataclass(frozen=True)
class IssueEvent:
    data_source: str | None
    test_name: str
    at: datetime
    actor: str
    run_id: int
    status: IssueStatus
    cause: str | None = None
    owner: str | None = None
    note: str | None = None
    max_failure_rate: Decimal | None = None
    expires_on: date | None = None


@dataclass(frozen=True)
class Baseline:
    run_id: int
    data_source: str | None
    previous_input_run_id: int


@dataclass(frozen=True)
class RunVerdict:
    run_id: int
    data_source: str | None
    ready: bool
    reasons: str | None
    """Why it is not ready, one to a line."""
    gate_reasons: str | None
    """Why the gate holds it or, after a check, would."""


@dataclass(frozen=True)
class RunFault:
    """A failure that keeps a source from being ready, unless it is accepted."""

    run_id: int
    data_source: str | None
    input_table_name: str | None
    test_name: str
    failed_count: int | None
    tested_count: int | None
    accepted: bool
    reason: str


@dataclass(frozen=True)
class Impact:
    run_id: int
    data_source: str | None
    output: str
    test_name: str
    failed_count: int
    persons_affected: int | None
    paid_amount_affected: Decimal | None
    paid_share: Decimal | None
    """Of the source's total in the test's table, in absolute amounts."""


@dataclass(frozen=True)
class OutputStatus:
    run_id: int
    data_source: str | None
    output: str
    status: Usability
    test_name: str | None
    """The failure that weighs most in the status."""


LOADING = (Command.BUILD, Command.CHECK)
"""The commands that load input."""

BASELINES = RecordTable("data_quality.run_baseline", "what a source was compared with", Baseline)
RUNS = RecordTable("data_quality.run", "a run", Run)
VOLUMES = RecordTable("data_quality.run_input", "a run, a source and an input table", Volume)
MONTHS = RecordTable("data_quality.run_month", "a run, a source, a table and a month", MonthTotal)
MAPPINGS = RecordTable("data_quality.run_mapping", "a run, a source and raw files", MappingTotal)
NULLS = RecordTable("data_quality.run_nulls", "a run, a source and an input table", NullCounts)
LINE_ENDS = RecordTable(
    "data_quality.run_line_end", "a run, a source and an input table from text files", LineEnds
)
MONITORS = RecordTable("data_quality.monitor_result", "a run and a comparison", MonitorResult)
PROMOTIONS = RecordTable("data_quality.promotion", "a decision about a source", Promotion)
ISSUE_EVENTS = RecordTable("data_quality.issue_event", "a change in a test's standing", IssueEvent)

OUTCOME_HISTORY = "data_quality.test_outcome_history"
THROUGH_HISTORY = "data_quality.claims_through_history"
_COPIES = {
    THROUGH_HISTORY: OF_INPUT.name,
    "data_quality.structural_history": "data_quality.structural_test_results",
    "data_quality.logical_test_history": "data_quality.logical_test_results",
    OUTCOME_HISTORY: OUTCOMES,
}
VERDICTS = RecordTable("data_quality.verdict", "a run and a source", RunVerdict)
FAULTS = RecordTable("data_quality.fault", "a run, a source and a fault", RunFault)
IMPACT = RecordTable("data_quality.impact", "a run, a source, an output and a failing test", Impact)
OUTPUT_STATUSES = RecordTable(
    "data_quality.output_status", "a run, a source and an output", OutputStatus
)
_RECORDS = (
    RUNS,
    VOLUMES,
    MONTHS,
    MAPPINGS,
    NULLS,
    LINE_ENDS,
    MONITORS,
    PROMOTIONS,
    ISSUE_EVENTS,
    BASELINES,
    VERDICTS,
    FAULTS,
    IMPACT,
    OUTPUT_STATUSES,
)
TABLES = (*(table.name for table in _RECORDS), *_COPIES)


_CAUSES = {
    KeyboardInterrupt: "It was interrupted.",
    errors.ConfigError: "An option, a variable or sayan.yml was wrong.",
    errors.InputError: "An input file or table could not be used.",
    errors.ModelError: "One of the project's models failed.",
    errors.TerminologyError: "A code set could not be used.",
    errors.TargetError: "The target could not be read or written.",
    errors.QueryError: "The engine refused a query, or failed in it.",
}


def cause_of(error: BaseException) -> str:
    """Never the error's message: that may quote the input, and the history outlives a purge."""
    causes = (cause for kind, cause in _CAUSES.items() if isinstance(error, kind))
    return next(causes, f"It stopped unexpectedly ({type(error).__name__}).")


def digest(*parts: object) -> str:
    """What the history keeps of something, to tell later whether it has changed."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def of_runs(run_ids: Iterable[int]) -> str:
    return f"run_id in {literals([0, *run_ids])}"


def next_run_id(engine: Engine) -> int:
    return 1 + max((run.run_id for run in engine.read(RUNS)), default=0)


def succeeded(engine: Engine) -> list[Run]:
    """Oldest first."""
    runs = engine.read(RUNS, f"status = '{RunStatus.SUCCEEDED}'")
    return sorted(runs, key=lambda run: run.run_id)


def loads(engine: Engine) -> list[Run]:
    """The runs that loaded input, oldest first."""
    return [run for run in succeeded(engine) if run.command in LOADING]


def latest_load(engine: Engine) -> int:
    """The last run that loaded input, or 0."""
    return max((run.run_id for run in loads(engine)), default=0)


def tables_supplied(engine: Engine) -> list[tuple[str | None, str]]:
    """Each source and input table that any load has had rows of."""
    query = f"select distinct data_source, input_table_name from {VOLUMES.name}"
    return (
        [(source, table) for source, table in engine.rows(query)]
        if engine.find(VOLUMES.name)
        else []
    )


def copies_of(relations: Collection[str], run_id: int) -> Iterator[Model]:
    """The history's rows for those of a run's relations that it keeps a copy of."""
    for name, current in _COPIES.items():
        if current in relations:
            query = (
                f"select cast({run_id} as bigint) as run_id, results.* from {current} as results"
            )
            yield Model(name, f"a run and a row of {current}", query)


def outcomes_of(engine: Engine, run_ids: Iterable[int]) -> dict[int, list[Outcome]]:
    """Only the runs whose logical tests ran are in the result."""
    found: dict[int, list[Outcome]] = {}
    if engine.find(OUTCOME_HISTORY):
        columns = ", ".join(column_types(OUTCOME_COLUMNS))
        query = f"select run_id, {columns} from {OUTCOME_HISTORY} where {of_runs(run_ids)}"
        for run_id, *values in engine.rows(query):
            found.setdefault(run_id, []).append(Outcome(*values))
    return found
