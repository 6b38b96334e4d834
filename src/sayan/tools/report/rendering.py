"""Fills the page. Its one stylesheet and one script are allowed by hash, and nothing else is."""

import base64
import hashlib
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sayan.store.history import Usability
from sayan.tools.report import charts, spreadsheet
from sayan.tools.report.chart_data import Unit
from sayan.tools.report.contents import Report
from sayan.tools.report.population.figures import HIDDEN
from sayan.transform.quality import metrics

_SECTIONS = {
    "verdicts": "Verdicts",
    "failures": "Failures",
    "trends": "Trends",
    "impact": "Impact",
    "reconciliation": "Reconciliation",
    "monitors": "Monitors",
    "population": "Population",
}
"""In the page's order: each template in `page/`, and its name in the navigation."""

_STAGES = {
    "file": "Files",
    "input_layer": "Input Layer",
    "promoted": "Promoted",
    "core": "Core",
    "encounter": "Encounters",
    "cost": "Cost",
    "pmpm": "PMPM",
}


def render(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader("sayan.tools.report", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": charts.EXACT[Unit.COUNT],
        "dollars": charts.EXACT[Unit.DOLLARS],
        "rate": charts.EXACT[Unit.RATE],
        "exact": lambda value, unit: charts.EXACT[unit](value),
        "figure": lambda value: f"{value:,.4f}".rstrip("0").rstrip("."),
        "source": lambda name: "(no data_source)" if name is None else name,
        "words": lambda name: name.replace("_", " ").capitalize(),
        "chart": charts.draw,
        "csv": spreadsheet.line_of,
    }
    style, script = _asset("style.css"), _asset("filters.js")
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)};"
        " base-uri 'none'; form-action 'none'"
    )
    return environment.get_template("report.html").render(
        report=report,
        policy=policy,
        style=style,
        script=script,
        csv_header=spreadsheet.header(),
        stages=_stages(report),
        usabilities=list(Usability),
        hidden=HIDDEN,
        sections=_SECTIONS,
        checks=metrics.DESCRIPTIONS,
    )


def _asset(name: str) -> Markup:
    return Markup(files("sayan.tools.report").joinpath("page", name).read_text(encoding="utf-8"))


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _stages(report: Report) -> dict[str, str]:
    """The last is there only with the mart `finance`."""
    flows = (entries for source in report.sources for entries in source.flows.values())
    has_pmpm = any(entry.stage == "pmpm" for entries in flows for entry in entries)
    return {stage: label for stage, label in _STAGES.items() if has_pmpm or stage != "pmpm"}
