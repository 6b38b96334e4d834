"""Draws a trend as SVG that has no script, style or link of its own."""

from collections.abc import Callable
from math import ceil
from xml.etree import ElementTree

import pygal
from markupsafe import Markup

from sayan.tools.report.trends import Trend, Unit

_X_LABELS = 6
_ROUNDS_TO_ZERO = 0.00005  # A rate below this would be shown as 0.00%.
_SVG = "{http://www.w3.org/2000/svg}"

EXACT: dict[Unit, Callable[[float], str]] = {
    Unit.COUNT: lambda value: f"{value:,.0f}",
    Unit.DOLLARS: lambda value: f"{'-' * (value < 0)}${abs(value):,.2f}",
    Unit.RATE: lambda value: "<0.01%" if 0 < value < _ROUNDS_TO_ZERO else f"{value:.2%}",
}


def _tick(unit: Unit, value: float) -> str:
    if unit is Unit.RATE:
        return f"{value * 100:.3g}%"
    size, suffix = next(
        (scale for scale in ((1e9, "B"), (1e6, "M"), (1e4, "k")) if abs(value) >= scale[0]), (1, "")
    )
    scaled = abs(value) / (1e3 if suffix == "k" else size)
    return f"{'-' * (value < 0)}{'$' * (unit is Unit.DOLLARS)}{scaled:,g}{suffix}"


def draw(trend: Trend) -> Markup:
    chart = (pygal.StackedBar if trend.stacked else pygal.Line)(
        width=520,
        height=220,
        margin=6,
        margin_left=14,
        margin_right=22,
        js=[],
        css=[],
        show_legend=False,
        show_minor_x_labels=False,
        truncate_label=-1,
        include_x_axis=True,
        allow_interruptions=True,
        min_scale=3,
        max_scale=6,
        order_min=0 if trend.unit is Unit.COUNT else None,
        dots_size=3.5,
        value_formatter=lambda value: _tick(trend.unit, value),
    )
    chart.x_labels = trend.labels
    chart.x_labels_major = trend.labels[:: ceil(len(trend.labels) / _X_LABELS)]
    for name, values in trend.series.items():
        chart.add(
            name,
            [
                None
                if value is None
                else {"value": value, "label": f"{label}, {name}: {EXACT[trend.unit](value)}"}
                for label, value in zip(trend.labels, values, strict=True)
            ],
        )
    return _bare(chart.render(), trend.title)


def _bare(drawing: bytes, title: str) -> Markup:
    """Only the marks. Pygal's labels become titles, which a browser shows without a script."""
    root = ElementTree.fromstring(drawing)
    for parent in root.iter():
        parent.tag = parent.tag.removeprefix(_SVG)
        for child in list(parent):
            tag, classes = child.tag.removeprefix(_SVG), child.get("class", "").split()
            if (tag, classes) == ("desc", ["label"]):
                child.tag, child.attrib = "title", {}
            elif tag in ("defs", "desc", "title") or {"background", "tooltip"} & set(classes):
                parent.remove(child)
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": title}
    return Markup(ElementTree.tostring(root, encoding="unicode"))
