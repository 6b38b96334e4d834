"""Sources in PostgreSQL, through each of the two ways to read it."""

import re
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import psycopg
import pytest

from sayan.contract import INPUT_TABLES
from sayan.contract.families import satisfies
from sayan.errors import ConfigError, InputError
from sayan.inputs.files import read_files
from tests.remote.projects import MARCH_7, build, found, read
from tests.support.postgres_server import PASSWORD
from tests.support.rows import professional, span

pytestmark = pytest.mark.only_on("postgres")
MANUAL = Path(__file__).parents[2] / "docs" / "warehouses.md"
CONNECTED = {
    "eligibility": [span()],
    "medical_claim": [professional("A", "3/7", paid_amount="1200.10")],
    "pharmacy_claim": [],
}
AS_ON_SNOWFLAKE = {"integer": "numeric(38,0)", "double": "float8"}
CLAIMS = {"database": "${WAREHOUSE}", "table": "raw.claims"}


@pytest.fixture(scope="module")
def database(engine):
    return engine.new_target()


@pytest.fixture(params=["postgresql", "postgresql+psycopg"], ids=["adbc", "sqlalchemy"])
def url(request, database, monkeypatch):
    url = database.replace("postgresql", request.param)
    monkeypatch.setenv("WAREHOUSE", url)
    return url


@pytest.fixture
def run(engine, database, url):
    engine.execute(database, "drop schema if exists raw cascade; create schema raw")
    return lambda sql: engine.execute(database, sql)


def query(sql):
    return {"database": "${WAREHOUSE}", "query": sql}


def test_values_arrive_as_they_are(tmp_path, run):
    key = "0a0a0a0a-0000-4000-8000-000000000001"
    run(f"""create table raw.claims as select '007' as id, 12345678901234567.89 as "PAID",
        1.50::numeric(9,2) as copay, date '2024-03-07' as dos, true as is_final, '{key}'::uuid,
        timestamp '2024-03-07 23:30:00.123456' as loaded, 0.1::float8 as rate,
        timestamptz '2024-03-07 23:30:00-05' as seen""")
    types, rows = read(tmp_path, CLAIMS, "* exclude (_sayan_file, seen), seen::varchar")
    assert list(types.values()) == [
        *("VARCHAR", "DECIMAL(19,2)", "DECIMAL(18,2)", "DATE", "BOOLEAN", "VARCHAR"),
        *("TIMESTAMP", "DOUBLE", "TIMESTAMP WITH TIME ZONE"),
    ]
    loaded = datetime(2024, 3, 7, 23, 30, 0, 123456)
    exact = Decimal("12345678901234567.89"), Decimal("1.5")
    assert rows == [("007", *exact, MARCH_7, True, key, loaded, 0.1, "2024-03-08 04:30:00+00")]


def test_money_is_dollars_and_rare_types_do_not_stop_a_table(tmp_path, run):
    run("""create table raw.claims as select 1234.56::money as paid, '{"a": 1}'::jsonb as notes,
        interval '1 day' as stay, array[1, 2] as lines, 'ab'::bytea as image,
        'NaN'::numeric as n""")
    source = CLAIMS | {"types": {"paid": "decimal"}}
    assert read(tmp_path, source, "paid, notes, lines::varchar, image, lower(n)")[1] == [
        (Decimal("1234.56"), '{"a": 1}', "[1, 2]", b"ab", "nan")
    ]


@pytest.mark.parametrize("source", [CLAIMS, query("select * from raw.claims;")])
def test_an_empty_table_keeps_its_types(tmp_path, run, source):
    run("create table raw.claims (id text, paid numeric(9,2), paid_date date, loaded timestamp)")
    types, rows = read(tmp_path, source)
    assert (list(types.values()), rows) == (["VARCHAR", "DECIMAL(28,6)", "DATE", "TIMESTAMP"], [])


def test_a_value_after_many_nulls_keeps_its_digits(tmp_path, url):
    late = "select case when n = 60000 then 0.125 end as paid from generate_series(1, 60000) as n"
    assert read(tmp_path, query(late), "count(*), sum(paid)")[1] == [(60000, Decimal("0.125"))]


def test_names_fold_unless_they_are_quoted(tmp_path, run):
    run('create table raw.claims as select 1 as n; create table raw."100% B" as select 2 as n')
    assert read(tmp_path, CLAIMS | {"table": "RAW.CLAIMS"})[1] == [(1,)]
    assert read(tmp_path, CLAIMS | {"table": 'raw."100% B"'})[1] == [(2,)]
    with pytest.raises(InputError, match=r"relation raw\.CLAIMS does not exist"):
        read(tmp_path, CLAIMS | {"table": 'raw."CLAIMS"'})


def test_a_query_cannot_write(tmp_path, run):
    run("create sequence raw.ids")
    with pytest.raises(InputError, match="read-only transaction"):
        read(tmp_path, query("select nextval('raw.ids')"))


def test_a_connection_lost_midway_leaves_no_copy(tmp_path, url):
    ends = "case when n = 110000 then pg_terminate_backend(pg_backend_pid()) end"
    sql = f"select n, repeat('x', 200) as filler, {ends} as ends from generate_series(1, 120000) n"
    _, copies, files = found(tmp_path, query(sql))
    with pytest.raises(InputError, match=r"^database://claims/claims: cannot be read"):
        copies.fetch(files)
    assert not [each for each in copies.scratch.rglob("*") if each.is_file()]


def test_an_error_quotes_no_row(tmp_path, run):
    run("create table raw.claims as select 'Smith' as name")
    with pytest.raises(InputError, match='type integer: "xxxxx"'):
        read(tmp_path, query("select name::integer from raw.claims"))


@pytest.mark.parametrize(
    "wrong", ["{user}:hunter2@{host}", "{user}@{host}?password=hunter2", "{user}:a@hunter2@{host}"]
)
def test_a_wrong_password_is_not_shown(tmp_path, url, monkeypatch, wrong):
    user, host = url.split(f":{PASSWORD}@")
    monkeypatch.setenv("WAREHOUSE", wrong.format(user=user, host=host))
    with pytest.raises((InputError, ConfigError), match=r"authentication|not a URL") as refusal:
        read(tmp_path, CLAIMS)
    assert "hunter2" not in str(refusal.value)


def test_a_password_with_marks_comes_through_a_variable(tmp_path, url, run, monkeypatch):
    run("drop role if exists marked; create role marked login password 'a@b/c d+%#?'")
    monkeypatch.setenv("SECRET", "a@b/c d+%#?")
    database = url.replace(f"sayan:{PASSWORD}", "marked:${SECRET}")
    assert read(tmp_path, {"database": database, "query": "select 1 as n"})[1] == [(1,)]


@pytest.fixture(scope="module")
def connector(engine, database):
    """Tables as a dbt connector leaves them, in upper case and with numeric integers."""
    script = ["create schema input_layer"]
    for table, rows in CONNECTED.items():
        columns = ", ".join(
            f'"{name.upper()}" {AS_ON_SNOWFLAKE.get(kind.sql, kind.sql)}'
            for name, kind in INPUT_TABLES[table].types.items()
        )
        script.append(f"create table input_layer.{table} ({columns})")
        for row in rows:
            names = ", ".join(f'"{name.upper()}"' for name in (*row, "data_source"))
            values = ", ".join(f"'{value}'" for value in (*row.values(), "acme"))
            script.append(f"insert into input_layer.{table} ({names}) values ({values})")
    engine.execute(database, "; ".join(script))


@pytest.mark.parametrize("table", CONNECTED)
def test_a_connectors_columns_have_the_contracts_types(tmp_path, connector, url, table):
    _, copies, files = found(tmp_path, CLAIMS | {"table": f"input_layer.{table}"}, table)
    copies.fetch(files)
    held = read_files(files, INPUT_TABLES[table], copies.scratch).columns
    wanted = INPUT_TABLES[table].types
    assert [name for name, kind in wanted.items() if not satisfies(held[name], kind)] == []


def test_the_manuals_route_for_a_dbt_project(tmp_path, connector, database, monkeypatch):
    route = MANUAL.read_text().partition("## A dbt project on a warehouse")[2]
    settings = re.search(r"```yaml\n(.*?)```", route, re.DOTALL)[1]
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    destination = database.replace(f":{PASSWORD}", "")
    (tmp_path / "sayan.yml").write_text(re.sub(r"snowflake://\S+", destination, settings))

    built = build(tmp_path)

    assert built.result.push_error is None
    with psycopg.connect(database) as warehouse:
        pushed = warehouse.execute("select claim_id, paid_amount from core.medical_claim")
        assert pushed.fetchall() == [("A", Decimal("1200.10"))]
    in_files = "stage = 'file' and input_table_name = 'medical_claim'"
    assert built.rows("data_quality.reconciliation", "paid_amount", where=in_files) == [
        Decimal("1200.10")
    ]
    assert PASSWORD.encode() not in (tmp_path / "sayan.duckdb").read_bytes()
