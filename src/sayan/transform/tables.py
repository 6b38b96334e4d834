"""Every model between the promoted input and what analysts query.

A build and impact's lineage both start from this list, so a mart that joins it gets both.
"""

from collections.abc import Iterator

from sayan.sql.model import Model
from sayan.transform import claims, core, marts, normalize
from sayan.transform.context import Context


def models(context: Context) -> Iterator[Model]:
    yield from normalize.models(context)
    yield from claims.models(context)
    yield from core.models(context)
    yield from marts.models(context)
