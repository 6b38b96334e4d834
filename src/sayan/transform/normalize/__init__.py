"""From Input Layer rows to normalized ones: casting, cleaning and code look-ups."""

from collections.abc import Iterator

from sayan.contract import Domain
from sayan.sql.model import Model
from sayan.transform.context import Context
from sayan.transform.normalize import (
    claim_codes,
    claim_headers,
    clinical,
    diagnoses,
    eligibility,
    medical_claim,
    pharmacy_claim,
    procedures,
    provider_attribution,
    providers,
)


def models(context: Context) -> Iterator[Model]:
    yield claim_codes.labels()
    if Domain.CLINICAL in context.domains:
        yield from clinical.models(context)
    if Domain.CLAIMS in context.domains:
        yield provider_attribution.model(context)
        yield from providers.claim_npis(context)
        yield from eligibility.models(context)
        yield from claim_headers.models(context)
        yield from medical_claim.models(context)
        yield from diagnoses.models(context)
        yield from procedures.models(context)
        yield from pharmacy_claim.models(context)
