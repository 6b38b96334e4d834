"""Prints the history."""

from collections.abc import Sequence
from decimal import Decimal

from sayan.cli.terminal import Figure, count, money, print_table, say, source_name
from sayan.tools.explain.diff import Movement, SourceDiff
from sayan.tools.explain.runs import RunSummary


def print_runs(runs: Sequence[RunSummary]) -> None:
    print_table(
        ("run", "started (UTC)", "command", "as of", "status", "label", "outcome"),
        (
            (
                each.run.run_id,
                f"{each.run.started_at:%Y-%m-%d %H:%M}",
                each.run.command,
                each.run.as_of_date,
                each.run.status,
                each.run.label,
                each.run.error or _decisions(each),
            )
            for each in runs
        ),
        null="",
    )


def _decisions(summary: RunSummary) -> str:
    sources: dict[str, list[str]] = {}
    for each in summary.decisions:
        sources.setdefault(each.decision, []).append(source_name(each.data_source))
    return "; ".join(f"{decision}: {', '.join(names)}" for decision, names in sources.items())


def print_diffs(diffs: Sequence[SourceDiff]) -> None:
    for diff in diffs:
        say(f"{source_name(diff.data_source)}: run {diff.before} to run {diff.after}", "bold cyan")
        for caveat in diff.caveats:
            say(f"  {caveat}", "yellow")
        for each in diff.structure:
            say(f"  {each.change}: {each.test_name} in {each.table}")
        if diff.tests:
            print_table(
                ("change", "severity", "test", "failed before", "failed after"),
                (
                    (
                        test.change,
                        f"S{test.severity}",
                        test.test_name,
                        Figure(f"{test.failed_before:,} of {test.tested_before:,}"),
                        Figure(f"{test.failed_after:,} of {test.tested_after:,}"),
                    )
                    for test in diff.tests
                ),
                indent="  ",
            )
            say()
        _print_movements([*diff.volumes, *diff.months])
        say()


def _print_movements(movements: Sequence[Movement]) -> None:
    def paid(amount: Decimal | None) -> str:
        return "" if amount is None else money(amount)

    print_table(
        ("table", "service month", "rows before", "rows after", "paid before", "paid after"),
        (
            (
                each.table,
                each.month or "all",
                count(each.rows_before),
                count(each.rows_after),
                paid(each.paid_before),
                paid(each.paid_after),
            )
            for each in movements
        ),
        indent="  ",
    )
