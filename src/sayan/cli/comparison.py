"""Prints how two builds compare."""

from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal

from sayan.cli.terminal import count, money, print_table, say
from sayan.tools.compare.outcome import Comparison, Total

_FOUND = {"differing": "differs", "only_here": "only here", "only_other": "only in the other"}


def print_comparison(result: Comparison, *, with_hint: bool) -> None:
    _print_verdict(result, with_hint=with_hint)
    say(f"\nHere:  {result.here}")
    say(f"Other: {result.other}, with the tables of {result.other_version}")
    _print_agreement(result)
    _print_corrections(result)
    _print_samples(result)
    _print_totals("month", result.totals, lambda total: total.year_month)
    _print_totals("category", result.totals, lambda total: total.category)
    _print_left_out(result)


def _print_verdict(result: Comparison, *, with_hint: bool) -> None:
    if result.agrees:
        say("All that was compared agrees.", "green")
        return
    differing = sum(not table.is_full for table in result.tables)
    rows = sum(table.disagreeing for table in result.tables)
    corrected = sum(sum(table.corrected.values()) for table in result.tables)
    verdict = f"Differences in {differing} of {len(result.tables)} tables."
    if corrected == rows:
        say(f"{verdict} All follow from Sayan's corrections of Tuva's claims logic.", "yellow")
    else:
        say(
            f"{verdict} Of the rows that do not agree, Sayan's corrections of Tuva's claims logic"
            f" explain {corrected:,} and leave {rows - corrected:,}.",
            "red",
        )
    if with_hint:
        say("To see examples, which hold identifiers, add --samples 5.")


def _print_agreement(result: Comparison) -> None:
    say()
    print_table(
        ("table", "agree", "differ", "only here", "only other", "differing columns"),
        (
            (
                each.table,
                *map(count, (each.agreeing, each.differing, each.only_here, each.only_other)),
                ", ".join(f"{name} ({rows:,})" for name, rows in each.columns.items()),
            )
            for each in result.tables
        ),
    )


def _print_corrections(result: Comparison) -> None:
    by_correction: dict[str, list[str]] = {}
    for table in result.tables:
        for summary, rows in table.corrected.items():
            by_correction.setdefault(summary, []).append(f"{table.table} ({rows:,})")
    if by_correction:
        say("\nRows that differ because in Sayan", "bold")
    for summary, tables in by_correction.items():
        say(f"  {summary}")
        say(f"    {', '.join(tables)}")


def _print_samples(result: Comparison) -> None:
    for table in result.tables:
        if table.samples:
            say(f"\n{table.table}", "bold")
        for sample in table.samples:
            key = ", ".join(f"{name} {_text(value)}" for name, value in sample.key.items())
            say(f"  {_FOUND[sample.found]}: {key}")
            if sample.correction:
                say(f"    because in Sayan {sample.correction}")
            for name, (here, other) in sample.values.items():
                say(f"    {name}: {_text(here)} here, {_text(other)} in the other")


def _text(value: str | None) -> str:
    return "NULL" if value is None else repr(value)


def _print_totals(
    heading: str, totals: Iterable[Total], group_of: Callable[[Total], str | None]
) -> None:
    groups: dict[str, list[Total]] = {}
    for total in totals:
        groups.setdefault(group_of(total) or "(none)", []).append(total)

    def rows() -> Iterator[tuple[str, ...]]:
        for name, parts in sorted(groups.items()):
            here = sum((part.paid_here for part in parts), Decimal())
            other = sum((part.paid_other for part in parts), Decimal())
            lines = sum(part.lines_here for part in parts), sum(part.lines_other for part in parts)
            gap = money(here - other) if here != other else ""
            yield name, *map(count, lines), money(here), money(other), gap

    if groups:
        say()
        print_table((heading, "lines here", "other", "paid here", "other", "difference"), rows())


def _print_left_out(result: Comparison) -> None:
    by_reason: dict[str, dict[tuple[str, ...], list[str]]] = {}
    for each in result.columns_left_out:
        by_reason.setdefault(each.reason, {}).setdefault(each.columns, []).append(each.table)
    say("\nColumns left out", "bold")
    for reason, groups in by_reason.items():
        say(f"  {reason}")
        for columns, tables in groups.items():
            say(f"    {', '.join(tables)}: {', '.join(columns)}")
    if result.tables_left_out:
        say(f"\nNot Core tables, and left out: {', '.join(result.tables_left_out)}")
    if result.rows_left_out:
        say()
        print_table(
            ("rows left out of", "here", "other", "paid here", "because"),
            (
                (
                    each.table,
                    count(each.here),
                    count(each.other),
                    "" if each.paid_here is None else money(each.paid_here),
                    each.reason,
                )
                for each in result.rows_left_out
            ),
        )
