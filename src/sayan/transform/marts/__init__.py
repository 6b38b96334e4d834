"""The tables that answer questions on top of Core. They are built, held and reused with it."""

from collections.abc import Iterator

from sayan.sql.model import Model
from sayan.transform.context import Context
from sayan.transform.marts.ccsr import CCSR
from sayan.transform.marts.chronic_conditions import CHRONIC_CONDITIONS
from sayan.transform.marts.cms_hcc import CMS_HCC
from sayan.transform.marts.declare import Mart, Rows, by_name
from sayan.transform.marts.ed_classification import ED_CLASSIFICATION
from sayan.transform.marts.finance import FINANCE
from sayan.transform.marts.pqi import PQI
from sayan.transform.marts.readmissions import READMISSIONS

BUILT_IN = by_name(CMS_HCC, FINANCE, READMISSIONS, CHRONIC_CONDITIONS, ED_CLASSIFICATION, PQI, CCSR)
MART_OF_TABLE = {table.name: mart for mart in BUILT_IN.values() for table in mart.tables}


def built(context: Context) -> list[Mart]:
    """Those that were asked for, and can be built."""
    return [mart for mart in _asked_for(context) if not mart.why_skipped(context)]


def models(context: Context) -> Iterator[Model]:
    for mart in built(context):
        yield from mart.models(context)


def tables(context: Context) -> set[str]:
    """The declared tables that this run builds. A variable may turn some of a mart's off."""
    return {model.name for model in models(context)}.intersection(MART_OF_TABLE)


def why_absent(context: Context, table: str) -> str:
    """The reason and the remedy, for a declared table that is not among `tables`."""
    mart = MART_OF_TABLE[table]
    if mart.name not in context.marts:
        return mart.is_off
    if reason := mart.why_skipped(context):
        return f"The mart {mart.name} was skipped. {reason}"
    return f"A variable of the mart {mart.name} turns that table off. Turn it on under `vars`."


def notices(context: Context, rows: Rows) -> Iterator[str]:
    asked_for = _asked_for(context)
    without_lists = [mart for mart in asked_for if mart.lacks_only_code_sets(context)]
    if len(without_lists) > 1:
        asked_for = [mart for mart in asked_for if mart not in without_lists]
        yield (
            f"The marts {', '.join(mart.name for mart in without_lists)} were skipped for want of"
            " their code lists. Run `sayan terminology download`, or put the lists in the"
            " terminology folder."
        )
    for mart in asked_for:
        if reason := mart.why_skipped(context):
            yield f"The mart {mart.name} was skipped. {reason}"
        else:
            yield from mart.notices(context, rows)


def _asked_for(context: Context) -> list[Mart]:
    return [mart for name, mart in BUILT_IN.items() if name in context.marts]
