from datetime import datetime

import duckdb
import pytest

from sayan.engines import Target, open_engine
from sayan.engines.duckdb import workers
from sayan.errors import QueryError
from sayan.sql.model import ROW, Model, view, wide_view
from sayan.steps import Steps


def build(engine, *models):
    Steps(engine, {}, datetime(2025, 1, 1), None, profile=False).build(models, 0.5)


def test_work_relations_are_shared_between_steps_and_never_published(tmp_path):
    file = tmp_path / "sayan.duckdb"
    with open_engine(Target(str(file)), write=True) as engine:
        build(
            engine,
            Model("core.a", "a row", "select 1 as n"),
            Model("work.b", "a row", "select 2 as n"),
            view("work.both", "a row", "select n from core.a union all select n from work.b"),
            *(Model(f"core.c{n}", "a row", "select sum(n) as n from work.both") for n in range(4)),
        )
        engine.publish()
    with duckdb.connect(file, read_only=True) as db:
        assert db.execute("select n from core.c0 union select n from core.c3").fetchall() == [(3,)]
        schemas = "select schema_name from duckdb_schemas() where database_name = 'sayan'"
        assert sorted(db.execute(schemas).fetchall()) == [("core",), ("main",)]


def test_a_step_that_fails_is_named_and_stops_one_that_would_not_end(tmp_path):
    with open_engine(Target(str(tmp_path / "sayan.duckdb")), write=True) as engine:
        engine.workers.most = 2
        endless = Model("core.a", "a row", "select sum(hash(range)) as n from range(1e15::bigint)")
        with pytest.raises(QueryError, match=r"Building core\.b failed"):
            build(engine, endless, Model("core.b", "a row", "select no_such_column"))


def test_a_wide_view_gives_a_table_the_columns_that_it_names_however_they_are_spelt(tmp_path):
    values = {"plain": "1", 'x_"odd" name': "2", "unread": "error('read')", ROW: "0"}
    with open_engine(Target(str(tmp_path / "sayan.duckdb")), write=True) as engine:
        build(
            engine,
            wide_view("work.wide", "a row", [(values, "(select 1) as one")]),
            Model("core.a", "a row", 'select plain, "x_""odd"" name" from work.wide as wide'),
        )
        assert engine.rows("select * from core.a") == [(1, 2)]


@pytest.mark.parametrize("limit", [None, "3GB"])
def test_releasing_cached_blocks_keeps_the_rows_and_the_memory_limit(limit, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_WORTH_RELEASING_BYTES", -1)
    monkeypatch.setattr(workers, "_SECONDS_BETWEEN_LOOKS", -1)
    setting = "select current_setting('memory_limit')"
    target = Target(str(tmp_path / "sayan.duckdb"), memory_limit=limit)
    with open_engine(target, write=True) as engine:
        before = engine.scalar(setting)
        build(
            engine,
            Model("core.a", "a row", "select range as n from range(100000)"),
            Model("work.b", "a row", "select n from core.a"),
            Model("core.c", "a row", "select count(distinct n) as n from work.b"),
        )
        assert engine.scalar("select n from core.c") == 100_000
        assert engine.scalar(setting) == before
