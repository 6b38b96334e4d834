"""Checks of a source's totals that Tuva lacks. The engine adds up, and Python judges exactly."""

from sayan.transform.quality.metrics.checks import CHECKS
from sayan.transform.quality.metrics.results import METRICS, Metric, evaluate, in_order
from sayan.transform.quality.metrics.totals import summaries

DESCRIPTIONS = {name: check.description for name, check in CHECKS.items()}

__all__ = ["DESCRIPTIONS", "METRICS", "Metric", "evaluate", "in_order", "summaries"]
