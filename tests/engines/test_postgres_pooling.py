"""Through PgBouncer, other clients get a connection as soon as Sayan's transaction ends."""

import os
import signal
import threading
import time
from contextlib import ExitStack

import psycopg
import pytest

import sayan
from sayan.engines import Target, open_engine
from sayan.tools.explain.claim import explain_claim
from sayan.tools.report import write_report
from tests.engines.test_postgres import QUICK, TOTALS, ask, at, delivery
from tests.support.pgbouncer import POOL_SIZE, pgbouncer

pytestmark = pytest.mark.only_on("postgres")

SESSION_STATE = """
    select 'setting ' || name from pg_settings where setting <> reset_val and source = 'session'
    union all select 'lock' from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()
    union all select relname from pg_class where relnamespace = pg_my_temp_schema()
    union all select proname from pg_proc where pronamespace = pg_my_temp_schema()
    union all select name from pg_prepared_statements
    union all select name from pg_cursors"""


@pytest.fixture(scope="module")
def pooled(engine):
    with pgbouncer(engine) as through_pool:
        yield through_pool


@pytest.fixture
def target(engine, pooled):
    """Its pool is full, so that one transaction after another gets a different connection."""
    target = pooled(engine.new_target())
    assert left_behind(target) == []
    return target


def left_behind(target):
    """What other clients find on the connections of the pool."""
    with ExitStack() as open_together:
        clients = [open_together.enter_context(psycopg.connect(target)) for _ in range(POOL_SIZE)]
        return [found for db in clients for (found,) in db.execute(SESSION_STATE)]


def test_no_command_leaves_anything_on_the_pools_connections(target, cli_process, tmp_path):
    sayan.build(delivery(tmp_path, 10, x_old="a"), target=target, **QUICK)
    assert left_behind(target) == []

    second = delivery(tmp_path, 20, x_new="b")
    sayan.check(second, target=target, as_of=QUICK["as_of"])
    assert left_behind(target) == []

    def fail():
        raise sayan.InputError("Stopped by the test.")

    with pytest.raises(sayan.InputError):
        sayan.build(second, target=target, progress=at("core.cost", fail), **QUICK)
    assert ask(target, "select run_id from data_quality.run where status = 'failed'") == [(3,)]
    assert left_behind(target) == []

    sayan.build(second, target=target, **QUICK)
    assert ask(target, TOTALS) == [(20, 20, 20)]
    assert left_behind(target) == []

    assert cli_process("rollback", "--target", target, cwd=second).returncode == 0
    assert ask(target, TOTALS) == [(10, 10, 10)]
    assert left_behind(target) == []

    # The calendar and the code set are each lent as a temporary table.
    lent = """select sum(paid_amount) as paid, pg_advisory_lock(1) is null as unlocked
        from core.medical_claim join terminology.calendar on full_date = claim_start_date
        left join terminology.race on false"""
    assert "10" in cli_process("query", lent, "--target", target).stdout
    with open_engine(Target(target)) as engine:
        engine.export(engine.find("core.cost"), tmp_path / "cost.csv")
        write_report(engine, tmp_path / "report.html", None)
        assert explain_claim(engine, "C1", None)[0].lines[0].paid_amount == 10
    assert left_behind(target) == []


def test_a_second_writer_is_refused_until_the_first_has_published(target):
    with open_engine(Target(target), write=True) as first:
        with (
            pytest.raises(sayan.TargetError, match="Another run is writing"),
            open_engine(Target(target), write=True),
        ):
            pass
        first.publish()
        with open_engine(Target(target), write=True) as second:
            assert second.scalar("select current_setting('jit')") == "off"


def test_ctrl_c_stops_the_query_and_frees_the_target(target):
    def interrupt_the_sleep():
        while not ask(target, "select from pg_stat_activity where wait_event = 'PgSleep'"):
            time.sleep(0.02)
        os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt), open_engine(Target(target), write=True) as engine:
        threading.Thread(target=interrupt_the_sleep, daemon=True).start()
        engine.rows("select pg_sleep(60)")
    with open_engine(Target(target), write=True) as engine:
        engine.publish()
    assert left_behind(target) == []
