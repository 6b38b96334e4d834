"""What a run reports. It holds counts, codes and amounts, and never an identifier."""

from collections.abc import Iterable, Iterator
from dataclasses import InitVar, dataclass, field
from datetime import date
from decimal import Decimal
from typing import Protocol, Self, TypeVar

from sayan import notebook
from sayan.contract.sources import source_order
from sayan.engines import Target
from sayan.errors import TargetError
from sayan.steps import Timing
from sayan.store.history import MonitorResult
from sayan.tables import ResultTable, anchored
from sayan.transform.quality.metrics import Metric
from sayan.transform.quality.outcomes import Outcome
from sayan.transform.quality.structural import Structure
from sayan.transform.through_dates import ThroughDates
from sayan.trust.reconciliation import Entry


class _OfSource(Protocol):
    @property
    def data_source(self) -> str | None: ...


_Record = TypeVar("_Record", bound=_OfSource)


@dataclass(frozen=True)
class Finding:
    """A test that fails on some of a source's records, or could not judge some."""

    data_source: str | None
    test_name: str
    severity: int
    status: str
    failed_count: int
    tested_count: int
    unverified_count: int
    failure_rate: float | None
    persons_affected: int | None
    paid_amount_affected: Decimal | None
    accepted: bool
    description: str
    code_sets: tuple[str, ...]

    @classmethod
    def of(
        cls, outcome: Outcome, *, accepted: bool, description: str, code_sets: tuple[str, ...]
    ) -> Self:
        return cls(
            data_source=outcome.data_source,
            test_name=outcome.test_name,
            severity=outcome.severity,
            status=outcome.status,
            failed_count=outcome.failed_count,
            tested_count=outcome.tested_count,
            unverified_count=outcome.unverified_count,
            failure_rate=outcome.failure_rate,
            persons_affected=outcome.persons_affected,
            paid_amount_affected=outcome.paid_amount_affected,
            accepted=bool(outcome.failed_count) and accepted,
            description=description,
            code_sets=code_sets,
        )


def by_source(records: Iterable[_Record]) -> list[_Record]:
    return sorted(records, key=lambda each: source_order(each.data_source))


def alerted(fired: Iterable[MonitorResult]) -> list[str | None]:
    """The sources of these results, each once."""
    return list(dict.fromkeys(each.data_source for each in fired))


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """The order in which failures are listed: by severity, then by dollars, then by records."""
    return sorted(
        findings,
        key=lambda f: (
            f.severity,
            -(f.paid_amount_affected or 0),
            -f.failed_count,
            f.test_name,
            f.data_source or "",
        ),
    )


@dataclass(frozen=True)
class Verdict:
    data_source: str | None
    ready: bool
    reasons: list[str]
    """Why it is not ready."""


@dataclass(frozen=True)
class Decision:
    data_source: str | None
    decision: str
    """`promoted`, `held`, `overridden`, `rolled_back` or `retired`."""
    reasons: list[str]
    input_run_id: int | None
    """The run that loaded the input that Core now has for this source, if it has any."""


@dataclass(frozen=True)
class Quality:
    structure: list[Structure]
    findings: list[Finding]
    """By severity, then by paid amount, then by failing records."""
    failed_metrics: list[Metric]
    fired_monitors: list[MonitorResult]
    verdicts: list[Verdict]
    logic_was_tested: bool
    """False if only the structural checks ran."""

    def _html_tables(self) -> Iterator[str]:
        yield notebook.table(
            "Failing tests",
            ("Source", "Test", "Severity", "Failed", "Tested", "Accepted"),
            (
                (
                    f.data_source,
                    f.test_name,
                    f"S{f.severity}",
                    f.failed_count,
                    f.tested_count,
                    "yes" if f.accepted else None,
                )
                for f in self.findings
                if f.failed_count
            ),
        )


@dataclass(frozen=True)
class PushResult:
    destination: str
    """Its address, without a password or options."""
    run_id: int
    seconds: float
    sent: dict[str, int]
    """Rows in each table that was sent."""
    unchanged: list[str]
    dropped: list[str]
    """Tables that an earlier push made, and that are no longer built."""
    behind: list[str]
    """Tables that `only` left as an earlier run had them."""


@dataclass(frozen=True, repr=False)
class _Result:
    target: str
    run_id: int
    run_date: date
    seconds: float
    filled_columns: dict[str, list[str]]
    """Contract columns that were absent and stand as nulls, by input table."""
    notices: list[str]
    profile: list[Timing] = field(default_factory=list, kw_only=True)
    """The steps in order, if a profile was asked for."""
    downstream_errors: list[str] = field(default_factory=list, kw_only=True)
    """dbt's errors in the models and tests that it ran after this run was published."""
    verdicts: list[Verdict] = field(default_factory=list, kw_only=True)
    """On the new input, with data quality on or off. Empty if the run read none."""
    through_dates: list[ThroughDates] = field(default_factory=list, kw_only=True)
    """How far each source's claims reach: in Core after a build, and in the input after a check."""
    stored_in: InitVar[Target | None] = field(default=None, kw_only=True)
    """Not a field, so that a password in it stays out of `asdict` and JSON."""

    def __post_init__(self, stored_in: Target | None) -> None:
        self.__dict__["_stored_in"] = stored_in and anchored(stored_in)

    @property
    def ready(self) -> bool:
        return all(verdict.ready for verdict in self.verdicts)

    def table(self, name: str) -> ResultTable:
        """Any table that Sayan made in the target, such as `core.patient`."""
        if (target := self.__dict__["_stored_in"]) is None:
            raise TargetError("This copy of a result has no target. Ask the original for tables.")
        return ResultTable(target, name)

    def _readiness(self) -> str:
        return f"{sum(each.ready for each in self.verdicts)} of {len(self.verdicts)} sources ready"

    def _source_tables(self) -> Iterator[str]:
        yield notebook.table(
            "Readiness",
            ("Source", "Ready", "Why not"),
            (
                (v.data_source, "yes" if v.ready else "no", " ".join(v.reasons))
                for v in self.verdicts
            ),
        )
        yield notebook.table(
            "How far the claims reach",
            ("Source", "Paid through", "Incurred through"),
            ((t.data_source, t.paid_through, t.incurred_through) for t in self.through_dates),
        )

    def _page(self, headline: str, tables: Iterable[str]) -> str:
        filled = [
            f"{name}: absent columns stand as nulls ({len(columns)})."
            for name, columns in self.filled_columns.items()
        ]
        return notebook.page(headline, tables, [*filled, *self.notices])


@dataclass(frozen=True, repr=False)
class CheckResult(_Result):
    quality: Quality

    def _headline(self) -> str:
        return f"run {self.run_id} in {self.target}, {self._readiness()}"

    def __repr__(self) -> str:
        return f"<CheckResult: {self._headline()}>"

    def _repr_html_(self) -> str:
        tables = [*self._source_tables(), *self.quality._html_tables()]
        return self._page(f"Check: {self._headline()}", tables)


@dataclass(frozen=True, repr=False)
class BuildResult(_Result):
    quality: Quality | None
    """None if data quality is off, or if the run read no new input."""
    decisions: list[Decision]
    tables: dict[str, int]
    """Rows in each table of Core, of a mart or of a downstream model, by its name in the target."""
    reconciliation: list[Entry]
    reused: list[str | None]
    """The sources whose Core rows were left as they were, since nothing behind them changed."""
    marts: dict[str, list[str]] = field(default_factory=dict, kw_only=True)
    """The built-in marts that the target has, each with its part of `tables`."""
    reached_core: bool = field(default=True, kw_only=True)
    """False if `select` stopped short of Core. If only dbt had work to do, `run_id` is 0."""
    alerted: list[str | None] = field(default_factory=list, kw_only=True)
    """The sources for which a monitor fired, with data quality off too."""
    taken_over: list[str] = field(default_factory=list, kw_only=True)
    """Other tools' relations that this run replaced, by their names in the target."""
    pushed: PushResult | None = field(default=None, kw_only=True)
    """The push that `sayan.yml` asks for, if it succeeded."""
    push_error: str | None = field(default=None, kw_only=True)
    """Why that push failed. The run is published all the same."""

    @property
    def held(self) -> list[str | None]:
        return [each.data_source for each in self.decisions if each.decision == "held"]

    def _headline(self) -> str:
        headline = f"run {self.run_id} in {self.target}, {len(self.tables)} tables"
        if self.held:
            headline += f", {len(self.held)} of {len(self.decisions)} sources held"
        if self.push_error:
            headline += ", push failed"
        return f"{headline}, {self._readiness()}" if self.verdicts else headline

    def __repr__(self) -> str:
        return f"<BuildResult: {self._headline()}>"

    def _repr_html_(self) -> str:
        tables = [
            notebook.table(
                "Decisions",
                ("Source", "Decision", "Why"),
                ((d.data_source, d.decision, " ".join(d.reasons)) for d in self.decisions),
            ),
            *self._source_tables(),
            *(self.quality._html_tables() if self.quality else ()),
            notebook.table("Tables", ("Table", "Rows"), self.tables.items()),
            notebook.table(
                "Left out on the way to Core",
                ("Source", "Input", "Reason", "Rows", "Paid"),
                (
                    (e.data_source, e.input_table_name, e.reason, e.row_count, e.paid_amount)
                    for e in self.reconciliation
                    if e.reason and e.row_count and not e.is_earlier_input
                ),
            ),
            notebook.table(
                "Earlier input that stays in Core",
                ("Source", "Input", "Rows", "Paid"),
                (
                    (e.data_source, e.input_table_name, -e.row_count, -e.paid_amount)
                    for e in self.reconciliation
                    if e.is_earlier_input
                ),
            ),
        ]
        return self._page(f"Build: {self._headline()}", tables)
