"""The actuary's tables: what was paid, what is still to be paid, and what drives the change."""

from collections.abc import Iterator

from sayan.contract import Domain
from sayan.sql.model import Model
from sayan.transform.context import Context
from sayan.transform.marts.declare import Mart
from sayan.transform.marts.finance import completion, high_cost, pmpm, trend


def _models(context: Context) -> Iterator[Model]:
    yield from completion.models(context)
    yield pmpm.model(context)
    yield trend.model()
    yield high_cost.model(context)


FINANCE = Mart(
    name="finance",
    summary="What was paid per member month, what is still to be paid, and what drives the trend.",
    tables=(
        completion.LAG_TRIANGLE,
        completion.COMPLETION,
        pmpm.PMPM,
        trend.TREND,
        high_cost.HIGH_COST_MEMBER,
    ),
    models=_models,
    domains=(Domain.CLAIMS,),
)
