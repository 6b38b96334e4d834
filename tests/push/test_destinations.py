"""What holds for every destination that can run here."""

import signal
import subprocess
import sys
from dataclasses import replace

import pytest

import sayan
from sayan.pushing import sending
from tests.push.conftest import PLACES
from tests.push.places import FakeSnowflake, LocalDelta

CLAIMS, PATIENT = "core.medical_claim", "core.patient"

on_s3_too = pytest.mark.parametrize("place", [*PLACES, "s3"], indirect=True)

KILLED_PUSH = """
import os, signal, sys
import sayan
from sayan.pushing.delta import DeltaFolder
from sayan.pushing.warehouse.destination import Warehouse

address, target, moment, *only = sys.argv[1:]

def die(when):
    if when:
        os.kill(os.getpid(), signal.SIGKILL)

def then_die(method, when):
    return lambda self, given: (method(self, given), die(when(given)))[0]

if moment == "switching":
    DeltaFolder._commit = then_die(DeltaFolder._commit, lambda staged: True)
    Warehouse._run = then_die(
        Warehouse._run, lambda sent: 'insert into "core"' in str(sent).lower()
    )
progress = lambda step, done: die(moment == "staging" and step == "sending core.patient")
sayan.push(address, target=target, only=only, progress=progress)
"""


def restate(source):
    source.execute(f"""
        update {CLAIMS} set paid_amount = paid_amount + 1;
        update {PATIENT} set first_name = 'Ann';
        update data_quality.run set run_id = 2""")


@on_s3_too
def test_tables_views_and_empty_tables_arrive_row_for_row(source, place, temporary):
    names = [CLAIMS, "core.cost", "core.pharmacy_claim"]

    pushed = source.push(place, *names)

    assert pushed.sent == {CLAIMS: 2, "core.cost": 3, "core.pharmacy_claim": 0}
    assert place.names() == set(names)
    for name in names:
        assert place.rows(name) == source.rows(name)
    assert place.whole_run() == 1
    assert (place.staging(), list(temporary.iterdir())) == ([], [])


def test_awkward_names_and_values_arrive_as_they_are(source, place):
    source.put(
        "marts.awkward",
        r"""select * from (values
            ('', 12345678901234567890.123456789012, date '1900-01-01',
                timestamp '2024-03-10 02:30:00.000001', true, 0.1::double, 1),
            (null, null, null, null, null, null, null),
            (E'a,"b"\n\\.\n''; drop --\r', -0.000000000001, date '9999-12-31',
                timestamp '1969-12-31 23:59:59', false, -1e300, -2147483647),
            ('\N Zoë 李 %s {0}', 0, date '2024-02-29', timestamp '2024-01-01', true, 0, 0)
        ) as t("select", "x__Amount", "_day", "at", "2nd flag", "a%b", "it's")""",
    )

    source.push(place, "marts")

    assert place.rows("marts.awkward") == source.rows("marts.awkward")


def test_only_tables_whose_content_changed_are_sent(source, place):
    source.put("marts.pairs", "select * from (values (1, 'a'), (2, 'b')) as t(n, letter)")
    source.push(place, "marts", PATIENT)

    source.put("marts.pairs", "select * from (values (2, 'b'), (1, 'a')) as t(n, letter)")
    assert source.push(place, "marts", PATIENT).sent == {}

    source.put("marts.pairs", "select * from (values (1, 'b'), (2, 'a')) as t(n, letter)")
    pushed = source.push(place, "marts", PATIENT)
    assert (pushed.sent, pushed.unchanged) == ({"marts.pairs": 2}, [PATIENT])
    assert place.rows("marts.pairs") == source.rows("marts.pairs")


@pytest.mark.slow_on("duckdb")
@on_s3_too
def test_added_dropped_and_retyped_columns_are_followed(source, place):
    source.put("marts.t", "select 1 as kept, 2 as gone, 3.5 as retyped, 1.5 as finer")
    source.push(place, "marts")
    source.put(
        "marts.t",
        "select timestamp '2024-01-02 03:04:05' as new, 1 as kept, 'x' as retyped, 1.234 as finer",
    )

    source.push(place, "marts")

    assert place.rows("marts.t") == source.rows("marts.t")
    assert source.push(place, "marts").sent == {}


@pytest.mark.slow_on("duckdb")
@pytest.mark.parametrize("moment", ["staging", "switching"])
@on_s3_too
def test_the_next_push_finishes_a_killed_one_and_cleans_up(source, place, temporary, moment):
    if moment == "switching" and isinstance(place, FakeSnowflake):
        pytest.skip("A killed session's transaction stays open, and fakesnow cannot abort it.")
    source.push(place, CLAIMS, PATIENT)
    old = {name: source.rows(name) for name in (CLAIMS, PATIENT)}
    restate(source)

    command = [sys.executable, "-c", KILLED_PUSH, place.address, source.file, moment, *old]
    assert subprocess.run(command, check=False).returncode == -signal.SIGKILL

    assert place.staging()
    assert {path.stat().st_mode & 0o077 for path in temporary.rglob("*")} == {0}
    if moment == "switching" and isinstance(place, LocalDelta):
        assert place.whole_run() is None
    else:
        assert ({name: place.rows(name) for name in old}, place.whole_run()) == (old, 1)

    source.push(place, *old)

    assert [place.rows(name) for name in old] == [source.rows(name) for name in old]
    assert (place.whole_run(), place.staging(), list(temporary.iterdir())) == (2, [], [])


def test_rows_lost_on_the_way_stop_the_switch(source, place, monkeypatch):
    source.push(place, CLAIMS)
    old = source.rows(CLAIMS)
    restate(source)
    read_copy = sending.read_copy

    def a_dollar_more(*given):
        copy = read_copy(*given)
        return replace(copy, totals=replace(copy.totals, paid=copy.totals.paid + 1))

    monkeypatch.setattr(sending, "read_copy", a_dollar_more)

    with pytest.raises(sayan.TargetError, match=r"103\.24.* paid, but 2 rows and 102\.24"):
        source.push(place, CLAIMS)

    assert (place.rows(CLAIMS), place.whole_run(), place.staging()) == (old, 1, [])


def test_a_table_that_sayan_did_not_make_is_refused_even_in_place_of_one_it_did(source, place):
    source.push(place, PATIENT)
    place.drop(PATIENT)
    place.make(PATIENT)

    with pytest.raises(sayan.TargetError, match=r"core\.patient, which Sayan did not make"):
        source.push(place, CLAIMS, PATIENT)

    assert (place.names(), place.rows(PATIENT)) == ({PATIENT}, [{"mine": 1}])


def test_what_someone_dropped_or_edited_is_sent_again(source, place):
    source.push(place, CLAIMS, PATIENT)
    place.drop(CLAIMS)
    place.edit(PATIENT)

    assert source.push(place, CLAIMS, PATIENT).sent == {CLAIMS: 2, PATIENT: 1}
    assert [place.rows(CLAIMS), place.rows(PATIENT)] == [source.rows(CLAIMS), source.rows(PATIENT)]


@pytest.mark.slow_on("duckdb")
@on_s3_too
def test_a_table_no_longer_built_is_dropped_and_users_tables_stay(source, place):
    for name in ("marts.off", "marts.taken", "marts.kept"):
        source.put(name, "select 1 as n")
    source.push(place, "marts")
    place.drop("marts.taken")
    place.make("marts.taken")
    source.execute("drop table marts.off; drop table marts.taken")

    assert source.push(place, "marts").dropped == ["marts.off"]
    assert place.names() == {"marts.kept", "marts.taken"}


def test_of_two_pushes_at_once_the_later_wins(source, place):
    def overtake(step, done):
        if step == "switching":
            restate(source)
            source.push(place, CLAIMS, PATIENT)

    with pytest.raises(sayan.TargetError, match="A later push"):
        source.push(place, CLAIMS, PATIENT, progress=overtake)

    assert [place.rows(CLAIMS), place.rows(PATIENT)] == [source.rows(CLAIMS), source.rows(PATIENT)]
    assert (place.whole_run(), place.staging()) == (2, [])


def test_no_run_is_whole_while_some_tables_are_left_behind(source, place):
    source.push(place, CLAIMS, PATIENT)
    restate(source)

    assert source.push(place, CLAIMS).behind == [PATIENT]
    assert place.whole_run() is None


def test_the_parts_of_a_killed_upload_are_removed(source, s3):
    ours, theirs = "lake/core/patient/sayan-0123456789abcdef.parquet", "lake/core/theirs/big"
    for key in (ours, theirs):
        s3.client.create_multipart_upload(Bucket=s3.bucket, Key=key)

    source.push(s3, PATIENT)

    left = s3.client.list_multipart_uploads(Bucket=s3.bucket)["Uploads"]
    assert [upload["Key"] for upload in left] == [theirs]


def test_a_bucket_that_does_not_exist_is_an_error_and_is_not_made(source, s3):
    with pytest.raises(sayan.TargetError, match="bucket does not exist"):
        sayan.push("delta+s3://absent/lake", target=source.file, only=PATIENT)

    assert "absent" not in [bucket["Name"] for bucket in s3.client.list_buckets()["Buckets"]]
