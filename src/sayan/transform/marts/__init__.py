"""The tables that answer questions on top of Core. They are built, held and reused with it."""

from collections.abc import Iterator

from sayan.sql.model import Model
from sayan.transform.context import Context
from sayan.transform.marts.declare import Mart, Rows, by_name

BUILT_IN = by_name()


def built(context: Context) -> list[Mart]:
    """Those that were asked for, and can be built."""
    return [mart for mart in _asked_for(context) if not mart.why_skipped(context)]


def models(context: Context) -> Iterator[Model]:
    for mart in built(context):
        yield from mart.models(context)


def notices(context: Context, rows: Rows) -> Iterator[str]:
    for mart in _asked_for(context):
        if reason := mart.why_skipped(context):
            yield f"The mart {mart.name} was skipped. {reason}"
        else:
            yield from mart.notices(context, rows)


def _asked_for(context: Context) -> list[Mart]:
    return [mart for name, mart in BUILT_IN.items() if name in context.marts]
