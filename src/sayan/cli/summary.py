"""The summaries that a build and a check end with."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from sayan.cli.terminal import Figure, count, money, print_table, say, source_name
from sayan.results import BuildResult, CheckResult, Finding, Quality
from sayan.steps import Timing
from sayan.transform.quality.structural import CHECKS
from sayan.trust.alerts import alerts_of
from sayan.trust.reconciliation import Entry

_REACHED = {"input_layer": "paid in", "core": "in Core", "cost": "in cost"}
_MONITORS_SHOWN = 3


def print_build(result: BuildResult) -> None:
    if not result.reached_core:
        if result.quality:
            _print_checks(result, result.quality)
        else:
            _print_notes(result)
        say("Core was not rebuilt: --select does not reach it.")
        return
    say(f"Run {result.run_id} built {result.target} {_timing(result)}")
    if result.reused:
        say(f"Unchanged, so not rebuilt: {', '.join(map(source_name, result.reused))}.")
    if result.tables:
        say()
        print_table(("table", "rows"), _table_rows(result))
    if totals := list(_totals(result.reconciliation)):
        say()
        print_table(("source", "table", "lines", *_REACHED.values()), totals)
    if left_out := [
        entry for entry in result.reconciliation if entry.reason and not entry.is_earlier_input
    ]:
        say()
        print_table(
            ("source", "table", "left out of", "rows", "paid", "because"),
            (
                (
                    source_name(e.data_source),
                    e.input_table_name,
                    e.stage,
                    count(e.row_count),
                    money(e.paid_amount),
                    e.reason,
                )
                for e in left_out
            ),
        )
    if kept := [entry for entry in result.reconciliation if entry.is_earlier_input]:
        say()
        print_table(
            ("source", "earlier input that stays in Core", "rows", "paid"),
            (
                (
                    source_name(e.data_source),
                    e.input_table_name,
                    count(-e.row_count),
                    money(-e.paid_amount),
                )
                for e in kept
            ),
        )
    _print_through_dates(result, "claims in Core")
    if result.taken_over:
        say()
        print_table(("taken over",), ((name,) for name in result.taken_over))
    _print_notes(result)
    say()
    _print_decisions(result)


def print_profile(timings: Sequence[Timing]) -> None:
    if timings:
        print_table(
            ("step", "seconds", "rows"),
            ((t.step, Figure(f"{t.seconds:.3f}"), t.rows and count(t.rows)) for t in timings),
            null="",
        )
        say()


def print_downstream_errors(result: BuildResult | CheckResult) -> None:
    if result.downstream_errors:
        published = f"Run {result.run_id} is published, but " if result.run_id else ""
        say(f"{published}dbt failed on what reads Sayan's tables:", "red", stderr=True)
        say("\n".join(result.downstream_errors), "red", stderr=True)


def _table_rows(result: BuildResult) -> Iterator[tuple[str, str]]:
    """A mart takes one line, since together they have dozens of tables."""
    of_marts = {name for names in result.marts.values() for name in names}
    yield from ((name, count(n)) for name, n in result.tables.items() if name not in of_marts)
    for mart, names in result.marts.items():
        yield f"{mart} ({len(names)} tables)", count(sum(result.tables[name] for name in names))


def _timing(result: BuildResult | CheckResult) -> str:
    return f"in {result.seconds:.1f} s, as of {result.run_date}."


def _totals(entries: Sequence[Entry]) -> Iterator[tuple[str, ...]]:
    for (source, table), group in groupby(entries, lambda e: (e.data_source, e.input_table_name)):
        reached = {entry.stage: entry for entry in group if not entry.reason}
        if table.endswith("_claim") and reached:
            lines = reached["input_layer"].row_count if "input_layer" in reached else 0
            paid = (money(reached[s].paid_amount) if s in reached else "" for s in _REACHED)
            yield source_name(source), table, count(lines), *paid


def _print_through_dates(result: BuildResult | CheckResult, heading: str) -> None:
    if result.through_dates:
        say()
        print_table(
            (heading, "paid through", "incurred through", "last complete month"),
            (
                (
                    source_name(t.data_source),
                    t.paid_through,
                    t.incurred_through,
                    t.complete_through_month,
                )
                for t in result.through_dates
            ),
            null="unknown",
        )


def _print_decisions(result: BuildResult) -> None:
    quality = result.quality
    verdicts = {v.data_source: v for v in result.verdicts}
    for each in result.decisions:
        verdict, held = verdicts.get(each.data_source), each.decision == "held"
        line = f"{source_name(each.data_source)}: {each.decision.replace('_', ' ')}"
        if each.decision in ("held", "rolled_back"):
            kept = (
                f"its input of run {each.input_run_id}" if each.input_run_id else "none of its rows"
            )
            line += f"; Core has {kept}"
        elif verdict and each.decision == "promoted":
            if not verdict.ready:
                line += ", but not ready"
            if quality:
                line += ", ready" * verdict.ready + _tally(quality, each.data_source)
        is_well = verdict is None or verdict.ready
        say(line, "red" if held else "green" if is_well else "yellow")
        for reason in each.reasons or (verdict.reasons if verdict else ()):
            say(f"  {reason}")
        if quality:
            _print_monitors(quality, each.data_source, each.reasons)
    if result.held:
        say("Fix the input and build again, or see `sayan accept` and `sayan promote`.")
    elif quality and any(finding.failed_count for finding in quality.findings):
        say("`sayan check` lists the failing tests.")


def _tally(quality: Quality, source: str | None) -> str:
    failing = Counter(
        f.severity for f in quality.findings if f.data_source == source and f.failed_count
    )
    counts = ", ".join(f"{tests} S{severity}" for severity, tests in sorted(failing.items()))
    return f" (failing tests: {counts})" if counts else ""


def _print_monitors(quality: Quality, source: str | None, said: Sequence[str] = ()) -> None:
    for alert in alerts_of(source, quality.fired_monitors):
        if messages := [text for text in alert.messages if text not in said]:
            more = len(messages) - _MONITORS_SHOWN
            shown = [*alert.totals, *messages[:_MONITORS_SHOWN]]
            if more > 0:
                shown.append(f"And {more} more.")
            say(f"  {alert.monitor}: {' '.join(shown)}", "yellow")


def print_check(result: CheckResult) -> None:
    _print_checks(result, result.quality)


def _print_checks(result: BuildResult | CheckResult, quality: Quality) -> None:
    say(f"Run {result.run_id} checked the input {_timing(result)}\n")
    print_table(
        ("source", "table", *CHECKS, "rows"),
        (
            (source_name(row.data_source), row.table, *row.results.values(), count(row.row_count))
            for row in sorted(quality.structure, key=lambda row: row.data_source or "")
        ),
    )
    if failing := [finding for finding in quality.findings if finding.failed_count]:
        say()
        header = ("severity", "source", "test", "failed", "rate", "paid", "")
        print_table(header, map(_failure_row, failing))
    if totals := Counter(
        (f"S{m.severity}", source_name(m.data_source), m.check_name) for m in quality.failed_metrics
    ):
        say()
        header_of_totals = ("severity", "source", "check of totals", "failing rows")
        print_table(header_of_totals, ((*key, count(n)) for key, n in sorted(totals.items())))
    if unverified := [finding for finding in quality.findings if finding.unverified_count]:
        tests = {finding.test_name for finding in unverified}
        say(
            f"\n{len(tests)} tests were evaluated in part or not at all, for want of a column or of"
            " a current code set. Their status is in data_quality.test_outcome.",
            "yellow",
        )
    _print_through_dates(result, "claims in the input")
    _print_notes(result)
    say()
    for verdict in quality.verdicts:
        ready = "ready" if quality.logic_was_tested else "structurally ready"
        state, style = (ready, "green") if verdict.ready else ("not ready", "red")
        say(
            f"{source_name(verdict.data_source)}: {state}{_tally(quality, verdict.data_source)}",
            style,
        )
        for reason in verdict.reasons:
            say(f"  {reason}")
        _print_monitors(quality, verdict.data_source)
    if failing:
        say(f"To see a test's records: sayan failures {failing[0].test_name}")


def _failure_row(finding: Finding) -> tuple[str, ...]:
    rate, paid = finding.failure_rate, finding.paid_amount_affected
    remarks = ["accepted"] * finding.accepted + [finding.status] * bool(finding.unverified_count)
    return (
        f"S{finding.severity}",
        source_name(finding.data_source),
        finding.test_name,
        count(finding.failed_count),
        "" if rate is None else Figure(f"{rate:.2%}"),
        "" if paid is None else money(paid),
        ", ".join(remarks),
    )


def _print_notes(result: BuildResult | CheckResult) -> None:
    filled = [
        f"Filled with nulls in {table}: {', '.join(columns)}."
        for table, columns in result.filled_columns.items()
    ]
    if notes := [*filled, *result.notices]:
        say()
        for note in notes:
            say(f"Note: {note}", "yellow")
