"""Draws a trend as SVG that has no script, style or link of its own."""

from collections.abc import Callable
from math import ceil
from xml.etree import ElementTree

import pygal
from markupsafe import Markup

from sayan.tools.report.chart_data import Point, Trend, Unit
from sayan.trust.alerts import dollars

_X_LABELS = 6
_ROUNDS_TO_ZERO = 0.00005  # A rate below this would be shown as 0.00%.
_PADDING = 0.02  # The share of a plot's width that Pygal leaves free on each side.
_INCOMPLETE = " (incomplete)"
_SVG = "{http://www.w3.org/2000/svg}"

EXACT: dict[Unit, Callable[[float], str]] = {
    Unit.COUNT: lambda value: f"{value:,.0f}",
    Unit.DOLLARS: dollars,
    Unit.WHOLE_DOLLARS: lambda value: f"{'-' * (round(value) < 0)}${abs(value):,.0f}",
    Unit.PER_THOUSAND: lambda value: f"{value:,.1f}",
    Unit.SCORE: lambda value: f"{value:.3f}",
    Unit.RATE: lambda value: "<0.01%" if 0 < value < _ROUNDS_TO_ZERO else f"{value:.2%}",
}


def _tick(unit: Unit, value: float) -> str:
    if unit is Unit.RATE:
        return f"{value * 100:.3g}%"
    size, suffix = next(
        (scale for scale in ((1e9, "B"), (1e6, "M"), (1e4, "k")) if abs(value) >= scale[0]), (1, "")
    )
    scaled = abs(value) / (1e3 if suffix == "k" else size)
    is_money = unit in (Unit.DOLLARS, Unit.WHOLE_DOLLARS)
    return f"{'-' * (value < 0)}{'$' * is_money}{scaled:,g}{suffix}"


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
    labels = [point.label for point in trend.points]
    chart.x_labels = labels
    chart.x_labels_major = labels[:: ceil(len(labels) / _X_LABELS)]
    for place, name in enumerate(trend.series):
        chart.add(name, [_mark(trend, point, place) for point in trend.points])
    root = ElementTree.fromstring(chart.render())
    _shade_incomplete(root, trend)
    return _bare(root, trend.title)


def _mark(trend: Trend, point: Point, place: int) -> dict[str, object] | None:
    if (value := point.values[place]) is None:
        return None
    label = f"{point.label}, {trend.series[place]}: {EXACT[trend.unit](value)}"
    return {"value": value, "label": label + _INCOMPLETE * point.is_incomplete}


def _shade_incomplete(root: ElementTree.Element, trend: Trend) -> None:
    """Pales the incomplete months, which come last, and makes the background a band behind them."""
    # Pygal's stacked bars take no attributes of their own, so they are found by their labels.
    for bar in root.iterfind(f".//{_SVG}g[@class='bar']"):
        if bar.findtext(f"{_SVG}desc[@class='label']", "").endswith(_INCOMPLETE):
            bar.set("fill-opacity", "0.5")
    share = sum(point.is_incomplete for point in trend.points) / len(trend.points)
    band = root.find(f".//{_SVG}g[@class='plot']/{_SVG}rect[@class='background']")
    if share and band is not None:
        inner = float(band.attrib["width"]) / (1 + 2 * _PADDING)
        left = inner * (_PADDING + 1 - share)
        band.attrib |= {"class": "incomplete", "x": f"{left:.1f}", "width": f"{inner * share:.1f}"}


def _bare(root: ElementTree.Element, title: str) -> Markup:
    """Only the marks. Pygal's labels become titles, which a browser shows without a script."""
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
