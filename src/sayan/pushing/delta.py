"""Delta tables in a folder or a bucket, as `<schema>/<table>`.

A Delta table is the files that its log names. So a copy is staged by putting it in the table's
folder, and switched to by one commit.
"""

import json
import os
import re
import shutil
import time
from collections.abc import Collection
from decimal import Decimal
from pathlib import Path, PurePosixPath
from urllib.parse import quote

import fsspec
import pyarrow.compute
import pyarrow.parquet
from deltalake import CommitProperties, DeltaTable, Schema
from deltalake.transaction import AddAction, create_table_with_add_actions
from duckdb import DuckDBPyConnection
from pydantic import BaseModel, ValidationError

from sayan.errors import ConfigError, TargetError
from sayan.project.destinations import Address
from sayan.pushing.copies import Copy, Totals
from sayan.pushing.destination import Destination, Maker, Staged, Switch
from sayan.pushing.ledger import (
    FORMAT_VERSION,
    MARK,
    Entry,
    Ledger,
    Name,
    Run,
    require_known_format,
    whole_run,
)

_LOG = "_delta_log"
_OUR_FILE = re.compile(r"sayan-[0-9a-f]{16}\.parquet")
_MISREAD = re.compile(r"[\[\]^|#?]|%[0-9A-Fa-f]{2}")
_FILE_KEY = "sayan_file"


class _Versioned(BaseModel):
    format_version: int


class _Marker(_Versioned):
    whole_run: Run | None
    tables: dict[str, Entry]


class DeltaFolder(Destination):
    def __init__(self, address: Address, own_schema: str, schemas: Collection[str]) -> None:
        """`schemas` are all in which a push with this prefix can have left a file."""
        super().__init__(address.label)
        self._schemas = schemas
        self._is_local = address.kind == "delta"
        self._options: dict[str, str] = {}
        if misread := _MISREAD.search(address.path):
            raise ConfigError(
                f"The Delta library cannot write under a name with {misread[0]} in it, as"
                f" {address.label} has. Choose another folder."
            )
        if self._is_local:
            if Path(address.path).is_file():
                raise ConfigError(f"{address.path} is a file. Name a folder to push to.")
            self._root = Path(address.path).as_posix()
            self._files = fsspec.filesystem("file", auto_mkdir=True)
        else:
            self._root = f"{address.host}/{address.path}".removesuffix("/")
            self._files = fsspec.filesystem(
                "s3", use_listings_cache=False, skip_instance_cache=True
            )
            # The two clients read the environment differently, and must reach the same store.
            if endpoint := os.getenv("AWS_ENDPOINT_URL_S3") or os.getenv("AWS_ENDPOINT_URL"):
                is_plain = endpoint.startswith("http://")
                self._options = {"AWS_ENDPOINT_URL": endpoint, "allow_http": str(is_plain).lower()}
        self._marker = f"{self._root}/{own_schema}/marker.json"
        self._claim = f"{self._root}/{own_schema}/claim"
        self._file_name = f"sayan-{self.push_id}.parquet"
        self._staged: list[Name] = []

    def read_ledger(self) -> Ledger:
        if not self._files.exists(self._marker):
            return {}
        text = self._files.cat_file(self._marker)
        try:
            require_known_format(_Versioned.model_validate_json(text).format_version, self.label)
            tables = _Marker.model_validate_json(text).tables
        except ValidationError:
            raise TargetError(
                f"{self._marker} is damaged. Delete it, and the next push sends every table."
            ) from None
        return {Name(*name.split(".", 1)): entry for name, entry in tables.items()}

    def makers(self, names: Collection[Name]) -> dict[Name, Maker]:
        found = {}
        for name in names:
            if table := self._table(name):
                found[name] = Maker.from_comment(table.metadata().description)
            elif not all(map(_is_left_by_a_push, self._files.find(self._folder(name)))):
                found[name] = Maker.OTHER
        return found

    def claim(self) -> None:
        self._write(self._claim, self.push_id)

    def holds_claim(self) -> bool:
        return bool(self._files.cat_file(self._claim) == self.push_id.encode())

    def seal_of(self, copy: Copy) -> str | None:
        """The file that the last commit added, if that commit was a push's."""
        table = self._table(copy.name)
        file: str | None = next(table.history(1), {}).get(_FILE_KEY) if table else None
        return file if file and self._files.exists(f"{self._folder(copy.name)}/{file}") else None

    def stage(self, copy: Copy, db: DuckDBPyConnection) -> Staged:
        path = f"{self._folder(copy.name)}/{self._file_name}"
        self._staged.append(copy.name)
        self._files.put_file(str(copy.file), path)
        with self._files.open(path, "rb") as file, pyarrow.parquet.ParquetFile(file) as arrived:
            amounts = copy.paid_column and arrived.read([copy.paid_column])[0]
            paid = pyarrow.compute.sum(amounts).as_py() if amounts else None
            totals = Totals(arrived.metadata.num_rows, paid or Decimal(0))
        return Staged(copy=copy, totals=totals, seal=self._file_name)

    def switch(self, switch: Switch) -> None:
        # Before the commits, so that the files which they replace stay for running queries.
        self._remove_unused_files()
        self._write_marker(switch.ledger_meanwhile)
        for staged in switch.staged:
            self.require_claim()
            self._commit(staged)
        for name in switch.dropped:
            self.require_claim()
            self._drop(name)
        self._write_marker(switch.ledger)

    def clear_staging(self) -> None:
        for name in self._staged:
            path = f"{self._folder(name)}/{self._file_name}"
            if self._file_name not in self._files_in_use(name) and self._files.exists(path):
                self._files.rm_file(path)

    def _commit(self, staged: Staged) -> None:
        name = staged.copy.name
        schema = Schema.from_arrow(pyarrow.parquet.read_schema(staged.copy.file))
        added = AddAction(
            path=self._file_name,
            size=self._files.size(f"{self._folder(name)}/{self._file_name}"),
            partition_values={},
            modification_time=int(time.time() * 1000),
            data_change=True,
            stats=json.dumps({"numRecords": staged.totals.rows}),
        )
        note = CommitProperties(custom_metadata={_FILE_KEY: self._file_name})
        table = self._table(name)
        if table and table.schema() == schema and not table.metadata().partition_columns:
            table.create_write_transaction([added], "overwrite", schema, commit_properties=note)
        else:
            create_table_with_add_actions(
                self._uri(name),
                schema,
                [added],
                mode="overwrite" if table else "error",
                description=MARK,
                storage_options=self._options,
                commit_properties=note,
            )

    def _drop(self, name: Name) -> None:
        """The log goes last, so that what a kill leaves is still known to be Sayan's."""
        folder = self._folder(name)
        newest_first = sorted(self._files.find(folder), reverse=True)
        for path in sorted(newest_first, key=lambda path: f"/{_LOG}/" in path):
            self._files.rm_file(path)
        if self._is_local:
            shutil.rmtree(folder)

    def _remove_unused_files(self) -> None:
        """Those that a killed push staged, and those that an earlier push replaced."""
        unused = []
        present = {PurePosixPath(path).name for path in self._files.ls(self._root, detail=False)}
        for schema in present.intersection(self._schemas):
            for path in self._files.find(f"{self._root}/{schema}", maxdepth=2):
                file = PurePosixPath(path)
                if _OUR_FILE.fullmatch(file.name) and file.name != self._file_name:
                    in_use = self._files_in_use(Name(schema, file.parent.name))
                    unused += [path] if file.name not in in_use else []
        uploads = [] if self._is_local else self._unfinished_uploads()
        # A later push claims before it stages, so none of these can be its own.
        self.require_claim()
        for path in unused:
            self._files.rm_file(path)
        for upload in uploads:
            self._files.call_s3("abort_multipart_upload", **upload)

    def _unfinished_uploads(self) -> list[dict[str, str]]:
        """S3 keeps the parts of a large file whose upload was killed, and lists them apart."""
        bucket, _, prefix = f"{self._root}/".partition("/")
        try:
            listing = self._files.call_s3("list_multipart_uploads", Bucket=bucket, Prefix=prefix)
        except PermissionError:
            return []
        return [
            {"Bucket": bucket, "Key": upload["Key"], "UploadId": upload["UploadId"]}
            for upload in listing.get("Uploads", ())
            if _OUR_FILE.fullmatch(PurePosixPath(upload["Key"]).name)
            and upload["Key"].removeprefix(prefix).partition("/")[0] in self._schemas
        ]

    def _files_in_use(self, name: Name) -> set[str]:
        table = self._table(name)
        return {Path(uri).name for uri in table.file_uris()} if table else set()

    def _write_marker(self, ledger: Ledger) -> None:
        marker = _Marker(
            format_version=FORMAT_VERSION,
            whole_run=whole_run(ledger),
            tables={str(name): entry for name, entry in sorted(ledger.items())},
        )
        self.require_claim()
        self._write(self._marker, marker.model_dump_json(indent=2))

    def _write(self, path: str, text: str) -> None:
        """Readers see the old text or the new. S3 does that by itself."""
        first = f"{path}.{self.push_id}" if self._is_local else path
        self._files.pipe_file(first, text.encode())
        if self._is_local:
            Path(first).replace(path)

    def _table(self, name: Name) -> DeltaTable | None:
        log = self._files.find(f"{self._folder(name)}/{_LOG}")
        if not any(path.endswith(".json") for path in log):
            return None
        return DeltaTable(self._uri(name), storage_options=self._options)

    def _folder(self, name: Name) -> str:
        return f"{self._root}/{name.schema}/{name.table}"

    def _uri(self, name: Name) -> str:
        folder = self._folder(name)
        return Path(folder).as_uri() if self._is_local else f"s3://{quote(folder)}"


def _is_left_by_a_push(path: str) -> bool:
    """In a folder with no commit: a staged file, or the start of a first commit."""
    file = PurePosixPath(path)
    return bool(_OUR_FILE.fullmatch(file.name)) or file.parent.name == _LOG
