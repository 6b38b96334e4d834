"""Prints what the marts made of a stay."""

from sayan.cli.terminal import say
from sayan.tools.explain.stay import Stay


def print_stay(stay: Stay) -> None:
    say(f"Stay {stay.encounter_id} of {stay.person_id} in {stay.data_source}", "bold cyan")
    say(
        f"From {stay.admit_date or 'an unknown day'} to {stay.discharge_date or 'an unknown day'},"
        f" principal diagnosis {stay.principal_diagnosis or 'unknown'}\n"
    )
    for finding in stay.findings:
        say(f"{finding.question}: {'yes' if finding.answer else 'no'}", "bold")
        for reason in finding.reasons:
            say(f"  {reason}")
    for note in stay.notes:
        say(note, "yellow")
    say()
