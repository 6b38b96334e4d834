"""Takes the names that a project chose out of a report for one source.

A model, a test or a column is written for all sources, and may be named for any of them.
"""

import re
from dataclasses import replace

from sayan.contract import INPUT_TABLES
from sayan.store import history
from sayan.tools.report.contents import Report, SourceSection
from sayan.tools.report.failures import Failure
from sayan.transform.quality import suites
from sayan.transform.quality.structural import CHECKS
from sayan.trust import outputs, shortfalls

_TEST_NAME = re.compile(rf"\b({'|'.join(INPUT_TABLES)})__\w+")
_EMPTIED_COLUMN = re.compile(rf"(?s)^({'|'.join(INPUT_TABLES)})\.(.+)(?= went from )")


def without_project_names(report: Report) -> Report:
    """The report without the names that the project chose.

    Marts are left out. The project's own tests still count, so they get numbers for names.
    """
    names = _Names()
    failures = [names.in_failure(failure) for failure in report.failures]
    return replace(report, failures=failures, sources=[names.in_source(s) for s in report.sources])


def _shown_column(column: re.Match[str]) -> str:
    table, name = column.groups()
    return column[0] if name in INPUT_TABLES[table].types else f"An extension column of {table}"


class _Names:
    def __init__(self) -> None:
        flag_tables = suites.built_in(INPUT_TABLES, with_extended=True)
        self._built_in_tests = {
            *(table.test_name(test) for table in flag_tables for test in table.tests),
            *(
                f"{table}__{check}"
                for table in INPUT_TABLES
                for check in (*CHECKS, *shortfalls.TITLES)
            ),
        }
        self._built_in_outputs = set(outputs.built_in())
        self._numbers: dict[str, int] = {}

    def in_text(self, text: str) -> str:
        return _TEST_NAME.sub(self._shown, _EMPTIED_COLUMN.sub(_shown_column, text))

    def _shown(self, name: re.Match[str]) -> str:
        if name[0] in self._built_in_tests:
            return name[0]
        number = self._numbers.setdefault(name[0], len(self._numbers) + 1)
        return f"{name[1]}__own_test_{number}"

    def in_failure(self, failure: Failure) -> Failure:
        name = failure.test_name
        return replace(
            failure,
            test_name=self.in_text(name),
            description=self.in_text(failure.description),
            reason=failure.reason and self.in_text(failure.reason),
            title=failure.title if name in self._built_in_tests else "The project's own test",
            outputs=[output for output in failure.outputs if output in self._built_in_outputs],
        )

    def in_source(self, source: SourceSection) -> SourceSection:
        return replace(
            source,
            verdict=source.verdict and self._in_verdict(source.verdict),
            statuses=[
                replace(status, test_name=status.test_name and self.in_text(status.test_name))
                for status in source.statuses
                if status.output in self._built_in_outputs
            ],
            alerts=[
                replace(alert, messages=list(map(self.in_text, alert.messages)))
                for alert in source.alerts
            ],
            trends=[
                replace(trend, series=list(map(self.in_text, trend.series)))
                for trend in source.trends
            ],
        )

    def _in_verdict(self, verdict: history.RunVerdict) -> history.RunVerdict:
        return replace(
            verdict,
            reasons=verdict.reasons and self.in_text(verdict.reasons),
            gate_reasons=verdict.gate_reasons and self.in_text(verdict.gate_reasons),
        )
