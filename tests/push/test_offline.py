"""The warehouses that cannot run here, against what dlt declares of them. Nothing connects."""

import re
from pathlib import Path

import duckdb
import pytest
import sqlglot
from dlt.common.configuration.container import Container
from dlt.common.configuration.specs import PluggableRunContext

import sayan
from sayan.contract import CORE_TABLES
from sayan.project.destinations import FORMS, parse_address
from sayan.pushing.copies import portable_type, read_copy
from sayan.pushing.failures import reported
from sayan.pushing.ledger import Entry, Name, Run
from sayan.pushing.warehouse.configuration import capabilities_of, configure, sealed_dlt
from sayan.pushing.warehouse.dialects import DIALECTS, Transactions
from sayan.pushing.warehouse.loading import require_text_fits, write_inserts
from sayan.pushing.warehouse.records import Records
from sayan.pushing.warehouse.spelling import Spelling, dlt_column
from sayan.pushing.warehouse.switching import Arrival, script_for
from sayan.transform.marts import BUILT_IN

SECRETS = (
    "SNOWFLAKE_PASSWORD",
    "DATABRICKS_TOKEN",
    "MSSQL_PASSWORD",
    "AZURE_TENANT_ID",
    "AZURE_CLIENT_ID",
    "AZURE_CLIENT_SECRET",
)
TYPES = ("VARCHAR", "DECIMAL(28,6)", "DATE", "TIMESTAMP", "INTEGER", "BOOLEAN")
SPELT = {
    "postgresql": "varchar|numeric(28,6)|date|timestamp without time zone|integer|boolean",
    "redshift": "varchar(max)|numeric(28,6)|date|timestamp without time zone|integer|boolean",
    "snowflake": "VARCHAR|NUMBER(28,6)|DATE|TIMESTAMP_NTZ|NUMBER(19,0)|BOOLEAN",
    "bigquery": "STRING|NUMERIC(28,6)|DATE|TIMESTAMP|INT64|BOOL",
    "databricks": "STRING|DECIMAL(28,6)|DATE|TIMESTAMP_NTZ|INT|BOOLEAN",
    "mssql": "nvarchar(max)|decimal(28,6)|date|datetime2|int|bit",
    "fabric": "varchar(max)|decimal(28,6)|date|datetime2(6)|int|bit",
}
TABLES = [*CORE_TABLES.values(), *(table for mart in BUILT_IN.values() for table in mart.tables)]

each_warehouse = pytest.mark.parametrize("kind", DIALECTS)


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    for name in SECRETS:
        monkeypatch.setenv(name, f"the-{name.lower()}")
    with sealed_dlt():
        yield


def address_of(kind):
    return parse_address(FORMS[kind].replace(":port", ":1234"), Path())


def config_of(kind):
    return configure(address_of(kind), "sayan_push")


def spelling_of(kind):
    return Spelling(DIALECTS[kind], capabilities_of(kind, config_of(kind)))


def script_of(kind):
    """One table is new, one has new rows, one has other columns, and one is no longer built."""
    spelling = spelling_of(kind)

    def shape(**columns):
        return {spelling.stored(name): type_name for name, type_name in columns.items()}

    olds = {"new": None, "same": shape(n="int"), "other": shape(n="text", gone="int")}
    arrivals = [
        Arrival(Name("core", name), Name("sayan_push", name), {"n": "BIGINT"}, shape(n="int"), old)
        for name, old in olds.items()
    ]
    return script_for(spelling, arrivals, [Name("marts", "off")])


def copy_of(query, tmp_path):
    db = duckdb.connect()
    db.sql(query).write_parquet(str(tmp_path / "rows.parquet"))
    return read_copy(db, Name("marts", "t"), tmp_path / "rows.parquet"), db


def test_dlt_has_no_source_of_settings_and_no_telemetry(monkeypatch):
    monkeypatch.setenv("RUNTIME__DLTHUB_TELEMETRY", "true")

    with sealed_dlt():
        running = Container()[PluggableRunContext]
        assert running.providers.providers == []
        assert running.context.runtime_config.dlthub_telemetry is False


@each_warehouse
def test_types_keep_their_digits_and_gain_no_time_zone(kind):
    assert "|".join(map(spelling_of(kind).type, TYPES)) == SPELT[kind]


def test_bigquery_gets_a_type_that_holds_a_wide_decimal():
    assert spelling_of("bigquery").type("DECIMAL(38,6)") == "BIGNUMERIC(38,6)"


@each_warehouse
def test_every_declared_table_fits(kind):
    spelling = spelling_of(kind)
    capabilities, file_format = spelling.capabilities, DIALECTS[kind].file_format
    mapper = capabilities.get_type_mapper()
    longest_prefix = "p" * 40

    assert file_format in capabilities.supported_loader_file_formats
    assert len(f"{longest_prefix}_sayan_push") <= capabilities.max_identifier_length
    for table in TABLES:
        columns = {each.name: str(duckdb.dtype(each.type.sql)) for each in table.columns}
        statement = spelling.create(Name("core", table.name), columns)[0]
        assert len(statement) < capabilities.max_query_length
        for name, type_name in columns.items():
            assert portable_type(type_name) == type_name
            assert spelling.stored(name).lower() == name.lower() or kind == "postgresql"
            column = dlt_column(name, type_name)
            mapper.ensure_supported_type(column, {"x-insert-api": "copy_into"}, file_format)
            if column["data_type"] == "decimal":
                assert column["precision"] <= capabilities.decimal_precision[0]


@each_warehouse
def test_names_take_the_case_that_needs_no_quotes(kind):
    folded = {"snowflake": "X_PLAN", "bigquery": "x_Plan", "mssql": "x_Plan", "fabric": "x_Plan"}

    assert spelling_of(kind).stored("x_Plan") == folded.get(kind, "x_plan")


def test_a_name_that_is_too_long_is_refused():
    with pytest.raises(sayan.ConfigError, match="Keep it to 127 bytes"):
        spelling_of("redshift").stored("x" * 128)
    with pytest.raises(sayan.ConfigError, match="would both be cut"):
        spelling_of("postgresql").declared({"x" * 63 + end: "DATE" for end in "ab"})


def test_text_that_is_too_long_is_refused(tmp_path):
    copy, db = copy_of("select repeat('é', 32768) as note", tmp_path)

    require_text_fits(spelling_of("mssql"), copy, db)
    with pytest.raises(sayan.TargetError, match=r"marts\.t\.note has text of more than 65,535"):
        require_text_fits(spelling_of("redshift"), copy, db)


@pytest.mark.parametrize("kind", ["redshift", "mssql", "fabric"])
def test_inserted_values_are_exact_and_stay_text(kind, tmp_path):
    copy, _ = copy_of("select 0::decimal(20, 8) as amount, 'it''s; --' as note", tmp_path)
    spelling = spelling_of(kind)

    write_inserts(spelling, copy, tmp_path / "sent")

    sent = (tmp_path / "sent").read_text().replace("{}", "t")
    [statement] = sqlglot.parse(sent, spelling.capabilities.sqlglot_dialect)
    values = statement.find_all(sqlglot.exp.Literal, sqlglot.exp.National)
    assert [value.name for value in values] == ["0.00000000", "it's; --"]


@each_warehouse
def test_no_transaction_holds_more_than_the_warehouse_can(kind):
    script, capabilities = script_of(kind), spelling_of(kind).capabilities
    has_ddl = any(not re.match("delete|insert", statement) for statement in script.together)

    assert script.is_atomic == has_ddl == (kind in ("postgresql", "redshift", "mssql"))
    assert capabilities.supports_ddl_transactions or not has_ddl
    assert capabilities.supports_transactions is not False or not script.together
    assert bool(script.together) == (DIALECTS[kind].transactions is not Transactions.NOTHING)


@pytest.mark.parametrize("kind", [kind for kind in DIALECTS if kind != "postgresql"])
def test_every_statement_is_in_the_warehouses_dialect(kind):
    spelling, script, dialect = spelling_of(kind), script_of(kind), DIALECTS[kind]
    records = Records(spelling, "sayan_push", "0123")
    ledger = {Name("marts", "it's"): Entry(Run(1, "2025-01-01 00:00:00"), "digest", "seal")}
    statements = [
        *script.before,
        *script.together,
        *script.after,
        *records.write_ledger(ledger),
        records.first_marker(),
        records.claim(),
        records.mark(ledger),
        spelling.of_schema(dialect.relations, "core"),
        spelling.of_schema(dialect.columns, "core"),
        spelling.of_table(dialect.create_staged, Name("s", "t"), columns="n int"),
    ]

    for statement in statements:
        parsed = sqlglot.parse_one(statement, spelling.capabilities.sqlglot_dialect)
        # SQLGlot keeps as a bare command what it cannot read.
        assert not isinstance(parsed, sqlglot.exp.Command)


def test_the_switch_where_ddl_commits():
    script = script_of("snowflake")

    assert script.before == [
        """create table "CORE"."NEW" ("N" NUMBER(19,0)) comment = 'Pushed by Sayan.'""",
        """create or replace table "CORE"."OTHER" ("N" NUMBER(19,0)) copy grants"""
        """ comment = 'Pushed by Sayan.' as select "N" from "SAYAN_PUSH"."OTHER\"""",
    ]
    assert script.together == [
        'insert into "CORE"."NEW" ("N") select "N" from "SAYAN_PUSH"."NEW"',
        'delete from "CORE"."SAME" where 1 = 1',
        'insert into "CORE"."SAME" ("N") select "N" from "SAYAN_PUSH"."SAME"',
    ]
    assert script.after == ['drop table "MARTS"."OFF"']


def test_the_switch_without_transactions_never_shows_an_empty_table():
    marked = "comment 'Pushed by Sayan.' as select `n` from `sayan_push`"

    assert script_of("databricks").before == [
        f"create table `core`.`new` {marked}.`new`",
        f"create or replace table `core`.`same` {marked}.`same`",
        f"create or replace table `core`.`other` {marked}.`other`",
    ]


def test_each_driver_is_given_the_address_and_the_environments_secret():
    snowflake = config_of("snowflake").credentials.to_connector_params()
    assert snowflake.items() >= {
        "account": "account",
        "user": "user",
        "password": "the-snowflake_password",
        "database": "database",
        "warehouse": "NAME",
        "session_parameters": {"CLIENT_TELEMETRY_ENABLED": False, "LOCK_TIMEOUT": 600},
    }.items()  # fmt: skip

    databricks = config_of("databricks")
    assert databricks.keep_staged_files is False
    assert databricks.credentials.to_connector_params().items() >= {
        "server_hostname": "host",
        "http_path": "/sql/1.0/warehouses/ID",
        "catalog": "catalog",
        "access_token": "the-databricks_token",
        "enable_telemetry": False,
    }.items()  # fmt: skip

    assert config_of("mssql").credentials.to_odbc_dsn() == (
        "DRIVER=ODBC Driver 18 for SQL Server;SERVER=host,1234;DATABASE=database;UID=user"
        ";PWD=the-mssql_password"
    )
    fabric = config_of("fabric").credentials.to_odbc_dsn()
    assert "SERVER=host,1433;DATABASE=warehouse" in fabric
    assert "UID=the-azure_client_id@the-azure_tenant_id;PWD=the-azure_client_secret" in fabric
    redshift = config_of("redshift").credentials.to_native_representation()
    assert redshift.startswith("postgresql://user@host:1234/database?")
    bigquery = config_of("bigquery")
    assert (bigquery.project_id, bigquery.location) == ("project", "US")


@pytest.mark.parametrize(
    ("kind", "variable"),
    [
        ("snowflake", "SNOWFLAKE_PASSWORD"),
        ("databricks", "DATABRICKS_TOKEN"),
        ("fabric", "AZURE_CLIENT_SECRET"),
    ],
)
def test_a_missing_secret_is_named(kind, variable, monkeypatch):
    monkeypatch.delenv(variable)

    with pytest.raises(sayan.ConfigError, match=f"Set {variable}"):
        config_of(kind)


@pytest.mark.parametrize(
    ("error", "private", "shown"),
    [
        (Exception("Login with the-mssql_password failed"), False, r"Login with \*\*\* failed"),
        (Exception("23000", "Duplicate. The key value is (Zeb)."), True, "value is withheld"),
        (Exception("SQL error:\nString 'Zeb' is too long"), True, "String 'xxx' is too long"),
    ],
)
def test_a_drivers_error_loses_secrets_and_values(error, private, shown):
    address = address_of("mssql")
    with (
        pytest.raises(sayan.TargetError, match=shown),
        reported(address, "open", "Try again.", private=private),
    ):
        raise error
