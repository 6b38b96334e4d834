"""One writer at a time. A metastore has no locks, so the writer keeps renewing a view."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sayan.engines.spark.catalog import Catalog
from sayan.engines.spark.sql import identifier, literal
from sayan.errors import QueryError, SayanError, TargetError

LAPSE_SECONDS = 120
_RENEWAL_SECONDS = 20

_writing: set[tuple[str, str]] = set()


@contextmanager
def sole_writer(catalog: Catalog, token: str) -> Iterator[Callable[[], None]]:
    """Gives a check that raises if another run has taken over since."""
    target = catalog.client.label, catalog.store
    if target in _writing:
        raise _busy(catalog)
    _writing.add(target)
    try:
        catalog.require_schema(catalog.store)
        if catalog.client.is_exclusive:
            yield lambda: None
        else:
            with _Lease(catalog, token).held() as confirm:
                yield confirm
    finally:
        _writing.remove(target)


def _busy(catalog: Catalog) -> TargetError:
    return TargetError(
        f"Another run is writing to {catalog.client.label}. Wait for it to end or, if it was"
        f" killed, for {LAPSE_SECONDS // 60} minutes, and try again."
    )


class _Lease:
    def __init__(self, catalog: Catalog, token: str) -> None:
        self._catalog = catalog
        self._token = token
        self._ended = threading.Event()

    @contextmanager
    def held(self) -> Iterator[Callable[[], None]]:
        self._take()
        renewer = threading.Thread(target=self._keep_renewing, daemon=True)
        renewer.start()
        try:
            yield self._confirm
        finally:
            self._ended.set()
            renewer.join()
            with suppress(SayanError):
                self._confirm()
                self._catalog.drop(self._catalog.lease)

    def _holder(self) -> tuple[str, int] | None:
        catalog = self._catalog
        with catalog.client.calling():
            if not catalog.client.spark.catalog.tableExists(identifier(*catalog.lease)):
                return None
        ((token, renewed),) = catalog.run(f"select run, renewed from {identifier(*catalog.lease)}")
        return token, renewed

    def _take(self) -> None:
        if holder := self._holder():
            if time.time() - holder[1] < LAPSE_SECONDS:
                raise _busy(self._catalog)
            self._catalog.drop(self._catalog.lease)
        try:
            self._renew()
        except QueryError:
            if self._holder():
                raise _busy(self._catalog) from None
            raise

    def _renew(self) -> None:
        query = f"select {literal(self._token)} as run, {int(time.time())} as renewed"
        self._catalog.define(self._catalog.lease, query, "the run that is writing")

    def _confirm(self) -> None:
        holder = self._holder()
        if holder is None or holder[0] != self._token:
            raise _busy(self._catalog)

    def _keep_renewing(self) -> None:
        while not self._ended.wait(_RENEWAL_SECONDS):
            with suppress(SayanError):
                self._confirm()
                self._renew()
