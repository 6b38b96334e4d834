"""Destinations as their users see them, with no help from Sayan."""

import json
import os
import shutil
import uuid

import pyarrow
from deltalake import DeltaTable, write_deltalake


def in_order(rows):
    return sorted(
        ({name.lower(): value for name, value in row.items()} for row in rows),
        key=lambda row: str(sorted(row.items())),
    )


class LocalDelta:
    def __init__(self, folder):
        self.root, self.options = str(folder), {}
        self.address = f"delta://{folder}"
        self._folder = folder

    def files(self):
        found = (path for path in self._folder.rglob("*") if path.is_file())
        return {path.relative_to(self._folder).as_posix() for path in found}

    def text(self, path):
        return (self._folder / path).read_text()

    def drop(self, name):
        shutil.rmtree(self._uri(name))

    def _uri(self, name):
        return f"{self.root}/{name.replace('.', '/')}"

    def table(self, name):
        return DeltaTable(self._uri(name), storage_options=self.options)

    def names(self):
        logs = (path.split("/") for path in self.files() if "/_delta_log/" in path)
        return {f"{schema}.{table}" for schema, table, *_ in logs}

    def rows(self, name):
        return in_order(pyarrow.table(self.table(name).scan()).to_pylist())

    def whole_run(self):
        run = json.loads(self.text("sayan_push/marker.json"))["whole_run"]
        return run and run["run_id"]

    def staging(self):
        """Data files that no commit has named."""
        logs = "".join(
            path.split("/_delta_log/")[0] + "/" + added["add"]["path"]
            for path in self.files()
            if "/_delta_log/" in path and path.endswith(".json")
            for added in map(json.loads, self.text(path).splitlines())
            if "add" in added
        )
        return [path for path in self.files() if path.endswith(".parquet") and path not in logs]

    def make(self, name):
        write_deltalake(self._uri(name), pyarrow.table({"mine": [1]}), storage_options=self.options)

    def edit(self, name):
        self.table(name).update(new_values={"data_source": "edited"})


class S3Delta(LocalDelta):
    def __init__(self, server):
        self.client, self.bucket = server.client, server.new_bucket()
        self.root = f"s3://{self.bucket}/lake"
        self.options = server.environment | {"allow_http": "true"}
        self.address = f"delta+{self.root}"

    def files(self):
        found = self.client.list_objects_v2(Bucket=self.bucket).get("Contents", ())
        return {each["Key"].removeprefix("lake/") for each in found}

    def text(self, path):
        return (
            self.client.get_object(Bucket=self.bucket, Key=f"lake/{path}")["Body"].read().decode()
        )

    def drop(self, name):
        for path in self.files():
            if path.startswith(f"{name.replace('.', '/')}/"):
                self.client.delete_object(Bucket=self.bucket, Key=f"lake/{path}")


class Postgres:
    def __init__(self, server):
        self.address = server.new_target()

    def connect(self):
        import psycopg

        return psycopg.connect(self.address, autocommit=True)

    def run(self, sql):
        with self.connect() as db:
            cursor = db.cursor().execute(sql)
            names = [column[0] for column in cursor.description or ()]
            return [dict(zip(names, row, strict=True)) for row in names and cursor.fetchall()]

    def _tables(self):
        found = self.run("""
            select table_schema, table_name from information_schema.tables
            where table_type = 'BASE TABLE'
                and lower(table_schema) not in ('pg_catalog', 'information_schema')""")
        return {".".join(row.values()).lower() for row in found}

    def names(self):
        return {name for name in self._tables() if "sayan_push." not in name}

    def rows(self, name):
        return in_order(self.run(f"select * from {name}"))

    def whole_run(self):
        return self.rows("sayan_push.marker")[0]["run_id"]

    def staging(self):
        return [name for name in self._tables() if "staged" in name]

    def drop(self, name):
        self.run(f"drop table {name}")

    def make(self, name):
        self.run(f"create schema if not exists {name.partition('.')[0]}")
        self.run(f"create table {name} as select 1 as mine")

    def edit(self, name):
        self.run(f"update {name} set data_source = 'edited'")


class FakeSnowflake(Postgres):
    """See `tests/support/fakesnow_server.py`."""

    def __init__(self, port):
        os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"
        self._port, self._database = port, f"test_{uuid.uuid4().hex}"
        self.address = f"snowflake://user:not-real@account:{port}/{self._database}?host=127.0.0.1&protocol=http"

    def connect(self):
        import snowflake.connector

        return snowflake.connector.connect(
            user="user",
            password="not-real",
            account="account",
            host="127.0.0.1",
            port=self._port,
            protocol="http",
            database=self._database,
        )

    def edit(self, name):
        """Only PostgreSQL has a checksum, so this changes the count."""
        self.run(f"delete from {name}")
