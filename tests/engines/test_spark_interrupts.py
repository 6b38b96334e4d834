"""Ctrl-C stops Spark's work too, and leaves nothing of the run behind."""

import os
import signal
import subprocess
import sys
import threading
import time
from itertools import takewhile

import pytest

from sayan.engines import Target, open_engine
from sayan.sql.model import Model
from tests.refresh.deliveries import Deliveries, payer
from tests.support.spark_doomed import publish

pytestmark = pytest.mark.only_on("spark")

NAP = "java_method('java.lang.Thread', 'sleep', cast(20 as bigint))"
A_MINUTE_LONG = f"select {NAP} as n from range(3000)"


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def press_ctrl_c_when(condition):
    def press():
        wait_for(condition)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    threading.Thread(target=press, daemon=True).start()


def running_jobs(spark):
    # Spark's list of jobs lags behind them.
    spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
    return spark.sparkContext.statusTracker().getActiveJobsIds()


def build(run):
    run.create(Model("core.kept", "a number", A_MINUTE_LONG))


def query(run):
    list(run.ask(A_MINUTE_LONG)[1])


@pytest.mark.parametrize(
    ("is_passed", "work"),
    [(False, build), (True, build), (True, query)],
    ids=["own session", "passed session", "a user's query"],
)
def test_ctrl_c_ends_the_runs_job_and_no_other(is_passed, work, engine, capfd):
    address, spark = engine.new_target(), engine.session()
    target = Target("the Spark session", session=spark) if is_passed else Target(address)
    publish(target, 1)
    published = engine.run_folders()
    wait_for(lambda: not running_jobs(spark))

    def users_own_job():
        with pytest.raises(Exception, match="cancelled"):
            spark.sql(A_MINUTE_LONG).collect()

    theirs = threading.Thread(target=users_own_job, daemon=True)
    theirs.start()
    wait_for(lambda: running_jobs(spark))
    their_jobs = running_jobs(spark)
    try:
        with pytest.raises(KeyboardInterrupt), open_engine(target, write=True) as run:
            press_ctrl_c_when(lambda: len(running_jobs(spark)) > 1)
            work(run)
        assert running_jobs(spark) == their_jobs
    finally:
        spark.sparkContext.cancelAllJobs()
        theirs.join()

    assert engine.run_folders() == published
    assert spark.sql("select n from core.kept").collect() == [(1,)]
    publish(target, 2)
    assert spark.sql("select n from core.kept").collect() == [(2,)]
    assert capfd.readouterr() == ("", "")


def test_ctrl_c_can_reach_every_job_of_a_run(engine, tmp_path):
    target, spark = Target(engine.new_target()), engine.session()
    publish(target, 1)
    store = spark.sparkContext._jsc.sc().statusStore()

    def jobs():
        wait_for(lambda: not running_jobs(spark))
        return spark._jvm.scala.jdk.javaapi.CollectionConverters.asJava(store.jobsList(None))

    newest_before = jobs()[0].jobId()
    with open_engine(target, write=True) as run:
        run.load("input_layer.numbers", "select 1 as n")
        run.lend("work.numbers", "select 2 as n")
        assert run.rows("select n from work.numbers") == [(2,)]
        assert list(run.ask("select n from core.kept")[1]) == [(1,)]
        run.export(run.find("core.kept"), tmp_path / "kept.parquet")

    started = list(takewhile(lambda job: job.jobId() > newest_before, jobs()))
    assert started
    assert [job.name() for job in started if "sayan-" not in job.jobTags().toString()] == []


def test_ctrl_c_while_spark_plans_a_write_leaves_no_files(engine):
    target, spark = Target(engine.new_target()), engine.session()
    publish(target, 1)
    published = engine.run_folders()
    # The optimizer works this out, row by row, before any job starts.
    slow_to_plan = f"select {NAP} as n from (values {', '.join(['(1)'] * 75)}) as naps(n)"
    with pytest.raises(KeyboardInterrupt), open_engine(target, write=True) as run:
        run.create(Model("work.first", "a number", "select 1 as n"))
        soon = time.monotonic() + 0.5
        press_ctrl_c_when(lambda: time.monotonic() > soon)
        run.create(Model("core.kept", "a number", slow_to_plan))
    # A write that had been left to itself would be done before this is.
    spark.sql(slow_to_plan).collect()
    assert engine.run_folders() == published


@pytest.mark.slow
def test_a_held_source_is_promoted_after_ctrl_c_stopped_the_first_try(engine, tmp_path):
    project = Deliveries(tmp_path, engine.new_target(), "vars: {data_quality_enabled: false}")
    project.deliver(payer("a", 2), payer("b", 4)).build()
    assert project.deliver(payer("a", 3), payer("b", 1)).build().held == ["b"]
    engine.close()
    written = set(engine.folder.glob("warehouse/*/core"))

    command = ["promote", "b", "--reason", "Checked.", "--target", engine.address]
    child = subprocess.Popen(
        [sys.executable, "-m", "sayan", *command],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    wait_for(lambda: child.poll() or set(engine.folder.glob("warehouse/*/core")) - written, 600)
    # As a terminal does, to Java too.
    os.killpg(child.pid, signal.SIGINT)
    said, _ = child.communicate()
    assert child.returncode == 130
    assert said == ""
    assert set(engine.folder.glob("warehouse/*/core")) == written
    assert list(engine.folder.glob("sayan-writing-*")) == []
    # This also shows that the child's Java has let go of the metastore.
    assert project.claims() == {"a": 3, "b": 4}

    project.promote("b")
    assert project.claims() == {"a": 3, "b": 1}
    runs = "select command, error from data_quality.run where run_id > 2 order by run_id"
    assert project.query(runs) == [("promote", "It was interrupted."), ("promote", None)]
