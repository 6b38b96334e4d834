"""Switches every public view at once, although a metastore has no transactions.

Each view that changes first becomes a union of its old and new rows, filtered on the pointer
view. Altering the pointer publishes. Then the views are made simple again. At whatever moment
the driver is killed, readers see one whole publication.
"""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor

from sayan.engines.spark.catalog import Catalog, Name
from sayan.engines.spark.manifest import Manifest, alias, signature
from sayan.engines.spark.sql import identifier, literal

# Most of a call is spent reading the files' footers, which several can do at once.
_THREADS = 4
# The embedded metastore holds 32,700 characters of a view, and a union has two definitions.
_LONGEST_DEFINITION = 15_000


def fits_in_a_view(manifest: Manifest, key: str) -> bool:
    listed = ", ".join(map(identifier, manifest.listings[key].columns))
    return len(manifest.spelt_out(key)) + len(listed) <= _LONGEST_DEFINITION


class Publication:
    def __init__(self, catalog: Catalog, old: Manifest, new: Manifest) -> None:
        self._catalog = catalog
        self._old, self._new = old, new
        self._before, self._after = self._public(old), self._public(new)
        self._generation = f"(select generation from {identifier(*catalog.pointer)})"

    def _public(self, manifest: Manifest) -> set[Name]:
        """Sayan reads its own store through the manifest, so that needs no views."""
        listings = manifest.listings.values()
        return {(e.schema, e.name) for e in listings if e.schema != self._catalog.store}

    def prepare(self) -> None:
        """Changes no row that a reader sees."""
        catalog = self._catalog
        if catalog.pointer not in catalog.views:
            catalog.point_at(0, "")
        for schema in {schema for schema, _ in self._after}:
            catalog.require_schema(schema)
        left_by_killed_runs = (
            catalog.views.keys() - self._before - self._after - {catalog.pointer, catalog.lease}
        )
        _for_each(catalog.drop, left_by_killed_runs)
        _for_each(self._prepare_view, self._after | (self._before & catalog.views.keys()))

    def switch(self, manifest_path: str) -> None:
        self._catalog.point_at(self._new.generation, manifest_path)

    def settle(self) -> None:
        """Afterwards no view reads the old publication's files."""
        _for_each(self._catalog.drop, (self._before - self._after) & self._catalog.views.keys())
        _for_each(self._settle_view, self._after)

    def _prepare_view(self, name: Name) -> None:
        key, old, new = alias(*name), self._old, self._new
        switched = f"{self._generation} >= {new.generation}"
        if name not in self._after:
            only = self._only_if(f"not {switched}", name)
            query = f"select * from ({old.definition(key)}) where {only}"
            self._catalog.define(name, query, old.listings[key].grain)
        elif name not in self._before:
            # This filter stays true, so the view needs no second call.
            self._settle_view(name, f"where {self._only_if(switched, name)}")
        elif old.definition(key) == new.definition(key):
            self._settle_view(name)
        else:
            before, after = old.listings[key].columns, new.listings[key].columns
            both = before | {
                column: kind if before.get(column, kind) == kind else "string"
                for column, kind in after.items()
            }
            query = f"""
                select {_fitted(before, both)} from ({old.definition(key)}) where not {switched}
                union all
                select {_fitted(after, both)} from ({new.definition(key)}) where {switched}"""
            self._catalog.define(name, query, new.listings[key].grain)

    def _settle_view(self, name: Name, where: str = "") -> None:
        key, new = alias(*name), self._new
        if (word := signature(new.definition(key))) not in self._catalog.views.get(name, ""):
            query = f"select * from ({new.definition(key)}) as {word} {where}"
            self._catalog.define(name, query, new.listings[key].grain)

    def _only_if(self, condition: str, name: Name) -> str:
        """An error rather than no rows, which would pass for an answer."""
        message = literal(f"{'.'.join(name)} is not part of the publication in force.")
        return f"case when {condition} then true else cast(raise_error({message}) as boolean) end"


def _fitted(own: Mapping[str, str], wanted: Mapping[str, str]) -> str:
    def value(column: str) -> str:
        name = identifier(column)
        if column not in own:
            return f"null as {name}"
        return name if own[column] == wanted[column] else f"string({name}) as {name}"

    return "*" if list(own.items()) == list(wanted.items()) else ", ".join(map(value, wanted))


def _for_each(call: Callable[[Name], None], names: Iterable[Name]) -> None:
    with ThreadPoolExecutor(_THREADS) as pool:
        list(pool.map(call, sorted(names)))
