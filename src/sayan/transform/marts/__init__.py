"""The tables that answer questions on top of Core. They are built, held and reused with it."""

from collections.abc import Iterator

from sayan.sql.model import Model
from sayan.transform.context import Context
from sayan.transform.marts.cms_hcc import CMS_HCC
from sayan.transform.marts.declare import Mart, Rows, by_name
from sayan.transform.marts.finance import FINANCE

BUILT_IN = by_name(CMS_HCC, FINANCE)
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
    for mart in _asked_for(context):
        if reason := mart.why_skipped(context):
            yield f"The mart {mart.name} was skipped. {reason}"
        else:
            yield from mart.notices(context, rows)


def _asked_for(context: Context) -> list[Mart]:
    return [mart for name, mart in BUILT_IN.items() if name in context.marts]
