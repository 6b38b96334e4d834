"""Claims preprocessing: service categories, encounters, enrollment and attribution."""

from collections.abc import Iterator

from sayan.contract import Domain
from sayan.sql.model import Model
from sayan.transform.claims import attribution, categories, encounters, enrollment, lines
from sayan.transform.context import Context


def models(context: Context) -> Iterator[Model]:
    yield encounters.known_types(context)
    if Domain.CLAIMS in context.domains:
        yield from lines.models(context)
        yield from categories.models(context)
        yield from encounters.models()
        yield from enrollment.models()
        yield from attribution.models(context)
