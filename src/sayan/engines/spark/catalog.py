"""The metastore: what it holds, and the one view that says which publication is in force."""

import re
from collections.abc import Collection
from contextlib import suppress

from sayan.engines.base import MARK, comment_for
from sayan.engines.spark.client import Client
from sayan.engines.spark.manifest import Manifest
from sayan.engines.spark.sql import exact_path, identifier, literal
from sayan.errors import QueryError, TargetError

Name = tuple[str, str]


class Catalog:
    def __init__(self, client: Client, store: str) -> None:
        self.client = client
        self.run = client.run
        self.store = store
        """The schema of Sayan's own records."""
        self.pointer = store, "publication"
        self.lease = store, "writer"
        self.schemas = {name.strip("`") for (name,) in self.run("show databases")}
        self.foreign: set[Name] = set()
        self.views: dict[Name, str] = {}
        """Sayan's views, each with its description, which includes its text."""

    def survey(self, schemas: Collection[str], *, marks_in: Collection[str]) -> None:
        """Marks cost a call for each relation, so elsewhere all count as someone else's."""
        for schema in sorted(self.schemas.intersection(schemas)):
            if schema in marks_in:
                self._read_marks(schema)
                continue
            # A schema that this user may not list has nothing for a model to read.
            with suppress(QueryError):
                listed = self.run(f"show tables in {identifier(schema)}")
                self.foreign |= {(schema, name) for _, name, temporary in listed if not temporary}

    def _read_marks(self, schema: str) -> None:
        listed = self.run(f"show table extended in {identifier(schema)} like '*'")
        for _, name, temporary, description in listed:
            if temporary:
                continue
            if re.search(f"^Comment: {re.escape(MARK)}", description, re.MULTILINE):
                self.views[schema, name] = description
            else:
                self.foreign.add((schema, name))

    def read_manifest(self) -> Manifest:
        if self.pointer in self.foreign:
            raise TargetError(
                f"{self.client.label} already has {'.'.join(self.pointer)}, which Sayan did not"
                " make. Build beside it with --vars '{tuva_schema_prefix: sayan}'."
            )
        if self.pointer not in self.views:
            return Manifest()
        ((path,),) = self.run(f"select manifest from {identifier(*self.pointer)}")
        if not path:
            return Manifest()
        with self.client.calling():
            lines = self.client.spark.read.text(exact_path(path)).collect()
        return Manifest.from_lines([line for (line,) in lines])

    def point_at(self, generation: int, manifest: str) -> None:
        query = f"select {generation} as generation, {literal(manifest)} as manifest"
        self.define(self.pointer, query, "the publication in force")

    def require_schema(self, schema: str) -> None:
        if schema not in self.schemas:
            self.run(f"create database if not exists {identifier(schema)}")
            self.schemas.add(schema)

    def define(self, name: Name, query: str, grain: str) -> None:
        """`create or replace` drops the view first, which a reader could notice."""
        if name in self.views:
            self.run(f"alter view {identifier(*name)} as {query}")
        else:
            comment = literal(comment_for(grain))
            self.run(f"create view {identifier(*name)} comment {comment} as {query}")
        self.views[name] = query

    def drop(self, name: Name) -> None:
        self.run(f"drop view if exists {identifier(*name)}")
        self.views.pop(name, None)
