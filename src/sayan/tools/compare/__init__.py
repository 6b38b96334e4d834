"""Compares one build's Core with another's, whether Sayan or Tuva made it."""

from sayan.tools.compare.comparing import compare
from sayan.tools.compare.outcome import Comparison

__all__ = ["Comparison", "compare"]
