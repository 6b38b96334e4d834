"""Medicare risk scores under CMS's HCC models, and the recapture of chronic conditions."""

from collections.abc import Iterator

from sayan.contract import Domain
from sayan.sql.model import Model
from sayan.transform.context import Context
from sayan.transform.marts.cms_hcc import (
    categories,
    factors,
    members,
    notices,
    periods,
    recapture,
    rules,
    scores,
    tables,
)
from sayan.transform.marts.declare import Mart


def _models(context: Context) -> Iterator[Model]:
    yield from rules.models()
    yield from periods.models(context)
    yield from members.models(context)
    yield from categories.models()
    yield from factors.models()
    yield from scores.models()
    yield from recapture.models()


CMS_HCC = Mart(
    name="cms_hcc",
    summary="Medicare risk scores under CMS's models, and which chronic conditions need recoding.",
    tables=tables.ALL,
    models=_models,
    domains=[Domain.CLAIMS],
    code_sets=rules.CODE_SETS,
    notices=notices.notices,
    package="cms_hcc",
    tags=["hcc_recapture"],
)
