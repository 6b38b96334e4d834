"""What is particular to PostgreSQL, whose code the other warehouses share."""

from dataclasses import replace
from urllib.parse import urlsplit

import pytest

import sayan
from sayan.pushing.warehouse.dialects import DIALECTS, Transactions
from tests.push.places import Postgres
from tests.support.postgres_server import PASSWORD
from tests.support.rows import span

pytestmark = pytest.mark.only_on("postgres")


def test_grants_views_and_indexes_outlast_new_rows_and_columns(source, postgres):
    source.put("marts.t", "select 1 as n, 2 as gone")
    source.push(postgres, "marts")
    postgres.run("""
        create view mine as select n from marts.t;
        create index by_n on marts.t (n);
        grant select on marts.t to pg_monitor;
        create publication everything for table marts.t, sayan_push.ledger, sayan_push.marker""")
    source.put("marts.t", "select 3 as n, 4 as new")

    source.push(postgres, "marts")

    assert postgres.rows("mine") == [{"n": 3}]
    assert postgres.run("""
        select has_table_privilege('pg_monitor', 'marts.t', 'select') as granted,
            to_regclass('marts.by_n') is not null as indexed""") == [
        {"granted": True, "indexed": True}
    ]


def test_a_view_on_a_dropped_column_is_named_and_nothing_changes(source, postgres):
    source.put("marts.a", "select 1 as n")
    source.put("marts.b", "select 1 as n, 2 as gone")
    source.push(postgres, "marts")
    postgres.run("create view mine as select gone from marts.b")
    source.put("marts.a", "select 2 as n")
    source.put("marts.b", "select 2 as n")

    with pytest.raises(sayan.TargetError, match=r"column gone.*view (\w+\.)?mine"):
        source.push(postgres, "marts")

    assert (postgres.rows("marts.a"), postgres.staging()) == ([{"n": 1}], [])


def test_an_open_reader_keeps_the_old_rows_and_blocks_nothing(source, postgres):
    source.put("marts.t", "select 1 as n")
    source.push(postgres, "marts")
    source.put("marts.t", "select 2 as n")

    with postgres.connect() as reader:
        reader.execute("begin isolation level repeatable read; select * from marts.t")
        source.push(postgres, "marts")
        assert reader.execute("select n from marts.t").fetchall() == [(1,)]

    assert postgres.rows("marts.t") == [{"n": 2}]


def test_a_rejected_row_is_not_quoted(source, postgres):
    source.put("marts.t", "select 'Ann' as name")
    source.push(postgres, "marts")
    postgres.run("alter table marts.t add check (length(name) < 4)")
    source.put("marts.t", "select 'Zebediah' as name")

    with pytest.raises(sayan.TargetError, match="violates check constraint") as caught:
        source.push(postgres, "marts")

    assert "Zebediah" not in str(caught.value)


def test_types_and_long_names(source, postgres):
    long = "flag_" * 14
    source.put(
        "marts.t",
        f"select 1.5::decimal(28, 6) as {long}, timestamp '2024-01-01' as t, '\\x00a'::blob as b",
    )

    source.push(postgres, "marts")

    assert postgres.run(f"select {long}::text as n, pg_typeof(t)::text as t, b from marts.t") == [
        {"n": "1.500000", "t": "timestamp without time zone", "b": b"\x00a"}
    ]


def test_a_builds_own_target_is_refused(build, postgres):
    build(postgres.address, eligibility=[span()])

    with pytest.raises(sayan.TargetError, match="a target that Sayan builds in"):
        sayan.push(postgres.address, target=postgres.address)

    assert postgres.run("select to_regnamespace('sayan_push') as made") == [{"made": None}]


def test_a_later_format_is_refused(source, postgres):
    source.push(postgres, "core.patient")
    postgres.run("update sayan_push.marker set format_version = format_version + 1")

    with pytest.raises(sayan.TargetError, match="A later version of Sayan"):
        source.push(postgres, "core.patient")


def test_a_wrong_password_is_not_printed(source, postgres, cli_process):
    done = cli_process("push", postgres.address.replace(PASSWORD, "wr0ng%2Fone"), "--json")

    assert done.returncode == 2
    assert "password authentication failed" in done.stderr
    assert "wr0ng" not in done.stdout + done.stderr


def test_the_password_comes_from_the_environment_and_dlts_settings_do_not(
    source, engine, cli, tmp_path, monkeypatch
):
    place, decoy = Postgres(engine), Postgres(engine)
    (tmp_path / ".dlt").mkdir()
    (tmp_path / ".dlt/config.toml").write_text("this is not TOML")
    monkeypatch.setenv("DESTINATION__POSTGRES__CREDENTIALS", decoy.address)
    monkeypatch.setenv("DESTINATION__CREDENTIALS__DATABASE", urlsplit(decoy.address).path[1:])
    monkeypatch.setenv("DLT_DATA_DIR", str(tmp_path / "dlt-data"))
    monkeypatch.setenv("PGPASSWORD", PASSWORD)

    done = cli("push", place.address.replace(f":{PASSWORD}", ""), "--only", "core.patient")

    assert (done.returncode, done.stderr) == (0, "")
    assert (place.names(), decoy.names()) == ({"core.patient"}, set())
    assert not (tmp_path / "dlt-data").exists()


def test_a_switch_in_steps_says_no_run_is_whole_until_it_is_finished(source, postgres, monkeypatch):
    """PostgreSQL stands in for Fabric, which has neither comments nor DDL in a transaction."""
    like_fabric = replace(
        DIALECTS["postgresql"],
        transactions=Transactions.ROWS,
        has_comments=False,
        create=DIALECTS["fabric"].create,
    )
    monkeypatch.setitem(DIALECTS, "postgresql", like_fabric)
    source.put("marts.old", "select 1 as n, 2 as gone")
    source.push(postgres, "marts")
    postgres.run("alter table marts.old add constraint small check (n < 2)")
    source.put("marts.old", "select 2 as n")
    source.put("marts.new", "select 3 as n")

    with pytest.raises(sayan.TargetError, match="small"):
        source.push(postgres, "marts")
    assert (postgres.whole_run(), postgres.rows("marts.old")) == (None, [{"n": 1, "gone": 2}])

    postgres.run("alter table marts.old drop constraint small")
    source.push(postgres, "marts")
    assert [postgres.rows("marts.old"), postgres.rows("marts.new")] == [[{"n": 2}], [{"n": 3}]]
    assert postgres.whole_run() == 1

    postgres.make("core.patient")
    with pytest.raises(sayan.TargetError, match="did not make"):
        source.push(postgres, "core.patient")
