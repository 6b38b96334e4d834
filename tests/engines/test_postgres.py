"""What is particular to PostgreSQL: publication beside live readers, grants, locks and errors."""

import csv
import json
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import duckdb
import psycopg
import pytest

import sayan
from tests.support.builds import RUN_DATE
from tests.support.postgres_server import PASSWORD, free_port
from tests.support.rows import professional, span, write_inputs

pytestmark = pytest.mark.only_on("postgres")

QUICK = {"as_of": RUN_DATE, "gate": "off", "vars": {"data_quality_enabled": False}}
TOTALS = """select (select sum(paid_amount) from core.medical_claim),
    (select sum(paid_amount) from core.encounter), (select sum(total_paid) from core.cost)"""


def delivery(folder, paid, **extensions):
    claims = [professional("C1", "3/5", paid_amount=paid, **extensions)]
    return write_inputs(folder / f"paid_{paid}", {"eligibility": [span()], "medical_claim": claims})


def ask(target, sql):
    with psycopg.connect(target) as db:
        return db.execute(sql).fetchall()


@pytest.fixture
def target(engine, tmp_path):
    target = engine.new_target()
    sayan.build(delivery(tmp_path, 10, x_old="a"), target=target, **QUICK)
    return target


@contextmanager
def reader(target):
    """Collects every state that a reader sees meanwhile, reconnecting if it has to."""
    seen, stop = set(), threading.Event()

    def read():
        while not stop.wait(0.02):
            try:
                seen.update(ask(target, TOTALS))
            except psycopg.OperationalError:
                continue

    thread = threading.Thread(target=read)
    thread.start()
    try:
        yield seen
    finally:
        stop.set()
        thread.join()


def at(step_name, action):
    return lambda step, done: step == step_name and action()


def test_a_rebuild_keeps_users_views_and_grants_and_readers_see_one_state_or_the_other(
    engine, target, tmp_path
):
    engine.execute(
        target,
        """
        create role analyst;
        grant select on core.medical_claim, input_layer.input_layer__medical_claim to analyst;
        create view public.paid as select paid_amount from core.medical_claim;
        create view public.supplied as select paid_amount from input_layer.medical_claim;
        create index by_person on core.medical_claim (person_id)""",
    )
    with reader(target) as seen:
        sayan.build(delivery(tmp_path, 20, x_old="a", x_new="b"), target=target, **QUICK)
    assert {(10, 10, 10)} <= seen <= {(10, 10, 10), (20, 20, 20)}
    assert ask(target, "select * from public.paid, public.supplied") == [(20, 20)]
    assert ask(target, "select x_old, x_new from core.medical_claim") == [("a", "b")]
    assert ask(target, "select to_regclass('core.by_person') is not null") == [(True,)]

    engine.execute(target, "drop view public.supplied")
    sayan.build(delivery(tmp_path, 30), target=target, **QUICK)
    for relation in ("core.medical_claim", "input_layer.input_layer__medical_claim"):
        assert ask(target, f"select has_table_privilege('analyst', '{relation}', 'select')")[0][0]
        assert "x_old" not in ask(target, f"select to_json(r) from {relation} as r")[0][0]


def test_an_open_snapshot_neither_blocks_a_build_nor_loses_its_rows(target, tmp_path):
    with psycopg.connect(target) as db:
        db.execute("set transaction isolation level repeatable read")
        assert db.execute(TOTALS).fetchall() == [(10, 10, 10)]
        sayan.build(delivery(tmp_path, 20, x_old="a"), target=target, **QUICK)
        assert db.execute(TOTALS).fetchall() == [(10, 10, 10)]
    assert ask(target, TOTALS) == [(20, 20, 20)]


def test_a_column_that_a_users_view_pins_is_named(engine, target, tmp_path):
    engine.execute(target, "create view public.mine as select x_old from core.medical_claim")
    with pytest.raises(sayan.TargetError, match=r"x_old.*view mine depends"):
        sayan.build(delivery(tmp_path, 20), target=target, **QUICK)
    assert ask(target, TOTALS) == [(10, 10, 10)]


def test_a_second_build_is_refused(target, tmp_path):
    def second_build():
        with pytest.raises(sayan.TargetError, match="Another run is writing"):
            sayan.build(delivery(tmp_path, 30), target=target, **QUICK)

    first = delivery(tmp_path, 20)
    sayan.build(first, target=target, progress=at("core.cost", second_build), **QUICK)
    assert ask(target, TOTALS) == [(20, 20, 20)]


def test_a_killed_client_and_a_restarted_server_leave_the_old_publication(engine, target, tmp_path):
    folder = delivery(tmp_path, 20)
    script = f"""if True:
        import os, signal, sayan
        def die(step, done):
            if step == "publishing":
                os.kill(os.getpid(), signal.SIGKILL)
        sayan.build({str(folder)!r}, target={target!r}, progress=die, **{QUICK!r})"""
    restart = at("core.condition", lambda: engine.control("restart", "--mode=immediate"))
    with reader(target) as seen:
        killed = subprocess.run([sys.executable, "-c", script], check=False)
        assert killed.returncode == -signal.SIGKILL
        with pytest.raises(sayan.TargetError, match="Check the server"):
            sayan.build(folder, target=target, progress=restart, **QUICK)
    assert seen == {(10, 10, 10)}
    sayan.build(folder, target=target, **QUICK)
    assert ask(target, TOTALS) == [(20, 20, 20)]


def test_a_model_reads_a_table_in_place_with_duckdbs_short_forms(engine, tmp_path):
    target = engine.new_target()
    engine.execute(
        target,
        """create table "People" ("Id" text, born text, note text);
        insert into "People" values ('P1', '1980-02-01', 'a\\b'), ('P1', 'never', 'z')""",
    )
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "patient.sql").write_text(
        """select id as person_id, person_id as patient_id, try_cast(born as date) as birth_date,
            note as "X_Note", 'ehr' as data_source
        from "People" qualify row_number() over (partition by id order by born) = 1"""
    )
    (tmp_path / "models" / "slim.sql").write_text(
        "select * exclude (birth_date) from (select age, birth_date, x_note from core.patient)"
    )
    sayan.build(tmp_path, target=target, fill_missing=True, as_of=RUN_DATE)
    assert ask(target, "select * from marts.slim") == [(44, "a\\b")]


def test_query_and_export(target, cli, tmp_path):
    done = cli(
        "query",
        "select paid_amount, '%s' as sign from core.medical_claim",
        "--target",
        target,
        "--json",
    )
    assert json.loads(done.stdout) == [{"paid_amount": 10, "sign": "%s"}]
    assert cli("query", "commit; drop table core.cost", "--target", target).returncode == 2
    assert ask(target, TOTALS) == [(10, 10, 10)]

    assert cli("export", "out", "--target", target).returncode == 0
    exported = duckdb.sql(
        f"select paid_amount, paid_date from '{tmp_path}/out/core/medical_claim.parquet'"
    )
    assert (exported.fetchall(), list(map(str, exported.types))) == (
        [(10, None)],
        ["DECIMAL(28,6)", "DATE"],
    )
    cli("export", "out", "--target", target, "--format", "csv", "--only", "core.medical_claim")
    with (tmp_path / "out" / "core" / "medical_claim.csv").open() as file:
        assert [row["x_old"] for row in csv.DictReader(file)] == ["a"]


def test_the_password_is_in_no_output_and_not_in_the_history(target, cli_process, tmp_path):
    done = cli_process("build", delivery(tmp_path, 20), "--target", target, "--json")
    assert json.loads(done.stdout)["target"].startswith("postgresql://sayan@127.0.0.1:")
    assert PASSWORD not in done.stdout + done.stderr + str(ask(target, "table data_quality.run"))


def test_a_server_that_cannot_be_reached_or_entered_gets_one_line(engine, cli_process, tmp_path):
    folder = delivery(tmp_path, 10)
    unreachable = f"postgresql://sayan:secret@127.0.0.1:{free_port()}/db"
    refused = engine.address("postgres").replace(PASSWORD, "secret")
    for target, cause in ((unreachable, "refused"), (refused, "password authentication")):
        done = cli_process("build", folder, "--target", target)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert cause in done.stderr
        assert "secret" not in done.stderr
