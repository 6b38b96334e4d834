"""Under a publication for logical replication, only a table with an identity may lose rows.

Sayan's tables have no keys, so theirs is the whole row.
"""

LACKING_IDENTITY = """
    select distinct schemaname, tablename
    from pg_publication_tables
    join pg_publication using (pubname)
    join pg_namespace on nspname = schemaname
    join pg_class on (relnamespace, relname) = (pg_namespace.oid, tablename)
    where pubdelete and relreplident <> 'f' and not exists (
        select from pg_index where indrelid = pg_class.oid
        and case relreplident when 'd' then indisprimary when 'i' then indisreplident end)"""


def giving_identity(table: str) -> str:
    """The statement locks readers out until its transaction ends."""
    return f"alter table {table} replica identity full"
