"""A user's model, written in DuckDB's SQL, gives the same rows on every engine."""

from decimal import Decimal

import duckdb
import pytest

from sayan.engines import Target, open_engine
from sayan.errors import QueryError
from sayan.sql.model import Model, UserQuery

pytestmark = pytest.mark.only_on("postgres", "spark")

LINES = """select * from (values
    ('A', 1, 10.50, date '2024-01-31', '03/07/2024', ' 0450 ', null),
    ('A', 2, -2.25, date '2024-02-01', 'none', '12', 'x'),
    ('B', 7, null, date '2023-12-31', null, 'E11.9', 'y')
) as t(id, n, paid, day, us_day, code, note)"""
QUERIES = [
    "select id, n from lines union all by name select day, id from lines",
    """select id from lines union all by name select id from lines
        union all by name select paid, day from lines""",
    "select * from (select id from lines union by name select 5 as n, id from lines) as both_ways",
    """with few as (select * from lines where n = 1)
        select id from few union all by name (select * from few) order by n limit 1""",
    "select * exclude (note) replace (n + 1 as n) from lines",
    "select n + 1 as m, m * 2 as twice from lines where twice > 4",
    "select id, sum(paid) as a, count(*) filter (where n > 1) as b from lines group by all",
    "select id, n from lines qualify row_number() over (partition by id order by n desc) = 1",
    "select 'all' as label, count(*) as n from lines group by all",
    "select [id, note][n] as a, [id, note][1] as b, string_split(code, '.')[-1] as c from lines",
    "select id, slot from lines cross join generate_series(1, 2) as slots(slot)",
    "select row_number() over () as n from lines",
    "select distinct on (id) id, n from lines order by id, n desc",
    "select n / 2 as a, n // 2 as b, n % 2 as c, round(n / 3, 2) as d from lines",
    "select cast(2.7 as integer) as a, paid::integer as b, round(paid, 1) as c from lines",
    "select round(avg(n), 2) as a, round(sum(paid) / count(*), 2) as b, median(n) as c from lines",
    "select date_diff('month', day, date '2024-02-01') as months from lines",
    "select date_diff('year', day, date '2024-02-01') as years from lines",
    "select date '2024-03-01' - day as a, day + 1 as b, day - n as c from lines",
    "select cast(day + interval 1 month as date) as a, last_day(day) as b from lines",
    "select cast(date_trunc('month', day) as date) as a, make_date(2024, n, 1) as b from lines",
    "select year(day) as a, month(day) as b, day(day) as c, quarter(day) as d from lines",
    "select strftime(day, '%Y%m') as a, strftime(day, '%Y-%m-%d') as b from lines",
    "select cast(strptime(us_day, '%m/%d/%Y') as date) as a from lines where n = 1",
    "select try_cast(code as integer) as a, try_cast(us_day as date) as b from lines where n > 1",
    "select id || note as a, concat(id, note) as b, concat_ws('-', id, note) as c from lines",
    "select lpad(trim(code), 4, '0') as a, left(code, 3) as b, right(code, 1) as c from lines",
    "select split_part(code, '.', 1) as a, replace(code, '.', '') as b, md5(id) as c from lines",
    "select regexp_matches(code, '\\d') as a, regexp_full_match(code, '\\d+') as b from lines",
    "select regexp_extract(code, '([0-9]+)\\.', 1) as a from lines",
    "select regexp_extract(code, '\\d+') as a from lines",
    "select regexp_replace(code, '[^0-9]', '', 'g') as a from lines",
    "select starts_with(code, 'E') as a, contains(code, '.') as b, code ilike 'e%' as c from lines",
    "select ifnull(note, '') as a, if(n > 1, 'y', 'n') as b, greatest(n, paid) as c from lines",
    "select string_agg(code, ',' order by n) as a, count(distinct id) as b from lines",
    "select arg_max(code, n) as a, bool_or(n > 1) as b, count_if(n > 1) as c from lines",
    "select any_value(id) as a, max(n > 1) as b from lines where id = 'A'",
]


def plain(rows):
    """Engines differ in the type of a quotient, but not in its value."""
    values = ([float(v) if isinstance(v, Decimal | int) else v for v in row] for row in rows)
    return sorted(values, key=repr)


@pytest.fixture(scope="module")
def writer(engine):
    with open_engine(Target(engine.new_target()), write=True) as opened:
        opened.lend("work.lines", LINES)
        yield opened


@pytest.mark.parametrize("query", QUERIES)
def test_the_rows_are_those_of_duckdb(writer, query):
    own = query.replace("from lines", f"from {writer.quoted('work.lines')}")
    writer.columns(UserQuery(own))
    writer.create(Model("work.result", "a row", own, is_users=True))
    expected = duckdb.sql(query.replace("from lines", f"from ({LINES})")).fetchall()
    assert plain(writer.rows("select * from work.result")) == plain(expected)


def test_a_function_that_the_engine_lacks_is_named(writer):
    with pytest.raises(QueryError, match=r"(?i)bitstring_agg"):
        writer.columns(UserQuery("select bitstring_agg(1)"))
