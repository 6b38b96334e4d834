"""The commands that build."""

import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import sayan
from sayan.cli import options
from sayan.cli.pushing import print_push_after

NOT_ALL_WELL = 1


class Concern(StrEnum):
    MONITOR = "monitor"
    NOT_READY = "not-ready"


_FailOn = Annotated[
    list[Concern] | None,
    Option("--fail-on", help="Also exit with 1 if a monitor fires, or a source is not ready."),
]


def build(
    path: options.ProjectPath = Path(),
    select: options.Select = None,
    full_refresh: Annotated[
        bool, Option("--full-refresh", help="Rebuild everything, dbt's incremental models too.")
    ] = False,
    target: options.Target = None,
    terminology: options.Terminology = None,
    as_of: options.AsOf = None,
    vars: options.Vars = None,
    gate: options.Gate = None,
    marts: options.Marts = None,
    fill_missing: options.FillMissing = False,
    take_over: Annotated[
        bool, Option("--take-over", help="Replace Tuva's tables where Sayan builds the same names.")
    ] = False,
    label: options.Label = None,
    memory_limit: options.MemoryLimit = None,
    profile: Annotated[bool, Option("--profile", help="Show each step's time and rows.")] = False,
    no_push: options.NoPush = False,
    fail_on: _FailOn = None,
    json: options.Json = False,
) -> None:
    """Load and check the input, build Core from what passes the gate, and publish it."""
    from sayan.cli import summary, terminal

    with terminal.progress_bar() as progress:
        result = sayan.build(
            path,
            target=target,
            terminology=terminology,
            as_of=as_of,
            vars=vars,
            fill_missing=fill_missing,
            memory_limit=memory_limit,
            gate=gate,
            marts=marts,
            take_over=take_over,
            select=select or (),
            full_refresh=full_refresh,
            profile=profile,
            push=not no_push,
            label=label,
            progress=progress,
        )
    if json:
        terminal.print_json(result)
    else:
        summary.print_profile(result.profile)
        summary.print_build(result)
    summary.print_downstream_errors(result)
    print_push_after(result, json=json)
    is_unready = not all(verdict.ready for verdict in result.verdicts)
    concerns = {Concern.MONITOR: bool(result.alerted), Concern.NOT_READY: is_unready}
    has_failures = result.downstream_errors or result.push_error
    if result.held or has_failures or any(map(concerns.get, fail_on or ())):
        raise Exit(NOT_ALL_WELL)


def check(
    path: options.ProjectPath = Path(),
    select: options.Select = None,
    target: options.Target = None,
    terminology: options.Terminology = None,
    as_of: options.AsOf = None,
    vars: options.Vars = None,
    fill_missing: options.FillMissing = False,
    label: options.Label = None,
    memory_limit: options.MemoryLimit = None,
    fail_on: _FailOn = None,
    json: options.Json = False,
) -> None:
    """Load the input and say whether each source is ready. Core is not touched."""
    from sayan.cli import summary, terminal

    with terminal.progress_bar() as progress:
        result = sayan.check(
            path,
            select=select or (),
            target=target,
            terminology=terminology,
            as_of=as_of,
            vars=vars,
            fill_missing=fill_missing,
            memory_limit=memory_limit,
            label=label,
            progress=progress,
        )
    if json:
        terminal.print_json(result)
    else:
        summary.print_check(result)
    summary.print_downstream_errors(result)
    is_alerted = Concern.MONITOR in (fail_on or ()) and result.quality.fired_monitors
    if not result.ready or result.downstream_errors or is_alerted:
        raise Exit(NOT_ALL_WELL)


def demo(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where to write it.")] = Path(
        "sayan-demo"
    ),
    members: Annotated[int, Option(min=1, help="The size of the health plan.")] = 1000,
    seed: Annotated[int, Option(help="The same seed gives the same data.")] = 1,
    target: options.Target = None,
    as_of: options.AsOf = None,
    marts: options.Marts = None,
    memory_limit: options.MemoryLimit = None,
    json: options.Json = False,
) -> None:
    """Write a small synthetic project and build it."""
    from sayan.cli import terminal
    from sayan.project.project import run_date
    from sayan.tools.demo import write_demo

    if as_of is not None:
        run_date(as_of)
    write_demo(folder, members, seed)
    build(folder, target=target, as_of=as_of, marts=marts, memory_limit=memory_limit, json=json)
    if not json:
        # An address may hold a password.
        shown = "ADDRESS" if target and "://" in target else target
        where = f" --target {shlex.quote(shown)}" if shown else ""
        terminal.say(f"\nNext:\n  cd {shlex.quote(str(folder))}")
        for command in _NEXT_STEPS:
            terminal.say(f"  sayan {command}{where}")


_NEXT_STEPS = (
    'query "select encounter_type, count(*) from core.encounter group by 1 order by 2 desc"',
    'query "select data_source, round(avg(total_paid), 2) as pmpm from core.cost'
    " join data_quality.claims_through using (data_source)"
    ' where year_month <= complete_through_month group by 1"',
    "check",
    "export out",
)
