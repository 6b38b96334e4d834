"""`sayan explain` and `sayan failures`."""

from typing import Annotated

import typer

from sayan.cli import options

app = typer.Typer(help="Say why something came out as it did.", no_args_is_help=True)


@app.command()
def column(
    name: Annotated[str, typer.Argument(help="With or without the extension prefix.")],
    project: options.ProjectOption = None,
    target: options.Target = None,
    vars: options.Vars = None,
    json: options.Json = False,
) -> None:
    """Say where the last build found a column and where it went, or why it did not."""
    from sayan.cli import terminal
    from sayan.tools.explain.column import explain_column

    with options.engine_for(project, target, vars) as engine:
        routes = explain_column(engine, name)
    if json:
        terminal.print_json(routes)
        return
    for route in routes:
        terminal.say(f"{route.column_name} {route.column_type}, found in {route.found_in}", "bold")
        outcome = f"Goes to {route.goes_to}." if route.goes_to else "Does not reach Core."
        terminal.say(f"  {outcome} {route.note}")


@app.command()
def claim(
    claim_id: Annotated[str, typer.Argument(metavar="ID", help="A medical or pharmacy claim_id.")],
    source: options.SourceName = None,
    project: options.ProjectOption = None,
    target: options.Target = None,
    vars: options.Vars = None,
    json: options.Json = False,
) -> None:
    """Say what became of each line of a claim, and why. The output holds patient data."""
    from sayan.cli import terminal
    from sayan.cli.claim import print_claim
    from sayan.tools.explain.claim import explain_claim

    with options.engine_for(project, target, vars) as engine:
        claims = explain_claim(engine, claim_id, source)
    if json:
        terminal.print_json(claims)
        return
    for found in claims:
        print_claim(found)


@app.command()
def risk(
    person_id: Annotated[str, typer.Argument(metavar="PERSON", help="A member's person_id.")],
    year: Annotated[
        int | None, typer.Option(help="A payment year. By default, that of the yearly tables.")
    ] = None,
    source: options.SourceName = None,
    project: options.ProjectOption = None,
    target: options.Target = None,
    vars: options.Vars = None,
    json: options.Json = False,
) -> None:
    """Say what a risk score is made of, and what did not count. The output holds patient data."""
    from sayan.cli import terminal
    from sayan.cli.risk import print_risk
    from sayan.tools.explain.risk import explain_risk

    with options.engine_for(project, target, vars) as engine:
        risks = explain_risk(engine, person_id, source, year)
    if json:
        terminal.print_json(risks)
        return
    for found in risks:
        print_risk(found)


@app.command()
def stay(
    encounter_id: Annotated[
        str, typer.Argument(metavar="ENCOUNTER_ID", help="That of an acute inpatient stay.")
    ],
    source: options.SourceName = None,
    project: options.ProjectOption = None,
    target: options.Target = None,
    vars: options.Vars = None,
    json: options.Json = False,
) -> None:
    """Say why a stay is or is not an index stay, a readmission or a PQI. Shows patient data."""
    from sayan.cli import terminal
    from sayan.cli.stay import print_stay
    from sayan.tools.explain.stay import explain_stay

    with options.engine_for(project, target, vars) as engine:
        stays = explain_stay(engine, encounter_id, source)
    if json:
        terminal.print_json(stays)
        return
    for found in stays:
        print_stay(found)


@app.command()
def sql(
    name: Annotated[str, typer.Argument(help="A relation or a model, such as core.encounter.")],
    project: options.ProjectOption = None,
    target: options.Target = None,
    vars: options.Vars = None,
    json: options.Json = False,
) -> None:
    """Print the SQL that makes a relation, in DuckDB's dialect."""
    from sayan.cli import streams, terminal
    from sayan.engines import open_engine
    from sayan.opening import recall_project
    from sayan.project import Options
    from sayan.tools.explain.sql import explain_sql

    recalled = recall_project(project, Options(target=target, vars=vars))
    with open_engine(recalled.target) as engine:
        found = explain_sql(recalled, engine, name)
    if json:
        terminal.print_json(found)
        return
    streams.write_utf_8()
    about = f"From {found.file}" if found.file else f"One row: {found.grain}"
    print(f"-- {found.relation}. {about}\n{found.sql}")


def failures(
    test: Annotated[str, typer.Argument(help="A test's name, as `sayan check` prints it.")],
    source: options.SourceName = None,
    limit: Annotated[int, typer.Option(min=1, help="How many records to show.")] = 20,
    all_columns: Annotated[
        bool, typer.Option("--all-columns", help="Also show the columns that the test ignores.")
    ] = False,
    project: options.ProjectOption = None,
    target: options.Target = None,
    vars: options.Vars = None,
    json: options.Json = False,
) -> None:
    """Show the records that fail a test. The output holds patient data."""
    from sayan.cli import terminal
    from sayan.tools.explain.failures import find_failures

    with options.engine_for(project, target, vars) as engine:
        found = find_failures(engine, test, source, limit, all_columns=all_columns)
    if json:
        terminal.print_json(found)
        return
    terminal.say(f"{found.test_name}, in run {found.run_id}", "bold")
    terminal.say(found.description)
    for section in found.sections:
        terminal.say(f"\n{section.title}")
        terminal.print_table(section.columns, section.rows)
    if not found.sections:
        terminal.say("\nNothing fails it.", "green")
