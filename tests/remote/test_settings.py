"""What is wrong with a remote source is said before any connection, and without its secrets."""

import sys

import pytest

from sayan.errors import ConfigError
from sayan.inputs.remote.databases import Database
from sayan.inputs.remote.secrets import with_variables
from tests.remote.projects import build, read, write_project

SQLITE = "sqlite:///plan.db"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"database": SQLITE}, "needs either table or query"),
        ({"database": SQLITE, "table": "a", "query": "select 1"}, "needs either table or query"),
        ({"table": "a"}, "has no database"),
        ({"database": SQLITE, "table": "a", "path": "a.csv"}, "path is for files"),
        ({"database": SQLITE, "query": "delete from a"}, "one SELECT statement"),
        ({"database": SQLITE, "query": "select 1; drop table a"}, "one SELECT statement"),
        ({"database": SQLITE, "query": "select * into b from a"}, "one SELECT statement"),
        ({"database": SQLITE, "query": "with b as (select 1) delete from a"}, "one SELECT"),
        ({"database": SQLITE, "query": "select 'a"}, "never closed"),
        ({"database": "${NOT_SET}", "table": "a"}, "environment variable NOT_SET"),
        ({"database": {"password": "hunter2"}, "table": "a"}, "database must be a URL"),
        ({"database": "host=db hunter2", "table": "a"}, "database is not a URL"),
        ({"database": "postgresql://u:hunter2@127.0.0.1/d", "table": "a"}, "has a password"),
        ({"database": "postgresql://127.0.0.1/d?password=hunter2", "table": "a"}, "has a password"),
        ({"database": "mssql:///?odbc_connect=PWD%3Dhunter2", "table": "a"}, "has a password"),
        ({"database": "postgress://127.0.0.1/d", "table": "a"}, "use one of: postgresql,"),
        ("postgresql://u:hunter2@127.0.0.1/d", "goes under `database`"),
        ("s3://key:hunter2@bucket/a.csv", "Credentials go in the environment"),
        ("s3://bucket/a.csv?sig=hunter2", "Credentials go in the environment"),
        ("s3://*/a.csv", "no pattern in the bucket's name"),
    ],
)
def test_a_wrong_source_is_refused(tmp_path, source, message):
    with pytest.raises(ConfigError, match=message) as refusal:
        read(tmp_path, source)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("scheme", "modules", "package"),
    [
        ("postgresql", "adbc_driver_postgresql psycopg", "adbc-driver-postgresql"),
        ("postgresql+pg8000", "pg8000", "pg8000"),
        ("snowflake", "snowflake.sqlalchemy", "snowflake-sqlalchemy"),
        ("bigquery", "sqlalchemy_bigquery", "sqlalchemy-bigquery"),
        ("databricks", "databricks.sqlalchemy", "databricks-sqlalchemy"),
        ("redshift", "psycopg2", "sqlalchemy-redshift psycopg2-binary"),
        ("mssql", "pyodbc", "pyodbc"),
        ("fabric", "pyodbc", "pyodbc"),
        ("mysql", "pymysql", "PyMySQL"),
    ],
)
def test_a_missing_database_driver_is_named(tmp_path, monkeypatch, scheme, modules, package):
    for module in modules.split():
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ConfigError, match=f"pip install {package}$"):
        read(tmp_path, {"database": f"{scheme}://user@127.0.0.1:1/name", "table": "a"})


@pytest.mark.parametrize(
    ("source", "module", "advice"),
    [
        ("s3://bucket/a.csv", "s3fs", "pip install s3fs"),
        ("gs://bucket/a.csv", "gcsfs", "pip install gcsfs"),
        ("az://container/a.csv", "adlfs", "pip install adlfs"),
        ("s3://bucket/a.csv", "fsspec", r"sayan\[remote\]"),
        ({"database": SQLITE, "table": "a"}, "sqlalchemy", r"sayan\[remote\]"),
    ],
)
def test_a_missing_library_is_named(tmp_path, monkeypatch, source, module, advice):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ConfigError, match=advice):
        read(tmp_path, source)


def test_a_variable_is_escaped_for_its_place(monkeypatch):
    for name, value in {"PW": "a@b:/c", "HOST": "db:5432", "URL": "x://u:p%40@h"}.items():
        monkeypatch.setenv(name, value)
    assert with_variables("x://u:${PW}@${HOST}/d?token=${PW}", "") == (
        "x://u:a%40b%3A%2Fc@db:5432/d?token=a%40b%3A%2Fc"
    )
    assert with_variables("${URL}/d", "") == "x://u:p%40@h/d"


@pytest.mark.parametrize(
    ("url", "said", "shown"),
    [
        ("x://u:p%40ss99@h/d", "no login for p@ss99 or p%40ss99", "no login for *** or ***"),
        ("x://h/d?access_token=dapi1", "bad token dapi1", "bad token ***"),
        ("x:///?odbc_connect=UID%3Du%3BPWD%3Dhunter2", "in PWD=hunter2;", "in PWD=***;"),
        ("x://h", "GET https://h/a?sig=abc failed", "GET https://h/a failed"),
        ("x://h", "Numeric value 'Smith' is not known", "Numeric value 'xxxxx' is not known"),
        ("x://h", "Bad int64 value: Smith", "Bad int64 value: 'xxxxx'"),
        (
            "x://h",
            "Error:\nObject 'DB.RAW.CLAIMS' is absent",
            "Error: Object DB.RAW.CLAIMS is absent",
        ),
    ],
)
def test_a_drivers_words_lose_secrets_and_values(tmp_path, monkeypatch, url, said, shown):
    monkeypatch.setenv("WAREHOUSE", url)
    database = Database("${WAREHOUSE}", tmp_path, "")
    assert database.cause(Exception(said), "select * from raw.claims") == shown


def test_an_error_that_is_a_code_and_a_message_stays_readable(tmp_path):
    error = Exception(1146, "Table 'raw.claims' doesn't exist")
    cause = Database(SQLITE, tmp_path, "").cause(error, "select * from raw.claims")
    assert cause == "Table raw.claims doesn't exist"


@pytest.mark.parametrize(
    ("extra", "files", "message"),
    [
        ({"types": {"a": "date"}}, {}, "types is for a source that a model reads"),
        ({}, {"patient.csv": "person_id\nP1\n"}, "and the source patient in sayan.yml supply"),
    ],
)
def test_a_source_that_is_a_table_stands_alone(tmp_path, extra, files, message):
    write_project(tmp_path, {"patient": {"database": SQLITE, "table": "a", **extra}}, files)
    with pytest.raises(ConfigError, match=message):
        build(tmp_path)
