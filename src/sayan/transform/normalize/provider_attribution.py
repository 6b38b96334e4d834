"""Normalized provider attribution, which is only cast. It is empty when attribution is off."""

from sayan.contract import INPUT_TABLES, Domain
from sayan.sql.expressions import listed
from sayan.sql.model import Model, view
from sayan.sql.run_date import LAST_RUN
from sayan.transform.context import Context
from sayan.transform.normalize.rows import promoted

NORMALIZED = "intermediate.normalized__provider_attribution"


def model(context: Context) -> Model:
    table = INPUT_TABLES["provider_attribution"]
    last_run = f"{LAST_RUN} as tuva_last_run"
    if Domain.PROVIDER_ATTRIBUTION in context.domains:
        query = f"select {listed(table.types)}, {last_run} from {promoted(table.name)}"
    else:
        nulls = (f"cast(null as {kind.sql}) as {name}" for name, kind in table.types.items())
        query = f"select {listed(nulls)}, {last_run} where false"
    return view(NORMALIZED, table.grain, query)
