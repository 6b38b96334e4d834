import pytest

from sayan.project.models import read_model

REPEATABLE = [
    "select * from raw.claims",
    "select cast(a as decimal(9, 2)), a::date, coalesce(a, b), nullif(trim(a), '') from t",
    "select case when a in (1, 2) and exists (from u) then left(a, 2) || 'x' end from t",
    "select strptime(a, '%Y'), date_trunc('month', a), extract(year from a) from t",
    "select split_part(a, '-', 1), substring(a, 1, 2), if(a, 1, 2), try_cast(a as int) from t",
    "select sum(a), count(*), row_number() over (order by a), string_agg(a, ',') from t",
    "select regexp_replace(a, 'x', ''), last_day(a), md5(concat(a, b)), greatest(a, b) from t",
    "with c(n) as (select 'now()') select * from c, range(3), unnest([1]) as u(x)",
    "select a + interval 1 day, date '2024-01-01', date_diff('day', a, b), t.user from t",
]
VARYING = [
    "select current_date",
    "select current_timestamp",
    "select localtimestamp",
    "select current_localtimestamp()",
    "select current_user",
    "select now()",
    "select today()",
    "select ago(interval 1 day)",
    "select age(birth_date) from t",
    "select a from t order by random()",
    "select uuid()",
    "select nextval('ids')",
    "select getenv('PLAN')",
    "select getvariable('plan')",
    "select current_setting('TimeZone')",
    "select * from t using sample 10",
    "select * from t tablesample (10 percent)",
    "select * from read_csv('rates.csv')",
    "select * from t, lateral read_parquet('rates.parquet')",
    "select * from 'rates.csv'",
    "select * from other.main.rates",
    "select * from own_table_macro(1)",
    "select own_macro(a) from t",
    "select own.lower(a) from t",
    "select soundex(a) from t",
]


@pytest.mark.parametrize("sql", REPEATABLE + VARYING)
def test_a_model_is_repeatable_if_only_its_tables_settle_its_rows(tmp_path, sql):
    (tmp_path / "model.sql").write_text(sql)
    assert read_model(tmp_path / "model.sql").is_repeatable == (sql in REPEATABLE)
