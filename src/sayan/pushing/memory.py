"""How much memory a push lets DuckDB have."""

import os
from collections.abc import Callable
from typing import TypeVar

from duckdb import OutOfMemoryException

from sayan.errors import TargetError

Result = TypeVar("Result")

_LEAST_MEGABYTES, _MEGABYTES_PER_CORE = 1000, 200


def within_memory(work: Callable[[str | None], Result], limit: str | None) -> Result:
    """Without a `limit`, tries a small one, since DuckDB would keep all the rows that pass through.

    Work that needs more, as a large view may, is done again with what a build has.
    """
    if limit:
        return work(limit)
    megabytes = max(_LEAST_MEGABYTES, _MEGABYTES_PER_CORE * (os.cpu_count() or 1))
    try:
        return work(f"{megabytes}MB")
    except TargetError as error:
        if not isinstance(error.__context__, OutOfMemoryException):
            raise
    return work(None)
