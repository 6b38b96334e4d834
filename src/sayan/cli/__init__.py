"""The command line. Commands import what they need when they run, so that help is quick."""

import gc
import sys
import traceback
from typing import Annotated

import typer

from sayan.cli import (
    building,
    code_sets,
    comparing,
    deciding,
    explaining,
    looking,
    pushing,
    reporting,
    starting,
)
from sayan.cli.selecting import with_selectors_joined
from sayan.cli.streams import guard_streams
from sayan.errors import SayanError, ctrl_c_as_interrupt
from sayan.interrupts import Change, all_or_nothing
from sayan.version import __version__

_ALLOCATIONS_PER_COLLECTION = 100_000

COULD_NOT_RUN, INTERRUPTED = 2, 130

app = typer.Typer(
    name="sayan",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    starting.init,
    building.demo,
    building.build,
    building.check,
    explaining.failures,
    deciding.runs,
    deciding.diff,
    deciding.accept,
    deciding.promote,
    deciding.rollback,
    deciding.retire,
    reporting.report,
    looking.query,
    looking.export,
    pushing.push,
    comparing.compare,
):
    app.command()(command)
app.add_typer(explaining.app, name="explain")
app.add_typer(code_sets.app, name="terminology")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"sayan {__version__}")
        raise typer.Exit


@app.callback()
def _sayan(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Build the Tuva Core 1.0 tables from claims and clinical data.

    Exit status: 0 done; 1 done, but a source was held or is not ready, or a downstream dbt
    model or the run's push failed; 2 could not run.
    """


def main() -> None:
    # A run makes few cycles. Seeking them often, and again at exit, costs a small build 5%.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    output = guard_streams()
    with all_or_nothing(until_exit=True) as change:
        status = _run_command(change)
    output.flush()
    # A broken pipe only means that the reader, such as `head`, has all that it wants.
    if output.failure and not isinstance(output.failure, BrokenPipeError):
        was_done = change.is_committed
        advice = "The work itself is done." if was_done else "Send it elsewhere, and run again."
        cause = output.failure.strerror
        print(f"Error: Cannot write to standard output: {cause}. {advice}", file=sys.stderr)
        status = status if was_done else COULD_NOT_RUN
    gc.freeze()
    sys.exit(status)


def _run_command(change: Change) -> int | str | None:
    try:
        with ctrl_c_as_interrupt():
            app(with_selectors_joined(sys.argv[1:]))
    except SystemExit as end:
        return end.code
    except KeyboardInterrupt:
        return INTERRUPTED
    except SayanError as error:
        from sayan.cli.terminal import print_error

        print_error(error, as_json="--json" in sys.argv)
    except Exception:
        # A fault of Sayan's own. Python would exit with 1, which says that the run was done.
        traceback.print_exc()
    else:
        return 0
    return building.NOT_ALL_WELL if change.is_committed else COULD_NOT_RUN
