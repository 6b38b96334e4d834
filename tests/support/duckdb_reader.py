"""Prints, as JSON, a summary of each relation in a file, as the DuckDB on the path reads it."""

import json
import sys

import duckdb


def summary(db, relation):
    try:
        found = db.sql(f"select * from {relation}")
        ((rows, digest),) = db.sql(f"""
            select count(*), sum(md5_number_lower(cast(whole_row as varchar)))
            from {relation} as whole_row""").fetchall()
    except duckdb.Error as error:
        return {"error": str(error)}
    columns = list(zip(found.columns, map(str, found.types), strict=True))
    return {"columns": columns, "rows": rows, "digest": digest}


if __name__ == "__main__":
    with duckdb.connect(sys.argv[1], read_only=True) as db:
        names = db.sql("select table_schema || '.' || table_name from information_schema.tables")
        relations = {name: summary(db, name) for (name,) in names.fetchall()}
    print(json.dumps({"version": duckdb.__version__, "relations": relations}))
