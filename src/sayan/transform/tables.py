"""Every model between the promoted input and what analysts query.

A build and impact's lineage both start from this list, so a mart that joins it gets both.
"""

from collections.abc import Iterator

from sayan.contract import Domain
from sayan.sql.model import Model
from sayan.transform import claims, core, marts, normalize
from sayan.transform.context import Context
from sayan.transform.normalize.rows import promoted
from sayan.transform.through_dates import OF_CORE, through_dates


def models(context: Context) -> Iterator[Model]:
    yield from normalize.models(context)
    yield from claims.models(context)
    yield from core.models(context)
    if Domain.CLAIMS in context.domains:
        yield through_dates(OF_CORE.name, promoted, context.thresholds)
    yield from marts.models(context)
