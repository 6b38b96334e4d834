"""What a publication is made of. Tables are Parquet folders, written once and never changed."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Self

from pyspark.sql.types import StructType

from sayan.engines.spark.sql import exact_path, identifier

_ALIAS = re.compile(r"`(sayan__(?:[^`]|``)+)`")


def alias(schema: str, relation: str) -> str:
    """The name under which queries read a relation: a temporary view, or a common table."""
    return f"sayan__{schema}__{relation}".lower()


def aliases_in(query: str) -> list[str]:
    return [name.replace("``", "`") for name in dict.fromkeys(_ALIAS.findall(query))]


@dataclass(frozen=True)
class Listing:
    """One relation in a manifest."""

    schema: str
    name: str
    grain: str
    structure: str
    """The columns, as Spark's JSON."""
    path: str = ""
    """For a table: its folder."""
    query: str = ""
    """For a view: its query in Spark's dialect, which reads other listings by their aliases."""
    copy: str = ""
    """For a view that is too long for the metastore: a folder with its rows, for readers."""
    copy_of: str = ""
    """The signature of the definition that gave those rows."""

    @property
    def struct(self) -> StructType:
        return StructType.fromJson(json.loads(self.structure))

    @property
    def columns(self) -> dict[str, str]:
        return {column.name: column.dataType.simpleString() for column in self.struct}

    @property
    def select(self) -> str:
        return self.query or _from_files(self.path)


@dataclass(frozen=True)
class Manifest:
    generation: int = 0
    """Counts the publications."""
    listings: Mapping[str, Listing] = field(default_factory=dict)
    """By alias."""
    litter: list[str] = field(default_factory=list)
    """Folders to delete once this is published. The next run sees to them again."""

    def lines(self) -> Iterator[str]:
        yield json.dumps({"generation": self.generation, "litter": self.litter})
        yield from (json.dumps(asdict(listing)) for listing in self.listings.values())

    @classmethod
    def from_lines(cls, lines: list[str]) -> Self:
        records = [json.loads(line) for line in lines]
        (header,) = (record for record in records if "generation" in record)
        listings = (Listing(**record) for record in records if record is not header)
        return cls(listings={alias(e.schema, e.name): e for e in listings}, **header)

    @property
    def paths(self) -> set[str]:
        return {path for e in self.listings.values() if (path := e.path or e.copy)}

    def definition(self, name: str) -> str:
        """What a relation's public view shows."""
        copy = self.listings[name].copy
        return _from_files(copy) if copy else self.spelt_out(name)

    def spelt_out(self, name: str) -> str:
        """A query that needs no other view, so that no other view's change can reach it."""
        needed: dict[str, Listing] = {}

        def visit(listing: Listing) -> None:
            for read in aliases_in(listing.query):
                if read in self.listings and read not in needed:
                    visit(self.listings[read])
                    needed[read] = self.listings[read]

        visit(self.listings[name])
        common = ", ".join(f"{identifier(read)} as ({e.select})" for read, e in needed.items())
        own = self.listings[name].select
        return f"with {common} select * from ({own})" if needed else own


def signature(query: str) -> str:
    """A word that stands for just this query."""
    return "sayan_" + hashlib.sha256(query.encode()).hexdigest()[:24]


def _from_files(path: str) -> str:
    return f"select * from parquet.{identifier(exact_path(path))}"
