"""Tables and notices as HTML for a notebook. Every value is escaped."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from html import escape

MAX_ROWS = 25


def page(headline: str, tables: Iterable[str], notices: Iterable[str]) -> str:
    items = "".join(f"<li>{escape(notice)}</li>" for notice in notices)
    # The classes keep a notebook from reading dollar signs as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><strong>{escape(headline)}</strong></p>'
        f"{''.join(tables)}<ul>{items}</ul></div>"
    )


def table(caption: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Nothing, if there are no rows."""
    rows = list(rows)
    if not rows:
        return ""
    if len(rows) > MAX_ROWS:
        caption += f" (the first {MAX_ROWS} of {len(rows):,})"
    head = "".join(f'<th style="text-align:left">{escape(name)}</th>' for name in header)
    body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows[:MAX_ROWS])
    return (
        f'<table><caption style="text-align:left;caption-side:top">{escape(caption)}</caption>'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    )


def _cell(value: object) -> str:
    if isinstance(value, int | Decimal):
        figure = f"{value:,.2f}" if isinstance(value, Decimal) else f"{value:,}"
        return f'<td style="text-align:right">{figure}</td>'
    return f'<td style="text-align:left">{escape("" if value is None else str(value))}</td>'
