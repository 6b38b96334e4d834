"""Prints what became of a claim."""

from collections.abc import Iterator

from sayan.cli.terminal import money, print_table, say, source_name
from sayan.tools.explain.claim import Claim, Line
from sayan.tools.explain.claim_month import MemberMonth


def print_claim(claim: Claim) -> None:
    state = "" if claim.promoted else ", which is not promoted"
    say(
        f"{claim.table} {claim.claim_id} of {source_name(claim.data_source)}, from the input of"
        f" run {claim.input_run_id}{state}",
        "bold cyan",
    )
    for note in claim.notes:
        say(note, "yellow")
    if claim.versions:
        _print_versions(claim)
    for line in claim.lines:
        number = "without a number" if line.claim_line_number is None else line.claim_line_number
        paid = "" if line.paid_amount is None else f", paid {money(line.paid_amount)}"
        say(f"\nLine {number}{paid}", "bold")
        for heading, text in _facts(line):
            say(f"  {heading:<13}{text}")
    for encounter in claim.encounters:
        dates = f", {encounter.start_date} to {encounter.end_date}" if encounter.start_date else ""
        say(f"\nEncounter {encounter.encounter_id}: {encounter.encounter_type}{dates}", "bold")
        say(f"  This type gathers {encounter.gathers}.")
        rows = ((each.claim_id, each.lines, each.because) for each in encounter.claims)
        print_table(("claim", "lines", "is in it because"), rows, null="not known", indent="  ")
    if claim.failed_tests:
        say("\nFailed tests", "bold")
        failures = (
            (f"S{test.severity}", test.claim_line_number, test.test_name, test.description)
            for test in claim.failed_tests
        )
        print_table(("severity", "line", "test", "meaning"), failures, null="all", indent="  ")
    say()


def _print_versions(claim: Claim) -> None:
    say("\nVersions", "bold")
    rows = (
        (
            each.claim_id,
            each.version,
            each.replaces,
            each.file,
            each.row_count,
            money(each.paid_amount),
            each.set_aside_because or "stands",
        )
        for each in claim.versions
    )
    headings = ("claim", "version", "replaces", "file", "rows", "paid", "outcome")
    print_table(headings, rows, null="", indent="  ")
    if not claim.lines:
        say("No version under this id stands, so it is not in Core.", "yellow")


def _facts(line: Line) -> Iterator[tuple[str, str]]:
    if line.left_out_because:
        yield "Not in Core", line.left_out_because
    if category := line.category:
        yield "Codes", ", ".join(f"{name} {code}" for name, code in category.codes.items())
        for each in (category.chosen, *category.beaten):
            heading = "Category" if each is category.chosen else "Beats"
            yield heading, f"{each.category} (priority {each.priority})"
            yield "", f"rule: {each.rule}"
    if line.encounter_id:
        yield "Encounter", line.encounter_id
    if month := line.member_month:
        yield from _month_facts(month)
    named = f" (file_name {line.file_name})" if line.file_name else ""
    yield "Read from", ", ".join(line.files) + named


def _month_facts(month: MemberMonth) -> Iterator[tuple[str, str]]:
    if month.member_month_id:
        yield "Member month", f"{month.year_month} ({month.member_month_id})"
    else:
        yield "Member month", f"none: {month.none_because}" if month.explained else "none"
    if month.explained:
        yield "In cost", f"yes, in {month.cost_month}" if month.cost_month else "no"
