"""Runs an existing dbt project around Sayan. dbt itself only ever runs in a subprocess."""

from sayan.dbt.run import run_around

__all__ = ["run_around"]
