"""How the warehouses differ, beyond what dlt declares of them."""

from dataclasses import dataclass
from enum import Enum, auto


class Transactions(Enum):
    """What one transaction can hold."""

    EVERYTHING = auto()
    ROWS = auto()
    NOTHING = auto()


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """In templates, `{table}` is a quoted name, and `{schema}`, `{name}` and `{mark}` are text."""

    dlt_name: str
    driver: str
    """The module that dlt connects with."""
    file_format: str
    transactions: Transactions
    relations: str
    """A query for each name in a schema, with its comment."""
    create: tuple[str, ...]
    """Makes a table, and marks it as a push's."""
    has_comments: bool = True
    """Without them, the ledger alone says which tables are Sayan's."""
    create_staged: str = "create table {table} ({columns})"
    create_from: str | None = None
    """Makes a marked table with its rows, where no transaction can."""
    replace: str | None = None
    """Replaces a table's columns and rows at once, where no transaction can."""
    add_column: str = "alter table {table} add column {column}"
    columns: str = """
        select table_name, column_name, data_type, character_maximum_length, numeric_precision,
            numeric_scale
        from information_schema.columns where table_schema = {schema}"""
    checksum: str = "0"
    """An aggregate of all `{columns}`, by which to notice that someone has edited a value."""
    begin: tuple[str, ...] = ()
    """Starts the switch."""
    clear_uploads: tuple[str, ...] = ()
    """Removes the files that dlt uploaded, if they do not go with their table."""
    cuts_long_names: bool = False
    """If so it cuts them in queries too, and the whole name still works."""


_COMMENT_ON = "comment on table {table} is {mark}"
_PG_CLASS = """
    select relname, obj_description(pg_class.oid, 'pg_class')
    from pg_class join pg_namespace on pg_namespace.oid = relnamespace where nspname = {schema}"""
_INFORMATION_SCHEMA = (
    "select table_name, comment from information_schema.tables where table_schema = {schema}"
)
# Under a case-sensitive collation, T-SQL knows these names in capitals only.
_T_SQL_COLUMNS = """
    select TABLE_NAME, COLUMN_NAME, DATA_TYPE, CHARACTER_MAXIMUM_LENGTH, NUMERIC_PRECISION,
        NUMERIC_SCALE
    from INFORMATION_SCHEMA.COLUMNS where TABLE_SCHEMA = {schema}"""

DIALECTS = {
    "postgresql": Dialect(
        dlt_name="postgres",
        driver="psycopg2",
        file_format="csv",
        transactions=Transactions.EVERYTHING,
        relations=_PG_CLASS,
        create=(
            "create table {table} ({columns})",
            _COMMENT_ON,
            # Under a publication for all tables, no row can be deleted without it.
            "alter table {table} replica identity full",
        ),
        # Unlogged rows reach neither the replicas nor the archive of the log.
        create_staged="create unlogged table {table} ({columns})",
        checksum="sum(hashtextextended(cast(row({columns}) as text), 0))",
        begin=("set local lock_timeout = '60s'",),
        cuts_long_names=True,
    ),
    "redshift": Dialect(
        dlt_name="redshift",
        driver="psycopg2",
        file_format="insert_values",
        transactions=Transactions.EVERYTHING,
        relations=_PG_CLASS,
        create=("create table {table} ({columns})", _COMMENT_ON),
        create_staged="create table {table} ({columns}) backup no",
    ),
    "snowflake": Dialect(
        dlt_name="snowflake",
        driver="snowflake.connector",
        file_format="parquet",
        # dlt declares more, but each DDL statement there commits the open transaction.
        transactions=Transactions.ROWS,
        relations=_INFORMATION_SCHEMA,
        create=("create table {table} ({columns}) comment = {mark}",),
        # Otherwise Time Travel and Fail-safe keep its rows for days after it is dropped.
        create_staged="create transient table {table} ({columns}) data_retention_time_in_days = 0",
        replace="create or replace table {table} ({columns}) copy grants comment = {mark}"
        " as {query}",
    ),
    "bigquery": Dialect(
        dlt_name="bigquery",
        driver="google.cloud.bigquery",
        file_format="parquet",
        transactions=Transactions.ROWS,
        relations="""
            select listed.table_name, trim(described.option_value, '"')
            from {quoted_schema}.INFORMATION_SCHEMA.TABLES as listed
            left join {quoted_schema}.INFORMATION_SCHEMA.TABLE_OPTIONS as described
                on described.table_name = listed.table_name
                and described.option_name = 'description'""",
        create=("create table {table} ({columns}) options (description = {mark})",),
        replace="create or replace table {table} ({columns}) options (description = {mark})"
        " as {query}",
        columns="""
            select table_name, column_name, data_type
            from {quoted_schema}.INFORMATION_SCHEMA.COLUMNS""",
    ),
    "databricks": Dialect(
        dlt_name="databricks",
        driver="databricks.sql",
        file_format="parquet",
        transactions=Transactions.NOTHING,
        relations=_INFORMATION_SCHEMA,
        create=("create table {table} ({columns}) comment {mark}",),
        create_from="create table {table} comment {mark} as {query}",
        replace="create or replace table {table} comment {mark} as {query}",
        clear_uploads=("drop volume if exists {quoted_schema}._dlt_staging_load_volume",),
    ),
    "mssql": Dialect(
        dlt_name="mssql",
        driver="pyodbc",
        file_format="insert_values",
        transactions=Transactions.EVERYTHING,
        relations="""
            select objects.name, cast(marks.value as nvarchar(100))
            from sys.objects as objects
            left join sys.extended_properties as marks
                on marks.class = 1 and marks.major_id = objects.object_id and marks.minor_id = 0
                and marks.name = 'Sayan'
            where objects.schema_id = schema_id({schema})""",
        create=(
            "create table {table} ({columns})",
            "exec sys.sp_addextendedproperty 'Sayan', {mark}, 'SCHEMA', {schema}, 'TABLE', {name}",
        ),
        add_column="alter table {table} add {column}",
        columns=_T_SQL_COLUMNS,
    ),
    "fabric": Dialect(
        dlt_name="fabric",
        driver="pyodbc",
        file_format="insert_values",
        transactions=Transactions.ROWS,
        relations="""
            select TABLE_NAME, TABLE_TYPE from INFORMATION_SCHEMA.TABLES
            where TABLE_SCHEMA = {schema}""",
        create=("create table {table} ({columns})",),
        has_comments=False,
        add_column="alter table {table} add {column}",
        columns=_T_SQL_COLUMNS,
    ),
}
