"""Makes the targets in `targets/` with the last code that wrote format 1, commit 15fe863.

    mkdir release && git archive 15fe863 | tar -x -C release
    export PYTHONPATH=$PWD/release/src:$PWD/release
    python tests/migration/format_1.py duckdb tests/migration/targets
    python tests/migration/format_1.py postgres tests/migration/targets

Spark's targets name their own folder, so its test runs `format_1.py spark ADDRESS` each time.
"""

import lzma
import os
import re
import subprocess
import sys
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import duckdb

from sayan.project import Project
from tests.refresh.deliveries import NO_TESTS, Deliveries, payer

RELEASE = "15fe863"
JUNE, JULY, AUGUST = "2024-06-15", "2024-07-15", "2024-08-15"
MART = "select data_source, count(*) as lines from core.medical_claim group by data_source"
ACCEPTED_TEST = "medical_claim__diagnosis_code_1_invalid"
ACCEPTED = f"""
- source: a
  test: {ACCEPTED_TEST}
  cause: source
  note: The payer sends a local code.
  max_failure_rate: 1
"""
USERS_SQL = """
    create schema mine;
    create table mine.notes as select 'Call the payer.' as note;
    create table core.cohort as select 'P1' as person_id;
    create view mine.lines as select data_source, claim_id from core.medical_claim"""


def source_a(claims):
    return payer("a", claims, diagnosis_code_1="LOCAL")


def project_in(folder, target):
    project = Deliveries(folder, target)
    (folder / "models/marts").mkdir(parents=True)
    (folder / "models/marts/lines.sql").write_text(MART)
    (folder / "accepted.yml").write_text(ACCEPTED)
    return project


def months(project, execute):
    """Yields a name whenever the target is to be saved."""
    project.deliver(source_a(4), payer("b", 4)).build(as_of=JUNE)
    execute(USERS_SQL)
    # The build borrows all its rows from the check.
    project.deliver(source_a(5), payer("b", 5)).check(as_of=JULY)
    project.build(as_of=JULY)
    assert project.deliver(source_a(6), payer("b", 2)).build(as_of=AUGUST).held == ["b"]
    yield "built"
    # This check borrows every row but those of source a's medical claims.
    project.deliver(source_a(7), payer("b", 2)).check(as_of=AUGUST)
    yield "checked"


def on_duckdb(into):
    def execute(sql):
        with duckdb.connect("sayan.duckdb") as db:
            db.execute(sql)

    for name in months(project_in(Path("plan"), "sayan.duckdb"), execute):
        (into / f"{name}.duckdb.xz").write_bytes(lzma.compress(Path("sayan.duckdb").read_bytes()))


def on_postgres(into):
    from tests.support.postgres_server import PostgresServer

    with closing(PostgresServer()) as server:
        target = server.new_target()
        project = project_in(Path("plan"), target)
        for name in months(project, lambda sql: server.execute(target, sql)):
            dump = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", target])
            # Comments name the server, and only psql knows the commands with a backslash.
            sql = re.sub(rb"(?m)^(--|\\).*\n", b"", dump)
            (into / f"{name}.sql.xz").write_bytes(lzma.compress(sql))


def on_spark(address):
    project = project_in(Path("plan"), address)
    project.deliver(source_a(4), payer("b", 4)).build(as_of=JULY, vars=NO_TESTS)
    project.deliver(source_a(5), payer("b", 4)).build(as_of=JULY, vars=NO_TESTS)


def main(engine, place):
    into, recorded = Path(place).absolute(), Project.recorded_settings
    # The history keeps the project's folder and the user's name.
    with (
        patch.object(Project, "recorded_settings", lambda p: recorded(p) | {"project": "/plan"}),
        patch.dict(os.environ, LOGNAME="scheduler"),
        TemporaryDirectory() as folder,
        chdir(folder),
    ):
        if engine == "spark":
            on_spark(place)
        else:
            {"duckdb": on_duckdb, "postgres": on_postgres}[engine](into)


if __name__ == "__main__":
    main(engine=sys.argv[1], place=sys.argv[2])
