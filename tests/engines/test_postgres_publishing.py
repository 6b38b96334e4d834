"""What a run keeps of the things that users and administrators have put around its relations."""

import time

import pytest

import sayan
from sayan.engines import Target, open_engine
from sayan.sql.model import Model, view
from tests.engines.test_postgres import QUICK, TOTALS, ask, delivery
from tests.migration.test_format_1 import unpacked
from tests.support.postgres_server import PostgresServer

pytestmark = pytest.mark.only_on("postgres")

EVERYTHING = "create publication everything for all tables"


def publish_view(target, columns):
    with open_engine(Target(target), write=True) as engine:
        engine.create(view("core.shown", "a row", f"select {columns}"))
        engine.publish()


def shown(target):
    return ask(target, "select to_json(shown) from core.shown")[0][0]


@pytest.fixture(scope="module")
def roles(engine):
    engine.execute(
        engine.address("postgres"),
        "create role viewer; create role outsider; create role keeper; create role loader",
    )


@pytest.fixture
def target(engine, roles):
    target = engine.new_target()
    publish_view(target, "1 as kept, 2 as other")
    return target


@pytest.mark.parametrize(
    "columns", ["3 as kept, 4 as other, 5 as added", "3 as kept", "'a' as other, 3 as kept"]
)
def test_a_view_keeps_its_options_owner_grants_and_comments(engine, target, columns):
    engine.execute(
        target,
        """alter view core.shown set (security_invoker, security_barrier);
        alter view core.shown owner to keeper;
        grant select on core.shown to viewer with grant option;
        grant select (kept) on core.shown to public;
        alter default privileges grant select on tables to outsider;
        comment on view core.shown is 'Made by Sayan. One row: a row. Ask finance.';
        comment on column core.shown.kept is 'The payer''s own'""",
    )
    attached = """select reloptions, relowner, relacl::text[], attacl::text[],
            obj_description(attrelid), col_description(attrelid, attnum)
        from pg_class join pg_attribute on attrelid = oid
        where oid = 'core.shown'::regclass and attname = 'kept'"""
    before = ask(target, attached)
    publish_view(target, columns)
    assert ask(target, attached) == before
    assert shown(target) == ask(target, f"select to_json(r) from (select {columns}) as r")[0][0]


def test_views_that_do_not_use_a_changed_column_stay_whoever_owns_them(engine, target):
    database = target.rpartition("/")[2]
    engine.execute(
        target,
        f"""grant create on database {database} to loader;
        alter schema core owner to loader; alter view core.shown owner to loader;
        create view mine as select kept from core.shown;
        create materialized view copied as select count(*) from core.shown""",
    )
    as_loader = f"{target}?options=-crole%3Dloader"
    publish_view(as_loader, "3 as kept, 'a' as other")
    assert shown(target) == {"kept": 3, "sayan_dropped_2": None, "other": "a"}
    assert ask(target, "table mine") == [(3,)]

    engine.execute(target, "create view blank as select sayan_dropped_2 from core.shown")
    publish_view(as_loader, "4 as kept")
    assert ask(target, "table mine") == [(4,)]

    engine.execute(target, "drop view mine, blank; drop materialized view copied")
    publish_view(as_loader, "5 as kept")
    assert shown(target) == {"kept": 5}


@pytest.mark.parametrize("columns", ["3 as kept", "3 as kept, 'a' as other"])
def test_a_view_that_uses_a_changed_column_is_named(engine, target, columns):
    engine.execute(target, "create view mine as select other from core.shown")
    with pytest.raises(sayan.TargetError, match=r"view mine depends on column other of view core"):
        publish_view(target, columns)
    assert shown(target) == {"kept": 1, "other": 2}


@pytest.mark.parametrize("refusal", ["invalid_parameter_value", "undefined_object"])
def test_a_server_need_not_be_able_to_check_on_its_clients(engine, target, refusal):
    engine.execute(
        target,
        f"""alter database {target.rpartition("/")[2]} set search_path = public, pg_catalog;
        create function set_config(name text, value text, is_local boolean) returns text as $$
        begin
            if name = 'client_connection_check_interval' then raise {refusal}; end if;
            return pg_catalog.set_config(name, value, is_local);
        end $$ language plpgsql""",
    )
    publish_view(target, "3 as kept")
    with open_engine(Target(target)) as reading:
        assert reading.rows("select kept, current_setting('jit') from core.shown") == [(3, "off")]


def test_a_released_target_is_rebuilt_under_a_publication_without_locking_readers_out(
    engine, tmp_path
):
    target = engine.new_target()
    engine.execute(target, unpacked("built.sql.xz").decode())
    engine.execute(target, EVERYTHING)
    seen = set()

    def read(step, done):
        if step in ("core.cost", "publishing"):
            seen.update(ask(f"{target}?options=-clock_timeout%3D1s", TOTALS))

    before = ask(target, TOTALS)
    sayan.build(delivery(tmp_path, 20), target=target, progress=read, **QUICK)
    assert seen == set(before)
    assert ask(target, "select 1 from core.medical_claim where paid_amount = 20") == [(1,)]
    assert ask(target, "select relreplident from pg_class where relname = 'cohort'") == [("d",)]


def test_a_table_is_taken_over_under_a_publication(engine, target):
    engine.execute(
        target,
        f"""create table core.same as select 1 as n; create table core.wider as select 1 as n, 2 m;
        {EVERYTHING}""",
    )
    with open_engine(Target(target), write=True) as writing:
        writing.allow_take_over()
        for name in ("core.same", "core.wider", "core.new"):
            writing.create(Model(name, "a row", "select 3 as n union all select 4"))
            writing.delete(name, "n = 4")
        writing.publish()
    assert ask(target, "select * from core.same, core.wider, core.new") == [(3, 3, 3)]


def test_a_subscriber_follows_a_rebuild(request, tmp_path):
    server = PostgresServer(wal_level="logical")
    request.addfinalizer(server.close)
    target, follower = server.new_target(), server.new_target()
    sayan.build(delivery(tmp_path, 10), target=target, **QUICK)
    server.execute(target, f"{EVERYTHING}; create publication core for tables in schema core")
    server.execute(follower, server.dump(target, "--schema-only", "--schema=core"))
    # Within one server, the slot has to be made apart.
    server.execute(target, "select pg_create_logical_replication_slot('follower', 'pgoutput')")
    server.execute(
        follower,
        f"""create subscription follower connection '{target}' publication core
        with (create_slot = false, copy_data = false)""",
    )
    for paid in (20, 30):
        sayan.build(delivery(tmp_path, paid), target=target, **QUICK)
    deadline = time.monotonic() + 30
    while ask(follower, TOTALS) != [(30, 30, 30)] and time.monotonic() < deadline:
        time.sleep(0.05)
    assert ask(follower, TOTALS) == [(30, 30, 30)]
